import { z } from "zod";
import { unescapeMarkup } from "../../formats/syntax/markup.js";
import type { Validators } from "../../net/answer.js";
import type { Fetcher } from "../../net/fetcher.js";
import { Diverged, type Feed } from "../../replica/feed.js";
import type { OfferedFeed } from "../discovery/index.js";
import { ActivityFeed, cursorAt } from "../feeds/activity-feed.js";
import { AtomFeed } from "../feeds/atom-feed.js";
import { changeOf, upstreamFeed } from "../mirror/upstream.js";

/** A change, as far as its feed tells of it. */
export interface Sighting {
  time?: string;
  type: string;
  iri?: string;
  summary?: string;
  successors?: string[];
  sequence?: number;
}

interface LookOptions {
  since?: Date;
  onNotice(message: string): void;
}

/** Gives what is new since it was last called. Its first call gives only what there is from `since` on. */
type Look = () => AsyncIterable<Sighting>;

export const LOOKS: Record<OfferedFeed["kind"], (fetcher: Fetcher, url: string, options: LookOptions) => Look> = {
  tracings(fetcher, url, { since }) {
    const feed = upstreamFeed(fetcher, url);
    let [cursor, validators] = [] as [number?, Validators?];
    return async function* () {
      const fresh = await changeOf(fetcher, feed, validators);
      if (!fresh) return;
      const { head } = await feed.dataset();
      cursor ??= since ? head - (await countSince(feed, since, head)) : head;
      if (head < cursor) throw new Diverged(`${feed.url} has gone back from sequence ${cursor} to ${head}.`, 409);
      for await (const activities of feed.activities(cursor, head)) {
        for (const { type, published, object, target, sequence, summary } of activities) {
          const successors = target && [target].flat().map(({ id }) => id);
          yield { time: published, type, iri: object.id, summary: textOf(summary), successors, sequence };
          cursor = sequence;
        }
      }
      validators = fresh;
    };
  },

  activitystreams(fetcher, url, { since, onNotice }) {
    const now = (): Date => new Date();
    const feed = new ActivityFeed(fetcher, url, since ? { floor: since.getTime() } : cursorAt(now()), now, onNotice);
    /** Notices come again, so each is remembered with its time until the cursor has left it behind. */
    const seen = new Map<string, number>();
    let started = false;
    return async function* () {
      const before = feed.cursor;
      const pages = [];
      try {
        // The first look may end above the cursor that it leaves, so a second one reads down to that.
        for (let look = 0; look < (started ? 1 : 2); look++) {
          if (look > 0) feed.cursor = { ...feed.cursor, watched: undefined };
          for await (const notices of feed.news()) pages.push(notices);
        }
      } catch (error) {
        feed.cursor = before;
        throw error;
      }
      const notices = pages
        .flat()
        .reverse()
        .sort((a, b) => (a.time?.start.getTime() ?? 0) - (b.time?.start.getTime() ?? 0));
      for (const { iri, type, time, name, successors } of notices) {
        const [key, end] = [`${type} ${iri} ${time?.start.getTime()}`, time?.end.getTime() ?? Infinity];
        const isNews = !seen.has(key) && (started || end >= (since?.getTime() ?? NaN));
        seen.set(key, end);
        const when = time?.start.toISOString().slice(0, time.wholeDay ? 10 : undefined);
        if (isNews)
          yield { time: when, type, iri, summary: name, successors: successors.length > 0 ? successors : undefined };
      }
      for (const [key, end] of seen) if (end < (feed.cursor.floor ?? 0)) seen.delete(key);
      started = true;
    };
  },

  atom(fetcher, url, { since, onNotice }) {
    const feed = new AtomFeed(fetcher, url, { floor: since?.getTime() }, () => new Date(), onNotice);
    let started = !!since;
    return async function* () {
      if (!started) await feed.skip();
      started = true;
      const seen = new Set(feed.cursor.seen);
      for await (const entries of feed.news()) {
        for (const { key, time, title, category, about, alternate, data, sequence } of entries) {
          const codes = [...new Set(data?.map(({ code }) => code))].join();
          const type = category ?? (codes === "A" ? "Add" : codes === "D" ? "Remove" : "Update");
          const iri = about ?? (data ? undefined : alternate);
          if (!seen.has(key)) yield { time: time.start.toISOString(), type, iri, summary: title, sequence };
        }
      }
    };
  },
};

function countSince(feed: Feed, since: Date, until: number): Promise<number> {
  const query = { since: new Date(since.getTime() - 1).toISOString(), until };
  return feed.json("/history", query, z.object({ totalItems: z.int() }), ({ totalItems }) => totalItems);
}

/** An activity's summary is HTML. */
function textOf(summary: unknown): string | undefined {
  return typeof summary === "string" ? unescapeMarkup(summary) : undefined;
}
