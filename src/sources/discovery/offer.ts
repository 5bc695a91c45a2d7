import { DAY } from "../../base/duration.js";
import { Problem } from "../../base/problem.js";
import { someOf } from "../../base/wording.js";
import { INTERVALS } from "../definitions/interval.js";
import { resolved, type Sitemap, textsOf } from "../sitemap.js";

export interface OfferedFeed {
  url: string;
  kind: "tracings" | "activitystreams" | "atom";
}

/** The ways in to one dataset, as its publisher describes them. */
export interface Offer {
  iri?: string;
  label?: string;
  /** The parts of a dump, perhaps each in several syntaxes. */
  dumps: string[];
  endpoint?: string;
  graph?: string;
  prefixes: string[];
  samples: string[];
  /** Sitemaps that list its entities. */
  sitemaps: string[];
  /** The best comes first. */
  feeds: OfferedFeed[];
  /** Addresses that may prove to be feeds. */
  leads: string[];
  modified?: string;
  /** Milliseconds between changes. 0 is never. */
  interval?: number;
  entities?: number;
  triples?: number;
  /** It is a part of another, and is chosen only by name. */
  isSubset?: boolean;
}

export function offerOf(some: Partial<Offer>): Offer {
  return { dumps: [], prefixes: [], samples: [], sitemaps: [], feeds: [], leads: [], ...some };
}

export function hasWayIn({ dumps, endpoint, prefixes, samples, sitemaps, feeds, leads }: Offer): boolean {
  return !!endpoint || [dumps, prefixes, samples, sitemaps, feeds, leads].some((list) => list.length > 0);
}

export function offersInSitemap({ datasets }: Sitemap, url: string): Offer[] {
  return datasets.map((dataset) => {
    const addresses = (local: string): string[] => textsOf(dataset, local).map((address) => resolved(address, url));
    const frequency = textsOf(dataset, "changefreq")[0]?.toLowerCase() ?? "";
    return offerOf({
      iri: addresses("datasetURI")[0],
      label: textsOf(dataset, "datasetLabel")[0],
      dumps: addresses("dataDumpLocation"),
      endpoint: addresses("sparqlEndpointLocation")[0],
      graph: addresses("sparqlGraphName")[0],
      prefixes: addresses("linkedDataPrefix"),
      samples: addresses("sampleURI"),
      modified: textsOf(dataset, "lastmod")[0],
      interval: INTERVALS.get(frequency),
    });
  });
}

/** The dady classes of frequency, each as the shortest interval that it names. */
export const DADY_INTERVALS = {
  HighFrequentUpdates: DAY,
  MidFrequentUpdates: 7 * DAY,
  LowFrequentUpdates: 365 * DAY,
  NoUpdates: 0,
};

/** Joins what a sitemap and a VoID file say of the same dataset. The first to name a dump is believed. */
export function merged(offers: Offer[]): Offer[] {
  const joined: Offer[] = [];
  for (const offer of offers) {
    const at = joined.findIndex((other) => isSame(offer, other));
    if (at < 0) joined.push(offer);
    else joined[at] = join(joined[at]!, offer);
  }
  return joined;
}

function isSame(a: Offer, b: Offer): boolean {
  if (a.iri && a.iri === b.iri) return true;
  if (a.isSubset || b.isSubset) return false;
  if (a.dumps.length > 0 && b.dumps.length > 0)
    return a.dumps.every((dump) => b.dumps.includes(dump)) || b.dumps.every((dump) => a.dumps.includes(dump));
  const sameEndpoint = !!a.endpoint && a.endpoint === b.endpoint && a.graph === b.graph;
  return (!a.iri || !b.iri) && (sameEndpoint || a.prefixes.some((prefix) => b.prefixes.includes(prefix)));
}

export function join(first: Offer, second: Offer): Offer {
  const both = (list: "prefixes" | "samples" | "sitemaps" | "leads"): string[] => [
    ...new Set([...first[list], ...second[list]]),
  ];
  const [dumper, other] = first.dumps.length > 0 ? [first, second] : [second, first];
  const stated = Object.entries(first).filter(([, value]) => value !== undefined);
  return {
    ...second,
    ...Object.fromEntries(stated),
    dumps:
      dumper.dumps.every((dump) => other.dumps.includes(dump)) && other.dumps.length > 0 ? other.dumps : dumper.dumps,
    prefixes: both("prefixes"),
    samples: both("samples"),
    sitemaps: both("sitemaps"),
    leads: both("leads"),
    feeds: [...first.feeds, ...second.feeds],
  };
}

/** The offers that an address stands for: by their IRI or else by their prefix. */
export function offersAt(offers: Offer[], address: string): Offer[] {
  const bare = (iri: string): string => iri.replace(/^https?:|[/#]$/g, "");
  const named = offers.filter(({ iri }) => iri && bare(iri) === bare(address));
  if (named.length > 0) return named;
  return offers.filter(
    ({ prefixes, isSubset }) =>
      !isSubset && prefixes.some((prefix) => bare(address).startsWith(bare(prefix)) && !isRoot(address)),
  );
}

export function isRoot(address: string): boolean {
  return new URL(address).pathname === "/" && !/[?#]./.test(address);
}

/** The one offer that is meant. `wanted` is an IRI, its last part, or a label. */
export function theOffer(offers: Offer[], address: string, wanted?: string): Offer {
  const namesOf = ({ iri, label }: Offer): (string | undefined)[] => [iri, iri?.replace(/^.*[/#](?=.)/s, ""), label];
  const meant = wanted
    ? offers.filter((offer) => namesOf(offer).some((name) => name?.toLowerCase() === wanted.toLowerCase()))
    : offers.filter(({ isSubset }) => !isSubset || offers.length === 1);
  if (meant.length === 1) return meant[0]!;
  const names = offers.map(({ iri, label, dumps }) =>
    [label && `“${label}”`, iri ?? (!label && dumps[0])].filter(Boolean).join(" "),
  );
  const cause = meant.length === 0 ? `no dataset “${wanted}”` : "several datasets";
  throw new Problem(`${address} describes ${cause}. Name one with --dataset: ${someOf(names, 20)}.`, 422);
}
