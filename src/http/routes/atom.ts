import { Problem } from "../../base/problem.js";
import { titleOf } from "../../formats/records.js";
import { ATOM_TYPE, type AtomLink, writeAtom } from "../../formats/renderings/atom.js";
import { N_TRIPLES, toAtomEntry } from "../../formats/renderings/atom-entry.js";
import { type Activity, readActivity } from "../../log/read/activities.js";
import { within } from "../../log/read/filter.js";
import { PAGE_SIZE, readHistory } from "../../log/read/history.js";
import { readRecent } from "../../log/read/recent.js";
import { requireLatest } from "../../log/read/resolve.js";
import { withNetDeltas } from "../../log/read/states.js";
import { sendText } from "../reply.js";
import type { Call, Route } from "../route.js";
import { endOf, FILTERS, positionOf, type Selection, selectionOf } from "../selection.js";
import { iriOfCall } from "./entity.js";

interface Feed extends Selection {
  full: boolean;
  consolidated: boolean;
}

/** One document of a feed, newest first. Without an address of its own, it is the one to subscribe to. */
interface Document {
  activities: Activity[];
  archive?: string;
  prev?: string;
  next?: string;
  immutable?: boolean;
}

async function feedOf(call: Call): Promise<Feed> {
  const full = call.query.choice("mode", ["short", "full"]) === "full";
  const selection = await selectionOf(call);
  if (call.query.text("iri") !== undefined) {
    selection.filter.iri = (await requireLatest(selection.view, iriOfCall(call))).iri;
    selection.selective = true;
  }
  return { ...selection, full, consolidated: call.query.flag("consolidated") };
}

function send(call: Call, feed: Feed, { activities, archive, prev, next, immutable }: Document): Response {
  const { view, filter, rendering, full, consolidated } = feed;
  const { settings } = view.dataset;
  const current = call.addresses.to("atom", feed.carried);
  const links: AtomLink[] = [
    { rel: "alternate", type: "text/html", href: call.addresses.dataset },
    { rel: "license", href: settings.license },
    archive ? { rel: "current", href: current } : { rel: "hub", href: `${call.service.baseUrl}/hub` },
    { rel: "prev-archive", href: prev },
    { rel: "next-archive", href: next },
  ];
  const each = { ...rendering, full, consolidatedAfter: consolidated ? filter.after : undefined };
  const text = writeAtom({
    id: current,
    title: `Changes${filter.iri ? ` to ${filter.iri}` : ""} in ${titleOf(view.dataset)}`,
    subtitle: settings.description,
    author: settings.publisher || titleOf(view.dataset),
    updated: activities[0]?.published ?? view.dataset.published ?? new Date(0),
    self: archive ?? current,
    archive: archive !== undefined,
    links,
    entries: activities.map((activity) => toAtomEntry(activity, each)),
  });
  return sendText(call, ATOM_TYPE, text, { immutable });
}

function newest({ view, filter, full }: Feed, after = 0, until = filter.until): Promise<Activity[]> {
  const range = within(filter, { after, until });
  return readHistory(view, range, { newestFirst: true, limit: PAGE_SIZE, deltas: full ? "all" : undefined });
}

/**
 * Archive n holds the matches among the sequences of history page n, once they have all been given out. So it keeps
 * its address and its entries under any filter, and a reader can stop at the first archive that it has seen.
 */
function archiveOf({ rendering, carried }: Feed, sequence: number | undefined): string | undefined {
  return sequence ? rendering.addresses.to(`atom/archives/${Math.ceil(sequence / PAGE_SIZE)}`, carried) : undefined;
}

function lastArchived({ filter }: Feed): number {
  return filter.until - (filter.until % PAGE_SIZE);
}

async function subscription(call: Call): Promise<Response> {
  const feed = await feedOf(call);
  if (feed.consolidated) return send(call, feed, await consolidatedFrom(feed, feed.filter.until + 1));
  const prev = archiveOf(feed, await endOf(feed, { until: lastArchived(feed) }, true));
  return send(call, feed, { activities: await newest(feed), prev });
}

async function archive(call: Call): Promise<Response> {
  const [feed, until] = [await feedOf(call), call.pathNumber("archive") * PAGE_SIZE];
  const after = until - PAGE_SIZE;
  const activities = until <= lastArchived(feed) && !feed.consolidated ? await newest(feed, after, until) : [];
  if (activities.length === 0) throw noArchive();
  const next = archiveOf(feed, await endOf(feed, { after: until, until: lastArchived(feed) }));
  const prev = archiveOf(feed, await endOf(feed, { until: after }, true));
  return send(call, feed, {
    activities,
    archive: archiveOf(feed, until),
    prev,
    next,
    immutable: feed.settled && !!next,
  });
}

/** A consolidated feed is rewritten by every release, so its archives belong to the head that the walk began at. */
function consolidatedArchiveOf({ rendering, carried, filter }: Feed, before: number): string {
  const query = new URLSearchParams([...carried, ["head", String(filter.until)], ["before", String(before)]]);
  return rendering.addresses.to("atom/archives", query);
}

async function consolidatedFrom(feed: Feed, before: number): Promise<Document> {
  const found = await readRecent(feed.view, feed.filter, before, PAGE_SIZE + 1);
  const latest = found.slice(0, PAGE_SIZE);
  // A short entry for a single activity needs no triples read.
  const wanted = latest.filter(({ previous }) => feed.full || (previous ?? 0) > feed.filter.after);
  const net = new Map((await withNetDeltas(feed.view, wanted, feed.filter.after)).map((each) => [each.iri, each]));
  const activities = latest.map((each) => net.get(each.iri) ?? each);
  const more = found.length > PAGE_SIZE;
  return { activities, prev: more ? consolidatedArchiveOf(feed, activities.at(-1)!.sequence) : undefined };
}

async function consolidatedArchive(call: Call): Promise<Response> {
  const [feed, before] = [await feedOf(call), call.query.number("before")];
  const head = await positionOf(call, feed.view, "head");
  feed.filter.until = Math.min(feed.filter.until, head.sequence);
  if (!feed.consolidated || before === undefined) throw noArchive();
  const document = await consolidatedFrom(feed, before);
  if (document.activities.length === 0) throw noArchive();
  const immutable = feed.settled && head.settled;
  return send(call, feed, { ...document, archive: consolidatedArchiveOf(feed, before), immutable });
}

function noArchive(): Problem {
  return new Problem("There is no such archive. Follow the feed's prev-archive links.", 404);
}

const query = [...FILTERS, "iri", "mode", "consolidated"] as const;
const atom = { method: "get", gives: [ATOM_TYPE] } as const;

export const atomRoutes: Route[] = [
  { ...atom, path: "/datasets/:dataset/atom", summary: "The latest changes in Atom", query, handle: subscription },
  {
    ...atom,
    path: "/datasets/:dataset/atom/archives/:archive",
    summary: "An archive of the Atom feed",
    query,
    handle: archive,
  },
  {
    ...atom,
    path: "/datasets/:dataset/atom/archives",
    summary: "An archive of the consolidated Atom feed",
    query: [...query, "head", "before"],
    handle: consolidatedArchive,
  },
  ...(["added", "removed"] as const).map((side): Route => ({
    method: "get",
    path: `/datasets/:dataset/activities/:sequence/${side}`,
    summary: `The triples that an activity ${side}, or all of its entity's activities since \`after\``,
    query: ["after"],
    gives: [N_TRIPLES],
    async handle(call) {
      const [view, after] = [await call.view(), call.query.number("after")];
      const own = await readActivity(view, call.pathNumber("sequence"), { deltas: "all" });
      if (after !== undefined && after >= own.sequence) throw new Problem("after is not before the activity.");
      const { delta } = after === undefined ? own : (await withNetDeltas(view, [own], after))[0]!;
      return sendText(call, N_TRIPLES, delta![side].map((line) => `${line}\n`).join(""), { immutable: true });
    },
  })),
];
