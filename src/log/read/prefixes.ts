import { sql } from "drizzle-orm";
import { startsWith } from "../../store/conditions.js";
import type { View } from "../datasets.js";
import { type Filter, matching, type Sequenced, type Walk, within } from "./filter.js";
import { DATASET } from "./search.js";

const FIRST_STEPS = 400;
const GROWTH = 4;
/** So many neighbours in the index of IRIs cost about as much as one step along the log. */
const IRIS_PER_STEP = 4;

/**
 * The walk, marked `byIri` if reading all that has the filter's prefixes is the shorter way. The planner cannot tell:
 * it takes matches to be evenly spread, and releases are in IRI order. So both ways are tried, ever further.
 */
export async function shortestWalk({ db, dataset }: View, table: Sequenced, filter: Filter, walk: Walk): Promise<Walk> {
  const { after, until, prefixes, types, classes, renamed, iri } = filter;
  // These have indexes of their own, which may be far shorter than either way.
  if (!prefixes || types || classes || renamed || iri !== undefined) return walk;
  for (let steps = FIRST_STEPS + walk.limit; steps < until - after; steps *= GROWTH) {
    const near = within(filter, walk.newestFirst ? { after: until - steps } : { until: after + steps });
    const most = steps * IRIS_PER_STEP;
    const counts = prefixes.map(
      (prefix) => sql`(select count(*) from (
        select from ${table} where dataset_id = ${DATASET} and ${startsWith(table.iri, prefix)} order by iri limit ${most}
      ) prefixed)`,
    );
    const [tried] = await db
      .select({
        byIri: sql<boolean | null>`case
          when count(*) = ${walk.limit} then false when ${sql.join(counts, sql` + `)} < ${most} then true end`,
      })
      .from(sql`(${matching(table, near, undefined, walk)}) near`)
      .execute({ ...near, dataset: dataset.id });
    if (tried!.byIri !== null) return { ...walk, byIri: tried!.byIri };
  }
  return walk;
}
