import { and, gte, sql } from "drizzle-orm";
import { ACTIVITY_TYPES, type ActivityType } from "../authority/standing.js";
import { among } from "../store/conditions.js";
import { prepared } from "../store/prepared.js";
import { dayCounts } from "../store/schema/days.js";
import type { Release } from "../store/schema/log.js";
import type { Database } from "../store/store.js";
import { columnsOf, unnested } from "../store/unnest.js";

export type Unit = "day" | "week" | "month" | "quarter" | "year";

export interface PeriodCount {
  datasetId: number;
  /** The period's first day. */
  start: string;
  type: ActivityType;
  count: number;
}

const adding = prepared((db) =>
  db
    .insert(dayCounts)
    .select(sql`select "datasetId", day, type, sum(count) from (${unnested(dayCounts)}) added group by 1, 2, 3`)
    .onConflictDoUpdate({
      target: [dayCounts.datasetId, dayCounts.day, dayCounts.type],
      set: { count: sql`${dayCounts.count} + excluded.count` },
    }),
);

/** The first release is left out: it is where changes start from, and would dwarf them. */
export async function countDays(db: Database, releases: Release[]): Promise<void> {
  const rows = releases.flatMap(({ datasetId, number, published, counts }) => {
    const day = published.toISOString().slice(0, 10);
    const types = number === 1 ? [] : ACTIVITY_TYPES.filter((type) => counts.activities[type]);
    return types.map((type) => ({ datasetId, day, type, count: counts.activities[type]! }));
  });
  await adding(db).execute(columnsOf(dayCounts, rows));
}

export function countsByPeriod(db: Database, datasetIds: number[], unit: Unit, from: string): Promise<PeriodCount[]> {
  return db
    .select({
      datasetId: dayCounts.datasetId,
      start: sql<string>`date_trunc(${unit}, ${dayCounts.day}::timestamp)::date`,
      type: dayCounts.type,
      count: sql`sum(${dayCounts.count})`.mapWith(Number),
    })
    .from(dayCounts)
    .where(and(among(dayCounts.datasetId, datasetIds), gte(dayCounts.day, from)))
    .groupBy(sql`1, 2, 3`);
}
