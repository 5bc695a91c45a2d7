import { DAY } from "../../base/duration.js";
import { sha256 } from "../../base/hash.js";
import type { Journal } from "../../base/journal.js";
import { Problem } from "../../base/problem.js";
import { figure } from "../../base/wording.js";
import { addCounts } from "../../log/counts.js";
import { datasetOrNew, type Log } from "../../log/datasets.js";
import { type Outcome, type Propose, publish, type PublishOptions } from "../../log/publish/publish.js";
import { nameOf } from "../../net/answer.js";
import type { Outbound } from "../../net/client.js";
import { politeContextLoader } from "../../net/contexts.js";
import { Fetcher, type Manners } from "../../net/fetcher.js";
import { Transient } from "../../net/retry.js";
import type { CrawlDefinition, CrawlPoint, Definition, Plan, Progress, Way } from "../../store/schema/crawls.js";
import { provenanceIn } from "../definitions/definitions.js";
import { Queue } from "../records/queue.js";
import type { Crawl, News } from "../source.js";
import { Keep } from "./keep.js";
import { SOURCES } from "./kinds.js";
import type { Lease } from "./lease.js";
import { withNews } from "./overtaken.js";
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

type Stage = "load" | "follow";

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

    if (!progress.loaded || !plan.follow) await this.load(plan, progress);
    if (plan.follow) await this.take({ ...plan.follow, since: progress.since }, progress, "follow");
    if (progress.gap) await (plan.follow ? this.reload(plan, progress) : this.admitGap(plan, progress));
  }

  private async load(plan: Plan, progress: Progress): Promise<void> {
    await this.take(plan.load, progress, "load");
    Object.assign(progress, { loaded: true, since: await this.handover(plan, progress) });
    await this.lease.write({ progress });
  }

  /** From when the feed must be read after the load. Of a dump with no date, only the whole feed is sure to do. */
  private async handover(plan: Plan, progress: Progress): Promise<string | undefined> {
    if (plan.load.kind !== "dump") return new Date(Date.parse(progress.started) - DAY).toISOString();
    const dates = [await dateOfLoad(plan, progress), plan.modified].map((date) => Date.parse(date ?? ""));
    const known = dates.filter(Number.isFinite);
    return known.length > 0 ? new Date(Math.min(...known) - FEED_OVERLAP).toISOString() : undefined;
  }

  /** Closes a gap in the feed by loading the source again. Until that can be done, each crawl fails. */
  private async reload(earlier: Plan, progress: Progress): Promise<void> {
    const { definition, dataset } = this.row;
    const { sequence } = this.point;
    const plan = (this.plan = await planFor(definition, this.fetcher, this.loadContext, earlier));
    const again: Progress = { ...progress, key: keyOf(definition, plan), started: this.point.started.toISOString() };
    if (plan.load.kind !== "dump") await new Queue(this.harvester.store.db, dataset).renewAll();
    await this.lease.write({ plan, progress: again });
    await this.take(plan.load, again, "load");
    await this.refuseOldDump(plan, again, this.point.sequence > sequence);
    Object.assign(again, { since: await this.handover(plan, again), follow: undefined, gap: undefined });
    await new Queue(this.harvester.store.db, dataset).clear();
    await this.lease.write({ progress: again });
    if (plan.follow) await this.take({ ...plan.follow, since: again.since }, again, "follow");
  }

  /** One without a date is believed if it has changed. */
  private async refuseOldDump(plan: Plan, progress: Progress, hasChanged: boolean): Promise<void> {
    if (!progress.gap || plan.load.kind !== "dump") return;
    const date = Date.parse((await dateOfLoad(plan, progress)) ?? plan.modified ?? "");
    if (Number.isNaN(date) ? hasChanged : date >= Date.parse(progress.gap)) return;
    throw new Transient(
      `The feed has dropped changes from before ${progress.gap} unread, and the dump is older. The dataset lacks them until the source has a newer dump.`,
    );
  }

  /** With nothing to load, every known record has been fetched again. That is all of them only if they are listed. */
  private async admitGap({ load }: Plan, progress: Progress): Promise<void> {
    const { gap } = progress;
    await this.lease.write({ progress: { ...progress, gap: undefined } });
    if (load.kind === "preset" || (this.row.definition.iris && !this.row.definition.prefixes)) return;
    throw new Problem(
      `The feed has dropped changes from before ${gap} unread. Every known record was asked for again, but any that were created meanwhile are missing. Publish a dump to add them.`,
      502,
    );
  }

  private async take(way: Way, progress: Progress, stage: Stage): Promise<void> {
    this.point.ways.push({ ...way, urls: shown(way.urls), sitemaps: way.sitemaps && shown(way.sitemaps) });
    await (await SOURCES[way.kind]()).crawl(this.crawlOf(way, progress, stage));
  }

  private crawlOf(way: Way, progress: Progress, stage: Stage): Crawl {
    const { harvester, row, fetcher, signal, loadContext } = this;
    const keep = new Keep(row.definition);
    const filter = SELECTING.includes(way.kind) ? new Keep({ classes: row.definition.classes }) : keep;
    return {
      log: harvester,
      name: row.dataset,
      definition: row.definition,
      way,
      followsLoad: stage === "follow",
      state: progress[stage],
      fetcher,
      signal,
      loadContext,
      wants: (iri) => keep.wants(iri),
      publish: async (propose, options) => {
        const news = way.kind === "dump" ? await this.newsAfterDump(progress) : undefined;
        return this.publish(async (context) => {
          const proposal = await propose(context);
          return filter.narrow(context, news ? withNews(context, proposal, news) : proposal);
        }, options);
      },
      save: async (state) => {
        progress[stage] = state;
        await this.lease.write({ progress });
      },
      note: (message) => this.note(message),
      missed: async (until) => {
        if (!this.plan!.follow) await new Queue(harvester.store.db, row.dataset).renewAll();
        progress.gap = until.toISOString();
        await this.lease.write({ progress });
      },
    };
  }

  /** Only a dataset that has releases can be ahead of a dump. */
  private async newsAfterDump(progress: Progress): Promise<News | undefined> {
    const plan = this.plan!;
    await this.refuseOldDump(plan, progress, true);
    if (!plan.follow || (await datasetOrNew(this.harvester.store.db, this.row.dataset)).head === 0) return undefined;
    const way = { ...plan.follow, since: await this.handover(plan, progress) };
    return (await SOURCES[way.kind]()).preview!({ ...this.crawlOf(way, progress, "follow"), note: () => {} });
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

/** The date that the source has put on what was loaded. */
async function dateOfLoad({ load }: Plan, progress: Progress): Promise<string | undefined> {
  return (await SOURCES[load.kind]()).dateOf?.(progress.load);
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
