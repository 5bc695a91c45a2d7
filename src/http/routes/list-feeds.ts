import { sha256 } from "../../base/hash.js";
import { Problem } from "../../base/problem.js";
import { toCollection, toPage } from "../../formats/activitystreams/collections.js";
import { ATOM_TYPE, writeAtom } from "../../formats/renderings/atom.js";
import { type Cursor, readCursor, writeCursor } from "../../subscriptions/lists/cursor.js";
import type { List } from "../../subscriptions/lists/lists.js";
import {
  earlierActivities,
  type ListActivity,
  nextActivities,
  type Wishes,
} from "../../subscriptions/reports/activities.js";
import { readAddress, titleOfList, toListActivity, toListEntry } from "../../subscriptions/reports/feeds.js";
import { JSON_TYPES, sendActivityStreams, sendText } from "../reply.js";
import type { Call, Route } from "../route.js";
import { listOf, secretly } from "./list-calls.js";

/** A feed reader sees only the newest page, and a month may bring a few hundred changes at once. */
const ATOM_ENTRIES = 500;

interface Feed {
  list: List;
  wishes: Wishes;
  /** Always under the read-only address, since feeds are handed to other software. */
  link(path: string, paging?: Record<string, Cursor>): string;
}

async function feedOf(call: Call): Promise<Feed> {
  const { list } = await listOf(call);
  const [all, verbose] = [call.query.flag("all"), call.query.flag("verbose")];
  const carried = Object.entries({ all, verbose }).flatMap(([name, on]) => (on ? `${name}=true` : []));
  return {
    list,
    wishes: { all, deltas: verbose ? "small" : undefined },
    link(path, paging = {}) {
      const query = [...carried, ...Object.entries(paging).map(([name, cursor]) => `${name}=${writeCursor(cursor)}`)];
      return `${readAddress(call.service.baseUrl, list)}/${path}${query.length > 0 ? `?${query.join("&")}` : ""}`;
    },
  };
}

function cursorOf(call: Call, name: "after" | "until"): Cursor | undefined {
  const text = call.query.text(name);
  return text === undefined ? undefined : readCursor(text);
}

/** The cursor just after an item of a backward walk, or just before one of a forward walk. */
function beside({ cursor, dataset }: ListActivity, step: 1 | -1): Cursor {
  return { ...cursor, [dataset]: cursor[dataset]! + step };
}

async function entryPoint(call: Call): Promise<Response> {
  const { list, wishes, link } = await feedOf(call);
  const [last] = (await earlierActivities(call.service, list, {}, { ...wishes, limit: 1 })).items;
  const pages = last && { first: link("activities/pages"), last: link("activities/pages", { until: beside(last, 1) }) };
  const collection = toCollection({
    id: link("activities"),
    summary: titleOfList(list),
    totalItems: last ? undefined : 0,
    ...pages,
  });
  return sendActivityStreams(call, collection, secretly());
}

async function page(call: Call): Promise<Response> {
  const { service } = call;
  const { list, wishes, link } = await feedOf(call);
  const [after, until] = [cursorOf(call, "after"), cursorOf(call, "until")];
  const { items } = await (until
    ? earlierActivities(service, list, until, wishes)
    : nextActivities(service, list, after ?? {}, wishes));
  if (items.length === 0) throw new Problem("There is no such page: no activity matches there.", 404);
  const [start, end] = until
    ? [items.at(-1)!.cursor, beside(items[0]!, 1)]
    : [beside(items[0]!, -1), items.at(-1)!.cursor];
  const one = { all: wishes.all, limit: 1 };
  const [earlier, later] = [
    await earlierActivities(service, list, start, one),
    await nextActivities(service, list, end, one),
  ];
  const document = toPage({
    id: link("activities/pages", until ? { until } : after && { after }),
    partOf: link("activities"),
    prev: earlier.items.length > 0 ? link("activities/pages", { until: start }) : undefined,
    next: later.items.length > 0 ? link("activities/pages", { after: end }) : undefined,
    items: (until ? items.reverse() : items).map((item) => toListActivity(item, service.baseUrl)),
  });
  return sendActivityStreams(call, document, secretly());
}

async function atom(call: Call): Promise<Response> {
  const { service } = call;
  const { list, wishes, link } = await feedOf(call);
  const until = cursorOf(call, "until");
  const { items, cursor, more } = await earlierActivities(service, list, until ?? {}, {
    all: wishes.all,
    limit: ATOM_ENTRIES,
  });
  const feed = writeAtom({
    id: `urn:tracings:watchlist:${sha256(list.readKey).slice(0, 32)}`,
    title: titleOfList(list),
    author: "Tracings",
    updated: items[0]?.activity.published ?? list.created,
    self: link("atom", until && { until }),
    links: [
      { rel: "alternate", href: readAddress(service.baseUrl, list) },
      { rel: "next", type: ATOM_TYPE, href: more ? link("atom", { until: cursor }) : undefined },
    ],
    entries: items.map((item) => toListEntry(item, service.baseUrl)),
  });
  return sendText(call, ATOM_TYPE, feed, secretly());
}

export const listFeedRoutes: Route[] = [
  {
    method: "get",
    path: "/watchlists/:key/activities",
    summary: "A list's activities, oldest first",
    query: ["all", "verbose"],
    gives: JSON_TYPES,
    handle: entryPoint,
  },
  {
    method: "get",
    path: "/watchlists/:key/activities/pages",
    summary: "100 of a list's activities, after a cursor or up to one",
    query: ["all", "verbose", "after", "until"],
    gives: JSON_TYPES,
    handle: page,
  },
  {
    method: "get",
    path: "/watchlists/:key/atom",
    summary: "A list's activities in Atom, newest first",
    query: ["all", "until"],
    gives: [ATOM_TYPE],
    handle: atom,
  },
];
