import { setTimeout } from "node:timers/promises";
import { eq, isNotNull, sql } from "drizzle-orm";
import { Problem } from "../base/problem.js";
import { someOf } from "../base/wording.js";
import { listDatasets, type Log, releaseTopic } from "../log/datasets.js";
import { readReleases } from "../log/read/releases.js";
import { formatDigest } from "../rdf/digest.js";
import { recordErasure } from "../store/erasures.js";
import { formatVersion } from "../store/schema-version.js";
import type { Dataset } from "../store/schema/log.js";
import { tokens } from "../store/schema/tokens.js";
import type { Database, Store } from "../store/store.js";
import { tablesOf } from "../store/tables.js";
import { listStreams, streamTopic } from "../streams/registry.js";
import { LEFT_OUT } from "./backup.js";
import type { BackupFile, Header } from "./backup-file.js";
import { load } from "./load.js";

export interface Restored extends Pick<Header, "created" | "release" | "version"> {
  datasets: { name: string; head: number; digest: string }[];
  /** The datasets that the database had, and that have lost activities or are gone, with their heads before. */
  lost: { name: string; head: number }[];
  /** Paths under the base URL. Caches may hold answers there as immutable that are no longer true. */
  purge: string[];
}

/** What a restore calls itself to PostgreSQL, to tell its own connections from those of servers and other commands. */
export const RESTORER = "tracings restore";

/** Makes the store what the backup holds, in one transaction. Any failure leaves it as it was. */
export async function restore(
  { store, clock }: Pick<Log, "store" | "clock">,
  file: BackupFile,
  overwrite: boolean,
): Promise<Restored> {
  // Whoever opens the store meanwhile waits at this lock.
  const restored = await store.locked("migrations", async ({ atomically }) => {
    await requireAlone(store);
    return atomically(async (transaction) => {
      const { db } = transaction;
      const before = await listDatasets(db);
      if (!overwrite) await requireEmpty(db, before);
      const revoked = await db.select().from(tokens).where(isNotNull(tokens.revoked));
      await load(transaction, file);
      // A token may have been revoked for the very deed that the restore undoes.
      for (const token of revoked)
        await db.update(tokens).set({ revoked: token.revoked }).where(eq(tokens.id, token.id));
      const after = await listDatasets(db);
      const kept = Object.fromEntries([
        ...after.map(({ name, head }) => [releaseTopic(name), head]),
        ...(await listStreams(db)).map(({ name, head }) => [streamTopic(name), head]),
      ]) as Record<string, number>;
      await recordErasure(db, { kind: "restore", kept, made: clock() });
      return summarise(db, file.header, before, after);
    });
  });
  await store.tidy();
  return restored;
}

/** A crawl, a delivery or the indexing of names that is under way would write what it knew into the restored store. */
async function requireAlone({ db, isShared }: Store): Promise<void> {
  const others = sql`datname = current_database() and application_name like 'tracings%'
    and application_name <> current_setting('application_name')`;
  // The connections of a process that has just ended linger for a moment.
  for (let looks = 1; isShared && (await db.$count(sql`pg_stat_activity`, others)) > 0; looks++) {
    if (looks === 5) throw inUse("A server or another command");
    await setTimeout(100);
  }
}

export function inUse(who: string): Problem {
  return new Problem(`${who} is using the database, and a restore needs it alone. Stop that first.`, 409);
}

async function requireEmpty(db: Database, datasets: Dataset[]): Promise<void> {
  const held = datasets.map(({ name, head }) => `“${name}” up to sequence ${head}`);
  for (const { name } of held.length > 0 ? [] : tablesOf(formatVersion())) {
    if ([...LEFT_OUT, "erasures"].includes(name)) continue;
    if ((await db.$count(sql`(select from ${sql.identifier(name)} limit 1) first`)) > 0)
      held.push(name.replaceAll("_", " "));
  }
  if (held.length > 0)
    throw new Problem(`The database is not empty: it holds ${someOf(held)}. To replace it all, add --overwrite.`, 409);
}

async function summarise(db: Database, header: Header, before: Dataset[], after: Dataset[]): Promise<Restored> {
  const lost: Restored["lost"] = [];
  for (const { name, head, releases, patchSeed } of before) {
    const dataset = after.find((each) => each.name === name);
    const [same] = dataset ? await readReleases({ db, dataset }, releases - 1, 1) : [];
    if (head > 0 && same?.patchSeed !== patchSeed) lost.push({ name, head });
  }
  // An empty database cannot tell what was served after the backup, so every dataset is named.
  const names = new Set([...after, ...before].map(({ name }) => name));
  const { created, release, version } = header;
  return {
    created,
    release,
    version,
    lost,
    datasets: after.map(({ name, head, digest }) => ({ name, head, digest: formatDigest(digest) })),
    purge: [...names].sort().map((name) => `/datasets/${name}/`),
  };
}
