import { and, desc, eq, gt, isNull, lt, lte, sql } from "drizzle-orm";
import { Problem } from "../../base/problem.js";
import { noCounts } from "../../log/counts.js";
import { checkedName, datasetOrNew, type View } from "../../log/datasets.js";
import { type CrawlPoint, crawlPoints } from "../../store/schema/crawls.js";
import { activities } from "../../store/schema/log.js";
import type { Database } from "../../store/store.js";

/** Newest first. */
export function listPoints(db: Database, name: string, limit: number, before?: number): Promise<CrawlPoint[]> {
  return db
    .select()
    .from(crawlPoints)
    .where(
      and(
        eq(crawlPoints.dataset, checkedName(name)),
        before === undefined ? undefined : lt(crawlPoints.number, before),
      ),
    )
    .orderBy(desc(crawlPoints.number))
    .limit(limit);
}

export async function readPoint(db: Database, name: string, number: number): Promise<CrawlPoint> {
  const [point] = await listPoints(db, name, 1, number + 1);
  if (point?.number === number) return point;
  throw new Problem(`There is no crawl point ${number} of “${name}”, whose last is ${point?.number ?? 0}.`, 404);
}

/** For the holder of the lease. A point that is still open was left by a process that died. */
export async function openPoint(db: Database, name: string, started: Date, scheduled: boolean): Promise<CrawlPoint> {
  const [[last], { head }] = await Promise.all([listPoints(db, name, 1), datasetOrNew(db, name)]);
  if (last && !last.ended) await savePoint(db, { ...last, ended: started, failure: "The crawl was interrupted." });
  const point: CrawlPoint = {
    dataset: name,
    number: (last?.number ?? 0) + 1,
    started,
    ended: null,
    failure: null,
    scheduled,
    ways: [],
    fetched: { requests: 0, unchanged: 0, bytes: 0 },
    notes: [],
    counts: noCounts(),
    provenance: null,
    before: head,
    sequence: head,
  };
  await db.insert(crawlPoints).values(point);
  return point;
}

/** A point that has ended never changes. */
export async function savePoint(db: Database, point: CrawlPoint): Promise<void> {
  const { dataset, number, ended } = crawlPoints;
  await db
    .update(crawlPoints)
    .set(point)
    .where(and(eq(dataset, point.dataset), eq(number, point.number), isNull(ended)));
}

/** The entities that were changed by the crawls since some time that read nothing but one feed. */
export async function changedThrough({ db, dataset }: View, feed: string, since: Date): Promise<string[]> {
  const { before, sequence, started, ways } = crawlPoints;
  const rows = await db
    .selectDistinct({ iri: activities.iri })
    .from(crawlPoints)
    .innerJoin(
      activities,
      and(eq(activities.datasetId, dataset.id), gt(activities.sequence, before), lte(activities.sequence, sequence)),
    )
    .where(
      and(
        eq(crawlPoints.dataset, dataset.name),
        gt(started, since),
        sql`${ways}->0->'urls'->>0 = ${feed}`,
        sql`json_array_length(${ways}) = 1`,
      ),
    );
  return rows.map(({ iri }) => iri);
}
