import { createInterface } from "node:readline";
import { Readable } from "node:stream";
import { Problem } from "../../base/problem.js";
import type { PointDocument } from "../../formats/crawls.js";
import type { CrawlEvent } from "../../http/routes/harvest.js";
import type { HarvestDocument } from "../../sources/definitions/document.js";
import type { Definition, SourceKind } from "../../store/schema/crawls.js";
import type { Summary } from "../../store/schema/log.js";
import { type Api, type ConnectionOptions, datasetPath, withApi } from "../api.js";
import { routesFor } from "../routes.js";
import { contextTexts } from "../files.js";
import { describePoint, pointRow, summaryTable } from "../output/crawl-results.js";
import { print, printJson, showProgress, tell } from "../output/terminal.js";

type Stated = Pick<Definition, "every" | "dataset" | "graph" | "format" | "rate" | "concurrency" | "contact">;

interface HarvestOptions extends ConnectionOptions, Stated {
  as?: SourceKind;
  class?: string[];
  prefix?: string[];
  iri?: string[];
  only?: string;
  column?: string;
  watchlist?: string[];
  open?: boolean;
  context?: string[];
  maxSize?: number;
  allowShrink?: boolean;
  dryRun?: boolean;
  show?: boolean;
  stop?: boolean;
}

export async function harvest(name: string, [source, ...parts]: string[], options: HarvestOptions): Promise<void> {
  const { data, server, json, allowShrink, dryRun, show, stop } = options;
  if (source && (show || stop)) throw new Problem(`--${show ? "show" : "stop"} takes no address.`);
  const stated = await statedIn(options, parts);
  const path = datasetPath(name, "/harvest");
  const work = async (api: Api): Promise<void> => {
    if (stop) {
      const result = await api.json("DELETE", path);
      return json ? printJson(result) : print(`${name} is no longer harvested. Its history stays.`);
    }
    if (show) return printHarvest(await api.json("GET", path), json);
    // Without an address, the options amend the stored definition.
    const base = source ? { source } : (await api.json<HarvestDocument>("GET", path)).definition;
    const isStored = !source && Object.keys(stated).length === 0 && !dryRun;
    const request = { type: "application/json", body: isStored ? undefined : JSON.stringify({ ...base, ...stated }) };
    if (dryRun) return printHarvest(await api.json("PUT", path, { ...request, query: { dryRun } }), json);
    const accept = "application/x-ndjson";
    const point = await follow(
      await api.request("POST", datasetPath(name, "/crawls"), { ...request, accept, query: { allowShrink } }),
    );
    if (json) printJson(point);
    else if (point.status !== "failed" || point.notes.length > 0 || Object.keys(point.counts.activities).length > 0)
      print(describePoint(name, { ...point, failure: undefined }));
    if (point.failure) throw new Problem(`Crawl ${point.number} of ${name} failed. ${point.failure}`);
  };
  await withApi(routesFor.harvests, { data, server }, work, { creates: !!source });
}

async function statedIn(options: HarvestOptions, parts: string[]): Promise<Partial<Definition>> {
  const { every, dataset, graph, format, rate, concurrency, contact, allowPrivate } = options;
  const contexts = Object.fromEntries(await contextTexts(options.context));
  const listed = options.only && (await (await import("../only-file.js")).listedIn(options.only, options.column));
  const all: Partial<Definition> = {
    ...{ every, dataset, graph, format, rate, concurrency, contact, allowPrivate },
    parts: parts.length > 0 ? parts : undefined,
    kind: options.as,
    classes: options.class,
    prefixes: options.prefix,
    iris: listed ? [...listed, ...(options.iri ?? [])] : options.iri,
    watchlists: options.watchlist,
    open: options.open,
    contexts: options.context && contexts,
    maxBytes: options.maxSize,
  };
  return Object.fromEntries(Object.entries(all).filter(([, value]) => value !== undefined));
}

async function follow({ body }: Response): Promise<PointDocument> {
  for await (const line of createInterface({ input: Readable.from(body!) })) {
    const { notice, progress, point, error } = JSON.parse(line) as CrawlEvent;
    if (notice) tell(notice);
    if (progress) showProgress(`Crawling: ${progress}`);
    if (error) throw new Problem(error);
    if (point) return point;
  }
  throw new Problem("The connection broke. The crawl goes on at the server, and `tracings crawls` tells how it ends.");
}

function printHarvest(document: HarvestDocument, json = false): void {
  if (json) return printJson(document);
  const { definition, plan, due } = document;
  const { iris, contexts, ...brief } = definition;
  const shown = { ...brief, iris: iris?.length, contexts: contexts && Object.keys(contexts) };
  const settings = Object.entries(shown).flatMap(([key, value]) =>
    value ? `  ${key}: ${[value].flat().join(" ")}` : [],
  );
  print(
    [
      ...(plan?.explanation ?? ["No way in has been found yet."]),
      ...(due ? [`The next crawl is due at ${due}.`] : []),
      ...settings,
    ].join("\n"),
  );
}

/** The latest points, one of them, or how two differ. */
export function crawls(
  name: string,
  first: string | undefined,
  second: string | undefined,
  options: ConnectionOptions,
): Promise<void> {
  const get = <T>(api: Api, path: string, query = {}): Promise<T> =>
    api.json("GET", datasetPath(name, path), { query });
  return withApi(routesFor.harvests, options, async (api) => {
    if (first && second) {
      const query = { after: `crawl:${first}`, until: `crawl:${second}`, summary: !options.json };
      const difference = await get<{ counts: Summary }>(api, "/difference", query);
      return options.json
        ? printJson(difference)
        : print(summaryTable(difference.counts).join("\n") || "They do not differ.");
    }
    if (first) {
      const point = await get<PointDocument>(api, `/crawls/${encodeURIComponent(first)}`);
      return options.json ? printJson(point) : print(describePoint(name, point));
    }
    const { points } = await get<{ points: PointDocument[] }>(api, "/crawls");
    return options.json ? printJson(points) : print(points.map(pointRow).join("\n") || `${name} has not been crawled.`);
  });
}
