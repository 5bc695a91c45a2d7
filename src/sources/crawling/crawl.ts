import { setTimeout } from "node:timers/promises";
import { MINUTE } from "../../base/duration.js";
import { Problem } from "../../base/problem.js";
import { counted, figure } from "../../base/wording.js";
import { datasetOrNew } from "../../log/datasets.js";
import { politeContextLoader } from "../../net/contexts.js";
import { Transient } from "../../net/retry.js";
import type { CrawlDefinition, CrawlPoint, Definition, Plan } from "../../store/schema/crawls.js";
import { CRAWLS_TOPIC, readDefinition } from "../definitions/definitions.js";
import { intervalOf } from "../definitions/interval.js";
import { Lease } from "./lease.js";
import { planFor } from "./plan.js";
import { openPoint, savePoint } from "./points.js";
import { type CrawlOptions, fetcherFor, type Harvester, Run } from "./run.js";
import { Stages } from "./stages.js";

const FIRST_RETRY = 5 * MINUTE;
const PROGRESS_MS = 250;

/** What a crawl of this definition would do. Nothing is stored. */
export function preview(harvester: Harvester, definition: Definition): Promise<Plan> {
  const fetcher = fetcherFor(harvester, definition);
  return planFor(definition, fetcher, politeContextLoader(fetcher, definition.contexts));
}

/** Crawls once, after any crawl that is under way. A failure of the source is in the point, and is not thrown. */
export async function crawlNow(harvester: Harvester, name: string, options: CrawlOptions = {}): Promise<CrawlPoint> {
  const { store, clock, stopping } = harvester;
  for (let attempt = 0; ; attempt++) {
    await readDefinition(store.db, name);
    const taken = await Lease.take(store, name, clock(), false);
    if (taken) return crawl(harvester, taken, false, options);
    if (attempt === 4) options.onNotice?.(`Waiting for another crawl of ${name} to end.`);
    await setTimeout(PROGRESS_MS);
    if (stopping.aborted) throw new Problem("The server is stopping.", 503);
  }
}

/** The crawl to run, if it is due and this server is the one to get it. */
export async function takeIfDue(harvester: Harvester, name: string): Promise<(() => Promise<void>) | undefined> {
  const taken = await Lease.take(harvester.store, name, harvester.clock(), true);
  return taken && (async () => void (await crawl(harvester, taken, true, {})));
}

async function crawl(
  harvester: Harvester,
  { lease, row }: { lease: Lease; row: CrawlDefinition },
  scheduled: boolean,
  options: CrawlOptions,
): Promise<CrawlPoint> {
  const { store, clock, stopping } = harvester;
  let ticker: NodeJS.Timeout | undefined;
  try {
    const point = await openPoint(store.db, row.dataset, clock(), scheduled);
    const stages = new Stages(new Run(harvester, lease, row, point, options));
    ticker = options.onProgress && showFetching(point, options.onProgress);
    let retryAfter = 0;
    await stages.perform().catch((error: unknown) => {
      if (error instanceof Transient) retryAfter = error.retryAfter;
      point.failure = causeOf(harvester, lease.signal.reason ?? error);
    });
    point.ended = clock();
    point.sequence = (await datasetOrNew(store.db, row.dataset)).head;
    await savePoint(store.db, point);
    // The cause may quote the source, so it stays in the point.
    const fields = { dataset: row.dataset, point: point.number, activities: point.sequence - point.before };
    if (point.failure) harvester.journal?.warn(fields, "crawl failed");
    else harvester.journal?.info(fields, "crawled");
    if (lease.signal.aborted) return point;

    const failures = point.failure ? row.failures + 1 : 0;
    const interval = intervalOf(row.definition, stages.plan) || Infinity;
    // A first failure is tried again soon, and each further one twice as late, up to the interval.
    const retry = point.ended.getTime() + Math.max(Math.min(FIRST_RETRY * 2 ** (failures - 1), interval), retryAfter);
    const next = point.failure ? retry : Math.max(point.started.getTime() + interval, point.ended.getTime());
    const isOver = point.failure && interval === Infinity ? failures > 8 : next === Infinity;
    // What was asked for during this crawl may have come too late for it.
    const { due } = await readDefinition(store.db, row.dataset).catch(() => row);
    const isAskedAgain = !point.failure && Number(due) > Number(row.due);
    const planned = isAskedAgain ? due : isOver ? null : new Date(next);
    const schedule = point.failure && stopping.aborted ? {} : { failures, due: planned };
    await lease.write({ ...schedule, robots: row.robots, lease: null }).catch(() => {});
    return point;
  } finally {
    clearInterval(ticker);
    lease.release();
    await store.signals.send(CRAWLS_TOPIC);
  }
}

function causeOf({ stopping, report }: Harvester, error: unknown): string {
  if (stopping.aborted) return "The server stopped. The crawl goes on when it is back.";
  // PostgreSQL stores no NUL, and a source's words may hold one.
  if (error instanceof Problem) return error.message.replaceAll("\0", "\ufffd");
  report(error);
  return "The service failed. Its log has the cause.";
}

function showFetching({ fetched }: CrawlPoint, onProgress: (text: string) => void): NodeJS.Timeout {
  let shown = "";
  return setInterval(() => {
    const text = `${counted(fetched.requests, "request")}, ${figure(fetched.bytes)} bytes`;
    if (text !== shown) onProgress((shown = text));
  }, PROGRESS_MS);
}
