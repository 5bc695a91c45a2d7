import { ACTIVITY_TYPES } from "../authority/standing.js";
import { Problem } from "../base/problem.js";
import { parsePeriod } from "../base/time.js";
import { PROFILES, type Rendering } from "../formats/activitystreams/activity.js";
import { listBaselines } from "../log/baselines/schedule.js";
import type { View } from "../log/datasets.js";
import { checkFilter, type Filter, within } from "../log/read/filter.js";
import { firstMatch } from "../log/read/history.js";
import type { Range } from "../log/read/net-patch.js";
import { sequenceAt } from "../log/read/releases.js";
import { expandIfKnown } from "../rdf/namespaces.js";
import { readPoint } from "../sources/crawling/points.js";
import { oneOf, type ParameterName, type Parameters } from "./parameters.js";
import type { Call } from "./route.js";

export const FILTERS = ["since", "until", "type", "class", "prefix", "change", "profile"] as const;

export interface Position {
  sequence: number;
  /** It will stand for the same sequence whatever is published later. */
  settled: boolean;
}

/** What a feed request asks for. */
export interface Selection {
  view: View;
  filter: Filter;
  /** More than a range of sequences narrows it. */
  selective: boolean;
  /** The same address will always mean the same filter. */
  settled: boolean;
  rendering: Rendering;
  /** The request's parameters, for links: without those of paging, and with `since` as a sequence. */
  carried: URLSearchParams;
}

/** The state that a sequence, a time, the end of a day or `crawl:N` stands for. Without the parameter, the head. */
export async function positionOf(call: Call, view: View, name: ParameterName): Promise<Position> {
  const { head, published } = view.dataset;
  const text = call.query.text(name)?.trim();
  if (text === undefined) return { sequence: head, settled: false };
  const [, crawl] = /^crawl:(\d{1,15})$/i.exec(text) ?? [];
  if (crawl) {
    const point = Number(crawl) > 0 ? await readPoint(view.db, view.dataset.name, Number(crawl)) : undefined;
    const sequence = point?.sequence ?? 0;
    return { sequence: Math.min(sequence, head), settled: point?.ended !== null && sequence <= head };
  }
  if (/^\d+$/.test(text)) {
    if (Number(text) > head)
      throw new Problem(`${name}: there is no sequence ${text} in “${view.dataset.name}”, whose last is ${head}.`, 404);
    return { sequence: Number(text), settled: true };
  }
  const { start, end, wholeDay } = parsePeriod(text, name);
  // A day takes in its own releases. A time is a cursor: it stands for what has been seen.
  const instant = wholeDay && (name === "since" || name === "after") ? new Date(start.getTime() - 1) : end;
  return { sequence: await sequenceAt(view, instant), settled: published !== null && instant <= published };
}

/** Where a range starts. Without the parameter, at the beginning. */
export async function startOf(call: Call, view: View, name: "since" | "after"): Promise<Position> {
  const text = call.query.text(name);
  if (text === undefined) return { sequence: 0, settled: true };
  if (text.toLowerCase() !== "baseline") return positionOf(call, view, name);
  return { sequence: (await latestBaseline(call, view)) ?? 0, settled: false };
}

export async function latestBaseline(call: Call, view: View): Promise<number | undefined> {
  return (await listBaselines(view, call.service.clock())).at(-1)?.file.sequence;
}

export function narrowingOf(query: Parameters): Pick<Filter, "types" | "classes" | "prefixes" | "renamed"> {
  const some = <T>(values: T[]): T[] | undefined => (values.length > 0 ? values : undefined);
  return {
    types: some(
      query
        .list("type")
        .flatMap((list) => list.split(","))
        .map((type) => oneOf(type, ACTIVITY_TYPES, "type")),
    ),
    classes: some(query.list("class").map(expandIfKnown)),
    prefixes: some(query.list("prefix")),
    renamed: query.choice("change", ["heading"]) && true,
  };
}

export async function selectionOf(call: Call): Promise<Selection> {
  const { query } = call;
  const view = await call.view();
  const [since, until] = [await startOf(call, view, "since"), await positionOf(call, view, "until")];
  if (since.sequence > until.sequence) throw new Problem("since is later than until.");
  const narrowing = narrowingOf(query);
  await checkFilter(view, narrowing);

  const carried = new URLSearchParams(
    [...query.search]
      .filter(([name]) => !/^(after|before|head)$/i.test(name))
      .map(([name, value]): [string, string] => [name, /^since$/i.test(name) ? String(since.sequence) : value]),
  );
  return {
    view,
    filter: { after: since.sequence, until: until.sequence, ...narrowing },
    selective: Object.values(narrowing).some(Boolean),
    settled: since.settled,
    rendering: renderingOf(call),
    carried,
  };
}

/** The sequence of the first match in a part of the range, or of the last. */
export async function endOf(
  { view, filter, selective }: Selection,
  range: Partial<Range>,
  newestFirst = false,
): Promise<number | undefined> {
  const part = within(filter, range);
  if (part.after >= part.until) return undefined;
  // Sequences have no gaps.
  if (!selective) return newestFirst ? part.until : part.after + 1;
  return firstMatch(view, part, newestFirst);
}

export function renderingOf(call: Call): Rendering {
  return { addresses: call.addresses, profile: call.query.choice("profile", PROFILES) };
}
