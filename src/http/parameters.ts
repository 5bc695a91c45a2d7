import { ACTIVITY_TYPES } from "../authority/standing.js";
import { parseDuration } from "../base/duration.js";
import { Problem } from "../base/problem.js";

interface Parameter {
  description: string;
  type?: "boolean" | "integer" | "array";
}

/** Every query parameter of the API. */
export const PARAMETERS = {
  since: {
    description: "Only what came after this sequence or time, from this day on, or after the latest `baseline`.",
  },
  until: { description: "Only what came up to and including this sequence, time or day." },
  type: { description: `Activity types: ${ACTIVITY_TYPES.join(", ")}.`, type: "array" },
  class: {
    description: "Entities that have this class before or after the activity, or had it when they were retired.",
    type: "array",
  },
  prefix: { description: "Entities whose IRI starts so.", type: "array" },
  change: { description: "`heading` keeps only changes of heading." },
  profile: { description: "`emm` or `basic` renames the activity types for stricter clients." },
  verbose: { description: "Inlines each patch as `instrument.content`.", type: "boolean" },
  mode: { description: "`short` links to the triples that were added and removed; `full` holds them." },
  consolidated: { description: "Each entity once, with what its changes in the period come to.", type: "boolean" },
  lastEventId: { description: "Resumes after this event, unless the header `Last-Event-ID` is given." },
  failing: { description: "Only those whose last attempt failed.", type: "boolean" },
  all: { description: "Of a watch list, also the changes that call for no action.", type: "boolean" },
  after: { description: "Starts after this sequence." },
  before: { description: "Ends before this sequence.", type: "integer" },
  head: { description: "The last sequence when the walk began.", type: "integer" },
  iri: { description: "The entity's IRI." },
  url: { description: "The address of a sitemap or feed, or of a host that has a sitemap." },
  at: { description: "A past state: a sequence, a time, the end of a day, or a crawl point as `crawl:3`." },
  q: { description: "What to search for. Case, diacritics and punctuation are ignored." },
  limit: { description: "How many results a page holds.", type: "integer" },
  page: { description: "Which page, from 1.", type: "integer" },
  summary: { description: "Gives only the counts.", type: "boolean" },
  depth: { description: "How many hex digits name a bucket of entities.", type: "integer" },
  bucket: { description: "Buckets of one depth.", type: "array" },
  format: { description: "The syntax, where no media type or extension gives it." },
  base: { description: "Resolves relative IRIs." },
  date: { description: "Backfills the release as of this date." },
  message: { description: "Why the release was made." },
  partial: { description: "Replaces only the entities in the input.", type: "boolean" },
  entity: { description: "Publishes only this entity of the input.", type: "array" },
  dryRun: { description: "Says what would happen, and publishes nothing.", type: "boolean" },
  confirm: { description: "The dataset's name once more, to say that it is meant to go." },
  allowShrink: { description: "Publishes a dump that the shrink guard would refuse.", type: "boolean" },
  allowOlder: { description: "Takes MARC records that are older than the stored ones.", type: "boolean" },
  skipBadRecords: { description: "Leaves damaged MARC records out.", type: "boolean" },
  size: { description: "How many elements a page holds.", type: "integer" },
  keep: { description: "How long the stream keeps an element, such as `7d` or `PT1H`." },
  lateness: { description: "How long a window over the stream stays open after its end." },
  name: { description: "What to call it." },
  title: { description: "What the watch list is called." },
  dataset: { description: "The datasets to check, or that a watch list spans. Without any, all.", type: "array" },
  sinceRevision: {
    description: "With `since`, adds the entries that were found out of date after this revision of a list.",
    type: "integer",
  },
  revision: {
    description: "With `until`, names one report of a list exactly: both are in its JSON.",
    type: "integer",
  },
  column: { description: "The column with the identifiers or headings: its title, letter or number." },
  records: { description: "The column or MARC field, such as `907$a`, with the local record numbers." },
  vocabulary: { description: "Codes, as in `$2`, that the datasets stand for beside their own.", type: "array" },
  from: { description: "A hosted dataset whose outgoing links are the input." },
  under: { description: "A broader term, with all that stands under it." },
  wanted: { description: "A heading or identifier that does not exist yet.", type: "array" },
  as: { description: "A report as `json`, `csv`, `xlsx` or `mrc`; a rewrite as `sparql`, or its list for `review`." },
} as const satisfies Record<string, Parameter>;

export type ParameterName = keyof typeof PARAMETERS;

/** `dry-run` and `dryrun` mean `dryRun`. */
function comparable(name: string): string {
  return name.toLowerCase().replace(/[-_]/g, "");
}

function isNamed(key: string, name: ParameterName): boolean {
  return key === name || (key.length >= name.length && comparable(key) === comparable(name));
}

export function wholeNumber(text: string, name: string): number {
  if (/^\d{1,15}$/.test(text)) return Number(text);
  throw new Problem(`${name}: “${text}” is not a whole number.`);
}

/** A request's query. */
export class Parameters {
  constructor(readonly search: URLSearchParams) {}

  list(name: ParameterName): string[] {
    const values: string[] = [];
    this.search.forEach((value, key) => isNamed(key, name) && values.push(value));
    if (values.some((value) => value.includes("\0"))) throw new Problem(`${name} holds a NUL character.`);
    return values;
  }

  text(name: ParameterName): string | undefined {
    const values = new Set(this.list(name));
    if (values.size > 1) throw new Problem(`${name} is given more than once.`);
    return [...values][0];
  }

  required(name: ParameterName): string {
    const value = this.text(name);
    if (!value) throw new Problem(`The parameter ${name} is missing.`);
    return value;
  }

  number(name: ParameterName): number | undefined {
    const text = this.text(name);
    return text === undefined ? undefined : wholeNumber(text, name);
  }

  /** In milliseconds. */
  duration(name: ParameterName): number | undefined {
    const text = this.text(name);
    return text === undefined ? undefined : parseDuration(text, name);
  }

  flag(name: ParameterName): boolean {
    const value = this.text(name);
    return value === "" || value === "1" || (value !== "0" && this.choice(name, ["true", "false"]) === "true");
  }

  choice<T extends string>(name: ParameterName, choices: readonly T[]): T | undefined {
    const value = this.text(name);
    return value === undefined ? undefined : oneOf(value, choices, name);
  }

  /** For a write, where a misspelt `dryRun` must not publish. */
  allowOnly(names: readonly ParameterName[]): void {
    const unknown = [...this.search.keys()].find((key) => !names.some((name) => isNamed(key, name)));
    if (unknown !== undefined)
      throw new Problem(`There is no parameter “${unknown}” here. There are: ${names.join(", ") || "none"}.`);
  }
}

export function oneOf<T extends string>(value: string, choices: readonly T[], name: string): T {
  const choice = choices.find((each) => each.toLowerCase() === value.trim().toLowerCase());
  if (choice === undefined) throw new Problem(`${name}: “${value}” is not one of ${choices.join(", ")}.`);
  return choice;
}
