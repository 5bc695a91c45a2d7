/* Which activities concern a list. Publishing does nothing for lists: they are joined with the log when they are read. */
import { and, type SQL, sql, type SQLWrapper } from "drizzle-orm";
import type { View } from "../../log/datasets.js";
import { onClasses, type Walk } from "../../log/read/filter.js";
import { startsWith } from "../../store/conditions.js";
import { type Rule, watches } from "../../store/schema/lists.js";
import { activities, facets } from "../../store/schema/log.js";
import { ofList } from "./watches.js";

/** What is watched in one dataset: a stored list's rows, or IRIs that are held in memory. */
export interface Scope {
  view: View;
  watched: { listId: number; size: number } | string[];
  rules: Rule[];
}

export interface Range {
  after: number;
  until: number;
}

export interface Hit {
  sequence: number;
  previous: number | null;
  iri: string;
  /** A rule takes it in, whatever the list's rows say. */
  ruled: boolean;
}

export function withFacet({ dataset }: View, condition: SQL | undefined, facet: SQL = sql`${activities.facet}`): SQL {
  return sql`${facet} in (select id from ${facets} where ${facets.datasetId} = ${dataset.id} and ${condition ?? sql`true`})`;
}

/** Activities that may call for action: they change a heading, or come with or after a retirement or successors. */
export function notable(view: View): SQL {
  const wasAnnounced = withFacet(view, sql`announced is not null`, sql`earlier.facet`);
  return sql`(${withFacet(view, sql`(renamed or type not in ('Create', 'Update'))`)} or coalesce((select ${wasAnnounced}
    from ${activities} earlier where earlier.dataset_id = ${view.dataset.id} and earlier.sequence = ${activities.previous}), false))`;
}

export function namingSuccessors(view: View): SQL {
  return withFacet(view, sql`type in ('Move', 'Merge', 'Split')`);
}

export function inRange({ dataset }: View, { after, until }: Range, sequence: SQLWrapper = activities.sequence): SQL {
  return sql`${activities.datasetId} = ${dataset.id} and ${sequence} > ${after} and ${sequence} <= ${until}`;
}

/** Members of a hierarchy are rows of the list, so a rule with `under` adds nothing here. */
function onRules(view: View, rules: Rule[]): SQL | undefined {
  const conditions = rules
    .filter(({ under }) => under === undefined)
    .map(({ prefix, class: type }) =>
      and(
        withFacet(view, onClasses(type === undefined ? undefined : [type])),
        prefix ? startsWith(activities.iri, prefix) : undefined,
      ),
    );
  return conditions.length > 0 ? sql`(${sql.join(conditions, sql` or `)})` : undefined;
}

/** The watched activities in a range that meet a condition, in order. A wanted heading's appearance meets any. */
export async function readHits(scope: Scope, range: Range, only: SQL = sql`true`, walk?: Walk): Promise<Hit[]> {
  const [limit, order] = [walk?.limit, sql.raw(walk?.newestFirst ? "sequence desc" : "sequence")];
  const { view, watched } = scope;
  if (range.after >= range.until) return [];
  const columns = sql`${activities.sequence}, ${activities.previous}, ${activities.iri}`;
  const first = limit === undefined ? sql`` : sql`order by ${order} limit ${limit}`;
  const within = inRange(view, range);
  // A range that is newer than the statistics looks empty, and its index would be scanned for each IRI. `+ 0` bars that.
  const ofEntity = inRange(view, range, sql`${activities.sequence} + 0`);
  const fromRows = (rows: SQL): SQL => sql`select hit.*, false as ruled from ${rows} cross join lateral
    (select ${columns} from ${activities} where ${ofEntity} and ${activities.iri} = ${watches.iri} and ${covered} offset 0) hit`;
  const covered = Array.isArray(watched)
    ? only
    : sql`${activities.sequence} > ${watches.since} and (${watches.until} is null or ${activities.sequence} <= ${watches.until})
        and (${watches.wanted} is not null or ${only})`;

  const queries: SQL[] = [];
  if (Array.isArray(watched)) {
    queries.push(fromRows(sql`unnest(${sql.param(watched)}::text[]) watches (iri)`));
  } else if (watched.size * (limit === undefined ? 1 : 20) < range.until - range.after) {
    // The smaller side drives the join. Paging from the list's side reads all of it each time, so it must be much smaller.
    const rows = sql`(select * from ${watches} where ${ofList(watched.listId, view)} offset 0) watches`;
    queries.push(sql`select distinct * from (${fromRows(rows)}) hits`);
  } else {
    queries.push(sql`select ${columns}, false as ruled from ${activities} cross join lateral (select from ${watches}
      where ${ofList(watched.listId, view)} and ${watches.iri} = ${activities.iri} and ${covered} limit 1) watch where ${within}`);
  }
  const ruled = onRules(view, scope.rules);
  if (ruled) queries.push(sql`select ${columns}, true from ${activities} where ${within} and ${ruled} and ${only}`);

  const union = sql.join(
    queries.map((query) => sql`(${query} ${first})`),
    sql` union all `,
  );
  const query = view.db
    .select({
      sequence: sql`sequence`.mapWith(Number),
      previous: sql`previous`.mapWith(Number),
      iri: sql<string>`iri`,
      ruled: sql<boolean>`ruled`,
    })
    .from(sql`(${union}) hits`)
    .orderBy(sql`${order}, ruled desc`);
  const hits = (await query).filter((hit, index, all) => hit.sequence !== all[index - 1]?.sequence);
  return hits.slice(0, limit);
}
