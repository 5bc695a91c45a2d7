import { randomUUID } from "node:crypto";
import { createWriteStream } from "node:fs";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import { drizzle } from "drizzle-orm/postgres-js";
import postgres from "postgres";
import { countDays } from "../../src/log/days.js";
import { datasets, releases } from "../../src/store/schema/log.js";
import { MAIN } from "../support/command.js";
import { createDatabase } from "../support/database.js";
import { dumpText } from "./generate.js";
import { runNode } from "./measure.js";

/** How many activities each entity has, in a log of any length. */
const REVISIONS = 41;
/** A few entities of their own prefix. Half are deprecated at the log's start, and half at its end. */
export const RARE = { namespace: "https://authorities.example.org/rare/", entities: 120 };

/** Release n is published n days after this. */
export const dateOf = (release: number) => new Date(Date.UTC(2024, 0, 1 + release));

/**
 * A database with a valid log of at least so many activities, in the dataset "bench". Five releases are really
 * published. Of those, the third changes every entity and the fourth changes it back, so SQL can repeat that pair,
 * with new sequences, times and patch ids, and every patch and digest stays right.
 */
export async function longLog(folder: string, activities: number) {
  const [entities, database] = [Math.ceil(activities / REVISIONS), await createDatabase()];
  const publish = async (release: number, text: Iterable<string>, ...options: string[]) => {
    const [path, date] = [join(folder, "long.nt"), dateOf(release).toISOString()];
    await pipeline(text, createWriteStream(path));
    await runNode([MAIN, "publish", "bench", path, "--date", date, ...options], database.env);
  };
  function* dump(deprecated: number, revised = false) {
    for (const text of dumpText({ entities })) yield revised ? revise(text) : text;
    yield* rare(deprecated);
  }
  await publish(1, dump(0));
  await publish(2, rare(RARE.entities / 2), "--partial");
  await publish(3, dump(RARE.entities / 2, true));
  await publish(4, dump(RARE.entities / 2));
  const last = await repeatLastPair(database.env.DATABASE_URL, (REVISIONS - 3) / 2);
  await publish(last + 1, rare(RARE.entities), "--partial");
  return { ...database, entities };
}

/** Another French label for every entity, and another heading for every tenth. */
function revise(text: string) {
  return text.replaceAll('"@fr', ' (revised)"@fr').replace(/(0> <\S*#prefLabel> "[^"]*)"@en/g, '$1 (revised)"@en');
}

function* rare(deprecated: number) {
  yield* dumpText(RARE);
  for (let number = 0; number < deprecated; number++)
    yield `<${RARE.namespace}s${number}> <http://www.w3.org/2002/07/owl#deprecated> "true"^^<http://www.w3.org/2001/XMLSchema#boolean> .\n`;
}

/** Gives the number of the last release. */
async function repeatLastPair(url: string, times: number) {
  const sql = postgres(url, { max: 1, onnotice: () => {} });
  const db = drizzle(sql);
  const all = await db.select().from(releases).orderBy(releases.number);
  const [there, back] = all.slice(-2);
  const period = back.last - there.first + 1;

  // Indexes are quicker to build afterwards than to keep up.
  const indexes = await sql`select indexname, indexdef from pg_indexes where indexname like 'activities\\_by\\_%'`;
  for (const { indexname } of indexes) await sql`drop index ${sql(indexname)}`;
  await sql`set maintenance_work_mem = '1GB'`;
  // The first of a pair follows the second of the pair before.
  await sql`create temporary table pair as
    select own.*, coalesce(undoing.sequence - ${period}, own.previous) as follows
    from activities own left join activities undoing on undoing.previous = own.sequence
    where own.sequence >= ${there.first} order by own.sequence`;
  for (let time = 1; time <= times; time++) {
    const shift = time * period;
    await sql`insert into activities
        (dataset_id, sequence, release, previous, facet, digest, entity_digest, iri, detail, removed, added)
      select dataset_id, sequence + ${shift}, release + ${2 * time}, follows + ${shift}, facet, digest, entity_digest,
        iri, detail, removed, added from pair`;
    for (const model of [there, back]) {
      const number = model.number + 2 * time;
      const place = { number, first: model.first + shift, last: model.last + shift, published: dateOf(number) };
      all.push({ ...model, ...place, patchSeed: randomUUID(), previousPatchSeed: all.at(-1)!.patchSeed });
    }
  }
  const copies = all.slice(back.number);
  const { number, last, published, patchSeed } = copies.at(-1)!;
  await db.insert(releases).values(copies);
  await countDays(db, copies);
  await db.update(datasets).set({ head: last, releases: number, published, patchSeed });
  await sql`update entities set sequence = sequence + ${times * period} where sequence >= ${there.first}`;
  for (const { indexdef } of indexes) await sql.unsafe(indexdef);
  // What autovacuum would have done while such a log grew.
  await sql`vacuum analyze`;
  await sql.end();
  return number;
}
