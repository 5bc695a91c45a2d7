import type { Fetcher } from "../../net/fetcher.js";
import { isUnder } from "../feeds/notice.js";
import type { Crawl } from "../source.js";
import { Queue, type Seed } from "./queue.js";

/** One per crawl, like the fetcher, so that a load and the feed after it do not count one 404 twice. */
const queues = new WeakMap<Fetcher, Queue>();

export function queueOf({ fetcher, log, name }: Crawl): Queue {
  const queue = queues.get(fetcher) ?? new Queue(log.store.db, name);
  queues.set(fetcher, queue);
  return queue;
}

export function isListed({ definition: { iris, watchlists, open } }: Crawl): boolean {
  return !!(iris ?? watchlists ?? open);
}

/** Whether an entity is kept though no list names it. */
export function isInScope(crawl: Crawl, iri: string): boolean {
  const { prefixes } = crawl.definition;
  return prefixes ? isUnder(prefixes, iri) : !isListed(crawl);
}

/** A successor is taken in from the same host, so that no record can send the harvest elsewhere. */
export function nearSuccessor(crawl: Crawl): (iri: string, of: string) => Seed | undefined {
  const hostOf = (iri: string): string => URL.parse(iri)?.host ?? iri;
  const isKept = (iri: string): boolean => isListed(crawl) || isInScope(crawl, iri);
  return (iri, of) => (hostOf(iri) === hostOf(of) && isKept(iri) ? { iri } : undefined);
}
