import { Readable } from "node:stream";
import { ReadableStream } from "node:stream/web";
import { writeCsv, writeXlsx, XLSX_TYPE } from "../../formats/syntax/tables.js";
import { viewOf } from "../../log/datasets.js";
import { type Source, sourceOf } from "../../rdf/read/source.js";
import { Input, readEntries } from "../../subscriptions/input/index.js";
import { writeCursor } from "../../subscriptions/lists/cursor.js";
import { matcherFor } from "../../subscriptions/lists/upkeep.js";
import { toMatchResult } from "../../subscriptions/matching/tally.js";
import { changedAuthorities } from "../../subscriptions/reports/authorities.js";
import { REPORT_COLUMNS } from "../../subscriptions/reports/columns.js";
import { markDone, noteReported } from "../../subscriptions/reports/done.js";
import { type Period, readReport, type Report, reportOnEntries } from "../../subscriptions/reports/report.js";
import { OUTPUTS, rewrite } from "../../subscriptions/rewrite/index.js";
import { REVIEW_COLUMNS } from "../../subscriptions/rewrite/result.js";
import { whileWanted } from "../connection.js";
import { costly } from "../costly.js";
import { limitRate } from "../rate.js";
import { negotiate, sendText } from "../reply.js";
import { anyOf, type Call, type Route } from "../route.js";
import { formOf } from "../upload.js";
import {
  boundOf,
  INPUT_OPTIONS,
  listOf,
  managedList,
  RECORD_TYPES,
  saveAs,
  secretly,
  uploadsOf,
} from "./list-calls.js";
import { sendStatus } from "./lists.js";

const FORM = "multipart/form-data";
const TYPES = { json: "application/json", csv: "text/csv", xlsx: XLSX_TYPE, mrc: "application/marc" };
type Extension = keyof typeof TYPES;
const EXTENSIONS = Object.keys(TYPES) as Extension[];

export function periodOf(call: Call): Period {
  const [all, revision] = [call.query.flag("all"), call.query.number("revision")];
  const sinceRevision = call.query.number("sinceRevision");
  return { after: boundOf(call, "since"), until: boundOf(call, "until"), revision, sinceRevision, all };
}

function extensionOf(call: Call): Extension {
  const type = negotiate(call, Object.values(TYPES));
  return call.query.choice("as", EXTENSIONS) ?? EXTENSIONS.find((extension) => TYPES[extension] === type)!;
}

/** `more` joins the members of JSON. */
async function contentOf(call: Call, report: Report, extension: Extension, more?: object): Promise<string | Buffer> {
  const { rows, after, until, revision } = report;
  if (extension === "json")
    return JSON.stringify({ since: writeCursor(after), until: writeCursor(until), revision, ...more, rows });
  if (extension === "xlsx") return writeXlsx(REPORT_COLUMNS, rows);
  if (extension === "mrc") return changedAuthorities(call.service.store.db, report);
  let text = "";
  for await (const part of writeCsv(REPORT_COLUMNS, [rows])) text += part;
  return text;
}

function sendContent(
  call: Call,
  extension: Extension,
  content: string | Buffer,
  headers: Record<string, string>,
): Response {
  const name = `report-${call.service.clock().toISOString().slice(0, 10)}.${extension}`;
  return sendText(call, TYPES[extension], content, secretly({ ...(extension !== "json" && saveAs(name)), ...headers }));
}

async function listReport(call: Call, extension: Extension): Promise<Response> {
  const { list, manages } = await listOf(call);
  const period = periodOf(call);
  const report = await readReport(call.service, list, period);
  const content = await contentOf(call, report, extension);
  if (call.http.req.method === "GET")
    await noteReported(call.service, list, report, { manages, isWhole: !period.after && extension !== "mrc" });
  return sendContent(call, extension, content, { "tracings-until": writeCursor(report.until) });
}

function countsHeader(counts: Record<string, number>): Record<string, string> {
  return {
    "tracings-counts": Object.entries(counts)
      .map(([name, count]) => `${name}=${count}`)
      .join(", "),
  };
}

/** `done` is called when the body has been sent, or given up. */
export function sendBytes(
  call: Call,
  type: string,
  bytes: AsyncIterable<Uint8Array | string>,
  headers: Record<string, string>,
  done = (): void => {},
): Response {
  const body = whileWanted(call, bytes).on("close", done);
  return new Response(ReadableStream.from(body), {
    headers: { "content-type": type, "cache-control": "no-store", ...headers },
  });
}

function summaryPart(summary: object): [string, Source] {
  return ["summary", sourceOf("summary.json", JSON.stringify(summary))];
}

async function fileReport(call: Call): Promise<Response> {
  const { service } = call;
  const [views, period, extension] = [[await call.view()], periodOf(call), extensionOf(call)];
  await limitRate(call, "fileJobsPerHour");
  const input = new Input();
  const { uploads, options } = uploadsOf(call);
  for await (const upload of uploads)
    await readEntries(upload, { ...options, matcher: matcherFor(service, views) }, input);
  input.requireEntries();
  const { tally, ...report } = await reportOnEntries(service, views, input.entries, period);
  const result = toMatchResult(tally, input);
  const content = await contentOf(call, report, extension, { result });
  if (negotiate(call, [TYPES.json, FORM]) !== FORM)
    return sendContent(call, extension, content, countsHeader(result.counts));
  const file = { name: `report.${extension}`, bytes: Readable.from([Buffer.from(content)]) };
  const { type, body } = formOf([summaryPart({ ...result, rows: report.rows.length }), ["report", file]]);
  return sendBytes(call, type, body, {});
}

async function rewriteFile(call: Call): Promise<Response> {
  const { service, query } = call;
  const view = await call.view();
  await limitRate(call, "fileJobsPerHour");
  const { uploads, options } = uploadsOf(call);
  const wish = negotiate(call, [OUTPUTS.rdf.type, OUTPUTS.sparql.type, TYPES.csv, FORM]);
  const as = query.choice("as", ["sparql", "review"]);
  const from = query.text("from");
  const result = await rewrite(service, view, from === undefined ? uploads : [], {
    ...options,
    sparql: as === "sparql" || wish === OUTPUTS.sparql.type,
    from: from === undefined ? undefined : await viewOf(view.db, from),
  });
  const [name, headers, close] = [`corrected.${result.extension}`, countsHeader(result.counts), () => result.close()];
  const review = writeCsv(REVIEW_COLUMNS, result.reviews.batches());
  if (as === "review" || wish === TYPES.csv)
    return sendBytes(call, "text/csv; charset=utf-8", review, { ...headers, ...saveAs("review.csv") }, close);
  if (wish !== FORM) return sendBytes(call, result.type, result.output(), { ...headers, ...saveAs(name) }, close);
  const { type, body } = formOf([
    summaryPart(result.counts),
    ["output", { name, bytes: result.output() }],
    ["review", { name: "review.csv", bytes: Readable.from(review, { objectMode: false }) }],
  ]);
  return sendBytes(call, type, body, headers, close);
}

const PERIOD = ["since", "until", "all"] as const;

export const reportRoutes: Route[] = [
  {
    method: "get",
    path: "/watchlists/:key/report",
    summary: "The net change of each watched heading, since the list was marked as done",
    query: [...PERIOD, "revision", "sinceRevision", "as"],
    gives: Object.values(TYPES),
    handle: costly("reports", (call) => listReport(call, extensionOf(call))),
  },
  ...EXTENSIONS.map((extension): Route => ({
    method: "get",
    path: `/watchlists/:key/report.${extension}`,
    summary: extension === "mrc" ? "The authority records of a report" : `The report as ${extension.toUpperCase()}`,
    query: [...PERIOD, "revision", "sinceRevision"],
    gives: [TYPES[extension]],
    handle: costly("reports", (call) => listReport(call, extension)),
  })),
  {
    method: "post",
    path: "/watchlists/:key/done",
    summary: "Mark a list as done, as far as its last report went",
    writes: true,
    query: ["until", "revision"],
    async handle(call) {
      await markDone(call.service, await managedList(call), boundOf(call, "until"), call.query.number("revision"));
      return sendStatus(call);
    },
  },
  {
    method: "post",
    path: "/datasets/:dataset/report",
    summary: "A report on the list in the body, which is not stored",
    query: [...PERIOD, "as", ...INPUT_OPTIONS],
    takes: anyOf("text/plain", TYPES.csv, XLSX_TYPE, ...RECORD_TYPES),
    gives: [...Object.values(TYPES), FORM],
    handle: costly("uploads", fileReport),
  },
  {
    method: "post",
    path: "/datasets/:dataset/rewrite",
    summary: "Correct the bibliographic records in the body, or repoint its RDF links",
    query: ["as", "from", "format", "base", "records", "vocabulary"],
    takes: anyOf(...RECORD_TYPES),
    gives: [...Object.values(OUTPUTS).map(({ type }) => type), TYPES.csv, FORM],
    handle: costly("uploads", rewriteFile),
  },
];
