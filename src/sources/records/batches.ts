import { deserialize, serialize } from "node:v8";
import { Problem } from "../../base/problem.js";
import { Turns } from "../../base/turns.js";
import type { FollowedRecord } from "../../store/schema/records.js";
import { keyOf } from "../feeds/notice.js";
import type { Crawl } from "../source.js";
import type { Failures } from "./failures.js";
import type { Queue, Seed } from "./queue.js";
import { nothingNew, proposeVerdicts, type Verdict } from "./verdict.js";

/** With the record as it was before. */
export type Visit = Verdict & { before: FollowedRecord };

/** A release is made of this many records or lines, or after this long, whichever comes first. */
const BATCH = { records: 2000, lines: 200_000, milliseconds: 300_000 };
/** As much work as a crawl loses when it is killed. */
const KEEP_MS = 500;

export function failedVisit(before: FollowedRecord): Visit {
  return { ...nothingNew({ ...before, failures: before.failures + 1 }), before };
}

/** What an interrupted crawl had found, and not yet published. */
export function keptVisit(before: FollowedRecord): Visit | undefined {
  return before.kept ? { ...(deserialize(before.kept) as Verdict), before: { ...before, kept: null } } : undefined;
}

/** Gathers visits into releases. A record stops being due only after its release, and after its links are queued. */
export class Batches {
  private visits: Visit[] = [];
  private lines = 0;
  private began = performance.now();
  /** How many of the visits are in the database, and since when. */
  private kept = { count: 0, time: performance.now() };
  private readonly discovered = new Map<string, Seed>();
  private readonly writes = new Turns();
  private publishing = Promise.resolve();

  constructor(
    private readonly crawl: Crawl,
    private readonly queue: Queue,
    private readonly failures: Failures,
  ) {}

  get hasDiscoveries(): boolean {
    return this.discovered.size > 0;
  }

  get isFull(): boolean {
    const isLate = this.visits.length > 0 && performance.now() - this.began > BATCH.milliseconds;
    return isLate || this.visits.length >= BATCH.records || this.lines >= BATCH.lines;
  }

  add(visit: Visit): void {
    this.visits.push(visit);
    if (visit.described.size > 0) this.lines += visit.record.copy?.lines ?? 0;
  }

  discover(seeds: Seed[]): void {
    for (const seed of seeds) this.discovered.set(keyOf(seed.iri), seed);
  }

  /** Queues what has been discovered, and then stores the rest. */
  write(rows: FollowedRecord[] = [], kept = new Map<string, Buffer>()): Promise<void> {
    const seeds = [...this.discovered.values()];
    this.discovered.clear();
    return this.writes.take("queue", async () => {
      await this.queue.add(seeds);
      await this.queue.write(rows);
      await this.queue.keep(kept);
    });
  }

  /** Stores the latest visits in the background, from time to time. */
  keep(): void {
    if (performance.now() - this.kept.time < KEEP_MS) return;
    const answered = this.visits.slice(this.kept.count).filter(({ record }) => record.failures === 0);
    this.kept = { count: this.visits.length, time: performance.now() };
    const kept = new Map(answered.map(({ before, ...verdict }) => [before.key, serialize(verdict)]));
    this.inBackground(Promise.all([this.publishing, this.write([], kept)]));
  }

  /** Fetching goes on meanwhile. */
  async startRelease(): Promise<void> {
    await this.publishing;
    this.inBackground(this.release(this.visits));
    [this.visits, this.lines, this.began, this.kept.count] = [[], 0, performance.now(), 0];
  }

  idle(): Promise<void> {
    return this.publishing;
  }

  async release(visits: Visit[]): Promise<void> {
    const news = visits.filter(({ described, removed }) => described.size > 0 || removed.length > 0);
    const refused = await this.publish(news).catch(async (error: unknown) => {
      // What the guard has refused must be fetched afresh.
      if (error instanceof Problem && !this.crawl.signal.aborted) await this.write(visits.map(({ before }) => before));
      throw error;
    });
    await this.write(visits.map((visit) => (refused.includes(visit) ? failedVisit(visit.before) : visit).record));
  }

  private inBackground(work: Promise<unknown>): void {
    this.publishing = work.then(() => {});
    // A failure surfaces where it is awaited.
    this.publishing.catch(() => {});
  }

  /** Gives the visits whose content is past a limit, which it finds by halving. */
  private async publish(visits: Visit[]): Promise<Visit[]> {
    try {
      if (visits.length > 0) await this.crawl.publish((context) => proposeVerdicts(context, visits));
      return [];
    } catch (error) {
      if (!(error instanceof Problem) || error.status !== 413) throw error;
      const half = visits.length >> 1;
      if (half > 0)
        return [...(await this.publish(visits.slice(0, half))), ...(await this.publish(visits.slice(half)))];
      this.failures.failed(visits[0]!.before, error, true);
      return visits;
    }
  }
}
