import { DAY } from "../../base/duration.js";
import { sha256 } from "../../base/hash.js";
import type { Journal } from "../../base/journal.js";
import { figure } from "../../base/wording.js";
import { addCounts } from "../../log/counts.js";
import type { Log } from "../../log/datasets.js";
import { type Outcome, type Propose, publish, type PublishOptions } from "../../log/publish/publish.js";
import { nameOf } from "../../net/answer.js";
import type { Outbound } from "../../net/client.js";
import { politeContextLoader } from "../../net/contexts.js";
import { Fetcher, type Manners } from "../../net/fetcher.js";
import type { CrawlDefinition, CrawlPoint, Definition, Plan, Progress, Way } from "../../store/schema/crawls.js";
import { provenanceIn } from "../definitions/definitions.js";
import { Queue } from "../records/queue.js";
import { Keep } from "./keep.js";
import { SOURCES } from "./kinds.js";
import type { Lease } from "./lease.js";
import { planFor } from "./plan.js";
import { savePoint } from "./points.js";

/** All that crawling is given. */
export interface Harvester extends Log {
  outbound: Outbound;
  stopping: AbortSignal;
  /** Where a definition says nothing else. */
  manners?: Manners;
  journal?: Journal;
}

export interface CrawlOptions {
  allowShrink?: boolean;
  onPlan?(plan: Plan, isFollowing: boolean): void;
  onNotice?(message: string): void;
  onProgress?(text: string): void;
}

const MOST_NOTES = 100;
/** A dump is put together before it is dated, and some feeds tell only the day of a change. */
const FEED_OVERLAP = 7 * DAY;
/** These choose by IRI themselves, since they take in labels and successors too. */
const SELECTING = ["activitystreams", "linked-data", "preset"];

export function fetcherFor(harvester: Harvester, definition: Definition, more: Manners = {}): Fetcher {
  const { rate, concurrency, contact, allowPrivate } = definition;
  const stated = Object.entries({ rate, concurrency, contact, allowPrivate }).filter(([, value]) => value);
  const { outbound, manners, clock, stopping: signal } = harvester;
  return new Fetcher(outbound, { clock, signal, ...manners, ...Object.fromEntries(stated), ...more });
}

/** The work of one crawl point: it plans, loads, and then follows. */
export class Run {
  readonly fetcher: Fetcher;
  plan: Plan | null;
  private readonly signal: AbortSignal;
  private readonly loadContext: (url: string) => Promise<unknown>;
  private notes = 0;

  constructor(
    private readonly harvester: Harvester,
    private readonly lease: Lease,
    private readonly row: CrawlDefinition,
    private readonly point: CrawlPoint,
    private readonly options: CrawlOptions,
  ) {
    const { definition, robots } = row;
    this.signal = AbortSignal.any([harvester.stopping, lease.signal]);
    this.fetcher = fetcherFor(harvester, definition, { robots, signal: this.signal, onNotice: options.onNotice });
    this.loadContext = politeContextLoader(this.fetcher, definition.contexts);
    this.plan = row.plan;
    point.fetched = this.fetcher.tally;
  }

  async perform(): Promise<void> {
    const { definition, plan: earlier } = this.row;
    const stored = (plan: Plan | null): Progress | undefined =>
      plan && this.row.progress?.key === keyOf(definition, plan) ? this.row.progress : undefined;
    // A plan that has led nowhere yet may rest on an error page, so it is made afresh.
    const proven = stored(earlier)?.loaded ? earlier! : undefined;
    const plan = proven?.follow ? proven : await planFor(definition, this.fetcher, this.loadContext, proven);
    const progress = stored(plan) ?? { key: keyOf(definition, plan), started: this.point.started.toISOString() };
    this.plan = plan;
    // What was known of each record belongs to the state that is about to be replaced.
    if (!stored(plan)) await new Queue(this.harvester.store.db, this.row.dataset).clear();
    await this.lease.write({ plan, progress });
    this.options.onPlan?.(plan, !!proven?.follow);

    if (!progress.loaded || !plan.follow) {
      const dated = await this.take(plan.load, progress, "load");
      const dates = [dated, plan.modified].map((date) => Date.parse(date ?? "")).filter(Number.isFinite);
      // Of a dump with no date at all, only the whole feed is sure to leave no gap.
      const asOf = plan.load.kind === "dump" ? Math.min(...dates) - FEED_OVERLAP : Date.parse(progress.started) - DAY;
      Object.assign(progress, {
        loaded: true,
        since: Number.isFinite(asOf) ? new Date(asOf).toISOString() : undefined,
      });
      await this.lease.write({ progress });
    }
    if (plan.follow) await this.take({ ...plan.follow, since: progress.since }, progress, "follow");
  }

  /** Gives the date that the source has put on its data. */
  private async take(way: Way, progress: Progress, stage: "load" | "follow"): Promise<string | undefined> {
    const { harvester, row, point, fetcher, signal, loadContext } = this;
    const source = await SOURCES[way.kind]();
    point.ways.push({ ...way, urls: shown(way.urls), sitemaps: way.sitemaps && shown(way.sitemaps) });
    const keep = new Keep(row.definition);
    const filter = SELECTING.includes(way.kind) ? new Keep({ classes: row.definition.classes }) : keep;
    await source.crawl({
      log: harvester,
      name: row.dataset,
      definition: row.definition,
      way,
      state: progress[stage],
      fetcher,
      signal,
      loadContext,
      wants: (iri) => keep.wants(iri),
      publish: (propose, options) =>
        this.publish(async (context) => filter.narrow(context, await propose(context)), options),
      save: async (state) => {
        progress[stage] = state;
        await this.lease.write({ progress });
      },
      note: (message) => this.note(message),
    });
    return source.dateOf?.(progress[stage]);
  }

  private async publish(propose: Propose, options: PublishOptions = {}): Promise<Outcome> {
    const { harvester, point } = this;
    const fenced: Propose = async (context) => {
      this.signal.throwIfAborted();
      await this.lease.check(context.db);
      return propose(context);
    };
    const outcome = await publish(harvester, point.dataset, fenced, {
      publisher: "crawl",
      message: `Crawl ${point.number} of ${nameOf(this.row.definition.source)}`,
      onProgress: (step, done) => this.options.onProgress?.(`${step} entity ${figure(done)}`),
      ...options,
      allowShrink: options.allowShrink || this.options.allowShrink,
    });
    if (outcome.release && !outcome.repeated) {
      point.sequence = outcome.release.last;
      point.provenance = provenanceIn(this.row.definition);
      point.counts = addCounts(point.counts, outcome.counts);
      await savePoint(harvester.store.db, point);
    }
    return outcome;
  }

  private note(message: string): void {
    const { notes } = this.point;
    if (++this.notes <= MOST_NOTES) notes.push(message);
    else notes[MOST_NOTES] = `There are ${figure(this.notes - MOST_NOTES)} more notes.`;
  }
}

/** A crawl point is public. */
function shown(urls: string[]): string[] {
  return urls.slice(0, 100).map(nameOf);
}

/** What a source's state is good for. Dumps keep theirs by part, since their addresses often change with each version. */
function keyOf({ source, classes, prefixes, iris, format, contexts }: Definition, { load, follow }: Plan): string {
  const listed = SELECTING.includes(load.kind) ? !!iris : iris;
  const place = load.kind === "dump" || load.kind === "linked-data" ? undefined : load.urls;
  return sha256(
    JSON.stringify([source, load.kind, place, load.graph, follow, classes, prefixes, listed, format, contexts]),
  );
}
