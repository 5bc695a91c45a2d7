import { DAY } from "../../base/duration.js";
import { limits } from "../../base/limits.js";
import { Problem } from "../../base/problem.js";
import type { Validators } from "../../net/answer.js";
import { iriIn, isUnder, timeOf } from "../feeds/notice.js";
import { readSitemap, type Sitemap, SITEMAP_TYPES } from "../sitemap.js";
import type { Crawl, Source } from "../source.js";
import { drain } from "./drain.js";
import type { Queue } from "./queue.js";
import { isDocumentAddress } from "./record-document.js";
import { isListed, nearSuccessor, queueOf } from "./scope.js";
import { queueListed } from "./wanted.js";

interface KnownSitemap {
  validators: Validators;
  members: string[];
  records: number;
}

interface LinkedDataState {
  sitemaps: Record<string, KnownSitemap>;
  /** A round of all the records has begun, and the next crawl goes on with it. */
  isMidway?: boolean;
}

/** Dereferences the IRIs of a list, of sitemaps, or those that links lead to within a prefix. */
export const linkedData: Source<LinkedDataState> = {
  async crawl(crawl) {
    const { definition, way } = crawl;
    const queue = queueOf(crawl);
    const state = crawl.state ?? { sitemaps: {} };
    if (!state.isMidway) await queue.renew();
    await crawl.save({ ...state, isMidway: true });
    await queueListed(crawl, queue);

    const prefixes = definition.prefixes ?? way.prefixes ?? [];
    const explores = !isListed(crawl) || !!definition.prefixes;
    const sitemaps = explores ? await readSitemaps(crawl, queue, state.sitemaps, prefixes) : {};
    await crawl.save({ sitemaps, isMidway: true });
    const followsLinks = explores && !Object.values(sitemaps).some(({ records }) => records > 0);
    const within = prefixes.length > 0 ? prefixes : way.urls.map((url) => url.replace(/[^/#]*$/, ""));
    if (followsLinks) {
      const starts = way.urls.filter((iri) => isDocumentAddress(iri) || isUnder(within, iri));
      await queue.add(
        (starts.length > 0 ? starts : within).map((iri) => ({ iri, isDocument: isDocumentAddress(iri) })),
      );
    }
    await drain(crawl, queue, {
      successor: nearSuccessor(crawl),
      link: followsLinks ? (iri) => isUnder(within, iri) : undefined,
      mustAnswer: Object.keys(sitemaps).length === 0,
      onRound: () => crawl.save({ sitemaps }),
    });
  },
};

async function readSitemaps(
  crawl: Crawl,
  queue: Queue,
  known: Record<string, KnownSitemap>,
  prefixes: string[],
): Promise<Record<string, KnownSitemap>> {
  const found: Record<string, KnownSitemap> = {};
  const urls = new Set(crawl.way.sitemaps);
  for (const url of urls) {
    if (urls.size > limits.followedSitemaps)
      throw new Problem(`${crawl.way.sitemaps![0]} leads to more than ${limits.followedSitemaps} sitemaps.`, 413);
    const fresh = await crawl.fetcher.fetch(
      url,
      { accept: SITEMAP_TYPES, validators: known[url]?.validators },
      async (answer) =>
        answer.status === 304 ? undefined : { validators: answer.validators, sitemap: await readSitemap(answer) },
    );
    found[url] = fresh
      ? {
          validators: fresh.validators,
          members: fresh.sitemap.sitemaps,
          records: await heedSitemap(crawl, queue, url, fresh.sitemap, prefixes),
        }
      : known[url]!;
    for (const member of found[url].members) urls.add(member);
  }
  for (const url of Object.keys(known)) if (!urls.has(url)) await queue.unlist(url, []);
  return found;
}

/** A record with a `lastmod` is fetched when that changes, and any other in every round. */
async function heedSitemap(
  { log }: Crawl,
  queue: Queue,
  url: string,
  { urls }: Sitemap,
  prefixes: string[],
): Promise<number> {
  const notices = urls.flatMap(({ loc, lastmod }) => {
    const [iri, stated] = [iriIn(loc, url), timeOf(lastmod)];
    if (!iri || (prefixes.length > 0 && !isUnder(prefixes, iri))) return [];
    // Until a day is over everywhere, the record may change again under the same date.
    const isOver = stated && stated.end.getTime() + (stated.wholeDay ? DAY : 0) <= log.clock().getTime();
    return {
      iri,
      isDocument: isDocumentAddress(iri),
      sitemap: url,
      type: "Update",
      time: isOver ? stated : undefined,
      successors: [],
    };
  });
  await queue.unlist(
    url,
    notices.map(({ iri }) => iri),
  );
  await queue.heed(notices, { takes: () => true, isOpen: () => false });
  return notices.length;
}
