import { readdirSync, readFileSync } from "node:fs";
import { basename } from "node:path";
import { gunzipSync } from "node:zlib";
import { succeeded, type TestDataset } from "./service.js";
import { hasSharedData, isFullSize, sharedData } from "./shared.js";

export const SERIES = [
  "physh",
  "bibframe",
  "edam",
  "ics-chart",
  "rda-carrier-type",
  "uat-skosxl",
  "lcsh-sh85009792",
] as const;
export type Series = (typeof SERIES)[number];

const LARGE: Series[] = ["physh", "edam", "uat-skosxl"];
/** For suites that take minutes over the large series. */
export const AFFORDABLE_SERIES = SERIES.filter((series) => isFullSize || !LARGE.includes(series));

export interface RealRelease {
  file: string;
  date: string;
  /** What it needs in the query, beside its date. */
  options: Record<string, string | boolean>;
  /** The copy of its remote JSON-LD context, as that stood at the time. */
  context?: string;
  /** It must be refused. */
  malformed: boolean;
}

const CONTEXT_YEARS: Record<string, string> = { "2019-08-09": "2016", "2022-05-24": "2021" };

/** Oldest first. There are none where the data is absent. */
export function releasesOf(series: Series): RealRelease[] {
  const names = hasSharedData ? readdirSync(sharedData("releases", series)).sort() : [];
  return names.map((name) => {
    const date = name.slice(0, 10);
    const context = sharedData("contexts", `rda-concepts_langmap.${CONTEXT_YEARS[date] ?? "2022"}.jsonld`);
    return {
      file: sharedData("releases", series, name),
      date,
      options: {
        ...(series === "lcsh-sh85009792" && { partial: true }),
        ...(series === "uat-skosxl" && name === names.at(-1) && { allowShrink: true }),
      },
      context: series === "rda-carrier-type" ? context : undefined,
      malformed: series === "uat-skosxl" && name === names[0],
    };
  });
}

/** A form with one file, and a table of successors if one is given. */
export function formOf(file: string, extras: { context?: string; successors?: string } = {}): FormData {
  const form = new FormData();
  const add = (field: string, path: string, name = basename(path)) =>
    form.append(field, new Blob([readFileSync(path)]), name);
  if (extras.context)
    add("context", extras.context, /"@context":\s*"([^"]+)"/.exec(gunzipSync(readFileSync(file)).toString())![1]);
  if (extras.successors) add("successors", extras.successors);
  add("file", file);
  return form;
}

export function tryRelease(dataset: TestDataset, { file, date, options, context }: RealRelease, successors?: string) {
  return dataset.write("POST", "/releases", formOf(file, { context, successors }), { date, ...options });
}

export async function publishRelease(dataset: TestDataset, release: RealRelease, successors?: string) {
  return JSON.parse(await succeeded(tryRelease(dataset, release, successors)));
}
