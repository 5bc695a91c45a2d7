import type { Activity } from "../../log/read/activities.js";
import { escapeMarkup } from "../syntax/markup.js";
import { type Rendering, toActivityStreams } from "./activity.js";
import { withContext } from "./context.js";

export interface EntryPoint {
  id: string;
  summary: string;
  totalItems?: number;
  url?: string;
  first?: string;
  last?: string;
  /** For a collection that is short enough to need no pages. */
  items?: object[];
}

export interface Page {
  id: string;
  partOf: string;
  startIndex?: number;
  prev?: string;
  next?: string;
  items: object[];
}

/** ActivityStreams forbids an empty list. */
export function listed<T>(items: T[] | undefined): T[] | undefined {
  return items?.length ? items : undefined;
}

function pageLink(id: string | undefined): object | undefined {
  return id === undefined ? undefined : { id, type: "OrderedCollectionPage" };
}

export function toCollection({ id, summary, totalItems, url, first, last, items }: EntryPoint): object {
  return withContext({
    id,
    type: "OrderedCollection",
    summary: escapeMarkup(summary),
    totalItems,
    url,
    first: pageLink(first),
    last: pageLink(last),
    orderedItems: listed(items),
  });
}

/** Deployed clients need `next` as a string, and every other link as an object. */
export function toPage({ id, partOf, startIndex, prev, next, items }: Page): object {
  return withContext({
    id,
    type: "OrderedCollectionPage",
    partOf: { id: partOf, type: "OrderedCollection" },
    startIndex,
    totalItems: items.length,
    prev: pageLink(prev),
    next,
    orderedItems: items,
  });
}

export type ActivityPage = Omit<Page, "items"> & { items: Activity[] };

/** The same, with activities as its items, as JSON. */
export function writePage(page: ActivityPage, rendering: Rendering): Buffer {
  const items = page.items.map((activity) => toActivityStreams(activity, rendering));
  return Buffer.from(JSON.stringify(toPage({ ...page, items })));
}
