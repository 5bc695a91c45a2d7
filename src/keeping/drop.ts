import { and, eq, sql } from "drizzle-orm";
import { Problem } from "../base/problem.js";
import { asWriter, type Log, releaseTopic } from "../log/datasets.js";
import { findDefinition } from "../sources/definitions/definitions.js";
import { revokingLease } from "../sources/crawling/lease.js";
import { listPoints } from "../sources/crawling/points.js";
import { among } from "../store/conditions.js";
import { ERASURE_TOPIC, recordErasure } from "../store/erasures.js";
import { formatVersion } from "../store/schema-version.js";
import { subscriptions } from "../store/schema/delivery.js";
import { pendingEntries, positions } from "../store/schema/lists.js";
import { type Dataset, datasets } from "../store/schema/log.js";
import { streamElements, streamQueries, streams } from "../store/schema/streams.js";
import { tokens } from "../store/schema/tokens.js";
import type { Database } from "../store/store.js";
import { tablesOf } from "../store/tables.js";
import { listTokens, revokeToken } from "../store/tokens.js";
import { listStreams, QUERIES_TOPIC, type Registered } from "../streams/registry.js";

/** What goes with a dataset. */
export interface Loss {
  dataset: string;
  releases: number;
  activities: number;
  isHarvested: boolean;
  subscribers: number;
  /** Watch lists that lose their entries in it. */
  lists: number;
  /** Continuous queries that read it, by name. */
  queries: string[];
  /** Tokens that are for nothing else, by id. */
  tokens: string[];
}

export async function lossOf(db: Database, dataset: Dataset): Promise<Loss> {
  const { id, name, releases, head } = dataset;
  const isHarvested = !!(await findDefinition(db, name));
  // Before its first release, a harvest has no dataset yet.
  if (id === 0 && !isHarvested && (await listPoints(db, name, 1)).length === 0)
    throw new Problem(`There is no dataset named “${name}”.`, 404);
  return {
    dataset: name,
    releases,
    activities: head,
    isHarvested,
    subscribers: await db.$count(subscriptions, eq(subscriptions.datasetId, id)),
    lists: await db.$count(
      positions,
      and(eq(positions.datasetId, id), sql`(size > 0 or json_array_length(rules) > 0)`),
    ),
    queries: (await queriesOn(db, id)).map((query) => query.name),
    tokens: (await listTokens(db))
      .filter((token) => token.datasets.includes(name) && token.datasets.every((each) => each === name))
      .filter((token) => !token.scopes.includes("operate"))
      .map((token) => token.id),
  };
}

/** Removes a dataset with all that hangs on it, in one transaction. Its id is never given again. */
export async function drop({ store, clock }: Log, name: string): Promise<Loss> {
  const dropping = asWriter(store, name, ({ dataset }, { atomically }) =>
    atomically(async ({ db }) => {
      const loss = await lossOf(db, dataset);
      await stopQueries(db, dataset, clock());
      for (const id of loss.tokens) await revokeToken(db, id, clock());
      await forgetName(db, name);
      await deleteRows(db, "dataset", name);
      await deleteRows(db, "dataset_id", dataset.id);
      await db.delete(datasets).where(eq(datasets.id, dataset.id));
      await recordErasure(db, { kind: "drop", kept: { [releaseTopic(name)]: 0 }, made: clock() });
      return { loss, id: dataset.id };
    }),
  );
  await revokingLease(store, name, dropping);
  const { loss, id } = await dropping;
  for (const topic of [ERASURE_TOPIC, QUERIES_TOPIC, releaseTopic(name), releaseTopic()])
    await store.signals.send(topic);
  // Whoever was making a baseline or indexing names may have stored a part since.
  for (const lock of [`baselines ${name}`, `names ${id}`])
    await store.locked(lock, ({ db }) => deleteRows(db, "dataset_id", id));
  await store.tidy();
  return loss;
}

/** From every table that has the column, so that a new one cannot be forgotten. */
async function deleteRows(db: Database, column: string, value: string | number): Promise<void> {
  for (const { name } of tablesOf(formatVersion()).filter(({ columns }) => columns.includes(column)))
    await db.execute(sql`delete from ${sql.identifier(name)} where ${sql.identifier(column)} = ${value}`);
}

async function queriesOn(db: Database, id: number): Promise<Registered[]> {
  return (await listStreams(db)).filter(({ plan }) =>
    plan?.windows.some(({ source }) => source.kind === "dataset" && source.id === id),
  );
}

/** Their results go, since they quote the dataset. They stay to tell their owners why. */
async function stopQueries(db: Database, { id, name }: Dataset, now: Date): Promise<void> {
  const ids = (await queriesOn(db, id)).map((query) => query.id);
  const failure = `Stopped at ${now.toISOString()}. The dataset “${name}” was dropped.`;
  await db.update(streamQueries).set({ failure, result: "" }).where(among(streamQueries.id, ids));
  await db.delete(streamElements).where(among(streamElements.streamId, ids));
}

/** A later dataset of the same name is another one, and may be someone else's. */
async function forgetName(db: Database, name: string): Promise<void> {
  await db
    .update(tokens)
    .set({ datasets: sql`array_remove(datasets, ${name})` })
    .where(sql`${name} = any(datasets)`);
  await db
    .update(streams)
    .set({ writers: sql`array_remove(writers, ${name})` })
    .where(sql`${name} = any(writers)`);
  await db
    .update(pendingEntries)
    .set({
      candidates: sql`(select json_agg(one) from json_array_elements(candidates) one where one->>'dataset' <> ${name})`,
    })
    .where(sql`strpos(candidates::text, ${JSON.stringify(name)}) > 0`);
}
