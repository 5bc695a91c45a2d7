import { toResult } from "../../formats/outcome.js";
import { releaseTopic } from "../../log/datasets.js";
import { readActivity } from "../../log/read/activities.js";
import { RELATIVE } from "../../rdf/read/options.js";
import { changeFeed, proposeGraph, toElement } from "../../streams/changes.js";
import { STREAM_TYPES } from "../../streams/documents.js";
import { elementIri } from "../../streams/element.js";
import {
  describeStream,
  GRAPH_TYPES,
  type Inbox,
  INBOX_TYPES,
  PAGING,
  postedTo,
  sendElement,
  sendInbox,
} from "../inbox.js";
import { sendJson } from "../reply.js";
import type { Call, Route } from "../route.js";
import { FILTERS, selectionOf } from "../selection.js";
import { publishAsAsked, RELEASE_OPTIONS } from "./publishing.js";

function inboxOf(call: Call): Inbox {
  return {
    iri: call.addresses.to("stream"),
    topic: releaseTopic(call.datasetName),
    async open() {
      const { view, filter } = await selectionOf(call);
      return changeFeed(view, filter, call.addresses);
    },
  };
}

async function postGraph(call: Call): Promise<Response> {
  await call.view();
  const stream = call.addresses.to("stream");
  const { text, posted } = await postedTo(call, RELATIVE);
  const publication = { allowShrink: true, content: text };
  const outcome = await publishAsAsked(call, (context) => proposeGraph(context, posted), publication);
  // LDN 3.3.1 knows only 201 and 202, and a graph that changes nothing makes no element to point at.
  const reply = outcome.release
    ? { status: 201, headers: { location: elementIri(stream, outcome.release.first) } }
    : { status: 202 };
  return sendJson(call, toResult(outcome, call.query.flag("dryRun")), reply);
}

export const datasetStreamRoutes: Route[] = [
  {
    method: "get",
    path: "/datasets/:dataset/stream",
    summary: "The dataset's RDF stream, with its input and output",
    gives: STREAM_TYPES,
    async handle(call) {
      await call.view();
      return describeStream(call, call.addresses.to("stream"), { dataset: call.addresses.dataset });
    },
  },
  ...(["input", "output"] as const).map((side): Route => ({
    method: "get",
    path: `/datasets/:dataset/stream/${side}`,
    summary: "Each change as a timestamped graph, listed or pushed",
    query: [...FILTERS.filter((name) => name !== "profile"), ...PAGING],
    gives: INBOX_TYPES,
    handle: (call) => sendInbox(call, inboxOf(call), side),
  })),
  {
    method: "get",
    path: "/datasets/:dataset/stream/output/:sequence",
    summary: "One change as a timestamped graph",
    gives: STREAM_TYPES,
    async handle(call) {
      const activity = await readActivity(await call.view(), call.pathNumber("sequence"), { deltas: "all" });
      return sendElement(call, toElement(activity, call.addresses));
    },
  },
  {
    method: "post",
    path: "/datasets/:dataset/stream/input",
    summary: "Publish a timestamped graph as the new description of its subjects",
    access: "publish",
    query: RELEASE_OPTIONS,
    takes: GRAPH_TYPES,
    handle: postGraph,
  },
];
