import { and, eq, or, type SQL, sql } from "drizzle-orm";
import { sameHeadings } from "../../authority/headings.js";
import { addTo } from "../../base/collections.js";
import { among } from "../../store/conditions.js";
import { activities, datasets, entities, facets } from "../../store/schema/log.js";
import type { View } from "../datasets.js";
import { type Activity, readActivities } from "./activities.js";
import {
  AFTER,
  CLASSES,
  facetsWhere,
  type Filter,
  matching,
  onClasses,
  onIris,
  shapeOf,
  TYPES,
  UNTIL,
} from "./filter.js";
import { shortestWalk } from "./prefixes.js";
import { DATASET, type Search } from "./search.js";

/** The end of the filter's range, where `UNTIL` is the end of a page's. */
const END = sql.placeholder("end");
/** Up to so many activities beyond the range are looked at one by one. */
const FEW_LATER = 200;

/**
 * Each entity once, at its latest change within the filter's range, newest first, from below `before`.
 * The range is fixed, so what is published during a walk moves nothing.
 */
export async function readRecent(view: View, filter: Filter, before: number, limit: number): Promise<Activity[]> {
  const found: Activity[] = [];
  for (let until = Math.min(filter.until, before - 1); found.length < limit;) {
    const search = await latestSequences(view, filter, until, limit);
    const latest = await readActivities(view, search, { newestFirst: true });
    const earlier = await notableEarlier(view, latest, filter);
    const collapsed = latest.map((activity) => collapse(activity, earlier.get(activity.iri) ?? []));
    found.push(
      ...collapsed.filter(
        ({ facet }) => (filter.types?.includes(facet.type) ?? true) && (!filter.renamed || facet.renamed),
      ),
    );
    if (latest.length < limit) break;
    until = latest.at(-1)!.sequence - 1;
  }
  return found.slice(0, limit);
}

/** Those that are still the entity's latest, and those that were until something beyond the range. */
async function latestSequences(view: View, filter: Filter, until: number, limit: number): Promise<Search> {
  const walk = await shortestWalk(view, entities, { ...filter, until }, { newestFirst: true, limit });
  const fewLater = view.dataset.head - filter.until <= FEW_LATER;
  const query = (): SQL => {
    const facet = mayMatchOnceCollapsed(filter);
    const narrowing = and(onIris(activities, filter), facet && sql`${activities.facet} in (${facetsWhere(facet)})`);
    const most = sql.raw(String(limit));
    // The head is read again, as the entities may have moved on since the view was taken.
    const later = fewLater
      ? sql`select previous from generate_series(${END}::bigint + 1, (select head from ${datasets} where id = ${DATASET})) n
          cross join lateral (select previous from ${activities} where dataset_id = ${DATASET} and sequence = n limit 1) one`
      : sql`select previous from ${activities} where dataset_id = ${DATASET} and sequence > ${END}`;
    const matches = sql`(select ${narrowing} from ${activities} where dataset_id = ${DATASET} and sequence = later.previous)`;
    return sql`(${matching(entities, filter, facet, walk)}) union all (
        select previous from (${later}) later where ${and(sql`previous > ${AFTER} and previous <= ${UNTIL}`, narrowing && matches)}
        order by previous desc limit ${most}
      ) order by 1 desc limit ${most}`;
  };
  return {
    query,
    values: { ...filter, until, end: filter.until },
    shape: fewLater ? shapeOf("recent", filter, walk) : undefined,
  };
}

function mayMatchOnceCollapsed({ types, classes, renamed }: Filter): SQL | undefined {
  const ofType = types && or(among(facets.type, TYPES), among(facets.announced, TYPES));
  return and(ofType, classes && onClasses(CLASSES), renamed ? eq(facets.everRenamed, true) : undefined);
}

const RENAMES = facetsWhere(sql`renamed`);
const ANNOUNCEMENTS = facetsWhere(sql`type = announced`);
// `+ 0` keeps the planner on the index by entity, even where the range is newer than its statistics.
const NOTABLE = sql`select unnest(notable.sequences) from unnest(${sql.placeholder("iris")}::text[]) hiding (iri)
  cross join lateral (
    select array[
      min(sequence) filter (where facet in (${RENAMES})), max(sequence) filter (where facet in (${ANNOUNCEMENTS}))
    ] as sequences
    from ${activities} where dataset_id = ${DATASET} and iri = hiding.iri and sequence + 0 > ${AFTER} and sequence + 0 <= ${UNTIL}
  ) notable`;

/** The first change of heading and the last announcement, within the range, that the latest activities would hide. */
async function notableEarlier(
  view: View,
  latest: Activity[],
  { after, until }: Filter,
): Promise<Map<string, Activity[]>> {
  const hiding = latest.filter(
    ({ previous, facet }) => (previous ?? 0) > after && (facet.everRenamed || facet.announced),
  );
  const byEntity = new Map<string, Activity[]>();
  if (hiding.length === 0) return byEntity;
  const values = { iris: hiding.map(({ iri }) => iri), after, until };
  for (const activity of await readActivities(view, { query: () => NOTABLE, values, shape: "notable" }))
    addTo(byEntity, activity.iri, activity);
  return byEntity;
}

function collapse(latest: Activity, notable: Activity[]): Activity {
  if (notable.length === 0) return latest;
  const earliest = notable.find(({ facet }) => facet.renamed)?.detail.oldHeadings;
  const oldHeadings = earliest && !sameHeadings(earliest, latest.detail.headings) ? earliest : undefined;
  const announcement = latest.facet.announced
    ? notable.findLast(({ facet }) => facet.type === facet.announced)
    : undefined;
  const { facet, detail } = announcement ?? latest;
  return {
    ...latest,
    facet: { ...latest.facet, type: facet.type, renamed: oldHeadings !== undefined },
    // The kinds of change are those of one activity, and would understate several.
    detail: {
      ...latest.detail,
      oldHeadings,
      candidates: detail.candidates,
      inferred: detail.inferred,
      reason: detail.reason,
      changes: undefined,
      notice: undefined,
    },
  };
}
