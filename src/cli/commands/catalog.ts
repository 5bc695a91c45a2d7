import { stat } from "node:fs/promises";
import { parse, resolve } from "node:path";
import { Problem } from "../../base/problem.js";
import { counted, figure } from "../../base/wording.js";
import { formOf, partsOf } from "../../http/upload.js";
import { type Source, wholeText } from "../../rdf/read/source.js";
import type { MatchResult } from "../../subscriptions/matching/tally.js";
import type { Rewrite } from "../../subscriptions/rewrite/result.js";
import { type ApiRequest, type ConnectionOptions, datasetPath, patiently, withApi } from "../api.js";
import { routesFor } from "../routes.js";
import { contextFiles, inputFile } from "../files.js";
import { print, printJson, tell, writeOut } from "../output/terminal.js";

interface CatalogOptions extends ConnectionOptions {
  context?: string[];
  format?: string;
  base?: string;
  records?: string;
  vocabulary?: string[];
}

interface ReportOptions extends CatalogOptions {
  watch: string;
  column?: string;
  since?: string;
  until?: string;
  all?: boolean;
  out?: string;
}

const MOST_TOLD = 10;

/** Sends a file, hands each file of the answer to `save`, and gives the answer's summary. */
async function exchange<Summary>(
  path: string,
  file: string,
  options: CatalogOptions,
  more: ApiRequest["query"],
  save: (field: string, part: Source, summary: Summary) => Promise<void>,
): Promise<Summary> {
  const { format, base, records, vocabulary } = options;
  const formOfFiles = async (): Promise<ApiRequest> => {
    const contexts = (await contextFiles(options.context)).map((source): [string, Source] => ["context", source]);
    return formOf([...contexts, ["file", await inputFile(file)]]);
  };
  let form: ApiRequest | undefined = await formOfFiles();
  let summary: Summary | undefined;
  await withApi(routesFor.reports, options, async (api) => {
    const query = { format, base, records, vocabulary, ...more };
    const send = async (): Promise<Response> => {
      const request = { query, ...(form ?? (await formOfFiles())), accept: "multipart/form-data" };
      form = undefined;
      return api.request("POST", path, request);
    };
    // Standard input can be sent only once.
    const { body, headers } = await (file === "-" ? send() : patiently(send));
    for await (const { field, ...part } of partsOf(
      { name: "The answer", bytes: body! },
      headers.get("content-type")!,
    )) {
      if (field === "summary") summary = JSON.parse(await wholeText(part, Infinity)) as Summary;
      else await save(field, part, summary!);
    }
  });
  return summary!;
}

/** By the file itself, so that a link or another spelling of its path is refused too. */
async function checkApart(input: string, ...outputs: string[]): Promise<void> {
  const identities = await Promise.all(
    [input, ...outputs].map((path) =>
      stat(path, { bigint: true }).then(
        ({ dev, ino }) => `${dev} ${ino}`,
        () => resolve(path),
      ),
    ),
  );
  const again = outputs.find((_, index) => identities.indexOf(identities[index + 1]!) <= index);
  if (again) throw new Problem(`${again} would overwrite the input, or the other output. Choose another name.`);
}

export async function report(dataset: string, options: ReportOptions): Promise<void> {
  const { watch, column, since, until, all, out, json } = options;
  if (out) await checkApart(watch, out);
  const as = json ? "json" : (/\.(xlsx|json|mrc)$/i.exec(out ?? "")?.[1] ?? "csv");
  const { counts, examples, skipped, rows } = await exchange<MatchResult & { rows: number }>(
    datasetPath(dataset, "/report"),
    watch,
    options,
    { column, since, until, all, as },
    (_field, { bytes }) => writeOut(bytes, out),
  );
  const { entries, matched, outdated, ambiguous, notFound } = counts;
  tell(
    `${counted(entries, "entry", "entries")}: ${figure(matched)} matched (${figure(outdated)} out of date), ` +
      `${figure(ambiguous)} ambiguous, ${figure(notFound)} not found. The report has ${counted(rows, "row")}.`,
  );
  const kinds: [string, number, string[]][] = [
    ["Ambiguous", ambiguous, (examples.ambiguous ?? []).map(placed)],
    ["Not found", notFound, (examples.notFound ?? []).map(placed)],
    ["Left out", counts.skipped, skipped],
  ];
  for (const [title, count, lines] of kinds) {
    for (const line of lines.slice(0, MOST_TOLD)) tell(`${title}: ${line}`);
    if (count > MOST_TOLD) tell(`${title}: ${figure(count - MOST_TOLD)} more`);
  }
}

function placed({ entry, place }: { entry: string; place?: string }): string {
  return place ? `${place}: ${entry}` : entry;
}

export async function rewrite(
  dataset: string,
  file: string,
  options: CatalogOptions & { out: string; review?: string; sparql?: boolean },
): Promise<void> {
  const { out } = options;
  const review = options.review ?? `${out.slice(0, out.length - parse(out).ext.length)}.review.csv`;
  await checkApart(file, out, review);
  const as = options.sparql || /\.(ru|sparql)$/i.test(out) ? "sparql" : undefined;
  // The list for review is written even when it is empty, so that an earlier run's cannot be taken for it.
  const counts = await exchange<Rewrite["counts"]>(
    datasetPath(dataset, "/rewrite"),
    file,
    options,
    { as },
    (field, { bytes }) => writeOut(bytes, field === "review" ? review : out),
  );
  if (options.json) return printJson(counts);
  const { records, changedRecords, headings, matched, changed } = counts;
  const unit = records > 0 ? "heading" : "link";
  const where = records > 0 ? ` in ${figure(changedRecords)} of ${counted(records, "record")}` : "";
  print(`${figure(matched)} of ${counted(headings, unit)} matched “${dataset}”.`);
  print(`Changed ${counted(changed, unit)}${where}: ${out}`);
  print(`${figure(counts.review)} to review: ${review}`);
  if (matched === 0 && records > 0)
    tell("If the records name this vocabulary by a code such as lcsh, give it with --vocabulary.");
}
