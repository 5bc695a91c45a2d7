import { Problem } from "../../base/problem.js";
import type { View } from "../../log/datasets.js";
import type { Wishes } from "../../store/schema/delivery.js";
import type { Bound } from "../../subscriptions/lists/cursor.js";
import { checkBookmark, type Bookmark, bookmarkAt } from "../../subscriptions/delivery/bookmark.js";
import { datasetFeed, type Feed, listFeed, viewsOfList } from "../../subscriptions/delivery/feed.js";
import { Live } from "../../subscriptions/delivery/live.js";
import { EVENT_STREAM, sendEvents } from "../events.js";
import type { Call, Route } from "../route.js";
import { FILTERS, narrowingOf, positionOf, renderingOf, selectionOf, startOf } from "../selection.js";
import type { Service } from "../service.js";
import { boundOf, listOf } from "./list-calls.js";

const lives = new WeakMap<Service, Live>();

function liveOf({ service }: Call): Live {
  return lives.getOrInsertComputed(service, () => new Live(service));
}

/** A browser cannot set the header on its first connection, and keeps the address on later ones. So the header wins. */
async function startingBookmark(call: Call, views: View[], since: Bound | undefined): Promise<Bookmark> {
  const last = call.header("last-event-id") || call.query.text("lastEventId");
  if (!last) return bookmarkAt(views, since);
  await checkBookmark(views, last);
  return last;
}

/** Without `since`, only what is published from now on. */
export function sinceOf(call: Call): Bound | undefined {
  return call.query.text("since") === undefined
    ? undefined
    : async (view) => (await startOf(call, view, "since")).sequence;
}

export function wishesOf(call: Call): Wishes {
  return { ...narrowingOf(call.query), profile: renderingOf(call).profile, verbose: call.query.flag("verbose") };
}

async function datasetEvents(call: Call): Promise<Response> {
  const { view, filter } = await selectionOf(call);
  const live = liveOf(call);
  const bookmark = await startingBookmark(call, [view], sinceOf(call));
  const ends = call.query.text("until") !== undefined;
  if (ends && !(await positionOf(call, view, "until")).settled)
    throw new Problem("until: an event stream can end only at a sequence, or at a time up to the last release.");
  const now = (): Promise<View> => live.view(view.dataset.name);
  const feed = datasetFeed(
    call.service.baseUrl,
    view,
    ends ? async () => view : now,
    wishesOf(call),
    ends ? filter.until : undefined,
  );
  // This status tells a browser not to connect again.
  if (ends && (await feed.next(bookmark, 1)).changes.length === 0) return new Response(null, { status: 204 });
  return sendFeed(call, feed, bookmark, ends);
}

export function listWishesOf({ query }: Call): Wishes {
  return { all: query.flag("all"), verbose: query.flag("verbose") };
}

async function listEvents(call: Call): Promise<Response> {
  const { service } = call;
  const { list } = await listOf(call);
  const bookmark = await startingBookmark(call, await viewsOfList(service, list), boundOf(call, "since"));
  return sendFeed(call, listFeed(service, list, listWishesOf(call)), bookmark);
}

function sendFeed(call: Call, feed: Feed, bookmark: Bookmark, ends = false): Response {
  return sendEvents(call, async function* (stop) {
    // A listener that is cut off before its first event must not start again from a later head.
    yield [{ id: bookmark }];
    for await (const { events, more } of liveOf(call).follow(feed, bookmark, stop)) {
      yield events;
      if (ends && !more) return;
    }
  });
}

export const eventRoutes: Route[] = [
  {
    method: "get",
    path: "/datasets/:dataset/events",
    summary: "Each activity as it is published, as Server-Sent Events",
    query: [...FILTERS, "verbose", "lastEventId"],
    gives: [EVENT_STREAM],
    handle: datasetEvents,
  },
  {
    method: "get",
    path: "/watchlists/:key/events",
    summary: "Each of a list's activities as it is published, as Server-Sent Events",
    query: ["since", "all", "verbose", "lastEventId"],
    gives: [EVENT_STREAM],
    handle: listEvents,
  },
];
