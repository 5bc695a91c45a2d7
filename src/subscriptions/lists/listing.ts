/* What is on a list, a page at a time. */
import { and, eq, gt, isNotNull, isNull, type SQL, sql } from "drizzle-orm";
import { Problem } from "../../base/problem.js";
import { type List, pendingEntries, type Watch, watches } from "../../store/schema/lists.js";
import type { Database } from "../../store/store.js";
import { addToList } from "./lists.js";
import { type ListLog, partsOf } from "./upkeep.js";
import type { Pending } from "./waiting.js";
import { dropCandidates, ofList } from "./watches.js";

export interface Listing<Row> {
  rows: Row[];
  /** What to ask for the next page `after`. */
  next?: string;
}

export type ListedWatch = Watch & { dataset: string };

function listing<Row>(found: Row[], size: number, keyOf: (row: Row) => string): Listing<Row> {
  return { rows: found.slice(0, size), next: found.length > size ? keyOf(found[size - 1]!) : undefined };
}

export async function pageOfWatches(
  db: Database,
  list: List,
  onlyOutdated: boolean,
  size: number,
  after = "",
): Promise<Listing<ListedWatch>> {
  const [, start, reason, iri] = /^(\S+) (-?\d{1,10}) (.*)$/s.exec(after) ?? [];
  const parts = await partsOf(db, list.id);
  const first = parts.findIndex(({ view }) => view.dataset.name === start);
  const found: ListedWatch[] = [];
  for (const { view } of parts.slice(Math.max(0, first))) {
    if (found.length > size) break;
    const { name } = view.dataset;
    const isLater = name === start ? sql`(${watches.iri}, ${watches.reason}) > (${iri}, ${reason}::bigint)` : undefined;
    const isOfKind = onlyOutdated ? gt(watches.outdated, list.doneRevision) : undefined;
    const rows = await db
      .select()
      .from(watches)
      .where(and(ofList(list.id, view), isOfKind, isLater))
      .orderBy(watches.iri, watches.reason)
      .limit(size + 1);
    found.push(...rows.map((row) => ({ ...row, dataset: name })));
  }
  return listing(found, size, (row) => `${row.dataset} ${row.reason} ${row.iri}`);
}

function pendingOf(db: Database, list: List, where: SQL | undefined, most: number): Promise<Pending[]> {
  const { id, entry, candidates, listId, wanted } = pendingEntries;
  return db
    .select({ id, entry, candidates })
    .from(pendingEntries)
    .where(and(eq(listId, list.id), isNull(wanted), where))
    .orderBy(id)
    .limit(most);
}

/** Those that are ambiguous, or else those that were not found. */
export async function pageOfPending(
  db: Database,
  list: List,
  ambiguous: boolean,
  size: number,
  after = "",
): Promise<Listing<Pending>> {
  const where = and((ambiguous ? isNotNull : isNull)(pendingEntries.candidates), gt(pendingEntries.id, after));
  return listing(await pendingOf(db, list, where, size + 1), size, ({ id }) => id);
}

/** Settles an ambiguous entry, as if it had come with that identifier. */
export async function chooseCandidate(log: ListLog, list: List, id: string, iri: string): Promise<void> {
  const [{ db }, itself] = [log.store, eq(pendingEntries.id, id)];
  const [pending] = await pendingOf(db, list, itself, 1);
  if (!pending?.candidates?.some((candidate) => candidate.iri === iri))
    throw new Problem("That entry has been settled already, or has other candidates now.", 409);
  await addToList(log, list, { entries: [{ ...pending.entry, ids: [iri] }] });
  const iris = pending.candidates.map((candidate) => candidate.iri);
  for (const { view } of await partsOf(db, list.id)) await dropCandidates(list.id, view, pending.entry, iris);
  await db.delete(pendingEntries).where(and(eq(pendingEntries.listId, list.id), itself));
}
