import type { Journal } from "../../base/journal.js";
import { figure } from "../../base/wording.js";
import { addCounts } from "../../log/counts.js";
import type { Log } from "../../log/datasets.js";
import { type Outcome, type Propose, publish, type PublishOptions } from "../../log/publish/publish.js";
import { nameOf } from "../../net/answer.js";
import type { Outbound } from "../../net/client.js";
import { politeContextLoader } from "../../net/contexts.js";
import { Fetcher, type Manners } from "../../net/fetcher.js";
import type { CrawlDefinition, CrawlPoint, Definition, Plan, Way } from "../../store/schema/crawls.js";
import { provenanceIn } from "../definitions/definitions.js";
import type { Crawl, News } from "../source.js";
import { Keep } from "./keep.js";
import { SOURCES } from "./kinds.js";
import type { Lease } from "./lease.js";
import { withNews } from "./overtaken.js";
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

/** What a stage of the crawl adds to all that its source is given. */
export interface Step extends Pick<Crawl, "state" | "followsLoad" | "save" | "missed"> {
  /** Asked before a dump is published. */
  newsAfterDump(): Promise<News | undefined>;
}

const MOST_NOTES = 100;
/** These choose by IRI themselves, since they take in labels and successors too. */
export const SELECTING = ["activitystreams", "linked-data", "preset"];

export function fetcherFor(harvester: Harvester, definition: Definition, more: Manners = {}): Fetcher {
  const { rate, concurrency, contact, allowPrivate } = definition;
  const stated = Object.entries({ rate, concurrency, contact, allowPrivate }).filter(([, value]) => value);
  const { outbound, manners, clock, stopping: signal } = harvester;
  return new Fetcher(outbound, { clock, signal, ...manners, ...Object.fromEntries(stated), ...more });
}

/** Runs sources for one crawl point, and keeps account of what they fetch, publish and note. */
export class Run {
  readonly fetcher: Fetcher;
  readonly loadContext: (url: string) => Promise<unknown>;
  private readonly signal: AbortSignal;
  private notes = 0;

  constructor(
    readonly harvester: Harvester,
    readonly lease: Lease,
    readonly row: CrawlDefinition,
    readonly point: CrawlPoint,
    readonly options: CrawlOptions,
  ) {
    const { definition, robots } = row;
    this.signal = AbortSignal.any([harvester.stopping, lease.signal]);
    this.fetcher = fetcherFor(harvester, definition, { robots, signal: this.signal, onNotice: options.onNotice });
    this.loadContext = politeContextLoader(this.fetcher, definition.contexts);

    point.fetched = this.fetcher.tally;
  }

  async take(way: Way, step: Step): Promise<void> {
    this.point.ways.push({ ...way, urls: shown(way.urls), sitemaps: way.sitemaps && shown(way.sitemaps) });
    await (await SOURCES[way.kind]()).crawl(this.crawlOf(way, step));
  }

  crawlOf(way: Way, { newsAfterDump, ...step }: Step): Crawl {
    const { harvester, row, fetcher, signal, loadContext } = this;
    const keep = new Keep(row.definition);
    const filter = SELECTING.includes(way.kind) ? new Keep({ classes: row.definition.classes }) : keep;
    return {
      log: harvester,
      name: row.dataset,
      definition: row.definition,
      way,
      ...step,
      fetcher,
      signal,
      loadContext,
      wants: (iri) => keep.wants(iri),
      publish: async (propose, options) => {
        const news = way.kind === "dump" ? await newsAfterDump() : undefined;
        return this.publish(async (context) => {
          const proposal = await propose(context);
          return filter.narrow(context, news ? withNews(context, proposal, news) : proposal);
        }, options);
      },
      note: (message) => this.note(message),
    };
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
