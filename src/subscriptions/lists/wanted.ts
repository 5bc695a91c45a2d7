import { and, desc, eq, isNotNull, sql } from "drizzle-orm";
import { Problem } from "../../base/problem.js";
import type { View } from "../../log/datasets.js";
import { type List, lists, pendingEntries, positions } from "../../store/schema/lists.js";
import { type Entry, entryOf, nameOf } from "../matching/entries.js";
import { currentParts, type ListLog } from "./upkeep.js";
import { pendingId } from "./waiting.js";

export interface Demand {
  wanted: string;
  /** How many lists wait for it. */
  lists: number;
}

export function wantedEntry(text: string): Entry {
  return { ...entryOf(text), wanted: true };
}

function wantedBy(list: List): ReturnType<typeof and> {
  return and(eq(pendingEntries.listId, list.id), isNotNull(pendingEntries.wanted));
}

/** What a list still waits for. */
export async function stillWanted(log: ListLog, list: List): Promise<string[]> {
  await currentParts(log, list);
  const rows = await log.store.db.select({ entry: pendingEntries.entry }).from(pendingEntries).where(wantedBy(list));
  return rows.map(({ entry }) => nameOf(entry)).sort();
}

export async function withdrawWanted(log: ListLog, list: List, text: string): Promise<void> {
  const gone = await log.store.db
    .delete(pendingEntries)
    .where(and(wantedBy(list), eq(pendingEntries.id, pendingId(wantedEntry(text)))))
    .returning({ id: pendingEntries.id });
  if (gone.length === 0) throw new Problem(`The list does not wait for “${text}”.`, 404);
}

/** What the lists on a dataset want most. Nothing in it tells one list from another. */
export async function mostWanted(log: ListLog, { db, dataset }: View, limit = 1000): Promise<Demand[]> {
  const here = db.select({ id: positions.listId }).from(positions).where(eq(positions.datasetId, dataset.id));
  const waiting = db.select({ id: pendingEntries.listId }).from(pendingEntries).where(isNotNull(pendingEntries.wanted));
  const asking = await db
    .select()
    .from(lists)
    .where(sql`${lists.id} in ${waiting} and (${lists.everywhere} or ${lists.id} in ${here})`);
  // What has appeared since is wanted no more.
  for (const list of asking) await currentParts(log, list);

  const { entry, wanted, listId } = pendingEntries;
  const count = sql`count(distinct ${listId})`.mapWith(Number);
  const usualSpelling = sql<string>`mode() within group (order by coalesce(${entry}->'texts'->>0, ${entry}->'ids'->>0))`;
  return db
    .select({ wanted: usualSpelling, lists: count })
    .from(pendingEntries)
    .where(sql`${wanted} is not null and ${listId} in ${here}`)
    .groupBy(wanted)
    .orderBy(desc(count), wanted)
    .limit(limit);
}
