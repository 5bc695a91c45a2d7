import { ReadableStream } from "node:stream/web";
import { Problem } from "../../base/problem.js";
import { checkDatasets } from "../../keeping/check/index.js";
import { drop, lossOf } from "../../keeping/drop.js";
import { datasetOrNew, listDatasets, viewOf } from "../../log/datasets.js";
import { sendJson } from "../reply.js";
import type { Call, Route } from "../route.js";

const GZIP = "application/gzip";
const JSON_LINES = "application/x-ndjson";

/** A failure on the way cuts the connection, so the client cannot take a part for the whole. */
function sendAsItComes(call: Call, type: string, bytes: () => AsyncIterable<Uint8Array>): Response {
  const headers = { "content-type": type, "cache-control": "no-store", "x-accel-buffering": "no" };
  return new Response(call.http.req.method === "HEAD" ? null : ReadableStream.from(bytes()), { headers });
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
  return sendAsItComes(call, JSON_LINES, lines);
}

async function backup(call: Call): Promise<Response> {
  const { backUp } = await import("../../keeping/backup.js");
  return sendAsItComes(call, GZIP, () => backUp(call.service));
}

async function dropDataset(call: Call): Promise<Response> {
  const { service, query, datasetName: name } = call;
  const loss = await lossOf(service.store.db, await datasetOrNew(service.store.db, name));
  if (query.flag("dryRun")) return sendJson(call, loss);
  if (query.text("confirm") !== name)
    throw new Problem(`This removes “${name}” with its whole log. To go on, add confirm=${name}.`, 409, { ...loss });
  const dropped = await drop(service, name);
  // The signal would do it too, but only after this answer.
  service.forget?.();
  return sendJson(call, dropped);
}

export const keepingRoutes: Route[] = [
  {
    method: "get",
    path: "/backup",
    summary: "The whole store at one moment, with all its secrets",
    access: "operate",
    gives: [GZIP],
    handle: backup,
  },
  {
    method: "delete",
    path: "/datasets/:dataset",
    summary: "Remove a dataset with its whole log",
    access: "operate",
    query: ["confirm", "dryRun"],
    handle: dropDataset,
  },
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
