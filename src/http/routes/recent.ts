import { Problem } from "../../base/problem.js";
import { toCollection } from "../../formats/activitystreams/collections.js";
import { titleOf } from "../../formats/records.js";
import { PAGE_SIZE } from "../../log/read/history.js";
import { readRecent } from "../../log/read/recent.js";
import { JSON_TYPES, sendActivityPage, sendActivityStreams } from "../reply.js";
import type { Call, Route } from "../route.js";
import { FILTERS, positionOf, type Selection, selectionOf } from "../selection.js";

/** Links carry the head that the walk began at, so that it sees one state from its first page to its last. */
function pageLink({ rendering, carried, filter }: Selection, before: number): string {
  const query = new URLSearchParams(carried);
  query.set("head", String(filter.until));
  query.set("before", String(before));
  return rendering.addresses.to("recent/pages", query);
}

async function entryPoint(call: Call): Promise<Response> {
  const selection = await selectionOf(call);
  const { view, filter, carried } = selection;
  const [newest] = await readRecent(view, filter, filter.until + 1, 1);
  const collection = toCollection({
    id: call.addresses.to("recent", carried),
    summary: `Recent changes in ${titleOf(view.dataset)}, newest first`,
    totalItems: newest ? undefined : 0,
    first: newest && pageLink(selection, filter.until + 1),
  });
  return sendActivityStreams(call, collection);
}

async function page(call: Call): Promise<Response> {
  const selection = await selectionOf(call);
  selection.filter.until = Math.min(selection.filter.until, (await positionOf(call, selection.view, "head")).sequence);
  const { view, filter, carried, rendering } = selection;
  const before = call.query.number("before") ?? filter.until + 1;
  const found = await readRecent(view, filter, before, PAGE_SIZE + 1);
  if (found.length === 0) throw new Problem("There is no such page: no activity matches there.", 404);
  const activities = found.slice(0, PAGE_SIZE);
  const document = {
    id: pageLink(selection, before),
    partOf: call.addresses.to("recent", carried),
    next: found.length > PAGE_SIZE ? pageLink(selection, activities.at(-1)!.sequence) : undefined,
    items: activities,
  };
  return sendActivityPage(call, document, { ...rendering, collapsed: true });
}

export const recentRoutes: Route[] = [
  {
    method: "get",
    path: "/datasets/:dataset/recent",
    summary: "Each entity once, at its latest change, newest first",
    query: FILTERS,
    gives: JSON_TYPES,
    handle: entryPoint,
  },
  {
    method: "get",
    path: "/datasets/:dataset/recent/pages",
    summary: "100 recent notifications",
    query: [...FILTERS, "head", "before"],
    gives: JSON_TYPES,
    handle: page,
  },
];
