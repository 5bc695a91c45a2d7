import { and, eq } from "drizzle-orm";
import { headingOf } from "../../authority/headings.js";
import { compareText } from "../../base/collections.js";
import type { View } from "../../log/datasets.js";
import { among } from "../../store/conditions.js";
import type { Watch } from "../../store/schema/lists.js";
import { releases } from "../../store/schema/log.js";
import { Destinations, type Moment, type Way } from "./destinations.js";
import { beforeOf, type NetChange, netChange, outdatedText, retirement } from "./net-change.js";
import { releasesOf } from "./renamings.js";
import { type Hit, notable, type Range, readHits, type Scope } from "../lists/scope.js";
import { type State, statesAfter, statesAt } from "../lists/states.js";
import { isCandidate } from "../lists/watches.js";

export interface ReportRow extends NetChange {
  dataset: string;
  iri: string;
  /** The listed entities whose successor this one is. */
  listedAs: string[];
  date: Date;
  /** Of the entity's last activity that counts. */
  sequence: number;
  records: string[];
}

/** One dataset's share of a report. */
export interface Share extends Scope, Range {
  watchesOf(iris: string[]): Promise<Watch[]>;
  /** Those that were out of date when they were listed, and are still to be told. */
  outdated: Watch[];
}

/** A change, with the rows of the list that it concerns. */
interface Finding {
  state: State;
  watches: Watch[];
  change: NetChange | undefined;
}

/** `moments` are where successors are looked for, the share's own dataset first. */
export async function rowsOf(share: Share, moments: Moment[], all: boolean): Promise<ReportRow[]> {
  const { view } = share;
  const hits = Map.groupBy(await readHits(share, share, all ? undefined : notable(view)), ({ iri }) => iri);
  const outdated = Map.groupBy(share.outdated, ({ iri }) => iri);
  const ends = [...hits.values()].flatMap((some) => [some[0]!.previous ?? some[0]!.sequence, some.at(-1)!.sequence]);
  const [states, latest, found] = await Promise.all([
    statesAfter(view, [...new Set(ends)]),
    statesAt(view, [...outdated.keys()], share.until, notable(view)),
    share.watchesOf([...hits.keys()]),
  ]);
  const destinations = await Destinations.read(moments, [...states.values(), ...latest.values()]);
  const watched = Map.groupBy(found, ({ iri }) => iri);

  const findings: Finding[] = [];
  const retiredInPeriod = new Set<string>();
  for (const [iri, some] of hits) {
    const state = states.get(some.at(-1)!.sequence)!;
    const change = overPeriod(some[0]!, states, state, destinations.from(state));
    if (state.facet.announced && change && change.action !== "none" && change.change !== "Renamed")
      retiredInPeriod.add(iri);
    // The catalog's own text says more than the period's start does, and so does a retirement before the period.
    const toldApart = (outdated.get(iri) ?? []).filter(({ heading }) => heading !== null || !retiredInPeriod.has(iri));
    const rows = (watched.get(iri) ?? []).filter((row) => !toldApart.some(({ reason }) => reason === row.reason));
    const current = rows.filter((row) => countsIn(share, row, state) && !outdated.has(row.origin ?? ""));
    const [wanted, unsure] = [current.filter((row) => row.wanted), current.filter(isCandidate)];
    const watches = current.filter((row) => !row.wanted && !isCandidate(row));
    if (unsure.length > 0) findings.push({ state, watches: unsure, change: change && forAmbiguous(change) });
    if (wanted.length > 0) findings.push({ state, watches: wanted, change: appearance(wanted[0]!, state) });
    if (watches.length > 0 || some.some(({ ruled }) => ruled)) findings.push({ state, watches, change });
  }
  for (const [iri, state] of latest) {
    for (const [heading, watches] of Map.groupBy(outdated.get(iri)!, (row) => row.heading)) {
      if (heading === null && retiredInPeriod.has(iri)) continue;
      findings.push({ state, watches, change: sinceListing(watches[0]!, state, destinations.from(state)) });
    }
  }
  return toRows(
    view,
    findings.filter(({ change }) => change && (all || change.action !== "none")),
  );
}

/** A successor that came into the list within the period stands in its predecessor's row. */
function countsIn({ after }: Range, { origin, since, until }: Watch, state: State): boolean {
  return (until ?? Infinity) > after && (origin ? since <= after : since < state.sequence);
}

async function toRows(view: View, findings: Finding[]): Promise<ReportRow[]> {
  const numbers = await releasesOf(view, findings);
  const dates = await datesOf(view, numbers);
  const rows = findings.map(({ state: { iri, sequence }, watches, change }, index) => ({
    dataset: view.dataset.name,
    iri,
    ...change!,
    listedAs: distinct(watches.flatMap(({ origin }) => origin ?? [])),
    date: dates.get(numbers[index]!)!,
    sequence,
    records: distinct(watches.flatMap(({ records }) => records)),
  }));
  const heading = (row: ReportRow): string => row.oldHeading ?? row.newHeading ?? "";
  return rows.sort((a, b) => compareText(heading(a), heading(b)) || compareText(a.iri, b.iri));
}

function distinct(texts: string[]): string[] {
  return texts.length < 2 ? texts : [...new Set(texts)].sort();
}

function sinceListing({ heading, doubtful, language }: Watch, state: State, way: Way): NetChange | undefined {
  if (!state.facet.announced)
    return heading === null ? undefined : outdatedText(heading, doubtful, state, language ?? undefined);
  const change = retirement(heading ?? headingOf(state.detail.headings), state, way);
  return doubtful ? { ...change, action: "review" } : change;
}

function overPeriod(first: Hit, states: Map<number, State>, after: State, way: Way): NetChange | undefined {
  const start = states.get(first.previous ?? first.sequence)!;
  // One that was first seen within the period is taken as it was then, but in use.
  const before = first.previous === null ? { ...beforeOf(start), active: true, successors: [] } : beforeOf(start);
  const change = netChange(before, after, way);
  if (change) return change;
  const newHeading = headingOf(after.detail.headings);
  if (first.previous === null) return { change: "Created", action: "none", newHeading, successors: [] };
  if (start.digest === after.digest && !after.detail.notice) return undefined;
  return { change: "Updated", action: "none", oldHeading: headingOf(before.headings), newHeading, successors: [] };
}

function forAmbiguous(change: NetChange): NetChange {
  const note = `Your entry fits several headings, and may not mean this one. ${change.note ?? ""}`.trim();
  return { ...change, action: change.action === "none" ? "none" : "review", note };
}

function appearance({ wanted }: Watch, { detail }: State): NetChange {
  const note = `You asked for “${wanted}”.`;
  return { change: "Appeared", action: "review", newHeading: headingOf(detail.headings), successors: [], note };
}

async function datesOf({ db, dataset }: View, numbers: number[]): Promise<Map<number, Date>> {
  if (numbers.length === 0) return new Map();
  const rows = await db
    .select({ number: releases.number, published: releases.published })
    .from(releases)
    .where(and(eq(releases.datasetId, dataset.id), among(releases.number, [...new Set(numbers)])));
  return new Map(rows.map(({ number, published }) => [number, published]));
}
