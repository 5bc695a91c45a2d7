import DataLoader from "dataloader";
import { sql } from "drizzle-orm";
import type { Status } from "../../authority/standing.js";
import { linesOf } from "../../rdf/description.js";
import { unpackLines } from "../../store/packed-lines.js";
import { prepared } from "../../store/prepared.js";
import { activities, entities, facets, releases } from "../../store/schema/log.js";
import type { View } from "../datasets.js";
import { type Activity, latestOf, noActivity, patchHeader, publishedTime } from "./activities.js";
import { noEntity } from "./resolve.js";
import { DATASET } from "./search.js";
import { foldedAt, unpackDelta } from "./states.js";

/*
 * One patch and one description are asked for so often that each has a statement that reads nothing else.
 * Their lists are in subqueries: a planner that saw how short one is would plan afresh each time.
 */

/** Requests that arrive together have one view, and then one round trip serves them all. Nothing is kept. */
function together<Key, Row>(
  read: (view: View, keys: readonly Key[]) => Promise<{ row: Row }[]>,
): (view: View, key: Key) => Promise<Row> {
  const loaders = new WeakMap<View, DataLoader<Key, Row>>();
  return (view, key) => {
    const load = async (keys: readonly Key[]): Promise<Row[]> => (await read(view, keys)).map(({ row }) => row);
    return loaders.getOrInsertComputed(view, () => new DataLoader(load, { cache: false, maxBatchSize: 16 })).load(key);
  };
}

const WITH_RELEASE = sql`${activities} own join ${releases} on releases.dataset_id = ${DATASET} and number = own.release`;

const patchRows = prepared((db) =>
  db
    .select({
      row: sql<[string, string, string, string, number, string, string | null] | null>`(
        select json_build_array(iri, removed, added, own.digest::text, first, patch_seed, previous_patch_seed)
        from ${WITH_RELEASE} where own.dataset_id = ${DATASET} and own.sequence = wanted.sequence)`,
    })
    .from(sql`unnest((select ${sql.placeholder("sequences")}::bigint[])) with ordinality wanted (sequence, place)`)
    .orderBy(sql`place`),
);

const patchRow = together(({ db, dataset }, sequences: readonly number[]) =>
  patchRows(db).execute({ dataset: dataset.id, sequences }),
);

export async function readPatch(
  view: View,
  sequence: number,
): Promise<Required<Pick<Activity, "patch" | "delta" | "digest">>> {
  const row = sequence <= view.dataset.head && (await patchRow(view, sequence));
  if (!row) throw noActivity(view, sequence);
  const [iri, removed, added, digest, first, seed, previousSeed] = row;
  return {
    patch: patchHeader({ first, seed, previousSeed }, sequence),
    delta: unpackDelta({ iri, removed, added }),
    digest: BigInt(digest),
  };
}

const stateRows = prepared((db) =>
  db
    .select({
      row: sql<[number, number, Status, string | null] | null>`(
        select json_build_array(own.sequence, ${publishedTime},
          (select status from ${facets} where dataset_id = ${DATASET} and id = own.facet),
          case when previous is null then added else (
            select description from ${entities} where dataset_id = ${DATASET} and iri = own.iri and sequence = own.sequence
          ) end)
        from ${WITH_RELEASE}
        where own.dataset_id = ${DATASET} and own.sequence = (${latestOf(sql`wanted.iri`, sql`wanted.until`)}))`,
    })
    .from(
      sql`unnest((select ${sql.placeholder("iris")}::text[]), (select ${sql.placeholder("untils")}::bigint[]))
        with ordinality wanted (iri, until, place)`,
    )
    .orderBy(sql`place`),
);

const stateRow = together(({ db, dataset }, wanted: readonly { iri: string; until: number }[]) => {
  const [iris, untils] = [wanted.map(({ iri }) => iri), wanted.map(({ until }) => until)];
  return stateRows(db).execute({ dataset: dataset.id, iris, untils });
});

/** An entity as its last activity up to some sequence left it. */
export interface State extends Pick<Activity, "sequence" | "published"> {
  status: Status;
  lines: string[];
}

export async function readState(view: View, iri: string, until: number): Promise<State> {
  const row = await stateRow(view, { iri, until });
  if (!row) throw noEntity(view, iri, until);
  const [sequence, time, status, packed] = row;
  // Only an entity's first and last descriptions are stored.
  const lines = packed === null ? linesOf((await foldedAt(view, [iri], sequence)).get(iri)!) : unpackLines(iri, packed);
  return { sequence, published: new Date(time), status, lines };
}
