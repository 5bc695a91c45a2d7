import { and, eq, sql } from "drizzle-orm";
import type { Status } from "../../authority/standing.js";
import { linesOf } from "../../rdf/description.js";
import { unpackLines } from "../../store/packed-lines.js";
import { prepared } from "../../store/prepared.js";
import { activities, entities, facets, releases } from "../../store/schema/log.js";
import type { View } from "../datasets.js";
import { type Activity, LATEST, noActivity, patchHeader, publishedTime } from "./activities.js";
import { noEntity } from "./resolve.js";
import { DATASET } from "./search.js";
import { foldedAt, unpackDelta } from "./states.js";

/* One patch and one description are asked for so often that each has a statement that reads nothing else. */

const ITS_RELEASE = and(eq(releases.datasetId, DATASET), eq(releases.number, activities.release));

const patchRow = prepared((db) =>
  db
    .select({
      row: sql<[string, string, string, string, number, string, string | null]>`json_build_array(
        ${activities.iri}, ${activities.removed}, ${activities.added}, ${activities.digest}::text,
        ${releases.first}, ${releases.patchSeed}, ${releases.previousPatchSeed})`,
    })
    .from(activities)
    .innerJoin(releases, ITS_RELEASE)
    .where(and(eq(activities.datasetId, DATASET), eq(activities.sequence, sql.placeholder("sequence")))),
);

export async function readPatch(
  view: View,
  sequence: number,
): Promise<Required<Pick<Activity, "patch" | "delta" | "digest">>> {
  const { db, dataset } = view;
  const [found] = sequence <= dataset.head ? await patchRow(db).execute({ dataset: dataset.id, sequence }) : [];
  if (!found) throw noActivity(view, sequence);
  const [iri, removed, added, digest, first, seed, previousSeed] = found.row;
  return {
    patch: patchHeader({ first, seed, previousSeed }, sequence),
    delta: unpackDelta({ iri, removed, added }),
    digest: BigInt(digest),
  };
}

const versionRow = prepared((db) =>
  db
    .select({
      row: sql<[number, number, Status, string | null]>`json_build_array(
        ${activities.sequence}, ${publishedTime}, ${facets.status},
        case when ${activities.previous} is null then ${activities.added} else (
          select description from ${entities} where ${entities.datasetId} = ${DATASET}
          and ${entities.iri} = ${activities.iri} and ${entities.sequence} = ${activities.sequence}) end)`,
    })
    .from(activities)
    .innerJoin(releases, ITS_RELEASE)
    .innerJoin(facets, and(eq(facets.datasetId, DATASET), eq(facets.id, activities.facet)))
    .where(and(eq(activities.datasetId, DATASET), sql`${activities.sequence} = (${LATEST})`)),
);

/** An entity as its last activity up to some sequence left it. */
export interface State extends Pick<Activity, "sequence" | "published"> {
  status: Status;
  lines: string[];
}

export async function readState(view: View, iri: string, until: number): Promise<State> {
  const [found] = await versionRow(view.db).execute({ dataset: view.dataset.id, iri, until });
  if (!found) throw noEntity(view, iri, until);
  const [sequence, time, status, packed] = found.row;
  // Only an entity's first and last descriptions are stored.
  const lines = packed === null ? linesOf((await foldedAt(view, [iri], sequence)).get(iri)!) : unpackLines(iri, packed);
  return { sequence, published: new Date(time), status, lines };
}
