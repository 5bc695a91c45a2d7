import { sql } from "drizzle-orm";
import type { View } from "../../log/datasets.js";
import { type Activity, readActivities, type Reading } from "../../log/read/activities.js";
import { type List, lists, pendingEntries, positions, watches } from "../../store/schema/lists.js";
import { activities } from "../../store/schema/log.js";
import { type Cursor, sequenceIn } from "../lists/cursor.js";
import { mayAnswer } from "../lists/pending.js";
import { type Hit, inRange, notable, type Range, readHits } from "../lists/scope.js";
import { currentParts, type ListLog, type Part } from "../lists/upkeep.js";
import { watchesOf } from "../lists/watches.js";

/** An activity as one list sees it. */
export interface ListActivity {
  dataset: string;
  activity: Activity;
  /** The local records that use the entity. */
  records: string[];
  /** What was asked for, if this is the appearance of a wanted heading. */
  wanted?: string;
  /** To go on after this one. */
  cursor: Cursor;
}

export interface Batch {
  items: ListActivity[];
  /** To go on after all of them. It moves on even where nothing concerned the list. */
  cursor: Cursor;
  /** There are more already. */
  more: boolean;
}

export interface Wishes extends Pick<Reading, "deltas"> {
  limit?: number;
  /** Also those that can call for no action, such as a new note. */
  all?: boolean;
}

/** The list's next activities after a cursor, in the order of their publication. `{}` is where the list starts. */
export function nextActivities(log: ListLog, list: List, after: Cursor, wishes: Wishes = {}): Promise<Batch> {
  return walk(log, list, after, wishes, false);
}

/** Those up to a cursor, newest first. Here `{}` is the head, and the cursors that it gives lead further back. */
export function earlierActivities(log: ListLog, list: List, until: Cursor, wishes: Wishes = {}): Promise<Batch> {
  return walk(log, list, until, wishes, true);
}

async function walk(log: ListLog, list: List, from: Cursor, wishes: Wishes, newestFirst: boolean): Promise<Batch> {
  const { limit = 100, all, deltas } = wishes;
  const [cursor, end]: [Cursor, Cursor] = [{}, {}];
  let found: Omit<ListActivity, "cursor">[] = [];
  for (const part of await currentParts(log, list)) {
    const { view, position } = part;
    const { name } = view.dataset;
    const { start, followed } = position;
    const at = sequenceIn(from, name) ?? (newestFirst ? followed : start);
    const range = newestFirst ? { after: start, until: Math.min(at, followed) } : { after: at, until: followed };
    [cursor[name], end[name]] = [at, newestFirst ? start : Math.max(at, followed)];
    const hits = await readHits(part, range, all ? undefined : notable(view), { limit: limit + 1, newestFirst });
    found = found.concat(await describe(part, hits, deltas));
  }
  // The sort is stable, so the activities of a release stay in order.
  found.sort((a, b) => a.activity.published.getTime() - b.activity.published.getTime());
  const items = (newestFirst ? found.reverse() : found).slice(0, limit).map((item) => {
    cursor[item.dataset] = item.activity.sequence - Number(newestFirst);
    return { ...item, cursor: { ...cursor } };
  });
  const more = found.length > limit;
  return { items, cursor: more ? cursor : end, more };
}

async function describe(part: Part, hits: Hit[], deltas: Reading["deltas"]): Promise<Omit<ListActivity, "cursor">[]> {
  if (hits.length === 0) return [];
  const { view, position } = part;
  const read = await readActivities(
    view,
    hits.map(({ sequence }) => sequence),
    { deltas },
  );
  const rows = Map.groupBy(
    await watchesOf(
      position.listId,
      view,
      hits.map(({ iri }) => iri),
    ),
    ({ iri }) => iri,
  );
  return read.map((activity) => {
    const { iri, sequence } = activity;
    const own = (rows.get(iri) ?? []).filter(({ since, until }) => since < sequence && sequence <= (until ?? sequence));
    const records = [...new Set(own.flatMap((row) => row.records))].sort();
    return {
      dataset: view.dataset.name,
      activity,
      records,
      wanted: own.find((row) => row.wanted)?.wanted ?? undefined,
    };
  });
}

/** The ids of the lists that a range of one dataset may concern: no fewer than it does, and few more. */
export async function listsTouched(view: View, range: Range): Promise<number[]> {
  const { db, dataset } = view;
  const here = sql`select from ${positions} where list_id = lists.id and dataset_id = ${dataset.id}`;
  const watching = sql`select list_id from ${activities} cross join lateral (select list_id from ${watches}
    where ${watches.iri} = ${activities.iri} and ${watches.datasetId} = ${dataset.id} offset 0) found where ${inRange(view, range)}`;
  // Asking each list is cheaper than going through a very long range.
  const isLong = range.until - range.after > 100_000;
  const answered = range.until - range.after > 1000 ? sql`true` : await mayAnswer([{ view, range }]);
  const rows = await db.select({ id: lists.id }).from(lists).where(sql`(everywhere or exists (${here})) and (
      ${isLong} or not exists (${here}) or id in (${watching}) or exists (${here} and rules::text <> '[]')
      or exists (select from ${pendingEntries} where list_id = lists.id and ${answered}))`);
  return rows.map(({ id }) => id);
}
