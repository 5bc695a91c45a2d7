import { pointDocument, pointLines } from "../../formats/crawls.js";
import { differenceWriters } from "../../formats/difference.js";
import { rdfWriters } from "../../formats/syntax/rdf-syntaxes.js";
import { datasetOrNew, genidBaseOf } from "../../log/datasets.js";
import { differencesBetween } from "../../log/read/difference.js";
import { PAGE_SIZE } from "../../log/read/history.js";
import { endsOf } from "../../log/read/net-patch.js";
import { listPoints, readPoint } from "../../sources/crawling/points.js";
import { findDefinition } from "../../sources/definitions/definitions.js";
import type { CrawlPoint } from "../../store/schema/crawls.js";
import { holdsScope } from "../access.js";
import { costly } from "../costly.js";
import { negotiate, type ReplyOptions, sendJson, sendStream, sendText } from "../reply.js";
import type { Call, Route } from "../route.js";
import { positionOf, startOf } from "../selection.js";

const POINT_TYPES = [...new Set(["application/json", ...Object.keys(rdfWriters)])];
const DIFFERENCE_TYPES = Object.keys(differenceWriters);
const WITHHELD = "Only a token holder may read the cause, since the dataset withholds some of its source.";

/** A message may quote the source, and with it what the dataset withholds. */
export async function shownPoints(call: Call, points: CrawlPoint[]): Promise<CrawlPoint[]> {
  const { settings } = await datasetOrNew(call.service.store.db, call.datasetName);
  const withholds = settings.withhold?.length || settings.marc?.withhold?.length;
  if (!withholds || (await holdsScope(call, "manage", [call.datasetName]))) return points;
  return points.map((point) => ({ ...point, failure: point.failure && WITHHELD, notes: [] }));
}

function sendPoints(call: Call, points: CrawlPoint[], json: object): Response {
  const type = negotiate(call, POINT_TYPES);
  const options: ReplyOptions = { headers: { vary: "Accept, Accept-Encoding, Authorization" } };
  if (type === "application/json") return sendJson(call, json, options);
  const lines = points.flatMap((point) => pointLines(point, call.addresses));
  return sendText(call, type, rdfWriters[type]!.write(lines), options);
}

async function allPoints(call: Call): Promise<Response> {
  const { addresses, datasetName: name } = call;
  const { db } = call.service.store;
  const before = call.query.number("before");
  const points = await shownPoints(call, await listPoints(db, name, PAGE_SIZE, before));
  const harvest = await findDefinition(db, name);
  if (points.length === 0 && !harvest) await call.view();
  const last = points.at(-1)?.number ?? 0;
  return sendPoints(call, points, {
    id: addresses.to("crawls", { before }),
    due: harvest?.due?.toISOString(),
    next: last > 1 ? addresses.to("crawls", { before: last }) : undefined,
    points: points.map((point) => pointDocument(point, addresses)),
  });
}

async function onePoint(call: Call): Promise<Response> {
  const points = await shownPoints(call, [
    await readPoint(call.service.store.db, call.datasetName, call.pathNumber("crawl")),
  ]);
  return sendPoints(call, points, pointDocument(points[0]!, call.addresses));
}

async function difference(call: Call): Promise<Response> {
  call.query.allowOnly(["after", "until", "summary"]);
  const view = await call.view();
  const [after, until] = [await startOf(call, view, "after"), await positionOf(call, view, "until")];
  const range = { after: after.sequence, until: until.sequence };
  const [type, summary] = [negotiate(call, DIFFERENCE_TYPES), call.query.flag("summary")];
  const { header } = await endsOf(view, { after: 0, until: Math.max(range.after, range.until) });
  const write = (): AsyncIterable<string> =>
    differenceWriters[type]!({
      range,
      summary,
      entities: differencesBetween(view, range),
      genidBase: genidBaseOf(view.dataset),
      addresses: call.addresses,
    });
  const version = JSON.stringify([header.id, range, summary]);
  return sendStream(call, type, version, write, { immutable: after.settled && until.settled });
}

export const crawlRoutes: Route[] = [
  {
    method: "get",
    path: "/datasets/:dataset/crawls",
    summary: "The crawl points, newest first, with what each changed",
    query: ["before"],
    gives: POINT_TYPES,
    handle: allPoints,
  },
  {
    method: "get",
    path: "/datasets/:dataset/crawls/:crawl",
    summary: "One crawl point",
    gives: POINT_TYPES,
    handle: onePoint,
  },
  {
    method: "get",
    path: "/datasets/:dataset/difference",
    summary: "How two states differ, by entity, and counted by level and class",
    query: ["after", "until", "summary"],
    gives: DIFFERENCE_TYPES,
    handle: costly("downloads", difference),
  },
];
