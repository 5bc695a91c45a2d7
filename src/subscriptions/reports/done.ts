import { eq } from "drizzle-orm";
import { type List, lists, positions } from "../../store/schema/lists.js";
import { type Bound, type Cursor, sequenceIn, sequenceOf } from "../lists/cursor.js";
import type { Report } from "./report.js";
import { atPosition, changeList, currentParts, type ListLog, partsOf } from "../lists/upkeep.js";

/**
 * Remembers how far a report went, so that marking as done passes over nothing that was published after it. A reader's
 * report does not replace one that is still being worked on, since the manager may never see it.
 */
export async function noteReported(
  log: ListLog,
  list: List,
  { until, revision }: Report,
  manages: boolean,
): Promise<void> {
  if (log.readOnly) return;
  await changeList(log, list.id, async (db, { reportedRevision, doneRevision }) => {
    const parts = await partsOf(db, list.id);
    const isOpen =
      (reportedRevision ?? 0) > doneRevision || parts.some(({ position }) => (position.reported ?? 0) > position.done);
    if (isOpen && !manages) return;
    for (const { view, position } of parts)
      await db
        .update(positions)
        .set({ reported: sequenceIn(until, view.dataset.name) })
        .where(atPosition(position));
    await db.update(lists).set({ reportedRevision: revision }).where(eq(lists.id, list.id));
  });
}

/**
 * Up to a bound, which may also go back; else as far as the last report went; else, if there was none, up to now.
 * `shown` is the revision of the report that is meant, where others may have been fetched since.
 */
export async function markDone(log: ListLog, list: List, until?: Bound, shown?: number): Promise<void> {
  const marks = new Map<number, number | undefined>();
  for (const { view } of await currentParts(log, list)) marks.set(view.dataset.id, await sequenceOf(until, view));
  await changeList(log, list.id, async (db, { revision, reportedRevision }) => {
    for (const { position } of await partsOf(db, list.id)) {
      const { datasetId, reported, followed } = position;
      const usual = until ? position.done : reportedRevision === null ? followed : (reported ?? position.done);
      const done = Math.min(marks.get(datasetId) ?? usual, followed);
      await db.update(positions).set({ done, reported: done }).where(atPosition(position));
    }
    await db
      .update(lists)
      .set({ doneRevision: Math.min(shown ?? reportedRevision ?? revision, revision), markedDone: log.clock() })
      .where(eq(lists.id, list.id));
  });
}

/** How far a list is done, and since when. */
export interface Mark {
  until: Cursor;
  revision: number;
  made: Date | null;
}

/** Marks one report as done, and gives the mark before. An old report, in a window left open, takes nothing back. */
export async function advanceMark(log: ListLog, list: List, shown: Omit<Mark, "made">): Promise<Mark> {
  const done = (await partsOf(log.store.db, list.id)).map(
    ({ view, position }) => [view.dataset.name, position.done] as const,
  );
  const until = done.map(([name, sequence]) => [name, Math.max(sequence, sequenceIn(shown.until, name) ?? 0)] as const);
  await markDone(log, list, Object.fromEntries(until), Math.max(shown.revision, list.doneRevision));
  return { until: Object.fromEntries(done), revision: list.doneRevision, made: list.markedDone };
}

export async function restoreMark(log: ListLog, list: List, { until, revision, made }: Mark): Promise<void> {
  await markDone(log, list, until, revision);
  await log.store.db.update(lists).set({ markedDone: made }).where(eq(lists.id, list.id));
}
