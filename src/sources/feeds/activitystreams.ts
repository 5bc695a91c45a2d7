import type { Crawl, Source } from "../source.js";
import { type ActivityCursor, ActivityFeed, cursorAt } from "./activity-feed.js";
import { drain } from "../records/drain.js";
import type { Notice } from "./notice.js";
import type { Queue } from "../records/queue.js";
import { isInScope, isListed, nearSuccessor, queueOf } from "../records/scope.js";
import { queueListed } from "../records/wanted.js";

/** Someone else's feed: its notices say which records to fetch, and publishing works out the patches. */
export const activityStreams: Source<ActivityCursor> = {
  async crawl(crawl) {
    const queue = queueOf(crawl);
    await queueListed(crawl, queue);
    await heedFeed(crawl, queue, crawl.way.urls[0]!);
    await drain(crawl, queue, { successor: nearSuccessor(crawl) });
  },
};

/** Makes the records due that the feed has news of. */
export async function heedFeed(
  crawl: Crawl<ActivityCursor>,
  queue: Queue,
  url: string,
  adapt = (notice: Notice): Notice => notice,
): Promise<void> {
  const { definition, fetcher, log, state, way } = crawl;
  const since = way.since ? Date.parse(way.since) : undefined;
  // Listed records are fetched once in any case, so the feed's past has nothing to add.
  const start = isListed(crawl) && !definition.prefixes && !since ? cursorAt(log.clock()) : { floor: since };
  const feed = new ActivityFeed(fetcher, url, state ?? start, log.clock, crawl.note);
  for await (const notices of feed.news()) {
    const recent = notices.filter(({ time }) => !time || !since || time.end.getTime() >= since);
    await queue.heed(recent.map(adapt), {
      takes: (iri) => isInScope(crawl, iri),
      isOpen: (notice) => feed.isOpen(notice),
    });
    await crawl.save(feed.cursor);
  }
}
