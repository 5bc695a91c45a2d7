import type { Reference } from "../../authority/detail.js";
import { headingOf } from "../../authority/headings.js";
import type { Status } from "../../authority/standing.js";
import { addTo } from "../../base/collections.js";
import { Problem } from "../../base/problem.js";
import type { View } from "../datasets.js";
import { type Activity, latestActivity } from "./activities.js";
import { latestActivities } from "./latest.js";
import { successorsOf } from "./lineage.js";

export interface Destination extends Reference {
  status: Status | "external";
}

export interface Resolution {
  start: Activity;
  /** The entities in use, or outside the dataset, that it leads to. */
  current: Destination[];
  /** Retired entities that lead nowhere: they have no successor, or their successors only go round in a cycle. */
  deadEnds: Destination[];
  /** The latest activity of each entity on the way that names successors. */
  steps: Activity[];
}

export async function requireLatest(view: View, iri: string, until = view.dataset.head): Promise<Activity> {
  const activity = await latestActivity(view, iri, until);
  if (!activity) throw noEntity(view, iri, until);
  return activity;
}

export function noEntity({ dataset }: View, iri: string, until: number): Problem {
  const when = until < dataset.head ? ` as it stood at sequence ${until}` : "";
  return new Problem(`There is no entity <${iri}> in “${dataset.name}”${when}.`, 404);
}

/** Follows successors through chains and splits, with one query a generation. Each entity is visited once. */
export async function resolve(view: View, iri: string): Promise<Resolution> {
  const start = await requireLatest(view, iri);
  const met = new Map<string, Activity | undefined>([[iri, start]]);
  for (let front = [start]; front.length > 0;) {
    const fresh = [...new Set(front.flatMap(successorsOf))].filter((next) => !met.has(next));
    const known = await latestActivities(view, fresh);
    for (const next of fresh) met.set(next, known.get(next));
    front = fresh.flatMap((next) => known.get(next) ?? []);
  }
  const all = [...met].map(([next, activity]) => toDestination(next, activity));
  const steps = [...met.values()].flatMap((activity) =>
    activity && successorsOf(activity).length > 0 ? activity : [],
  );
  const current = all.filter(isCurrent);
  const stops = new Set(all.filter((each) => !isCurrent(each) && successorsOf(met.get(each.iri)).length === 0));
  const ending = leadingTo([...current, ...stops], steps);
  return { start, current, deadEnds: all.filter((each) => stops.has(each) || !ending.has(each.iri)), steps };
}

function isCurrent({ status }: Destination): boolean {
  return status === "active" || status === "external";
}

function toDestination(iri: string, activity: Activity | undefined): Destination {
  if (!activity) return { iri, status: "external" };
  const { status, classes } = activity.facet;
  return { iri, name: headingOf(activity.detail.headings), class: classes[0], status };
}

/** The ends, and every entity from which the steps reach one. */
function leadingTo(ends: Destination[], steps: Activity[]): Set<string> {
  const predecessors = new Map<string, string[]>();
  for (const step of steps) for (const successor of successorsOf(step)) addTo(predecessors, successor, step.iri);
  const found = new Set(ends.map(({ iri }) => iri));
  for (const iri of found) for (const predecessor of predecessors.get(iri) ?? []) found.add(predecessor);
  return found;
}
