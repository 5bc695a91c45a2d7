import { Problem } from "../../base/problem.js";
import { type Page, toCollection } from "../../formats/activitystreams/collections.js";
import { titleOf } from "../../formats/records.js";
import type { Activity, Reading } from "../../log/read/activities.js";
import { PAGE_SIZE, readHistory } from "../../log/read/history.js";
import { requireLatest } from "../../log/read/resolve.js";
import { JSON_TYPES, sendActivityPage, sendActivityStreams } from "../reply.js";
import type { Call, Route } from "../route.js";
import { endOf, FILTERS, latestBaseline, type Selection, selectionOf } from "../selection.js";
import { iriOfCall } from "./entity.js";

/** A history: the dataset's, or one entity's. */
interface Feed extends Selection {
  path: string;
  summary: string;
  reading: Reading;
}

async function datasetFeed(call: Call): Promise<Feed> {
  const selection = await selectionOf(call);
  const reading: Reading = { deltas: call.query.flag("verbose") ? "small" : undefined };
  return { ...selection, path: "history", summary: `History of ${titleOf(selection.view.dataset)}`, reading };
}

async function entityFeed(call: Call): Promise<Feed> {
  const feed = await datasetFeed(call);
  const { iri } = await requireLatest(feed.view, iriOfCall(call));
  return {
    ...feed,
    filter: { ...feed.filter, iri },
    selective: true,
    path: "entity/history",
    summary: `History of ${iri}`,
  };
}

function isWhole(call: Call, feed: Feed): boolean {
  return !feed.selective && call.query.text("since") === undefined && call.query.text("until") === undefined;
}

function numberedLink({ rendering, carried }: Feed, page: number): string {
  return rendering.addresses.to(`history/pages/${page}`, carried);
}

/** The key comes last, for clients that take a page's number from the end of its address. */
function keyedLink({ rendering, path, carried }: Feed, key: "after" | "before", sequence: number): string {
  return rendering.addresses.to(`${path}/pages`, new URLSearchParams([...carried, [key, String(sequence)]]));
}

async function entryPoint(call: Call, feed: Feed): Promise<Response> {
  const { view, filter, rendering, summary } = feed;
  const last = await endOf(feed, {}, true);
  const baseline = await latestBaseline(call, view);
  const links = (end: number): object =>
    isWhole(call, feed)
      ? { first: numberedLink(feed, 1), last: numberedLink(feed, Math.ceil(end / PAGE_SIZE)) }
      : { first: keyedLink(feed, "after", filter.after), last: keyedLink(feed, "before", end + 1) };
  const collection = toCollection({
    id: rendering.addresses.to(feed.path, feed.carried),
    summary,
    // Matches are not counted: that would take as long as the log is.
    totalItems: last === undefined ? 0 : feed.selective ? undefined : filter.until - filter.after,
    url: baseline === undefined ? undefined : rendering.addresses.baseline(baseline),
    ...(last !== undefined && links(last)),
  });
  return sendActivityStreams(call, collection);
}

function sendPage(call: Call, feed: Feed, activities: Activity[], links: Omit<Page, "items" | "partOf">): Response {
  const page = { ...links, partOf: feed.rendering.addresses.to(feed.path, feed.carried), items: activities };
  return sendActivityPage(call, page, feed.rendering, { immutable: feed.settled && links.next !== undefined });
}

async function numberedPage(call: Call): Promise<Response> {
  const feed = await datasetFeed(call);
  const [page, pages] = [call.pathNumber("page"), Math.ceil(feed.view.dataset.head / PAGE_SIZE)];
  if (!isWhole(call, feed))
    throw new Problem(
      `A filtered history has no numbered pages. Start at ${call.addresses.to("history", feed.carried)}.`,
    );
  if (page < 1 || page > pages) throw new Problem(`There is no page ${page}: the history has ${pages}.`, 404);
  const after = (page - 1) * PAGE_SIZE;
  const activities = await readHistory(feed.view, { ...feed.filter, after }, { ...feed.reading, limit: PAGE_SIZE });
  return sendPage(call, feed, activities, {
    id: numberedLink(feed, page),
    startIndex: after,
    prev: page > 1 ? numberedLink(feed, page - 1) : undefined,
    next: page < pages ? numberedLink(feed, page + 1) : undefined,
  });
}

async function keyedPage(call: Call, feed: Feed): Promise<Response> {
  const { filter } = feed;
  const [after = filter.after, before] = [call.query.number("after"), call.query.number("before")];
  const newestFirst = before !== undefined;
  const range = newestFirst ? { until: Math.min(filter.until, before - 1) } : { after: Math.max(filter.after, after) };
  const found =
    (before ?? 0) > feed.view.dataset.head + 1
      ? []
      : await readHistory(feed.view, { ...filter, ...range }, { ...feed.reading, newestFirst, limit: PAGE_SIZE });
  const activities = newestFirst ? found.reverse() : found;
  if (activities.length === 0) throw new Problem("There is no such page: no activity matches there.", 404);
  const [first, last] = [activities[0]!.sequence, activities.at(-1)!.sequence];
  const [earlier, later] = await Promise.all([endOf(feed, { until: first - 1 }, true), endOf(feed, { after: last })]);
  return sendPage(call, feed, activities, {
    id: newestFirst ? keyedLink(feed, "before", before) : keyedLink(feed, "after", after),
    prev: earlier ? keyedLink(feed, "before", first) : undefined,
    next: later ? keyedLink(feed, "after", last) : undefined,
  });
}

const query = [...FILTERS, "verbose"] as const;
const feed = { method: "get", gives: JSON_TYPES } as const;

export const historyRoutes: Route[] = [
  {
    ...feed,
    path: "/datasets/:dataset/history",
    summary: "The complete history, oldest first",
    query,
    handle: async (call) => entryPoint(call, await datasetFeed(call)),
  },
  {
    ...feed,
    path: "/datasets/:dataset/history/pages/:page",
    summary: "A fixed range of 100 activities",
    query: ["verbose", "profile"],
    handle: numberedPage,
  },
  {
    ...feed,
    path: "/datasets/:dataset/history/pages",
    summary: "100 matches of a filtered history",
    query: [...query, "after", "before"],
    handle: async (call) => keyedPage(call, await datasetFeed(call)),
  },
  {
    ...feed,
    path: "/datasets/:dataset/entity/history",
    summary: "One entity's activities, oldest first",
    query: ["iri", ...query],
    handle: async (call) => entryPoint(call, await entityFeed(call)),
  },
  {
    ...feed,
    path: "/datasets/:dataset/entity/history/pages",
    summary: "100 of one entity's activities",
    query: ["iri", ...query, "after", "before"],
    handle: async (call) => keyedPage(call, await entityFeed(call)),
  },
];
