import { eq, type SQL, sql } from "drizzle-orm";
import type { Detail, Reference } from "../../authority/detail.js";
import { chunks } from "../../base/collections.js";
import type { View } from "../../log/datasets.js";
import { facetColumns } from "../../log/read/head.js";
import { asOneValue } from "../../store/one-value.js";
import { activities, type Facet, facets } from "../../store/schema/log.js";

/** An entity after one of its activities. It is leaner than an `Activity`, since a report reads two for each row. */
export interface State {
  iri: string;
  sequence: number;
  release: number;
  facet: Facet;
  detail: Detail;
  successors: Reference[];
  /** Of its description. */
  digest: string;
}

const BATCH = 20_000;

export async function statesAfter(view: View, sequences: number[]): Promise<Map<number, State>> {
  const states = new Map<number, State>();
  for (const some of chunks(sequences, BATCH))
    for (const state of await select(view, sql`select unnest(${sql.param(some)}::bigint[])`))
      states.set(state.sequence, state);
  return states;
}

/** The entities as they stood at a sequence: after their last activity, or the last of those that are `preferred`. */
export async function statesAt(
  view: View,
  iris: string[],
  sequence: number,
  preferred = sql`true`,
): Promise<Map<string, State>> {
  const states = new Map<string, State>();
  for (const some of chunks(iris, BATCH)) {
    // Adding nothing keeps the planner to the index by entity.
    const latest = sql`select (select coalesce(max(sequence) filter (where ${preferred}), max(sequence)) from ${activities}
        where dataset_id = ${view.dataset.id} and iri = wanted.iri and sequence + 0 <= ${sequence})
      from unnest(${sql.param(some)}::text[]) wanted (iri)`;
    for (const state of await select(view, latest)) states.set(state.iri, state);
  }
  return states;
}

async function select({ db, dataset }: View, sequences: SQL): Promise<State[]> {
  const { iri, sequence, release, facet, detail } = activities;
  const rows = await asOneValue<[string, number, number, number, Detail, string]>(
    db,
    sql`json_build_array(${iri}, ${sequence}, ${release}, ${facet}, ${detail}, ${activities.entityDigest}::text)`,
    sql`${activities} where ${activities.datasetId} = ${dataset.id} and ${sequence} = any(array(${sequences}))`,
  );
  if (rows.length === 0) return [];
  const known = await db
    .select({ id: facets.id, facet: facetColumns })
    .from(facets)
    .where(eq(facets.datasetId, dataset.id));
  const byId = new Map(known.map(({ id, facet }) => [id, facet]));
  return rows.map(([iri, sequence, release, facet, detail, digest]) => {
    return { iri, sequence, release, facet: byId.get(facet)!, detail, digest, successors: detail.successors ?? [] };
  });
}
