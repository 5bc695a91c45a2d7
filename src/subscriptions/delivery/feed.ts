import { Problem } from "../../base/problem.js";
import { toActivityStreams } from "../../formats/activitystreams/activity.js";
import { Addresses } from "../../formats/addresses.js";
import { releaseTopic, type View } from "../../log/datasets.js";
import { readHistory } from "../../log/read/history.js";
import type { Wishes } from "../../store/schema/delivery.js";
import type { List } from "../../store/schema/lists.js";
import type { Cursor } from "../lists/cursor.js";
import { type ListLog, partsOf } from "../lists/upkeep.js";
import { nextActivities } from "../reports/activities.js";
import { toListActivity } from "../reports/feeds.js";
import { type Bookmark, bookmarkAt, isInLog, type Place, placeOf, placesOf, toBookmark } from "./bookmark.js";

/** What a subscriber follows: a dataset through a filter, or a watch list. */
export interface Feed {
  /** Feeds with the same key give the same changes. */
  key: string;
  /** Of the signal that it may have news. */
  topic: string;
  isList?: true;
  next(after: Bookmark, limit: number): Promise<Batch>;
}

export interface Batch {
  /** Each is an activity in ActivityStreams, with the bookmark just after it. */
  changes: { bookmark: Bookmark; document: object }[];
  /** Beyond the last change, where what follows it is not in the feed. */
  bookmark: Bookmark;
  more: boolean;
}

export function listTopic(id: number): string {
  return `list ${id}`;
}

/** `now` gives the dataset as it stands at each read. */
export function datasetFeed(
  baseUrl: string,
  start: View,
  now: () => Promise<View>,
  wishes: Wishes,
  end = Infinity,
): Feed {
  const { id, name } = start.dataset;
  const { profile, verbose, ...narrowing } = wishes;
  const rendering = { addresses: new Addresses(baseUrl, name), profile };
  return {
    key: JSON.stringify([id, wishes, end]),
    topic: releaseTopic(name),
    async next(bookmark, limit) {
      const [view, after] = [await now(), placesOf(bookmark).get(name)!.sequence];
      const { head } = view.dataset;
      if (view.dataset.id !== id || head < after) throw new Problem(`The log of “${name}” has been replaced.`, 409);
      const filter = { ...narrowing, after, until: Math.min(end, head) };
      const found =
        after < head ? await readHistory(view, filter, { limit, deltas: verbose ? "small" : undefined }) : [];
      const changes = found.map((activity) => ({
        bookmark: toBookmark([[name, placeOf(activity)]]),
        document: toActivityStreams(activity, rendering),
      }));
      const more = changes.length === limit;
      return { changes, bookmark: more ? changes.at(-1)!.bookmark : await bookmarkAt([view]), more };
    },
  };
}

export function listFeed(host: ListLog & { baseUrl: string }, list: List, { all, verbose }: Wishes): Feed {
  return {
    key: JSON.stringify(["list", list.id, all, verbose]),
    topic: listTopic(list.id),
    isList: true,
    async next(after, limit) {
      const places = await placesInList(host, list, after);
      const batch = await nextActivities(host, list, toCursor(places), {
        limit,
        all,
        deltas: verbose ? "small" : undefined,
      });
      const changes = batch.items.map((item) => {
        places.set(item.dataset, placeOf(item.activity));
        return { bookmark: toBookmark(places), document: toListActivity(item, host.baseUrl) };
      });
      return { changes, bookmark: await bookmarkInList(host, list, batch.cursor), more: batch.more };
    },
  };
}

export async function viewsOfList({ store }: ListLog, list: List): Promise<View[]> {
  return (await partsOf(store.db, list.id)).map(({ view }) => view);
}

/** Without the places in datasets that have been dropped, even if another has taken the name. */
export async function placesInList(log: ListLog, list: List, bookmark: Bookmark): Promise<Map<string, Place>> {
  const [marked, places] = [placesOf(bookmark), new Map<string, Place>()];
  for (const view of await viewsOfList(log, list)) {
    const place = marked.get(view.dataset.name);
    if (place && (await isInLog(view, place))) places.set(view.dataset.name, place);
  }
  return places;
}

export function toCursor(places: Map<string, Place>): Cursor {
  return Object.fromEntries(Array.from(places, ([name, { sequence }]) => [name, sequence]));
}

export async function bookmarkInList(log: ListLog, list: List, cursor: Cursor): Promise<Bookmark> {
  const views = (await viewsOfList(log, list)).filter(({ dataset }) => Object.hasOwn(cursor, dataset.name));
  return bookmarkAt(views, cursor);
}
