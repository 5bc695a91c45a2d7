import { and, isNotNull, sql } from "drizzle-orm";
import { addTo, chunks } from "../../base/collections.js";
import { limits } from "../../base/limits.js";
import type { View } from "../../log/datasets.js";
import { type Activity, readActivities } from "../../log/read/activities.js";
import { sequenceAt } from "../../log/read/releases.js";
import { type Watch, watches } from "../../store/schema/lists.js";
import { activities } from "../../store/schema/log.js";
import { findIris } from "../matching/find-identifiers.js";
import { namingSuccessors } from "./scope.js";
import { statesAt } from "./states.js";
import { newWatch, ofList } from "./watches.js";

/** Rows of a list, by dataset. */
export type Watches = Map<View, Watch[]>;

/**
 * The rows that follow from these through moves, merges and splits, into any of the datasets. A succession that was
 * withdrawn counts only if it was announced after `seen`, while the list was watching.
 */
export async function successorsOf(views: View[], start: Watches, seen: (view: View) => number): Promise<Watches> {
  const all: Watches = new Map();
  const met = new Set<string>();
  for (let frontier = start; frontier.size > 0;) {
    const next: Watches = new Map();
    for (const [view, rows] of frontier) {
      for (const some of chunks(rows, 5000)) {
        const steps = await stepsFrom(views, view, [...new Set(some.map(({ iri }) => iri))], seen(view));
        for (const row of some) {
          for (const step of steps.get(row.iri) ?? []) {
            const origin = row.origin ?? row.iri;
            const identity = `${step.view.dataset.id} ${step.iri} ${origin} ${row.origin ? "" : row.reason} ${row.records[0]}`;
            if (step.iri === origin || met.has(identity) || step.announced > (row.until ?? Infinity)) continue;
            met.add(identity);
            const since = step.view === view ? Math.max(row.since, step.since) : step.since;
            const watch = newWatch(step.iri, { origin, records: row.records, since });
            for (const found of [all, next]) addTo(found, step.view, watch);
          }
        }
      }
    }
    frontier = next;
  }
  return all;
}

/** The successors that none of a list's datasets has, as rows for one that joins it. */
export async function awaitedSuccessors(listId: number, views: View[]): Promise<Watch[]> {
  let awaited: Watch[] = [];
  for (const view of views) {
    const rows = await view.db
      .select()
      .from(watches)
      .where(and(ofList(listId, view), isNotNull(watches.origin)));
    awaited = awaited.concat(rows.map(({ iri, origin, records }) => newWatch(iri, { origin, records })));
  }
  for (const view of views) {
    const known = await findIris(view, [...new Set(awaited.map(({ iri }) => iri))]);
    awaited = awaited.filter(({ iri }) => !known.has(iri));
  }
  return awaited;
}

interface Step {
  from: string;
  view: View;
  iri: string;
  /** When it was first named, in the log of its predecessor and in its own. */
  announced: number;
  since: number;
}

async function stepsFrom(views: View[], view: View, iris: string[], seen: number): Promise<Map<string, Step[]>> {
  const { id, head } = view.dataset;
  const announcements = await readActivities(
    view,
    sql`select sequence from unnest(${sql.param(iris)}::text[]) wanted (iri) cross join lateral (select sequence from ${activities}
      where dataset_id = ${id} and iri = wanted.iri and sequence <= ${head} and ${namingSuccessors(view)} offset 0) found`,
  );
  const states = await statesAt(view, [...new Set(announcements.map(({ iri }) => iri))], head);
  const named = announcements.flatMap((activity) =>
    (activity.detail.successors ?? [])
      .filter(
        ({ iri }) => activity.sequence > seen || states.get(activity.iri)!.successors.some((each) => each.iri === iri),
      )
      .map(({ iri }): [Activity, string] => [activity, iri]),
  );
  const steps: Step[] = [];
  const sequences = new Map<string, number>();
  async function addStep(home: View, [{ iri: from, sequence, published }, iri]: [Activity, string]): Promise<void> {
    const moment = `${home.dataset.id} ${published.getTime()}`;
    if (home !== view && !sequences.has(moment)) sequences.set(moment, await sequenceAt(home, published));
    steps.push({ from, view: home, iri, announced: sequence, since: sequences.get(moment) ?? sequence });
  }
  let rest = named;
  for (const home of [view, ...views.filter((other) => other !== view)]) {
    const known = await findIris(
      home,
      rest.map(([, iri]) => iri),
    );
    for (const each of rest.filter(([, iri]) => known.has(iri))) await addStep(home, each);
    rest = rest.filter(([, iri]) => !known.has(iri));
  }
  // One that is nowhere yet may still come, in any of the datasets, if it can be an entity at all.
  rest = rest.filter(([, iri]) => Buffer.byteLength(iri) <= limits.entityIriBytes);
  for (const home of views) for (const each of rest) await addStep(home, each);
  return Map.groupBy(steps, ({ from }) => from);
}
