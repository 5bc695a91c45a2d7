/* Brings a list up to the head of its datasets: successors, members of hierarchies, and entries that can now be matched. */
import { and, eq, lt, or, type SQL, sql } from "drizzle-orm";
import { addTo } from "../../base/collections.js";
import { listDatasets, type Log, type View } from "../../log/datasets.js";
import { indexNames } from "../../log/names/indexing.js";
import { type List, lists, pendingEntries, type Position, positions } from "../../store/schema/lists.js";
import { type Dataset, datasets } from "../../store/schema/log.js";
import type { Database } from "../../store/store.js";
import { Matcher } from "../matching/match.js";
import { updateMembers } from "./hierarchy.js";
import { matchPending } from "./pending.js";
import { namingSuccessors, type Range, readHits, type Scope } from "./scope.js";
import { awaitedSuccessors, successorsOf } from "./successors.js";
import { isCandidate, newWatch, saveWatches, watchesOf } from "./watches.js";

/** A server that may not write reads lists as far as another has brought them. */
export interface ListLog extends Log {
  readOnly?: boolean;
}

/** A stored list in one dataset. */
export interface Part extends Scope {
  position: Position;
}

export function matcherFor(log: ListLog, views: View[]): Matcher {
  return new Matcher(views, async (view) => (log.readOnly ? undefined : indexNames(log, view)));
}

export async function partsOf(db: Database, listId: number): Promise<Part[]> {
  const rows = await db
    .select({ position: positions, dataset: datasets })
    .from(positions)
    .innerJoin(datasets, eq(datasets.id, positions.datasetId))
    .where(eq(positions.listId, listId))
    .orderBy(datasets.name);
  return rows.map(({ position, dataset }) => ({
    view: { db, dataset },
    watched: { listId, size: position.size },
    rules: position.rules,
    position,
  }));
}

/** Runs `work` as the only writer of a list, in one transaction. It is not run for a list that is gone. */
export function changeList(log: Log, listId: number, work: (db: Database, list: List) => Promise<void>): Promise<void> {
  return log.store.locked(`list ${listId}`, (session) =>
    session.atomically(async ({ db }) => {
      const [list] = await db.select().from(lists).where(eq(lists.id, listId));
      if (list) await work(db, list);
    }),
  );
}

export function atPosition({ listId, datasetId }: Position): SQL {
  return and(eq(positions.listId, listId), eq(positions.datasetId, datasetId))!;
}

/** The list's parts, each followed up to its dataset's head. */
export async function currentParts(log: ListLog, list: List): Promise<Part[]> {
  const { db } = log.store;
  if (log.readOnly) return partsOf(db, list.id);
  if (list.everywhere) await joinNewDatasets(log, list.id);
  const parts = await partsOf(db, list.id);
  if (parts.every(({ position, view }) => position.followed >= view.dataset.head)) return parts;

  const waits = await db
    .select({ id: pendingEntries.id })
    .from(pendingEntries)
    .where(eq(pendingEntries.listId, list.id))
    .limit(1);
  // The index takes a lock and a connection of its own, so it cannot be brought up to date under the list's.
  if (waits.length > 0) for (const { view } of parts) await indexNames(log, view);
  const heads = new Map(parts.map(({ view: { dataset } }) => [dataset.id, dataset]));
  await changeList(log, list.id, async (db, fresh) => {
    const locked = (await partsOf(db, list.id)).flatMap((part) => {
      const dataset = heads.get(part.position.datasetId);
      return dataset ? { ...part, view: { db, dataset } } : [];
    });
    await catchUp(db, fresh, locked);
  });
  return partsOf(db, list.id);
}

async function joinNewDatasets(log: ListLog, listId: number): Promise<void> {
  const newTo = async (db: Database, parts: Part[]): Promise<Dataset[]> =>
    (await listDatasets(db)).filter(({ id }) => !parts.some(({ position }) => position.datasetId === id));
  if ((await newTo(log.store.db, await partsOf(log.store.db, listId))).length === 0) return;
  await changeList(log, listId, async (db) => {
    const parts = await partsOf(db, listId);
    const awaited = await awaitedSuccessors(
      listId,
      parts.map(({ view }) => view),
    );
    const empty = { listId, rules: [], size: 0, start: 0, done: 0, followed: 0 };
    for (const dataset of await newTo(db, parts)) {
      await db.insert(positions).values({ ...empty, datasetId: dataset.id });
      await saveWatches(listId, { db, dataset }, awaited);
    }
  });
}

function rangeOf({ position, view }: Part): Range {
  return { after: position.followed, until: view.dataset.head };
}

async function catchUp(db: Database, list: List, parts: Part[]): Promise<void> {
  const behind = parts.filter(({ position, view }) => position.followed < view.dataset.head);
  const leading = await matchPending(
    db,
    list,
    parts.map((part) => ({ view: part.view, range: rangeOf(part) })),
  );
  for (const part of behind) {
    const { view, rules } = part;
    for (const watch of await updateMembers(list.id, view, rules, rangeOf(part))) addTo(leading, view, watch);
    const hits = await readHits(part, rangeOf(part), namingSuccessors(view));
    const rows = await watchesOf(list.id, view, [...new Set(hits.map(({ iri }) => iri))]);
    for (const watch of rows) if (watch.wanted === null && !isCandidate(watch)) addTo(leading, view, watch);
    for (const { iri, ruled } of hits) if (ruled) addTo(leading, view, newWatch(iri));
    await db.update(positions).set({ followed: view.dataset.head }).where(atPosition(part.position));
  }
  const seen = new Map(parts.map(({ view, position }) => [view, position.followed]));
  for (const [view, rows] of await successorsOf([...seen.keys()], leading, (view) => seen.get(view)!))
    await saveWatches(list.id, view, rows);
}

/** For lists that nobody reads through this server. Without it, a read-only server would fall behind on them. */
export async function keepListsCurrent(log: ListLog & { stopping: AbortSignal }): Promise<void> {
  const { db, signals } = log.store;
  for await (const _ of signals.watch([], log.stopping, 300_000)) {
    const behind = db
      .select({ id: positions.listId })
      .from(positions)
      .innerJoin(datasets, eq(datasets.id, positions.datasetId))
      .where(lt(positions.followed, datasets.head));
    for (const list of await db
      .select()
      .from(lists)
      .where(or(eq(lists.everywhere, true), sql`${lists.id} in ${behind}`))) {
      if (!log.stopping.aborted) await currentParts(log, list);
    }
  }
}
