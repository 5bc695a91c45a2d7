import { DAY } from "../../base/duration.js";
import { drain } from "../records/drain.js";
import type { Queue } from "../records/queue.js";
import { isInScope, isListed, nearSuccessor, queueOf } from "../records/scope.js";
import { queueListed } from "../records/wanted.js";
import { type Crawl, sinceOf, type Source } from "../source.js";
import { type ActivityCursor, ActivityFeed, cursorAt } from "./activity-feed.js";
import type { Notice } from "./notice.js";

/** A feed that is sorted by date files a backdated notice deep among the others. So now and then it is read further back. */
const SWEEP = { every: 7 * DAY, depth: 90 * DAY };

export type FeedState = ActivityCursor & { swept?: number };

/** Someone else's feed: its notices say which records to fetch, and publishing works out the patches. */
export const activityStreams: Source<FeedState> = {
  async crawl(crawl) {
    const queue = queueOf(crawl);
    await queueListed(crawl, queue);
    await heedFeed(crawl, queue, crawl.way.urls[0]!);
    await drain(crawl, queue, { successor: nearSuccessor(crawl) });
  },

  async preview(crawl) {
    const { fetcher, way, log, note } = crawl;
    const feed = new ActivityFeed(fetcher, way.urls[0]!, { floor: sinceOf(crawl) }, log.clock, note);
    const named = new Set<string>();
    for await (const notices of feed.news()) for (const { iri } of notices) if (isInScope(crawl, iri)) named.add(iri);
    return { named: [...named], rows: async () => [] };
  },
};

/** Makes the records due that the feed has news of. */
export async function heedFeed(
  crawl: Crawl<FeedState>,
  queue: Queue,
  url: string,
  adapt = (notice: Notice): Notice => notice,
): Promise<void> {
  const { definition, fetcher, log, state } = crawl;
  const since = sinceOf(crawl);
  // Listed records are fetched once in any case, so the feed's past has nothing to add.
  const start = isListed(crawl) && !definition.prefixes && !since ? cursorAt(log.clock()) : { floor: since };
  const now = log.clock().getTime();
  let { swept = now, ...cursor }: FeedState = state ?? start;
  if (now - swept > SWEEP.every && cursor.floor !== undefined && !cursor.walk)
    [swept, cursor] = [now, { ...cursor, floor: Math.max(cursor.floor - SWEEP.depth, since ?? 0), watched: undefined }];
  const feed = new ActivityFeed(fetcher, url, cursor, log.clock, crawl.note);
  for await (const notices of feed.news()) {
    const recent = notices.filter(({ time, isLate }) => isLate || !time || !since || time.end.getTime() >= since);
    await queue.heed(recent.map(adapt), {
      takes: (iri) => isInScope(crawl, iri),
      isOpen: (notice) => feed.isOpen(notice),
    });
    if (feed.gap) await crawl.missed(feed.gap);
    feed.gap = undefined;
    await crawl.save({ ...feed.cursor, swept });
  }
}
