import { randomUUID } from "node:crypto";
import { setImmediate } from "node:timers/promises";
import { sql } from "drizzle-orm";
import { chunks } from "../../base/collections.js";
import { among } from "../../store/conditions.js";
import { type Dataset, entities, facets, type Release, releases } from "../../store/schema/log.js";
import type { Transaction } from "../../store/store.js";
import { saveDataset } from "../datasets.js";
import { countDay } from "../days.js";
import type { Draft } from "./drafts.js";
import { RowMaker, type Rows } from "./rows.js";

export type ReleaseFacts = Pick<
  Release,
  "published" | "message" | "counts" | "entities" | "triples" | "idempotencyKey" | "requestHash" | "publisher"
>;

export interface Appended {
  dataset: Dataset;
  /** Absent when there was nothing to append. */
  release?: Release;
}

const BATCH_SIZE = 2_000_000;

/** Writes one release and moves the head. `facts.counts` is read after the last draft. */
export async function append(
  transaction: Transaction,
  before: Dataset,
  drafts: AsyncIterable<Draft[]>,
  facts: ReleaseFacts,
  started: number,
): Promise<Appended> {
  const { db } = transaction;
  const dataset = before.id === 0 ? await saveDataset(db, before) : before;
  const maker = new RowMaker(dataset);
  let writing = Promise.resolve();
  try {
    for await (const batch of drafts) {
      for (const draft of batch) maker.add(draft);
      // The database takes one batch while the next is made, and it needs the event loop for that, as do readers.
      await setImmediate();
      if (maker.size < BATCH_SIZE) continue;
      await writing;
      writing = write(transaction, dataset, maker.take());
      // A failure surfaces at the next `await writing`.
      writing.catch(() => {});
    }
  } finally {
    await writing;
  }
  if (maker.head === dataset.head) return { dataset };
  await write(transaction, dataset, maker.take());

  const { head, digest } = maker;
  const patchSeed = randomUUID();
  const release = {
    ...facts,
    datasetId: dataset.id,
    number: dataset.releases + 1,
    first: dataset.head + 1,
    last: head,
    digest,
    milliseconds: Math.round(performance.now() - started),
    patchSeed,
    previousPatchSeed: dataset.patchSeed,
  };
  await db.insert(releases).values(release);
  await countDay(db, release);
  const { entities, triples, published } = facts;
  return {
    release,
    dataset: await saveDataset(db, {
      ...dataset,
      head,
      releases: release.number,
      entities,
      triples,
      digest,
      published,
      patchSeed,
    }),
  };
}

async function write(transaction: Transaction, dataset: Dataset, rows: Rows): Promise<void> {
  const { db } = transaction;
  if (rows.facetIds.length === 0) return;
  for (const some of chunks(rows.facets, 1000)) await db.insert(facets).values(some).onConflictDoNothing();
  await vacate(transaction, dataset, rows);
  await rows.activities.send(transaction);
  await rows.entities.send(transaction);
}

/** Removes the rows that get new ones, and moves each entity from its old facet's count to its new one's. */
async function vacate({ db }: Transaction, dataset: Dataset, rows: Rows): Promise<void> {
  await db.execute(sql`
    with gone as (
      delete from ${entities} where dataset_id = ${dataset.id} and ${among(entities.iri, rows.replaced)} returning facet
    ), moves as (
      select facet, -1 as step from gone
      union all select unnest(${sql.param(rows.facetIds)}::bigint[]), 1
    )
    update ${facets} set entities = entities + net
    from (select facet, sum(step) as net from moves group by facet) sums
    where dataset_id = ${dataset.id} and id = facet and net <> 0`);
}
