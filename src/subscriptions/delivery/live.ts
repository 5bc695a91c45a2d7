import { LRUCache } from "lru-cache";
import { listDatasets, type Log, releaseTopic, type View, viewOf } from "../../log/datasets.js";
import { Signals } from "../../store/signals.js";
import { listsTouched } from "../reports/activities.js";
import type { Bookmark } from "./bookmark.js";
import { type Feed, listTopic } from "./feed.js";

export interface LiveEvent {
  id: Bookmark;
  data: string;
}

export interface Read {
  events: LiveEvent[];
  bookmark: Bookmark;
  more: boolean;
}

const BATCH = 200;
/** For a signal that was lost. */
const LOOK_IN_MS = 5000;
/** For what no release tells of, such as a list that was deleted. */
const RECHECK_MS = 60_000;

/** Follows feeds for any number of listeners. Only those that a release concerns wake, and they share their reads. */
export class Live {
  private readonly signals = new Signals();
  private readonly reads = new LRUCache<string, Promise<Read>>({ max: 32, ttl: 2000, ttlAutopurge: true });
  private readonly views = new LRUCache<string, Promise<View>>({ max: 1000, ttl: 2000 });
  private readonly heads = new Map<number, number>();
  private listListeners = 0;

  constructor(private readonly log: Log & { stopping: AbortSignal }) {
    void this.relay();
  }

  view(name: string): Promise<View> {
    const view = this.views.get(name) ?? viewOf(this.log.store.db, name);
    this.views.set(name, view, { noUpdateTTL: true });
    return view;
  }

  async *follow(feed: Feed, bookmark: Bookmark, stop: AbortSignal): AsyncGenerator<Read> {
    if (feed.isList) this.listListeners++;
    // They may be older than the listener's bookmark.
    this.views.clear();
    try {
      for await (const _ of this.signals.watch([feed.topic], stop, RECHECK_MS)) {
        for (let more = true; more && !stop.aborted;) {
          const read = await this.read(feed, bookmark);
          ({ bookmark, more } = read);
          yield read;
        }
      }
    } finally {
      if (feed.isList) this.listListeners--;
    }
  }

  private read(feed: Feed, after: Bookmark): Promise<Read> {
    const key = `${feed.key} ${after}`;
    const read =
      this.reads.get(key) ??
      feed.next(after, BATCH).then(({ changes, ...rest }) => ({
        events: changes.map(({ bookmark, document }) => ({ id: bookmark, data: JSON.stringify(document) })),
        ...rest,
      }));
    this.reads.set(key, read, { noUpdateTTL: true });
    return read;
  }

  private async relay(): Promise<void> {
    const { store, stopping, report } = this.log;
    for await (const _ of store.signals.watch([releaseTopic()], stopping, LOOK_IN_MS)) await this.wake().catch(report);
  }

  private async wake(): Promise<void> {
    const { db } = this.log.store;
    for (const dataset of await listDatasets(db)) {
      const range = { after: this.heads.get(dataset.id) ?? 0, until: dataset.head };
      if (range.after === range.until) continue;
      const lists = this.listListeners > 0 ? await listsTouched({ db, dataset }, range) : [];
      this.heads.set(dataset.id, dataset.head);
      this.views.clear();
      this.reads.clear();
      for (const topic of [releaseTopic(dataset.name), ...lists.map(listTopic)]) await this.signals.send(topic);
    }
  }
}
