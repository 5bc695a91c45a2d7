import { Problem } from "../../base/problem.js";
import { titleOf } from "../../formats/records.js";
import { toChangeset } from "../../formats/renderings/changesets.js";
import { describeEventset, toEvent } from "../../formats/renderings/eventsets.js";
import {
  describeStream,
  type EventStream,
  type Graphs,
  graphWriters,
  toStreamPage,
} from "../../formats/renderings/ldes.js";
import { about, integer, link } from "../../formats/syntax/statements.js";
import { type Activity, readActivity } from "../../log/read/activities.js";
import { within } from "../../log/read/filter.js";
import { PAGE_SIZE, readHistory } from "../../log/read/history.js";
import { readRelease } from "../../log/read/releases.js";
import { asVersions } from "../../log/read/states.js";
import { CHANGESET_TYPES } from "../../rdf/changeset-reader.js";
import { named } from "../../rdf/namespaces.js";
import { LINE_TYPES, sendActivityLines, sendRdf, TURTLE_FIRST } from "../rdf-reply.js";
import { negotiate, sendText } from "../reply.js";
import type { Call, Route } from "../route.js";
import { endOf, FILTERS, type Selection, selectionOf } from "../selection.js";

const GRAPH_TYPES = Object.keys(graphWriters);

/** 100 matches with their deltas, oldest first. Once a page has `next`, it is full and never changes. */
interface Page {
  id: string;
  activities: Activity[];
  next?: string;
  immutable: boolean;
}

function pageLink({ rendering, carried }: Selection, path: string, after: number): string {
  return rendering.addresses.to(path, new URLSearchParams([...carried, ["after", String(after)]]));
}

async function pageOf(call: Call, selection: Selection, path: string): Promise<Page> {
  const { view, filter } = selection;
  const after = call.query.number("after") ?? filter.after;
  if (after > view.dataset.head) throw new Problem("There is no such page: the log is not that long.", 404);
  const activities = await readHistory(view, within(filter, { after }), { limit: PAGE_SIZE, deltas: "all" });
  const last = activities[PAGE_SIZE - 1]?.sequence;
  const next = last && (await endOf(selection, { after: last })) ? pageLink(selection, path, last) : undefined;
  return { id: pageLink(selection, path, after), activities, next, immutable: selection.settled && !!next };
}

async function changesets(call: Call): Promise<Response> {
  const [selection, { addresses, datasetName }] = [await selectionOf(call), call];
  const { id, activities, next, immutable } = await pageOf(call, selection, "changesets");
  const page = about(id, { "rdf:type": named("as:CollectionPage"), "as:next": link(next) });
  const lines = page.concat(...activities.map((activity) => toChangeset(activity, addresses, datasetName)));
  return sendRdf(call, lines, { immutable, headers: next ? { link: `<${next}>; rel="next"` } : {} }, CHANGESET_TYPES);
}

function streamOf(selection: Selection): EventStream {
  return {
    id: selection.rendering.addresses.to("ldes", selection.carried),
    title: `Versions of the entities in ${titleOf(selection.view.dataset)}`,
    firstPage: pageLink(selection, "ldes/pages", selection.filter.after),
  };
}

function sendGraphs(call: Call, graphs: Graphs, immutable = false): Response {
  const type = negotiate(call, GRAPH_TYPES);
  const parts = graphs.map(([name, lines]) => (lines.length > 0 ? graphWriters[type]!(name, lines) : ""));
  return sendText(call, type, parts.join(""), { immutable });
}

async function streamPage(call: Call): Promise<Response> {
  const selection = await selectionOf(call);
  const page = await pageOf(call, selection, "ldes/pages");
  const versions = await asVersions(selection.view, page.activities);
  return sendGraphs(call, toStreamPage(streamOf(selection), { ...page, versions }, call.addresses), page.immutable);
}

function eventsetLink({ rendering, carried }: Selection, release: number): string | undefined {
  return release > 0 ? rendering.addresses.to(`eventsets/${release}`, carried) : undefined;
}

async function eventsets(call: Call): Promise<Response> {
  const selection = await selectionOf(call);
  const { releases } = selection.view.dataset;
  const lines = about(call.addresses.to("eventsets", selection.carried), {
    "rdf:type": named("as:Collection"),
    "as:totalItems": integer(releases),
    "as:first": link(eventsetLink(selection, Math.min(1, releases))),
    "as:last": link(eventsetLink(selection, releases)),
  });
  return sendRdf(call, lines);
}

async function eventset(call: Call): Promise<Response> {
  const [selection, { addresses }] = [await selectionOf(call), call];
  const release = await readRelease(selection.view, call.pathNumber("release"));
  const id = eventsetLink(selection, release.number)!;
  const head = describeEventset(id, release, eventsetLink(selection, release.number - 1), addresses);
  const toLines = (activity: Activity): string[] => toEvent(activity, id, addresses);
  return sendActivityLines(call, selection, { after: release.first - 1, last: release, closed: true, head, toLines });
}

const paged = [...FILTERS, "after"] as const;
const changesetTypes = [...TURTLE_FIRST, ...Object.keys(CHANGESET_TYPES)];

export const vocabularyRoutes: Route[] = [
  {
    method: "get",
    path: "/datasets/:dataset/changesets",
    summary: "100 activities as Talis Changesets, oldest first",
    query: paged,
    gives: changesetTypes,
    handle: changesets,
  },
  {
    method: "get",
    path: "/datasets/:dataset/activities/:sequence/changeset",
    summary: "One activity as a Talis Changeset",
    gives: changesetTypes,
    async handle(call) {
      const activity = await readActivity(await call.view(), call.pathNumber("sequence"), { deltas: "all" });
      return sendRdf(
        call,
        toChangeset(activity, call.addresses, call.datasetName),
        { immutable: true },
        CHANGESET_TYPES,
      );
    },
  },
  {
    method: "get",
    path: "/datasets/:dataset/ldes",
    summary: "A Linked Data Event Stream of every version",
    query: FILTERS,
    gives: GRAPH_TYPES,
    handle: async (call) => sendGraphs(call, [["", describeStream(streamOf(await selectionOf(call)))]]),
  },
  {
    method: "get",
    path: "/datasets/:dataset/ldes/pages",
    summary: "100 members of the event stream",
    query: paged,
    gives: GRAPH_TYPES,
    handle: streamPage,
  },
  {
    method: "get",
    path: "/datasets/:dataset/eventsets",
    summary: "The first and last DSNotify event set",
    query: FILTERS,
    gives: TURTLE_FIRST,
    handle: eventsets,
  },
  {
    method: "get",
    path: "/datasets/:dataset/eventsets/:release",
    summary: "One release as a DSNotify event set",
    query: FILTERS,
    gives: LINE_TYPES,
    handle: eventset,
  },
];
