import { Lexicon } from "../../authority/lexicon.js";
import { Problem } from "../../base/problem.js";
import { datasetOrNew } from "../../log/datasets.js";
import type { FollowedRecord } from "../../store/schema/records.js";
import { keyOf, withoutFragment } from "../feeds/notice.js";
import type { Crawl } from "../source.js";
import { Batches, failedVisit, keptVisit, type Visit } from "./batches.js";
import { Failures } from "./failures.js";
import type { Queue, Seed } from "./queue.js";
import { type Finding, RecordReader } from "./record.js";
import { judge, type Verdict } from "./verdict.js";

export interface Reach {
  /** The record to follow for a successor, if it lies within the harvest. */
  successor(iri: string, of: string): Seed | undefined;
  /** Whether a link is followed. */
  link?(iri: string): boolean;
  /** Nothing but these fetches shows that the source is up. */
  mustAnswer?: boolean;
  /** Called once every due record has had its turn. */
  onRound?(): Promise<void>;
}

/** More entities than this that lead to one are more likely a catch-all redirect than a merger. */
const MERGED = 10;
const TAKEN = 1000;

/** Fetches each record that is due, and publishes as it goes. One that fails stays due for the next crawl. */
export async function drain(crawl: Crawl, queue: Queue, reach: Reach): Promise<void> {
  const { settings } = await datasetOrNew(crawl.log.store.db, crawl.name);
  await new Drain(crawl, queue, reach, new RecordReader(crawl, new Lexicon(settings))).run();
}

class Drain {
  private readonly batches: Batches;
  /** These go out together at the end, so that the shrink guard sees them all. */
  private readonly losses: Visit[] = [];
  private readonly redirectsTo = new Map<string, number>();
  private readonly failures: Failures;

  constructor(
    private readonly crawl: Crawl,
    private readonly queue: Queue,
    private readonly reach: Reach,
    private readonly reader: RecordReader,
  ) {
    this.failures = new Failures(crawl.note);
    this.batches = new Batches(crawl, queue, this.failures);
  }

  async run(): Promise<void> {
    const active = new Set<Promise<void>>();
    try {
      await this.fetchAll(active);
    } finally {
      await Promise.allSettled(active);
      await this.batches.idle();
    }
    this.crawl.signal.throwIfAborted();
    await this.batches.startRelease();
    await this.batches.idle();
    if (!this.failures.isOutage) await this.reach.onRound?.();
    await this.batches.release(this.losses);
    this.failures.conclude(!!this.reach.mustAnswer);
  }

  private async fetchAll(active: Set<Promise<void>>): Promise<void> {
    const { fetcher, signal } = this.crawl;
    let waiting: FollowedRecord[] = [];
    while (!signal.aborted && !this.failures.isOutage) {
      if (waiting.length === 0) waiting = await this.next();
      const record = waiting.pop();
      if (record && this.failures.canWait(record)) continue;
      if (record) {
        const visit: Promise<void> = this.visit(record).then(() => void active.delete(visit));
        // A failure surfaces in the race.
        visit.catch(() => {});
        active.add(visit);
      } else if (active.size === 0 && !this.batches.hasDiscoveries) return;
      // As many again wait for a slot, so that none is idle while answers are parsed.
      if (active.size >= (record ? 2 * fetcher.concurrency : 1)) await Promise.race(active);
      if (!signal.aborted) this.batches.keep();
      if (!this.batches.isFull) continue;
      // The embedded database answers nothing while it publishes, so the records for that time are taken first.
      if (waiting.length < TAKEN) waiting = [...(await this.next()), ...waiting];
      await this.batches.startRelease();
    }
  }

  /** The next to visit comes last. */
  private async next(): Promise<FollowedRecord[]> {
    await this.batches.write();
    return (await this.queue.take(TAKEN)).reverse();
  }

  private async visit(record: FollowedRecord): Promise<void> {
    const kept = keptVisit(record);
    if (kept) return this.batches.add(kept);
    let finding: Finding;
    try {
      finding = await this.reader.read(record, !!this.reach.link);
    } catch (error) {
      if (this.crawl.signal.aborted) return;
      if (!(error instanceof Problem)) throw error;
      // Links and sitemaps also lead to pages and images.
      this.failures.failed(record, error, !record.copy && !!(this.reach.link ?? record.sitemap));
      return this.batches.add(failedVisit(record));
    }
    const verdict = { ...judge(record, finding), before: record };
    this.failures.answered(verdict.record);
    const movedTo = finding.is === "described" ? finding.movedTo : undefined;
    this.discover(verdict, finding, movedTo);
    if (this.isLoss(verdict, movedTo)) return void this.losses.push(verdict);
    this.batches.add(verdict);
  }

  private isLoss({ before, record, removed, statements, described }: Visit, movedTo?: string): boolean {
    if (movedTo) {
      this.redirectsTo.set(movedTo, (this.redirectsTo.get(movedTo) ?? 0) + 1);
      if (this.redirectsTo.get(movedTo)! <= MERGED) return false;
      described.clear();
      return true;
    }
    const shrinks = (record.copy?.lines ?? 0) < 0.8 * (before.copy?.lines ?? 0);
    return removed.length > 0 ? removed.some((iri) => !statements.get(iri)?.successors) : shrinks;
  }

  private discover({ record, described, successors }: Verdict, finding: Finding, movedTo?: string): void {
    const seeds = successors.flatMap((iri) => this.reach.successor(iri, movedTo ?? record.iri) ?? []);
    if (movedTo && !seeds.some(({ iri }) => iri === movedTo)) described.clear();
    if (this.reach.link && finding.is === "described") {
      const addresses = new Set(finding.copy.route.split(" ").map(keyOf));
      const isOther = (iri: string): boolean =>
        !described.has(iri) && !(withoutFragment(iri) === iri && addresses.has(keyOf(iri)));
      for (const iri of finding.document.links()) if (this.reach.link(iri) && isOther(iri)) seeds.push({ iri });
    }
    this.batches.discover(seeds);
  }
}
