import { eq } from "drizzle-orm";
import { type List, lists, positions } from "../../store/schema/lists.js";
import { type Bound, type Cursor, sequenceIn, sequenceOf } from "../lists/cursor.js";
import { atPosition, changeList, currentParts, type ListLog, partsOf } from "../lists/upkeep.js";
import type { Report } from "./report.js";

/** Who fetched a report, and whether it holds all that is to do: one of a chosen period, or in MARC, does not. */
export interface Fetched {
  manages: boolean;
  isWhole: boolean;
}

/**
 * Remembers how far a report went, so that marking as done passes over nothing that was published after it. A reader's
 * report does not replace one that is still being worked on, since the manager may never see it. A partial report
 * counts only while there has been no other, and only where it left nothing out.
 */
export async function noteReported(log: ListLog, list: List, report: Report, fetched: Fetched): Promise<void> {
  if (log.readOnly) return;
  await changeList(log, list.id, async (db, { reportedRevision, doneRevision }) => {
    const parts = await partsOf(db, list.id);
    const isOpen = (reportedRevision ?? 0) > doneRevision || parts.some(({ position }) => position.reported !== null);
    if ((isOpen && !fetched.manages) || (!fetched.isWhole && reportedRevision !== null)) return;
    for (const { view, position } of parts) {
      const [after, until] = [report.after, report.until].map((cursor) => sequenceIn(cursor, view.dataset.name));
      const counts =
        until !== undefined && after! <= position.done && until >= position.done + Number(!fetched.manages);
      await db
        .update(positions)
        .set({ reported: counts ? until : null })
        .where(atPosition(position));
    }
    await db
      .update(lists)
      .set({ reportedRevision: fetched.isWhole ? report.revision : doneRevision })
      .where(eq(lists.id, list.id));
  });
}

/**
 * Up to a bound, which may also go back; else as far as the last report went; else, if there was none, up to now.
 * `shown` is the revision of the report that is meant, where others may have been fetched since.
 */
export async function markDone(log: ListLog, list: List, until?: Bound, shown?: number): Promise<void> {
  const marks = new Map<number, number | undefined>();
  for (const { view } of await currentParts(log, list)) marks.set(view.dataset.id, await sequenceOf(until, view));
  await changeList(log, list.id, async (db, { revision, reportedRevision, doneRevision }) => {
    let isLastReport = reportedRevision !== null;
    for (const { position } of await partsOf(db, list.id)) {
      const { datasetId, reported, followed } = position;
      const usual = until ? position.done : reportedRevision === null ? followed : (reported ?? position.done);
      const done = Math.min(marks.get(datasetId) ?? usual, followed);
      isLastReport &&= done === (reported ?? position.done);
      await db.update(positions).set({ done, reported: null }).where(atPosition(position));
    }
    // What was out of date when it was listed has no date, so a bound covers it only if that is the last report's.
    const meant = shown ?? (isLastReport ? reportedRevision! : until ? doneRevision : revision);
    const now = Math.min(meant, revision);
    await db
      .update(lists)
      .set({ doneRevision: now, reportedRevision: reportedRevision === null ? null : now, markedDone: log.clock() })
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
