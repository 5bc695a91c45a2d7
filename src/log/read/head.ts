import { and, eq, gt, type Placeholder, type SQL, sql, type SQLWrapper } from "drizzle-orm";
import type { SubqueryWithSelection } from "drizzle-orm/pg-core";
import type { Detail } from "../../authority/detail.js";
import type { Standing } from "../../authority/standing.js";
import { chunks } from "../../base/collections.js";
import type { Description } from "../../rdf/description.js";
import { unpackLines } from "../../store/packed-lines.js";
import { prepared } from "../../store/prepared.js";
import { activities, entities, type Facet, facets } from "../../store/schema/log.js";
import type { Database } from "../../store/store.js";
import type { View } from "../datasets.js";
import { type KeyKind, keyOf } from "../keys.js";

/** An entity at its latest activity. Only the dataset's writer can count on that being within its view. */
export interface Current {
  iri: string;
  sequence: number;
  digest: bigint;
  description: Description;
  facet: Facet;
  detail: Detail;
}

export interface Listed {
  iri: string;
  /** Null once it is gone. */
  hash: string | null;
  inputHash: string | null;
  sequence: number;
}

export interface Keyed {
  iri: string;
  key: number;
}

/** Answers for the head in the database's place. */
export interface HeadReader {
  currentOf(iris: string[]): Promise<Current[]>;
  listedOf(iris: string[]): Promise<Listed[]>;
  withKeys(keys: number[]): Promise<Keyed[]>;
}

const BATCH = 2000;

export const facetColumns = {
  type: facets.type,
  status: facets.status,
  classes: facets.classes,
  formerClasses: facets.formerClasses,
  renamed: facets.renamed,
  everRenamed: facets.everRenamed,
  announced: facets.announced,
};

export const facetJson = sql<Facet>`json_build_object(${sql.join(
  Object.entries(facetColumns).map(([name, column]) => sql`${sql.raw(`'${name}'`)}, ${column}`),
  sql`, `,
)})`;

export function standingOf({ facet, detail }: Pick<Current, "facet" | "detail">): Standing {
  return { status: facet.status, successors: detail.successors?.map(({ iri }) => iri) ?? [] };
}

export async function currentOf(view: View, iris: Iterable<string>): Promise<Map<string, Current>> {
  const found = new Map<string, Current>();
  for (const some of chunks([...iris], BATCH)) {
    for (const current of await (view.ahead?.currentOf(some) ?? selectCurrent(view, some)))
      found.set(current.iri, current);
  }
  return found;
}

/** The entities that may have one of the keys. */
export async function currentByKey(view: View, kind: KeyKind, texts: Iterable<string>): Promise<Current[]> {
  const iris = new Set<string>();
  for (const some of view.dataset.head > 0 ? chunks([...texts], 200) : []) {
    const keys = some.map((text) => keyOf(view.dataset.id, kind, text));
    for (const { iri } of await withKeys(view, keys)) iris.add(iri);
  }
  return [...(await currentOf(view, iris)).values()];
}

// Keys differ by dataset, and without that condition the planner has only the right index to choose.
const keyed = prepared((db) => {
  const keys = sql`(select ${sql.placeholder("keys")}::integer[])`;
  return db
    .select({ iri: entities.iri, key: sql<number>`found.key` })
    .from(entities)
    .innerJoin(sql`lateral unnest(${entities.keys}) found (key)`, sql`found.key = any(${keys}::integer[])`)
    .where(sql`${entities.keys} && ${keys}`);
});

export function withKeys(view: View, keys: number[]): Promise<Keyed[]> {
  return view.ahead?.withKeys(keys) ?? keyed(view.db).execute({ keys });
}

export async function listedOf(view: View, iris: string[]): Promise<Listed[]> {
  if (view.ahead) return view.ahead.listedOf(iris);
  if (view.dataset.head === 0) return [];
  return listing(view, sql`${wanted(sql.param(iris))} cross join lateral ${lookUp(view.db, view.dataset.id)}`);
}

/** Every entity passes through here on each release, and one JSON value costs a fraction of what as many rows do. */
async function listing({ db }: View, rows: SQL): Promise<Listed[]> {
  const [result] = await db
    .select({
      all: sql<
        [string, string | null, string | null, number][] | null
      >`json_agg(json_build_array(found.iri, hash, input_hash, sequence))`,
    })
    .from(rows)
    .prepare("listing")
    .execute();
  return (result!.all ?? []).map(([iri, hash, inputHash, sequence]) => ({ iri, hash, inputHash, sequence }));
}

function wanted(iris: SQLWrapper): SQL {
  return sql`unnest(${iris}::text[]) wanted (iri)`;
}

/** The limit keeps this a probe of the index per IRI, where the planner might otherwise scan the table per batch. */
function lookUp(
  db: Database,
  datasetId: number | Placeholder,
): SubqueryWithSelection<(typeof entities)["_"]["columns"], "found"> {
  return db
    .select()
    .from(entities)
    .where(and(eq(entities.datasetId, datasetId), sql`${entities.iri} = wanted.iri`))
    .limit(1)
    .as("found");
}

/** Every entity that the log has ever named. */
export async function* allListed(view: View): AsyncGenerator<Listed[]> {
  for (let after: string | undefined = ""; after !== undefined;) {
    const next = and(eq(entities.datasetId, view.dataset.id), gt(entities.iri, after));
    const rows: Listed[] = await listing(
      view,
      sql`(select * from ${entities} where ${next} order by iri limit ${BATCH}) found`,
    );
    if (rows.length > 0) yield rows;
    after = rows[BATCH - 1]?.iri;
  }
}

const current = prepared((db) => {
  const datasetId = sql.placeholder("dataset");
  const found = lookUp(db, datasetId);
  const latest = db
    .select({ detail: activities.detail, added: activities.added })
    .from(activities)
    .where(and(eq(activities.datasetId, datasetId), eq(activities.sequence, found.sequence)))
    .limit(1)
    .as("latest");
  return db
    .select({
      iri: found.iri,
      sequence: found.sequence,
      digest: found.digest,
      packed: sql<string>`coalesce(${found.description}, ${latest.added})`,
      detail: latest.detail,
      facet: facetJson,
    })
    .from(wanted(sql.placeholder("iris")))
    .crossJoinLateral(found)
    .crossJoinLateral(latest)
    .innerJoin(facets, and(eq(facets.datasetId, datasetId), eq(facets.id, found.facet)));
});

async function selectCurrent({ db, dataset }: View, iris: string[]): Promise<Current[]> {
  const rows = dataset.head === 0 ? [] : await current(db).execute({ dataset: dataset.id, iris });
  return rows.map(({ packed, ...row }) => ({ ...row, description: unpackLines(row.iri, packed).join("\n") }));
}
