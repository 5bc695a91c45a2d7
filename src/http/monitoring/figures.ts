import { type SQL, sql } from "drizzle-orm";
import type { Database } from "../../store/store.js";

/* These come from the database, so every server gives the same, whichever process did the work. */

export interface Figure {
  /** A counter's ends in `_total`. */
  name: string;
  help: string;
  /** Rows of `labels`, as an array in this order, and `value`. None may grow with the length of the log. */
  labels: string[];
  query(now: SQL): SQL;
}

const ofDatasets = (value: SQL): SQL => sql`select array[name] as labels, ${value} as value from datasets`;
const ofCrawls = (value: SQL): SQL => sql`select array[dataset] as labels, ${value} as value from crawl_definitions c`;
const secondsSince = (time: SQL, now: SQL): SQL => sql`greatest(0, extract(epoch from ${now} - ${time}))`;

/** Subscribers with a message due, and since when. A release that no server has looked at yet counts too. */
const owed = (now: SQL): SQL => sql`
  select channel, bookmark, case when failures > 0 then 'failing' else 'healthy' end as health,
    least(failing_since, case when waiting or claim is not null then due else greatest(due, unseen) end) as since
  from subscriptions left join (
    select d.id as dataset_id, r.published as unseen
    from datasets d left join wake_cursors w on w.dataset_id = d.id
    join activities a on a.dataset_id = d.id and a.sequence = coalesce(w.sequence, 0) + 1
    join releases r on r.dataset_id = d.id and r.number = a.release
  ) news using (dataset_id)
  where state = 'active' and (expires is null or expires > ${now})
    and (failures > 0 or (due <= ${now} and (waiting or claim is not null or unseen is not null)))`;

/** How many activities follow a bookmark, in all its datasets. */
const BACKLOG = sql`(select sum(head - split_part(place, ':', 2)::bigint)
  from unnest(string_to_array(bookmark, ',')) place join datasets on name = split_part(place, ':', 1))`;

const ofDeliveries = (value: SQL, now: SQL): SQL => sql`
  select array[channel, health] as labels, ${value} as value
  from unnest(array['email', 'webhook', 'inbox', 'websub']) channel
  cross join unnest(array['healthy', 'failing']) health
  left join (${owed(now)}) owed using (channel, health) group by channel, health`;

export const FIGURES: Figure[] = [
  {
    name: "tracings_releases_total",
    help: "Releases of a dataset.",
    labels: ["dataset"],
    query: () => ofDatasets(sql`releases`),
  },
  {
    name: "tracings_activities_total",
    help: "Activities of a dataset, which is its head.",
    labels: ["dataset"],
    query: () => ofDatasets(sql`head`),
  },
  {
    name: "tracings_entities",
    help: "Entities of a dataset.",
    labels: ["dataset"],
    query: () => ofDatasets(sql`entities`),
  },
  {
    name: "tracings_last_release_timestamp_seconds",
    help: "The date of a dataset's last release.",
    labels: ["dataset"],
    query: () => ofDatasets(sql`extract(epoch from published)`),
  },
  {
    name: "tracings_publish_duration_seconds",
    help: "How long publishing took: the last release, and the median and the longest of the last 100.",
    labels: ["dataset", "statistic"],
    query: () => sql`
      select array[name, statistic] as labels, milliseconds / 1000.0 as value
      from datasets d, lateral (
        select array[
          max(milliseconds) filter (where number = d.releases),
          percentile_disc(0.5) within group (order by milliseconds),
          max(milliseconds)
        ] as times
        from releases where dataset_id = d.id and number > d.releases - 100
      ) recent, unnest(array['last', 'median', 'max'], times) as each (statistic, milliseconds)`,
  },
  {
    name: "tracings_crawls_total",
    help: "Crawls of a harvested dataset.",
    labels: ["dataset"],
    query: () => ofCrawls(sql`(select coalesce(max(number), 0) from crawl_points where dataset = c.dataset)`),
  },
  {
    name: "tracings_crawl_failures_total",
    help: "Crawls that failed.",
    labels: ["dataset"],
    query: () => ofCrawls(sql`(select count(*) from crawl_points where dataset = c.dataset and failure is not null)`),
  },
  {
    name: "tracings_crawl_consecutive_failures",
    help: "Crawls that have failed since the last good one.",
    labels: ["dataset"],
    query: () => ofCrawls(sql`failures`),
  },
  {
    name: "tracings_crawl_overdue_seconds",
    help: "How long a crawl has been due without ending.",
    labels: ["dataset"],
    query: (now) => ofCrawls(secondsSince(sql`due`, now)),
  },
  {
    name: "tracings_deliveries_waiting",
    help: "Subscribers to whom a message is due.",
    labels: ["channel", "state"],
    query: (now) => ofDeliveries(sql`count(since)`, now),
  },
  {
    name: "tracings_delivery_lag_seconds",
    help: "The longest that one of those subscribers has been waiting.",
    labels: ["channel", "state"],
    query: (now) => ofDeliveries(secondsSince(sql`min(since)`, now), now),
  },
  {
    name: "tracings_delivery_backlog_activities",
    help: "The most activities that one of those subscribers is behind.",
    labels: ["channel", "state"],
    query: (now) => ofDeliveries(sql`greatest(0, max(${BACKLOG}))`, now),
  },
];

export interface Sample {
  name: string;
  labels: string[];
  value: number;
}

/** In one statement, so that they agree with each other. */
export function readFigures(db: Database, now: Date): Promise<Sample[]> {
  const instant = sql`${now.toISOString()}::text::timestamptz`;
  const parts = FIGURES.map(
    ({ name, query }) => sql`select ${name}::text as name, labels, value::float8 from (${query(instant)}) figure`,
  );
  return db
    .select({ name: sql<string>`name`, labels: sql<string[]>`labels`, value: sql<number>`value` })
    .from(sql`(${sql.join(parts, sql` union all `)}) samples`)
    .where(sql`value is not null`);
}
