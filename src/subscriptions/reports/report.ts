/* The net change of each watched heading over a period. */
import { and, gt, lte } from "drizzle-orm";
import { LRUCache } from "lru-cache";
import { Problem } from "../../base/problem.js";
import type { View } from "../../log/datasets.js";
import { type List, watches, type Watch } from "../../store/schema/lists.js";
import { type Bound, type Cursor, sequenceOf } from "../lists/cursor.js";
import type { Entry } from "../matching/entries.js";
import { listById } from "../lists/lists.js";
import { withPlan } from "../lists/plan.js";
import { type ReportRow, rowsOf, type Share } from "./rows.js";
import type { Range } from "../lists/scope.js";
import type { Tally } from "../matching/tally.js";
import { currentParts, type ListLog, matcherFor, type Part } from "../lists/upkeep.js";
import { ofList, watchesOf } from "../lists/watches.js";

export type { ReportRow };

export interface Report {
  after: Cursor;
  /** To mark as done exactly what this report shows. */
  until: Cursor;
  rows: ReportRow[];
  /** Of the list, when it was read. */
  revision?: number;
}

export interface Period {
  /** Without it, since the list was marked as done, together with what was out of date when it was listed. */
  after?: Bound;
  until?: Bound;
  /** Of an earlier report: leaves out what was listed since, and found out of date. */
  revision?: number;
  /** With `after`: takes in what was found out of date after this revision. */
  sinceRevision?: number;
  /** Also changes that call for no action. */
  all?: boolean;
}

/** What pages have shown lately. A report's order and counts need all its rows, and each page shows a few. */
const shown = new LRUCache<string, Report>({
  maxSize: 200_000,
  sizeCalculation: ({ rows }) => rows.reduce((size, { records }) => size + records.length / 10, rows.length + 10) | 0,
  ttl: 300_000,
  ttlAutopurge: true,
});

/** The same as `readReport`, from memory while neither the list nor its datasets have moved. Do not change it. */
export function readShownReport(log: ListLog, list: List, period: Period = {}): Promise<Report> {
  return withShares(log, list, period, async (state, work) => {
    const report = shown.get(state) ?? (await work());
    shown.set(state, report);
    return report;
  });
}

export function readReport(log: ListLog, list: List, period: Period = {}): Promise<Report> {
  return withShares(log, list, period, (_, work) => work());
}

/** `state` holds all that the report follows from. */
async function withShares(
  log: ListLog,
  list: List,
  period: Period,
  use: (state: string, work: () => Promise<Report>) => Promise<Report>,
): Promise<Report> {
  const spans: (Part & Range)[] = [];
  const parts = await currentParts(log, list);
  const { revision: latest, doneRevision } = (await listById(log.store.db, list.id)) ?? list;
  const revision = Math.min(period.revision ?? latest, latest);
  const told = period.after ? (period.sinceRevision ?? revision) : doneRevision;
  for (const part of parts) {
    const { view, position } = part;
    const start = period.after ? ((await sequenceOf(period.after, view)) ?? position.start) : position.done;
    const until = Math.min((await sequenceOf(period.until, view)) ?? Infinity, position.followed);
    // A period that ends before the mark has nothing left to do.
    const after = Math.min(start, period.after ? position.followed : until);
    spans.push({ ...part, after, until });
  }
  const ends = spans.map(({ position: { datasetId, size, followed }, after, until }) => [
    datasetId,
    size,
    followed,
    after,
    until,
  ]);
  return use(JSON.stringify([list.readKey, latest, revision, told, !!period.all, ends]), async () => {
    const shares: Share[] = [];
    for (const span of spans) {
      const { view } = span;
      const stillOpen = and(ofList(list.id, view), gt(watches.outdated, told), lte(watches.outdated, revision));
      const outdated = told >= revision ? [] : await view.db.select().from(watches).where(stillOpen);
      shares.push({ ...span, outdated, watchesOf: (iris) => watchesOf(list.id, view, iris) });
    }
    return { ...(await reportOn(shares, period.all)), revision };
  });
}

/**
 * A report with no stored list. Without a start, an entry with a heading is judged by that, and one that is only an
 * identifier by the entity's whole history.
 */
export async function reportOnEntries(
  log: ListLog,
  views: View[],
  entries: Iterable<Entry>,
  period: Period = {},
): Promise<Report & { tally: Tally }> {
  const standsAlone = period.after ? undefined : (entry: Entry): boolean => entry.texts.length > 0;
  return withPlan(matcherFor(log, views), { entries, standsAlone }, async (plan) => {
    const shares: Share[] = [];
    for (const view of views) {
      const rows: Watch[] = [];
      for await (const some of plan.watches.get(view)?.batches() ?? []) rows.push(...some);
      const byIri = Map.groupBy(rows, ({ iri }) => iri);
      shares.push({
        view,
        watched: [...byIri.keys()],
        rules: [],
        after: (await sequenceOf(period.after, view)) ?? 0,
        until: (await sequenceOf(period.until, view)) ?? view.dataset.head,
        outdated: period.after ? [] : rows.filter(({ outdated }) => outdated),
        watchesOf: async (iris) => iris.flatMap((iri) => byIri.get(iri) ?? []),
      });
    }
    return { ...(await reportOn(shares, period.all)), tally: plan.tally };
  });
}

async function reportOn(shares: Share[], all = false): Promise<Report> {
  if (shares.some(({ after, until }) => after > until)) throw new Problem("since is later than until.");
  const rows: ReportRow[][] = [];
  for (const share of shares)
    rows.push(await rowsOf(share, [share, ...shares.filter((other) => other !== share)], all));
  const cursor = (end: keyof Range): Cursor =>
    Object.fromEntries(shares.map((share) => [share.view.dataset.name, share[end]]));
  return { after: cursor("after"), until: cursor("until"), rows: rows.flat() };
}
