import type { PublishResult } from "../../formats/outcome.js";
import { formOf } from "../../http/upload.js";
import type { Source } from "../../rdf/read/source.js";
import { type Api, type ConnectionOptions, datasetPath, withApi } from "../api.js";
import { routesFor } from "../routes.js";
import { contextFiles, inputFile } from "../files.js";
import { printResult } from "../output/results.js";

interface ReleaseOptions {
  date?: string;
  message?: string;
  dryRun?: boolean;
}

interface DumpOptions extends ReleaseOptions {
  format?: string;
  base?: string;
  partial?: boolean;
  entity?: string[];
  allowShrink?: boolean;
  allowOlder?: boolean;
  skipBadRecords?: boolean;
}

type Part = [field: "file" | "context" | "successors", source: Source];

export async function publish(
  dataset: string,
  paths: string[],
  options: DumpOptions & ConnectionOptions & { context?: string[]; successors?: string },
): Promise<void> {
  const { data, server, allowPrivate, json, context, successors, ...dumpOptions } = options;
  const parts = (await contextFiles(context)).map((source): Part => ["context", source]);
  if (successors) parts.push(["successors", await inputFile(successors)]);
  for (const path of paths) parts.push(["file", await inputFile(path)]);
  const work = async (api: Api): Promise<void> => printResult(await sendDump(api, dataset, parts, dumpOptions), json);
  await withApi(routesFor.publishing, { data, server, allowPrivate }, work, { creates: true });
}

export function sendDump(api: Api, dataset: string, parts: Part[], options: DumpOptions): Promise<PublishResult> {
  return api.json("POST", datasetPath(dataset, "/releases"), { query: { ...options }, ...formOf(parts) });
}

export function revert(dataset: string, release: string, options: ReleaseOptions & ConnectionOptions): Promise<void> {
  const { date, message, dryRun } = options;
  return withApi(routesFor.publishing, options, async (api) => {
    const path = datasetPath(dataset, `/releases/${encodeURIComponent(release)}/revert`);
    printResult(await api.json("POST", path, { query: { date, message, dryRun } }), options.json);
  });
}
