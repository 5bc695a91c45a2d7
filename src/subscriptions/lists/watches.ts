/* The rows of a list: the entities that it watches, each once for each reason. */
import { and, eq, gt, type SQL, sql } from "drizzle-orm";
import { chunks } from "../../base/collections.js";
import { quickHash } from "../../base/hash.js";
import type { View } from "../../log/datasets.js";
import { among } from "../../store/conditions.js";
import { asOneValue } from "../../store/one-value.js";
import { positions, type Watch, watches } from "../../store/schema/lists.js";
import { type Entry, identityOf } from "../matching/entries.js";
import { isOutdated, isRenamed, type Match, type Outcome } from "../matching/match.js";

/** The reason of those that are watched for standing under a broader term. */
export const MEMBER = 1;
/** The last three bits of the reason of those that an ambiguous entry may mean. Other hashes have the second set. */
const CANDIDATE = 4;
const BATCH = 1500;
/** Shared, since a list may have millions of rows. */
const NO_RECORDS: string[] = [];

export function newWatch(iri: string, more: Partial<Watch> = {}): Watch {
  const { origin = null, heading = null, wanted = null, records = [], since = 0, until = null } = more;
  const because = origin ?? heading ?? wanted;
  const reason = more.reason ?? (because === null ? 0 : quickHash(because, origin ? 1 : heading ? 2 : 3) | 2);
  const { outdated = null, language = null, doubtful = false } = more;
  return { iri, reason, since, until, origin, records, outdated, heading, language, doubtful, wanted };
}

export function watchOf(match: Match, { records }: Entry, revision: number): Watch {
  return newWatch(match.iri, {
    records: records.length > 0 ? records : NO_RECORDS,
    outdated: isOutdated(match) ? revision : null,
    heading: isRenamed(match) ? (match.name ?? match.text) : null,
    language: isRenamed(match) ? match.language : null,
    doubtful: match.textIs === "unknown" || (match.textIs === "variant" && !match.id),
  });
}

/** An ambiguous entry is watched as all that it may mean, so that no change to it goes untold. */
export function candidateWatches({ entry, matches, candidates }: Outcome, views: View[]): [View, Watch][] {
  if (entry.wanted || matches.length > 0) return [];
  return candidates.map(({ dataset, iri }) => [
    views.find((view) => view.dataset.name === dataset)!,
    newWatch(iri, { reason: candidateReason(entry), records: entry.records }),
  ]);
}

function candidateReason(entry: Entry): number {
  return (quickHash(identityOf(entry), 0) << 3) | CANDIDATE;
}

export function isCandidate({ reason }: Watch): boolean {
  return (reason & 7) === CANDIDATE;
}

/** Stops watching entities for an entry that is ambiguous no more. */
export async function dropCandidates(listId: number, view: View, entry: Entry, iris: string[]): Promise<void> {
  const rows = and(ofList(listId, view), among(watches.iri, iris), eq(watches.reason, candidateReason(entry)));
  await view.db.execute(sql`with dropped as (delete from ${watches} where ${rows} returning 1)
    update ${positions} set size = size - (select count(*) from dropped)
    where list_id = ${listId} and dataset_id = ${view.dataset.id}`);
}

export function ofList(listId: number, { dataset }: View): SQL {
  return and(eq(watches.datasetId, dataset.id), eq(watches.listId, listId))!;
}

/** A row that is there already gains the new record numbers. */
export async function saveWatches(listId: number, view: View, all: Watch[]): Promise<void> {
  const { db, dataset } = view;
  for (const some of chunks(all, BATCH)) {
    const distinct = new Map<string, Watch>();
    for (const watch of some) {
      const known = distinct.get(watch.reason + watch.iri);
      distinct.set(
        watch.reason + watch.iri,
        known ? { ...known, records: [...known.records, ...watch.records] } : watch,
      );
    }
    const rows = JSON.stringify([...distinct.values()]);
    // A row that was inserted, and not updated, has no xmax.
    await db.execute(sql`with saved as (
        insert into ${watches} as old (list_id, dataset_id, iri, reason, since, until, origin, records, outdated, heading, language, doubtful, wanted)
        select ${listId}, ${dataset.id}, iri, reason, since, until, origin, records, outdated, heading, language, doubtful, wanted
        from json_populate_recordset(null::${watches}, ${rows}::text::json)
        on conflict (dataset_id, list_id, iri, reason) do update set
          records = array(select distinct unnest(old.records || excluded.records)),
          since = case when old.until is null then least(old.since, excluded.since) else excluded.since end,
          until = excluded.until, outdated = coalesce(excluded.outdated, old.outdated)
        returning xmax = 0 as added
      ) update ${positions} set size = size + (select count(*) from saved where added)
      where list_id = ${listId} and dataset_id = ${dataset.id}`);
  }
}

export async function watchesOf(listId: number, view: View, iris: string[]): Promise<Watch[]> {
  const found: Watch[][] = [];
  for (const some of chunks([...new Set(iris)], 20_000)) {
    // A probe of the index per IRI: the planner knows nothing of a new list, and would scan it.
    const rows = sql`unnest(${sql.param(some)}::text[]) asked (iri) cross join lateral
      (select * from ${watches} where ${ofList(listId, view)} and ${watches.iri} = asked.iri offset 0) found`;
    found.push(await asOneValue<Watch>(view.db, sql`found`, rows));
  }
  return found.flat();
}

/** The IRIs that a list watches in one dataset. */
export async function* watchedIris(listId: number, view: View): AsyncGenerator<string[]> {
  for (let after: string | undefined = ""; after !== undefined;) {
    const rows: { iri: string }[] = await view.db
      .selectDistinct({ iri: watches.iri })
      .from(watches)
      .where(and(ofList(listId, view), gt(watches.iri, after)))
      .orderBy(watches.iri)
      .limit(BATCH);
    if (rows.length > 0) yield rows.map(({ iri }) => iri);
    after = rows[BATCH - 1]?.iri;
  }
}
