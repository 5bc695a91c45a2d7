import { sql } from "drizzle-orm";
import { boolean, index, json, pgTable, primaryKey, text, uuid } from "drizzle-orm/pg-core";
import type { Tally } from "../../net/fetcher.js";
import type { RobotsCache } from "../../net/robots.js";
import type { Validators } from "../../net/answer.js";
import { count, instant } from "./columns.js";
import type { ReleaseCounts } from "./log.js";

export const SOURCE_KINDS = ["dump", "sparql", "linked-data", "activitystreams", "atom", "tracings", "preset"] as const;
export type SourceKind = (typeof SOURCE_KINDS)[number];

/** What the operator asked for. */
export interface Definition {
  /** An address, or the name of a preset. */
  source: string;
  /** Further parts of a dump. */
  parts?: string[];
  /** Skips discovery, or picks among the ways in that it finds. */
  kind?: SourceKind;
  /** Picks one of several datasets at the source, by its IRI or label. */
  dataset?: string;
  /** A duration, or `never`. */
  every?: string;
  /** With any of these, the dataset is only a part of its source. */
  classes?: string[];
  prefixes?: string[];
  iris?: string[];
  /** For a preset: the read-only keys of the watch lists whose headings it keeps. */
  watchlists?: string[];
  /** For a preset: it also keeps the headings of every list that names the dataset. */
  open?: boolean;
  graph?: string;
  format?: string;
  contexts?: Record<string, string>;
  rate?: number;
  concurrency?: number;
  contact?: string;
  maxBytes?: number;
  allowPrivate?: boolean;
}

/** One way to get at a dataset. */
export interface Way {
  kind: SourceKind;
  /** The parts of a dump; an endpoint; a feed; a preset's name; or the IRIs from which to dereference. */
  urls: string[];
  graph?: string;
  /** For linked data: where links are followed, and the sitemaps that list its IRIs. */
  prefixes?: string[];
  sitemaps?: string[];
  /** For a feed that keeps up after a load: a time before the loaded state, from which to read it. */
  since?: string;
}

/** What discovery chose. */
export interface Plan {
  load: Way;
  /** Takes over once `load` has succeeded. */
  follow?: Way;
  label?: string;
  /** When the source says that the data last changed. */
  modified?: string;
  /** Milliseconds between changes, as the source has it. 0 is never. */
  interval?: number;
  /** How many requests the load should take, if that can be told. */
  requests?: number;
  /** The documents that led here. While they stay as they are, so does the plan. */
  basis: Record<string, Validators>;
  /** How many sitemaps robots.txt named, if it was asked. */
  announced?: number;
}

/** How far the crawls of a dataset have come. */
export interface Progress {
  /** Tells the ways in, and what is kept, from any others. */
  key: string;
  /** Each source's own state. */
  load?: unknown;
  follow?: unknown;
  /** When the load began. */
  started: string;
  loaded?: boolean;
  /** From when the feed is read, once the load is done. */
  since?: string;
  /** The feed has dropped changes from before this time that were never read. */
  gap?: string;
  /** The feed merely begins then, later than the dump: perhaps nothing had changed before. */
  isGapDoubtful?: boolean;
}

/** Where a dataset is harvested from, and whether it is only a part of that. */
export interface Provenance {
  source: string;
  isPart: boolean;
}

/** Crawls go by the dataset's name, since it has no row before its first release. */
export const crawlDefinitions = pgTable("crawl_definitions", {
  dataset: text().primaryKey(),
  definition: json().$type<Definition>().notNull(),
  plan: json().$type<Plan>(),
  progress: json().$type<Progress>(),
  robots: json().$type<RobotsCache>().notNull(),
  /** Null when no crawl is planned. */
  due: instant("due"),
  /** Failed crawls in a row. */
  failures: count("failures").notNull(),
  /** Whoever is crawling holds a lease, and renews it. */
  lease: uuid(),
  leasedUntil: instant("leased_until"),
});

export const crawlPoints = pgTable(
  "crawl_points",
  {
    dataset: text().notNull(),
    number: count("number").notNull(),
    started: instant("started").notNull(),
    /** Null while it runs. */
    ended: instant("ended"),
    failure: text(),
    scheduled: boolean().notNull(),
    ways: json().$type<Way[]>().notNull(),
    fetched: json().$type<Tally>().notNull(),
    notes: json().$type<string[]>().notNull(),
    /** Of its releases together. */
    counts: json().$type<ReleaseCounts>().notNull(),
    /** Null unless it has published something. */
    provenance: json().$type<Provenance>(),
    /** The dataset's head before and after. */
    before: count("before").notNull(),
    sequence: count("sequence").notNull(),
  },
  (table) => [
    primaryKey({ columns: [table.dataset, table.number] }),
    index("crawl_points_failed")
      .on(table.dataset)
      .where(sql`failure is not null`),
  ],
);

export type CrawlDefinition = typeof crawlDefinitions.$inferSelect;
export type CrawlPoint = typeof crawlPoints.$inferSelect;
