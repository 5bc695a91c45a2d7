import type { Log } from "../log/datasets.js";
import type { Context } from "../log/publish/proposal.js";
import type { Outcome, Propose, PublishOptions } from "../log/publish/publish.js";
import type { Fetcher } from "../net/fetcher.js";
import type { PatchRow } from "../rdf/patch-reader.js";
import type { Definition, Way } from "../store/schema/crawls.js";

/** One run of one source. `State` is the source's own JSON, such as a cursor. */
export interface Crawl<State = unknown> {
  log: Log;
  /** The dataset's name. It exists from its first release on, so read it with `datasetOrNew`. */
  name: string;
  definition: Definition;
  way: Way;
  /** The way is a feed that keeps a load up to date. */
  followsLoad: boolean;
  /** As it was last saved. Absent at first, and when the way in or what is kept has changed. */
  state: State | undefined;
  fetcher: Fetcher;
  /** The server is stopping, or another has taken the crawl over. */
  signal: AbortSignal;
  loadContext(url: string): Promise<unknown>;
  /** Whether the definition's prefixes and IRIs leave room for an entity, so that it is worth fetching. */
  wants(iri: string): boolean;
  /** Publishes what the definition keeps of a proposal. One crawl may make many releases. */
  publish(propose: Propose, options?: PublishOptions): Promise<Outcome>;
  /** Call it after the release that it accounts for. A kill between the two means that the work is done again. */
  save(state: State): Promise<void>;
  /** Reports what the operator should know, such as a record that failed. It does not fail the crawl point. */
  note(message: string): void;
  /** Says that the feed has dropped changes unread. Call it before saving a cursor beyond them. */
  missed(gap: Gap): Promise<void>;
}

/** A feed that does not reach back to the cursor. */
export interface Gap {
  /** The time of its oldest change. */
  until: Date;
  /** It is read for the first time, so it may never have had an older one. */
  isDoubtful: boolean;
}

/** What a feed tells of since some time. */
export interface News {
  /** Entities that it only names, and that are fetched afterwards. */
  named: string[];
  /** Its triples, in order. */
  rows(context: Context): Promise<PatchRow[]>;
}

export interface Source<State = unknown> {
  /** Brings the dataset up to date from one way in. What it throws fails the crawl point. */
  crawl(crawl: Crawl<State>): Promise<void>;
  /** When the source dates the data that was loaded, so that a feed can take over from before then. */
  dateOf?(state: State | undefined): string | undefined;
  /** For a feed: looks at all from `way.since` on, and changes nothing. */
  preview?(crawl: Crawl): Promise<News>;
}

/** The time from which a feed takes over from a load, in milliseconds. */
export function sinceOf({ way }: Pick<Crawl, "way">): number | undefined {
  return way.since ? Date.parse(way.since) : undefined;
}
