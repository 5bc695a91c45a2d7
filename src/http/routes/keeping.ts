import { ReadableStream } from "node:stream/web";
import { checkDatasets } from "../../keeping/check/index.js";
import { listDatasets, viewOf } from "../../log/datasets.js";
import type { Call, Route } from "../route.js";

const JSON_LINES = "application/x-ndjson";

/** A failure on the way cuts the connection, so the client cannot take a part for the whole. */
function sendAsItComes(call: Call, type: string, bytes: AsyncIterable<Uint8Array>): Response {
  const headers = { "content-type": type, "cache-control": "no-store", "x-accel-buffering": "no" };
  return new Response(call.http.req.method === "HEAD" ? null : ReadableStream.from(bytes), { headers });
}

async function check(call: Call): Promise<Response> {
  const { db } = call.service.store;
  const names = [...new Set(call.query.list("dataset"))];
  const views =
    names.length > 0
      ? await Promise.all(names.map((name) => viewOf(db, name)))
      : (await listDatasets(db)).map((dataset) => ({ db, dataset }));
  async function* lines(): AsyncGenerator<Buffer> {
    for await (const news of checkDatasets(views)) yield Buffer.from(`${JSON.stringify(news)}\n`);
  }
  return sendAsItComes(call, JSON_LINES, lines());
}

export const keepingRoutes: Route[] = [
  {
    method: "get",
    path: "/check",
    summary: "Replay each log against its head, digests and baselines: lines of progress, and a verdict per dataset",
    access: "operate",
    query: ["dataset"],
    gives: [JSON_LINES],
    handle: check,
  },
];
