import { formatDuration } from "../../base/duration.js";
import { Gathering } from "../../base/gathering.js";
import { Problem } from "../../base/problem.js";
import { parsePeriod, type Period } from "../../base/time.js";
import { Addresses } from "../../formats/addresses.js";
import { type Column, writeCsv } from "../../formats/syntax/tables.js";
import { listDatasets } from "../../log/datasets.js";
import { STREAM_TYPES, writeResource } from "../../streams/documents.js";
import { elementIri, type Feed } from "../../streams/element.js";
import {
  checkWriter,
  listStreams,
  putStream,
  type Registered,
  removeStream,
  requireStream,
  streamIri,
  streamTopic,
} from "../../streams/registry.js";
import { RESULTS_TYPE, toCells, toResults } from "../../streams/solutions.js";
import { readElement, receive, storedFeed, toElement } from "../../streams/stored.js";
import { grantOf } from "../access.js";
import { bodyText } from "../body.js";
import { describeStream, GRAPH_TYPES, INBOX_TYPES, PAGING, postedTo, sendElement, sendInbox } from "../inbox.js";
import { negotiate, sendJson, sendText } from "../reply.js";
import type { Call, Route } from "../route.js";
import { FILTERS } from "../selection.js";

const ELEMENT_TYPES = [...STREAM_TYPES, RESULTS_TYPE, "text/csv"];

function nameOf(call: Call): string {
  return call.path.name ?? "";
}

function iriOf(call: Call): string {
  return streamIri(call.service.baseUrl, nameOf(call));
}

const lookups = new Gathering<Registered>();

function streamOf(call: Call): Promise<Registered> {
  const { db } = call.service.store;
  return lookups.share(db, nameOf(call), () => requireStream(db, nameOf(call)));
}

async function describe(call: Call): Promise<Response> {
  const { name, keep, lateness, plan, failure } = await streamOf(call);
  return describeStream(call, iriOf(call), {
    keep: formatDuration(keep),
    lateness: plan ? undefined : formatDuration(lateness),
    query: plan ? `${call.service.baseUrl}/queries/${name}` : undefined,
    failure: failure ?? undefined,
  });
}

/** `since` and `until` mean what they do for a dataset, but go by each element's own time. */
async function feedOf(call: Call): Promise<Feed> {
  const stream = await streamOf(call);
  const foreign = FILTERS.find((name) => name !== "since" && name !== "until" && call.query.list(name).length > 0);
  if (foreign) throw new Problem(`${foreign}: only a dataset's stream has this filter. Register a query instead.`);
  const bound = (name: "since" | "until"): Partial<Period> & { sequence?: number } => {
    const text = call.query.text(name)?.trim();
    if (text === undefined) return {};
    return /^\d+$/.test(text) ? { sequence: Math.min(Number(text), stream.head) } : parsePeriod(text, name);
  };
  const [since, until] = [bound("since"), bound("until")];
  const span = { after: since.sequence ?? 0, until: until.sequence ?? stream.head };
  const from = since.start && since.start.getTime() + (since.wholeDay ? 0 : 1);
  return storedFeed(call.service, stream, span, { from, to: until.end?.getTime() });
}

async function getElement(call: Call): Promise<Response> {
  const stream = await streamOf(call);
  const row = await readElement(call.service, stream, call.pathNumber("sequence"));
  const variables = stream.plan?.variables;
  const type = negotiate(call, ELEMENT_TYPES);
  if (!variables || STREAM_TYPES.includes(type)) return sendElement(call, toElement(row, stream, call.service.baseUrl));
  if (type === RESULTS_TYPE) return sendText(call, type, JSON.stringify(toResults(variables, row.content)));
  const columns = variables.map((name): Column<Map<string, string>> => [name, 0, (cells) => cells.get(name)]);
  let text = "";
  for await (const part of writeCsv(columns, [toCells(variables, row.content)])) text += part;
  return sendText(call, type, text);
}

async function postGraphs(call: Call): Promise<Response> {
  const stream = await streamOf(call);
  if (stream.plan)
    throw new Problem(`The stream “${stream.name}” holds the results of a query, and has no input.`, 404);
  checkWriter(stream, grantOf(call));
  const { posted } = await postedTo(call, `${iriOf(call)}/output/`);
  const first = await receive(call.service, stream, posted);
  const elements = posted.map((_, index) => elementIri(iriOf(call), first + index));
  return sendJson(call, { elements }, { status: 201, headers: { location: elements[0]! } });
}

export const streamRoutes: Route[] = [
  {
    method: "get",
    path: "/streams",
    summary: "Every RDF stream: the datasets', the free-standing ones and the queries'",
    gives: STREAM_TYPES,
    async handle(call) {
      const { store, baseUrl } = call.service;
      const contains = [
        ...(await listDatasets(store.db)).map(({ name }) => new Addresses(baseUrl, name).to("stream")),
        ...(await listStreams(store.db)).map(({ name }) => streamIri(baseUrl, name)),
      ];
      const type = negotiate(call, STREAM_TYPES);
      return sendText(call, type, writeResource(type, { iri: `${baseUrl}/streams`, type: "ldp:Container", contains }));
    },
  },
  {
    method: "get",
    path: "/streams/:name",
    summary: "A stream, with its input and output",
    gives: STREAM_TYPES,
    handle: describe,
  },
  {
    method: "put",
    path: "/streams/:name",
    summary: "Make a free-standing stream, or change its timing",
    access: "streams",
    query: ["keep", "lateness"],
    async handle(call) {
      if ((await bodyText(call)).trim()) throw new Problem("This takes no body. Give keep and lateness in the query.");
      const timing = { keep: call.query.duration("keep"), lateness: call.query.duration("lateness") };
      const isNew = await putStream(call.service.store, nameOf(call), grantOf(call), timing);
      const [id, input, output] = ["", "/input", "/output"].map((part) => iriOf(call) + part);
      return sendJson(call, { id, input, output }, isNew ? { status: 201, headers: { location: iriOf(call) } } : {});
    },
  },
  {
    method: "delete",
    path: "/streams/:name",
    summary: "Remove a stream with its elements",
    access: "streams",
    async handle(call) {
      await removeStream(call.service.store, nameOf(call), grantOf(call));
      return sendJson(call, { id: iriOf(call), removed: true });
    },
  },
  ...(["input", "output"] as const).map((side): Route => ({
    method: "get",
    path: `/streams/:name/${side}`,
    summary: "The elements that have not faded, listed or pushed",
    query: ["since", "until", ...PAGING],
    gives: INBOX_TYPES,
    handle: (call) =>
      sendInbox(call, { iri: iriOf(call), topic: streamTopic(nameOf(call)), open: () => feedOf(call) }, side),
  })),
  {
    method: "get",
    path: "/streams/:name/output/:sequence",
    summary: "One timestamped graph, or one step's solutions",
    gives: ELEMENT_TYPES,
    handle: getElement,
  },
  {
    method: "post",
    path: "/streams/:name/input",
    summary: "Add timestamped graphs",
    access: "streams",
    takes: GRAPH_TYPES,
    handle: postGraphs,
  },
];
