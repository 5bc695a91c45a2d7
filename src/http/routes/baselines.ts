import { ReadableStream } from "node:stream/web";
import { setTimeout } from "node:timers/promises";
import { Problem } from "../../base/problem.js";
import { toCollection } from "../../formats/activitystreams/collections.js";
import { withContext } from "../../formats/activitystreams/context.js";
import { baselineDocument, titleOf } from "../../formats/records.js";
import { findFile, readFile } from "../../log/baselines/files.js";
import { listBaselines, makeDueBaselines, requestBaseline } from "../../log/baselines/schedule.js";
import { endsOf } from "../../log/read/net-patch.js";
import { linesAt } from "../../log/read/states.js";
import { sortedDocument } from "../../rdf/sorted-lines.js";
import { inTurn } from "../costly.js";
import { IMMUTABLE, isFresh, JSON_TYPES, sendActivityStreams, sendStream } from "../reply.js";
import type { Call, Route } from "../route.js";
import { positionOf } from "../selection.js";
import { stateHeaders } from "./patches.js";

/** How long a reader waits for a baseline that is due. A larger one is listed once it is ready. */
const PATIENCE_MS = 10_000;

async function list(call: Call): Promise<Response> {
  const { service, addresses } = call;
  const [view, now] = [await call.view(), service.clock()];
  if (!service.readOnly) {
    await Promise.race([
      makeDueBaselines(service, view.dataset, now).catch(service.report),
      setTimeout(PATIENCE_MS, null, { ref: false }),
    ]);
  }
  const items = (await listBaselines(view, now)).map((baseline) => baselineDocument(baseline, addresses));
  const summary = `Baselines of ${titleOf(view.dataset)}, oldest first`;
  return sendActivityStreams(
    call,
    toCollection({ id: addresses.to("baselines"), summary, totalItems: items.length, items }),
  );
}

async function download(call: Call): Promise<Response> {
  const view = await call.view();
  const [, sequence] = /^(\d{1,15})\.nt\.gz$/.exec(call.path.file ?? "") ?? [];
  if (!sequence) throw new Problem("A baseline's file is named by its sequence, as in 4711.nt.gz.", 404);
  const file = await findFile(view, Number(sequence));
  const etag = `"${file.sha256}"`;
  const caching = { etag, "cache-control": IMMUTABLE, "accept-ranges": "bytes" };
  if (isFresh(call, etag)) return new Response(null, { status: 304, headers: caching });

  const range = (call.header("if-range") ?? etag) === etag ? rangeOf(call.header("range"), file.bytes) : undefined;
  const [start, end] = range ?? [0, file.bytes];
  if (start >= end)
    throw new Problem(
      `The range lies outside the file's ${file.bytes} bytes.`,
      416,
      {},
      { "content-range": `bytes */${file.bytes}` },
    );
  const headers = {
    ...caching,
    "content-type": "application/gzip",
    "content-length": String(end - start),
    "content-disposition": `attachment; filename="${view.dataset.name}-${file.sequence}.nt.gz"`,
    ...(range && { "content-range": `bytes ${start}-${end - 1}/${file.bytes}` }),
  };
  const body = call.http.req.method === "HEAD" ? null : ReadableStream.from(readFile(view, file, start, end));
  return new Response(body, { status: range ? 206 : 200, headers });
}

/** One range of bytes. RFC 9110 section 14.2 lets a server answer any other with the whole. */
function rangeOf(header: string | undefined, size: number): [start: number, end: number] | undefined {
  const [, first, last] = /^bytes=(\d*)-(\d*)$/i.exec(header ?? "") ?? [];
  if (first)
    return last && Number(last) < Number(first)
      ? undefined
      : [Number(first), last ? Math.min(size, Number(last) + 1) : size];
  return last ? [Math.max(0, size - Number(last)), size] : undefined;
}

export const baselineRoutes: Route[] = [
  {
    method: "get",
    path: "/datasets/:dataset/baselines",
    summary: "The baselines, oldest first",
    gives: JSON_TYPES,
    handle: list,
  },
  {
    method: "get",
    path: "/datasets/:dataset/baselines/:file",
    summary: "A baseline as gzipped N-Triples",
    gives: ["application/gzip"],
    handle: download,
  },
  {
    method: "post",
    path: "/datasets/:dataset/baselines",
    summary: "Make a baseline of the latest release",
    access: "publish",
    async handle(call) {
      const baseline = await requestBaseline(call.service, await call.view());
      const headers = { location: call.addresses.baseline(baseline.file.sequence) };
      return sendActivityStreams(call, withContext(baselineDocument(baseline, call.addresses)), {
        status: 201,
        headers,
      });
    },
  },
  {
    method: "get",
    path: "/datasets/:dataset/export",
    summary: "The dataset as sorted canonical N-Triples, today or in the past",
    query: ["at"],
    gives: ["application/n-triples"],
    async handle(call) {
      call.query.allowOnly(["at"]);
      const view = await call.view();
      const { sequence, settled } = await positionOf(call, view, "at");
      if (sequence === 0 && call.query.text("at")?.includes("-"))
        throw new Problem(`at: “${view.dataset.name}” had no release by then.`, 404);
      const { header, digest } = await endsOf(view, { after: 0, until: sequence });
      const text = (): AsyncIterable<string> => sortedDocument(linesAt(view, sequence));
      const options = { immutable: settled, headers: stateHeaders(sequence, digest) };
      return inTurn(call, "downloads", () => sendStream(call, "application/n-triples", header.id ?? "", text, options));
    },
  },
];
