import { and, eq, gt, lte } from "drizzle-orm";
import { addTo } from "../../base/collections.js";
import { type Delta, type Description, linesOf, netDelta, toDescription } from "../../rdf/description.js";
import { among } from "../../store/conditions.js";
import { unpackLines } from "../../store/packed-lines.js";
import { activities } from "../../store/schema/log.js";
import type { View } from "../datasets.js";
import type { Activity } from "./activities.js";
import { allListed, currentOf } from "./head.js";

/** Descriptions as they stood after a sequence. An entity that was not there has none, or an empty one. */
export async function descriptionsAt(view: View, iris: string[], sequence: number): Promise<Map<string, Description>> {
  const descriptions = new Map<string, Description>();
  const changedSince: string[] = [];
  for (const current of (await currentOf(view, iris)).values()) {
    if (current.sequence <= sequence) descriptions.set(current.iri, current.description);
    else changedSince.push(current.iri);
  }
  for (const [iri, description] of await foldedAt(view, changedSince, sequence)) descriptions.set(iri, description);
  return descriptions;
}

/** The same from the patches alone. */
export async function foldedAt(view: View, iris: string[], sequence: number): Promise<Map<string, Description>> {
  const deltas = await netDeltasOf(view, iris, 0, sequence);
  return new Map([...deltas].map(([iri, { added }]) => [iri, toDescription(added)]));
}

/** Activities that are each their entity's last so far, with what all of that entity's after a sequence come to. */
export async function withNetDeltas(view: View, latest: Activity[], after: number): Promise<Activity[]> {
  const until = Math.max(...latest.map(({ sequence }) => sequence));
  const deltas = await netDeltasOf(
    view,
    latest.map(({ iri }) => iri),
    after,
    until,
  );
  return latest.map((activity) => {
    const delta = deltas.get(activity.iri)!;
    return { ...activity, delta, removes: delta.removed.length > 0, adds: delta.added.length > 0 };
  });
}

export interface Version extends Activity {
  description: Description;
  /** The entity had no description before. */
  appears: boolean;
}

/** Activities that were read with their deltas, oldest first, each with the description that it left. */
export async function asVersions(view: View, chosen: Activity[]): Promise<Version[]> {
  const known = new Set(chosen.flatMap(({ iri, previous }) => (previous === null ? [] : iri)));
  const histories = await deltasOf(view, [...known], 0, chosen.at(-1)?.sequence ?? 0);
  const states = new Map<string, { sequence: number; lines: string[] }>();
  return chosen.map((activity) => {
    const { iri, sequence, delta } = activity;
    const state = states.get(iri) ?? { sequence: 0, lines: [] };
    const steps = histories.get(iri)?.filter((step) => step.sequence > state.sequence && step.sequence <= sequence);
    const lines = steps ? netDelta([{ removed: [], added: state.lines }, ...steps]).added : [...delta!.added];
    states.set(iri, { sequence, lines });
    const appears = delta!.removed.length === 0 && delta!.added.length === lines.length;
    return { ...activity, description: toDescription(lines), appears };
  });
}

async function netDeltasOf(view: View, iris: string[], after: number, until: number): Promise<Map<string, Delta>> {
  return new Map([...(await deltasOf(view, iris, after, until))].map(([iri, history]) => [iri, netDelta(history)]));
}

type Step = Delta & { sequence: number };

/** Each entity's deltas in a range, oldest first. */
async function deltasOf(view: View, iris: string[], after: number, until: number): Promise<Map<string, Step[]>> {
  if (iris.length === 0) return new Map();
  const rows = await view.db
    .select({
      iri: activities.iri,
      sequence: activities.sequence,
      removed: activities.removed,
      added: activities.added,
    })
    .from(activities)
    .where(
      and(
        eq(activities.datasetId, view.dataset.id),
        among(activities.iri, iris),
        gt(activities.sequence, after),
        lte(activities.sequence, until),
      ),
    )
    .orderBy(activities.iri, activities.sequence);
  const deltas = new Map<string, Step[]>();
  for (const row of rows) addTo(deltas, row.iri, { sequence: row.sequence, ...unpackDelta(row) });
  return deltas;
}

/** The whole dataset as it stood after a sequence, entity by entity. */
export async function* linesAt(view: View, sequence: number): AsyncGenerator<string[]> {
  for await (const listed of allListed(view)) {
    const descriptions = await descriptionsAt(
      view,
      listed.map(({ iri }) => iri),
      sequence,
    );
    yield listed.flatMap(({ iri }) => linesOf(descriptions.get(iri) ?? ""));
  }
}

export function unpackDelta(row: { iri: string; removed: string; added: string }): Delta {
  return { removed: unpackLines(row.iri, row.removed), added: unpackLines(row.iri, row.added) };
}
