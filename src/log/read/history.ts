import { sql } from "drizzle-orm";
import { activities } from "../../store/schema/log.js";
import type { View } from "../datasets.js";
import { type Activity, readActivities, type Reading } from "./activities.js";
import { type Filter, matching, onFacets, shapeOf, type Walk, within } from "./filter.js";
import { shortestWalk } from "./prefixes.js";
import { type Search, searching } from "./search.js";

export const PAGE_SIZE = 100;

/** The first activities that match, from either end of the filter's range. */
export async function readHistory(view: View, filter: Filter, walk: Walk & Reading): Promise<Activity[]> {
  const { types, classes, renamed, prefixes, iri } = filter;
  const range = within(filter, { until: view.dataset.head });
  const isRange = !types && !classes && !renamed && !prefixes && iri === undefined;
  return readActivities(view, isRange ? endOf(range, walk) : await searchFor(view, range, walk), walk);
}

async function searchFor(view: View, filter: Filter, walk: Walk): Promise<Search> {
  const shortest = await shortestWalk(view, activities, filter, walk);
  return {
    query: () => matching(activities, filter, onFacets(filter), shortest),
    values: filter,
    shape: shapeOf("history", filter, walk),
  };
}

const readFirst = searching((db, sequences) =>
  db.select({ sequence: sql`sequence`.mapWith(Number) }).from(sql`(${sequences}) found`),
);

/** The sequence of the first match, or of the last. */
export async function firstMatch(view: View, filter: Filter, newestFirst: boolean): Promise<number | undefined> {
  const range = within(filter, { until: view.dataset.head });
  return (await readFirst(view, await searchFor(view, range, { newestFirst, limit: 1 })))[0]?.sequence;
}

/** Sequences have no gaps, so those of a plain range need no search. */
function endOf({ after, until }: Filter, { newestFirst, limit }: Walk): number[] {
  const length = Math.min(limit, until - after);
  return Array.from({ length }, (_, index) => (newestFirst ? until - index : after + 1 + index));
}

/** All that match, oldest first. */
export async function* walkHistory(
  view: View,
  filter: Filter,
  reading: Pick<Reading, "deltas"> = {},
): AsyncGenerator<Activity[]> {
  const limit = 1000;
  for (let after: number | undefined = filter.after; after !== undefined;) {
    const batch = await readHistory(view, { ...filter, after }, { ...reading, limit });
    if (batch.length > 0) yield batch;
    after = batch[limit - 1]?.sequence;
  }
}
