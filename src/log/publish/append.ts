import { randomUUID } from "node:crypto";
import { setImmediate } from "node:timers/promises";
import { and, eq, sql } from "drizzle-orm";
import { prepared } from "../../store/prepared.js";
import { type Dataset, datasets, entities, facets, type Release, releases } from "../../store/schema/log.js";
import type { Transaction } from "../../store/store.js";
import { columnsOf, unnested } from "../../store/unnest.js";
import { saveDataset } from "../datasets.js";
import { countDays } from "../days.js";
import type { Draft } from "./drafts.js";
import { RowMaker, type Rows } from "./rows.js";

export type ReleaseFacts = Pick<
  Release,
  "published" | "message" | "counts" | "entities" | "triples" | "idempotencyKey" | "requestHash" | "publisher"
> & { started: number };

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
  const appended = sealed(dataset, maker, facts);
  await finish(transaction, appended.dataset, maker.take(), [appended.release]);
  return appended;
}

/** Makes a release of what `maker` has taken since the dataset's head, and gives the dataset as it is after that. */
export function sealed(dataset: Dataset, maker: RowMaker, facts: ReleaseFacts): Required<Appended> {
  const { head, digest } = maker;
  const { entities, triples, published } = facts;
  const patchSeed = randomUUID();
  // Spelled out, since spreading objects took a fourteenth of an edit's time.
  const release: Release = {
    entities,
    triples,
    published,
    counts: facts.counts,
    message: facts.message,
    publisher: facts.publisher,
    idempotencyKey: facts.idempotencyKey,
    requestHash: facts.requestHash,
    datasetId: dataset.id,
    number: maker.release++,
    first: dataset.head + 1,
    last: head,
    digest,
    milliseconds: Math.round(performance.now() - facts.started),
    patchSeed,
    previousPatchSeed: dataset.patchSeed,
  };
  return {
    release,
    dataset: { ...dataset, head, releases: release.number, entities, triples, digest, published, patchSeed },
  };
}

/** Writes the last rows and their releases, and moves the head. Statements that are sent together cost one round trip. */
export async function finish(transaction: Transaction, dataset: Dataset, rows: Rows, made: Release[]): Promise<void> {
  const { db } = transaction;
  await Promise.all([
    addReleases(db).execute(columnsOf(releases, made)),
    countDays(db, made),
    moveHead(db).execute(dataset),
    write(transaction, dataset, rows),
  ]);
}

async function write(transaction: Transaction, dataset: Dataset, rows: Rows): Promise<void> {
  const { db } = transaction;
  if (rows.facetIds.length === 0) return;
  if (rows.facets.length > 0) await addFacets(db).execute(columnsOf(facets, rows.facets));
  await vacate(db).execute({ dataset: dataset.id, replaced: rows.replaced, facets: rows.facetIds });
  await rows.activities.send(transaction);
  await rows.entities.send(transaction);
}

const addReleases = prepared((db) => db.insert(releases).select(unnested(releases)));

const addFacets = prepared((db) => db.insert(facets).select(unnested(facets)).onConflictDoNothing());

const moveHead = prepared((db) => {
  const moving = ["settings", "head", "releases", "entities", "triples", "digest", "published", "patchSeed"];
  return db
    .update(datasets)
    .set(Object.fromEntries(moving.map((key) => [key, sql.placeholder(key)])))
    .where(eq(datasets.id, sql.placeholder("id")));
});

/** Removes the rows that get new ones, and moves each entity from its old facet's count to its new one's. */
const vacate = prepared((db) => {
  const dataset = sql.placeholder("dataset");
  const replaced = and(eq(entities.datasetId, dataset), sql`${entities.iri} = any(${sql.placeholder("replaced")})`);
  const gone = db.$with("gone").as(db.delete(entities).where(replaced).returning({ facet: entities.facet }));
  const moves = sql`select facet, -1 as step from gone union all select unnest(${sql.placeholder("facets")}::bigint[]), 1`;
  return db
    .with(gone)
    .update(facets)
    .set({ entities: sql`entities + net` })
    .from(sql`(select facet, sum(step) as net from (${moves}) moves group by facet) sums`)
    .where(and(eq(facets.datasetId, dataset), sql`id = facet and net <> 0`));
});
