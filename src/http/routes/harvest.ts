import { PassThrough } from "node:stream";
import { ReadableStream } from "node:stream/web";
import { limits } from "../../base/limits.js";
import { Problem } from "../../base/problem.js";
import { figure } from "../../base/wording.js";
import { type PointDocument, pointDocument } from "../../formats/crawls.js";
import { checkedName } from "../../log/datasets.js";
import { define, makeDue, readDefinition, undefine } from "../../sources/definitions/definitions.js";
import { withReadKeys } from "../../sources/presets/watchlists.js";
import { explain, harvestDocument } from "../../sources/definitions/document.js";
import { parseInterval } from "../../sources/definitions/interval.js";
import type { CrawlOptions } from "../../sources/crawling/run.js";
import type { Definition } from "../../store/schema/crawls.js";
import { holdsScope } from "../access.js";
import { bodyText, parseJson } from "../body.js";
import { negotiate, sendJson } from "../reply.js";
import type { Call, LazySchema, Route } from "../route.js";

/** One line of a crawl that is reported as it runs. The last has `point` or `error`. */
export interface CrawlEvent {
  notice?: string;
  progress?: string;
  point?: PointDocument;
  error?: string;
}

export const NDJSON = "application/x-ndjson";

const UNCACHED = { headers: { "cache-control": "no-store" } };
const KEEP_ALIVE_MS = 20_000;
const loadSchema: LazySchema<Definition> = async () =>
  (await import("../../sources/definitions/schema.js")).definitionSchema;

/** A token holder's crawl gets as far as the server's own requests do, and no further. */
export async function permitted(call: Call, asked: Definition): Promise<Definition> {
  const definition = await withReadKeys(call.service.store.db, asked);
  checkedName(call.datasetName);
  if (definition.every) parseInterval(definition.every);
  if (await holdsScope(call, "operate")) return definition;
  if ((definition.maxBytes ?? 0) > limits.fetchedDumpBytes)
    throw new Problem(`Only the operator may allow a dump of more than ${figure(limits.fetchedDumpBytes)} bytes.`, 403);
  return { ...definition, allowPrivate: undefined };
}

async function sendHarvest(call: Call, status = 200): Promise<Response> {
  const row = await readDefinition(call.service.store.db, call.datasetName);
  return sendJson(call, harvestDocument(row), { ...UNCACHED, status });
}

async function putDefinition(call: Call): Promise<Response> {
  const definition = await permitted(call, parseJson(await bodyText(call), await loadSchema()));
  if (call.query.flag("dryRun")) {
    const plan = await (await import("../../sources/crawling/crawl.js")).preview(call.service, definition);
    return sendJson(call, harvestDocument({ definition, plan, due: null, failures: 0 }));
  }
  const { created } = await define(call.service, call.datasetName, definition);
  return sendHarvest(call, created ? 201 : 200);
}

async function postCrawl(call: Call): Promise<Response> {
  const { service, datasetName: name, addresses } = call;
  const [text, allowShrink] = [await bodyText(call), call.query.flag("allowShrink")];
  const isLater = /respond-async/i.test(call.header("prefer") ?? "") && !allowShrink;
  if (text.trim())
    await define(service, name, await permitted(call, parseJson(text, await loadSchema())), { due: false });
  if (isLater) {
    await makeDue(service, name);
    return sendHarvest(call, 202);
  }
  const { definition } = await readDefinition(service.store.db, name);
  const { crawlNow } = await import("../../sources/crawling/crawl.js");
  const crawl = async (options: CrawlOptions = {}): Promise<PointDocument> =>
    pointDocument(await crawlNow(service, name, { ...options, allowShrink }), addresses);
  if (negotiate(call, ["application/json", NDJSON]) !== NDJSON) {
    const point = await crawl();
    return sendJson(call, point, { status: 201, headers: { location: point.id } });
  }
  return sendAsItRuns(call, async (send) => {
    const point = await crawl({
      onPlan: (plan, isFollowing) => send({ notice: explain(plan, definition, isFollowing).join("\n") }),
      onNotice: (notice) => send({ notice }),
      onProgress: (progress) => send({ progress }),
    });
    send({ point });
  });
}

/** The work goes on if the client leaves. */
function sendAsItRuns(call: Call, work: (send: (event: CrawlEvent) => void) => Promise<void>): Response {
  const lines = new PassThrough();
  const send = (event: CrawlEvent): void => {
    if (lines.writable && !(event.progress && lines.writableNeedDrain)) lines.write(`${JSON.stringify(event)}\n`);
  };
  const timer = setInterval(() => send({}), KEEP_ALIVE_MS);
  void work(send)
    .catch((error: unknown) => {
      if (!(error instanceof Problem)) call.service.report(error);
      send({ error: error instanceof Problem ? error.message : "The service failed. Its log has the cause." });
    })
    .finally(() => {
      clearInterval(timer);
      lines.end();
    });
  const headers = { "content-type": NDJSON, "cache-control": "no-store", "x-accel-buffering": "no" };
  return new Response(ReadableStream.from(lines), { headers });
}

const definitionRoute = { path: "/datasets/:dataset/harvest", access: "manage" } as const;

export const harvestRoutes: Route[] = [
  {
    ...definitionRoute,
    method: "get",
    summary: "The crawl definition, and what discovery chose",
    handle: (call) => sendHarvest(call),
  },
  {
    ...definitionRoute,
    method: "put",
    summary: "Store a crawl definition, for the server to crawl",
    query: ["dryRun"],
    takes: { "application/json": loadSchema },
    handle: putDefinition,
  },
  {
    ...definitionRoute,
    method: "delete",
    summary: "Stop harvesting. The dataset and its crawl points stay",
    async handle(call) {
      await undefine(call.service, call.datasetName);
      return sendJson(call, { dataset: call.datasetName, stopped: true });
    },
  },
  {
    method: "post",
    path: "/datasets/:dataset/crawls",
    summary: "Crawl now, after storing the definition in the body if there is one",
    access: "manage",
    query: ["allowShrink"],
    takes: { "application/json": loadSchema },
    gives: ["application/json", NDJSON],
    handle: postCrawl,
  },
];
