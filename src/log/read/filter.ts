import { and, eq, gt, lte, or, type Placeholder, type SQL, sql } from "drizzle-orm";
import type { ActivityType } from "../../authority/standing.js";
import { Problem } from "../../base/problem.js";
import { among, startsWith } from "../../store/conditions.js";
import { prepared } from "../../store/prepared.js";
import { type activities, entities, facets } from "../../store/schema/log.js";
import type { View } from "../datasets.js";
import { DATASET } from "./search.js";

/** What every feed is narrowed by. Several values of one member match any of them. */
export interface Filter {
  /** Sequences above this, up to and including `until`. */
  after: number;
  until: number;
  types?: ActivityType[];
  /** Entities that have one of these classes before or after the activity, or had it when they were retired. */
  classes?: string[];
  prefixes?: string[];
  /** Only changes of heading. */
  renamed?: boolean;
  iri?: string;
}

/** The filter, over no more than a range of sequences. */
export function within(filter: Filter, { after = 0, until = Infinity }: { after?: number; until?: number }): Filter {
  return { ...filter, after: Math.max(after, filter.after), until: Math.min(until, filter.until) };
}

export interface Walk {
  newestFirst?: boolean;
  limit: number;
  /** Reads all rows of the filter's IRIs and sorts them, instead of going along the log. */
  byIri?: boolean;
}

export type Sequenced = typeof activities | typeof entities;

/* The conditions below hold placeholders, which are named as the filter's members. */

export const [AFTER, UNTIL] = [sql.placeholder("after"), sql.placeholder("until")];
export const [TYPES, CLASSES] = [sql.placeholder("types"), sql.placeholder("classes")];

/** A page, and one more to see whether another follows. */
const MOST_SHAPED = 101;

/** All that the text of a search by this filter depends on. */
export function shapeOf(name: string, filter: Filter, { newestFirst, limit }: Walk): string | undefined {
  const { types, classes, prefixes, renamed, iri } = filter;
  if (prefixes || limit > MOST_SHAPED) return undefined;
  return `${name} ${!types} ${!classes} ${!renamed} ${iri === undefined} ${!newestFirst} ${limit}`;
}

export function onClasses(classes: string[] | Placeholder | undefined): SQL | undefined {
  return classes && sql`(${facets.classes} || ${facets.formerClasses}) && ${sql.param(classes)}`;
}

export function onFacets({ types, classes, renamed }: Filter): SQL | undefined {
  return and(
    types && among(facets.type, TYPES),
    classes && onClasses(CLASSES),
    renamed ? eq(facets.renamed, true) : undefined,
  );
}

export function onIris(table: Sequenced, { prefixes, iri }: Filter): SQL | undefined {
  return and(
    prefixes && or(...prefixes.map((prefix) => startsWith(table.iri, prefix))),
    iri === undefined ? undefined : eq(table.iri, sql.placeholder("iri")),
  );
}

export function facetsWhere(condition: SQL): SQL {
  return sql`select id from ${facets} where ${facets.datasetId} = ${DATASET} and ${condition}`;
}

/** A query for the first sequences that match, from either end of the filter's range. */
export function matching(table: Sequenced, filter: Filter, facet: SQL | undefined, walk: Walk): SQL {
  const direction = sql.raw(walk.newestFirst ? "desc" : "asc");
  // Written out, since the planner takes an unknown limit for a tenth of the table.
  const first = sql`sequence ${direction} limit ${sql.raw(String(walk.limit))}`;
  const rows = sql`select sequence from ${table} where ${table.datasetId} = ${DATASET}`;
  const inRange = sql`sequence > ${AFTER} and sequence <= ${UNTIL}`;
  const iris = onIris(table, filter);
  if (walk.byIri && !facet) {
    // The offset keeps the planner from the indexes that are in sequence.
    return sql`select sequence from (${rows} and ${iris} offset 0) prefixed where ${inRange} order by ${first}`;
  }
  // Without the far bound, no plan looks cheap but reading the right index in order, whatever the statistics say.
  const range = iris
    ? sql`${rows} and ${and(inRange, iris, facet && sql`facet = chosen.id`)} order by ${first}`
    : facet
      ? sql`${rows} and ${walk.newestFirst ? DOWN_THE_FACET : UP_THE_FACET} order by facet ${direction}, ${first}`
      : sql`${rows} and ${walk.newestFirst ? lte(table.sequence, UNTIL) : gt(table.sequence, AFTER)} order by ${first}`;
  const ranges = facet ? sql`(${facetsWhere(facet)}) chosen cross join lateral (${range})` : sql`(${range})`;
  return sql`select sequence from ${ranges} ranges where ${inRange} order by ${first}`;
}

const UP_THE_FACET = sql`(facet, sequence) > (chosen.id, ${AFTER}) and facet <= chosen.id`;
const DOWN_THE_FACET = sql`(facet, sequence) <= (chosen.id, ${UNTIL}) and facet >= chosen.id`;

const facetOfClass = prepared((db) =>
  db
    .select({ id: facets.id })
    .from(facets)
    .where(and(eq(facets.datasetId, DATASET), onClasses(CLASSES)))
    .limit(1),
);

/** A class or prefix that the dataset has never had is a mistake, and must not look like a feed without news. */
export async function checkFilter(
  { db, dataset }: View,
  { classes = [], prefixes = [] }: Partial<Filter>,
): Promise<void> {
  for (const iri of classes) {
    const found = await facetOfClass(db).execute({ dataset: dataset.id, classes: [iri] });
    if (found.length === 0) throw new Problem(`class: no entity of “${dataset.name}” has ever had the class <${iri}>.`);
  }
  for (const prefix of prefixes) {
    if (!(await hasPrefix({ db, dataset }, prefix)))
      throw new Problem(`prefix: no IRI of “${dataset.name}” has ever started with “${prefix}”.`);
  }
}

export async function hasPrefix({ db, dataset }: View, prefix: string): Promise<boolean> {
  const found = await db
    .select({ iri: entities.iri })
    .from(entities)
    .where(and(eq(entities.datasetId, dataset.id), startsWith(entities.iri, prefix)))
    .orderBy(entities.iri)
    .limit(1);
  return found.length > 0;
}
