import { Problem } from "../../base/problem.js";
import { nameOf } from "../../net/answer.js";
import type { Fetcher } from "../../net/fetcher.js";
import { PAGE_ROWS } from "../../net/sparql-pages.js";
import type { Definition, Plan, SourceKind, Way } from "../../store/schema/crawls.js";
import { Discovery } from "../discovery/index.js";
import { ANYTHING, type LoadContext } from "../discovery/look.js";
import { type Offer, theOffer } from "../discovery/offer.js";
import { rankOf, withoutVariants } from "../dumps/variants.js";

/** Finds the best way in. An earlier plan stands while the documents that led to it are unchanged. */
export async function planFor(
  definition: Definition,
  fetcher: Fetcher,
  loadContext: LoadContext,
  earlier?: Plan,
): Promise<Plan> {
  if (earlier && (await stillHolds(earlier, fetcher))) return earlier;
  const { source, parts = [], kind, graph } = definition;
  const direct = (way: SourceKind): Plan => ({
    load: { kind: way, urls: [source, ...parts], graph },
    requests: way === "dump" ? parts.length + 1 : undefined,
    basis: {},
  });
  if (!/^[a-z][a-z\d+.-]*:/i.test(source)) return direct("preset");
  if (parts.length > 0) return direct(kind ?? "dump");

  const discovery = new Discovery(fetcher, loadContext, Object.keys(earlier?.basis ?? {}));
  const offers = await discovery.offersAt(source).catch((error: unknown) => {
    if (kind && !earlier && error instanceof Problem && error.status !== 502) return [];
    throw error;
  });
  // The one sitemap that is found without it may name only some parts of the dump.
  if (discovery.announced === 0 && (earlier?.announced ?? 0) > 1)
    throw new Problem(
      `${new URL("/robots.txt", source).href} no longer names any sitemap. If that is meant, give the address of one.`,
      502,
    );
  const offer =
    offers.length > 0 ? await discovery.complete(theOffer(offers, nameOf(source), definition.dataset)) : undefined;
  const ways = offer ? waysIn(offer, definition) : [];
  const load = ways.find((way) => !kind || way.kind === kind);
  if (!offer || !load) {
    if (kind && (!offer || offer.dumps[0] === source || Object.keys(discovery.basis).length === 0)) return direct(kind);
    const what = kind
      ? `no way in of the kind “${kind}”`
      : "no dump that can be read, nor an endpoint, a feed or a prefix";
    throw new Problem(`${nameOf(source)} describes a dataset with ${what}.`, 422);
  }
  const feed = offer.feeds.find((each) => each.kind !== "tracings");
  const isFeed = offer.feeds.some((each) => each.kind === load.kind);
  return {
    load,
    follow: feed && !isFeed && !kind ? { kind: feed.kind, urls: [feed.url] } : undefined,
    label: offer.label,
    modified: offer.modified,
    interval: offer.interval,
    requests: requestsFor(load, offer, definition),
    basis: discovery.basis,
    announced: discovery.announced,
  };
}

/** Best first. */
function waysIn(offer: Offer, definition: Definition): Way[] {
  const { endpoint, prefixes, sitemaps, samples } = offer;
  const dumps = withoutVariants(offer.dumps);
  const feeds = offer.feeds.map(({ kind, url }): Way => ({ kind, urls: [url] }));
  // A feed source fetches just the listed records, where a dump would bring them all.
  const isFirst = ({ kind }: Way): boolean => kind === "tracings" || (kind === "activitystreams" && !!definition.iris);
  const canDereference =
    sitemaps.length + samples.length > 0 || (prefixes.length > 0 && (feeds.length === 0 || !!definition.iris));
  const ways: (Way | false)[] = [
    ...feeds.filter(isFirst),
    dumps.length > 0 && dumps.every((dump) => rankOf(dump) < Infinity) && { kind: "dump", urls: dumps },
    !!endpoint && { kind: "sparql", urls: [endpoint], graph: definition.graph ?? offer.graph },
    canDereference && {
      kind: "linked-data",
      urls: samples.length + sitemaps.length > 0 ? samples : prefixes,
      prefixes,
      sitemaps,
    },
    ...feeds,
  ];
  return ways.filter((way) => way !== false);
}

function requestsFor({ kind, urls }: Way, { entities, triples }: Offer, { iris }: Definition): number | undefined {
  if (kind === "dump") return urls.length;
  // A few more queries count the triples and look at blank nodes.
  if (kind === "sparql") return triples && Math.ceil(triples / PAGE_ROWS) + 4;
  return kind === "tracings" ? entities && Math.ceil(entities / 100) : (iris?.length ?? entities);
}

async function stillHolds({ basis }: Plan, fetcher: Fetcher): Promise<boolean> {
  const documents = Object.entries(basis);
  if (documents.some(([, { etag, lastModified }]) => !etag && !lastModified)) return false;
  for (const [url, validators] of documents) {
    const ask = { accept: ANYTHING, validators, allow: [404, 410] };
    if ((await fetcher.fetch(url, ask, ({ status }) => status)) !== 304) return false;
  }
  return true;
}
