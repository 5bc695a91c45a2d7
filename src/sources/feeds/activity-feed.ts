import { isDeepStrictEqual } from "node:util";
import { DAY } from "../../base/duration.js";
import { counted } from "../../base/wording.js";
import { nameOf, type Validators } from "../../net/answer.js";
import type { Fetcher } from "../../net/fetcher.js";
import { Refusal } from "../../net/retry.js";
import type { Gap } from "../source.js";
import { ACTIVITY_STREAMS, type ActivityPage, readActivityPage } from "./activity-pages.js";
import { landmarksOf, Latecomers } from "./latecomers.js";
import { LoopFinder } from "./loops.js";
import type { Notice } from "./notice.js";
import { type Order, orderOf, withMendedTimes } from "./order.js";

/** Documents, by address, of which one changes whenever the feed does. */
type Watched = Record<string, Validators>;

interface Walk {
  /** The page to read next. */
  at: string;
  by: "next" | "prev";
  watched: Watched;
  /** The latest time so far. */
  newest?: number;
  wholeDays?: boolean;
  landmarks?: string[];
}

/** Where a reader stands. Times are the feed's own, in milliseconds. */
export interface ActivityCursor {
  order?: Order;
  /** Earlier notices have all been read. */
  floor?: number;
  newest?: number;
  watched?: Watched;
  /** The last page of a feed that has the oldest first. */
  end?: string;
  /** The notices that were at its newest end. */
  landmarks?: string[];
  /** The last walk ran into an empty page before it reached them. */
  wasCutShort?: boolean;
  /** A walk that is under way. */
  walk?: Walk;
}

/** Writers commit out of order, so the last minutes are read again. */
const OVERLAP = 300_000;

/** A cursor that leaves the feed's past aside. It starts a day early, since the feed has its own clock. */
export function cursorAt(now: Date): ActivityCursor {
  return { floor: now.getTime() - DAY };
}

/**
 * Reads a feed from its newest end back to the cursor. In that direction, pages that shift during the walk repeat
 * notices and skip none. So a notice may come again, in one walk or the next.
 */
export class ActivityFeed {
  gap?: Gap;

  constructor(
    private readonly fetcher: Fetcher,
    private readonly url: string,
    /** It accounts for the notices that have been yielded. */
    public cursor: ActivityCursor,
    private readonly now: () => Date,
    private readonly note: (message: string) => void,
  ) {}

  /** A page at a time, each with its newest notice first. */
  async *news(): AsyncGenerator<Notice[]> {
    const { walk } = this.cursor;
    const resumed = walk && (await this.pageIfThere(walk.at));
    if (resumed) yield* this.walk(resumed, walk);
    const changed = await this.changedPages();
    if (changed) yield* this.walk(...(await this.start(changed)));
  }

  /** Whether more may yet be said under a notice's date, in the very same words. */
  isOpen({ time }: Notice): boolean {
    const newest = Math.max(this.cursor.walk?.newest ?? 0, this.cursor.newest ?? 0);
    return !time || (time.wholeDay && time.end.getTime() >= newest);
  }

  /** Undefined when nothing has changed. */
  private async changedPages(): Promise<Map<string, ActivityPage> | undefined> {
    if (!this.cursor.watched) return new Map();
    for (const [url, validators] of Object.entries(this.cursor.watched)) {
      const ask = { accept: ACTIVITY_STREAMS, validators, allow: [404, 410] };
      const found = await this.fetcher.fetch(
        url,
        ask,
        async (answer): Promise<[string, ActivityPage][] | undefined> => {
          if (answer.status === 304) return undefined;
          return answer.status < 400 ? [[url, await readActivityPage(url, answer)]] : [];
        },
      );
      if (found) return new Map(found);
    }
    return undefined;
  }

  private async start(known: Map<string, ActivityPage>): Promise<[ActivityPage, Walk]> {
    const page = async (url: string): Promise<ActivityPage> => {
      if (!known.has(url)) known.set(url, await this.page(url));
      return known.get(url)!;
    };
    const from = (start: ActivityPage, by: Walk["by"], ...watched: ActivityPage[]): [ActivityPage, Walk] => [
      start,
      { at: start.url, by, watched: Object.fromEntries(watched.map(({ url, validators }) => [url, validators])) },
    ];
    const entry = await page(this.url);
    const [first, last] = entry.isPage ? [entry.url, undefined] : [entry.first, entry.last];
    if (!first) return last ? from(await page(last), "prev", entry, await page(last)) : from(entry, "next", entry);

    if (!this.cursor.order && (await page(first)).next) {
      const { notices } = await page(first);
      const order = orderOf(notices) ?? (last ? orderOf([...notices, ...(await page(last)).notices]) : undefined);
      this.cursor = { ...this.cursor, order };
    }
    if (this.cursor.order !== "oldest first") {
      const top = await page(first);
      if (/[/=][01](\.json(ld)?)?$/.test(first)) return from(top, "next", top);
      // A page that is bounded by a time stays as it is, and the entry point names a new one.
      return /[?&]until=/.test(first) && !entry.isPage ? from(top, "next", entry) : from(top, "next", entry, top);
    }
    const end = last && (await page(last));
    if (end && end.prev && !end.next) return from(end, "prev", end);
    const remembered = this.cursor.end && (known.get(this.cursor.end) ?? (await this.pageIfThere(this.cursor.end)));
    const back = remembered && (await this.backToFloor(remembered));
    // A page that starts after all that has been read may have let some notices slip to the one before it.
    const begins = back ? back.notices[0]?.time?.start.getTime() : undefined;
    return from(back && (begins ?? Infinity) <= (this.cursor.newest ?? Infinity) ? back : await page(first), "next");
  }

  /** Notices that were to come after a page may have moved before it. */
  private async backToFloor(start: ActivityPage): Promise<ActivityPage> {
    let page = start;
    for (const seen = new Set<string>(); page.prev && !seen.has(page.prev) && !this.isOld(page.notices[0]);) {
      seen.add(page.prev);
      page = await this.page(page.prev);
    }
    return page;
  }

  private async *walk(start: ActivityPage, begun: Walk): AsyncGenerator<Notice[]> {
    const [loops, name] = [new LoopFinder(), nameOf(this.url)];
    const floor = this.cursor.floor ?? -Infinity;
    const known = this.cursor.newest ?? Infinity;
    const latecomers = new Latecomers(this.cursor.landmarks, known);
    let [reachesKnown, hasShifted] = [false, false];
    let oldest: Date | undefined;
    for (let [page, walk] = [start, begun]; ;) {
      if (page.unreadable > 0) this.note(`${nameOf(page.url)} has ${counted(page.unreadable, "item")} with no object.`);
      const order =
        walk.by === "prev" ? "oldest first" : (this.cursor.order ?? orderOf([...start.notices, ...page.notices]));
      const asWritten = order === "newest first" ? page.notices : page.notices.toReversed();
      const notices = withMendedTimes(asWritten, this.now());
      const goesBack = walk.by === "prev" || order === "newest first";
      // Libris links its last page to itself, or goes on to an empty one.
      const isLast = page[walk.by] === page.url || (notices.length === 0 && order !== "oldest first");
      // One notice that is out of place must not end the walk.
      const isPastFloor = goesBack && notices.length > 0 && notices.slice(-2).every((notice) => this.isOld(notice));
      const late = goesBack ? latecomers.walkingBack(asWritten) : latecomers.walkingOn(asWritten);
      const further = isLast || (isPastFloor && !latecomers.isInDoubt) ? undefined : page[walk.by];
      oldest = notices.at(-1)?.time?.start ?? oldest;
      reachesKnown ||= notices.some(({ time }) => (time?.start.getTime() ?? 0) <= known);
      const isLoop =
        !!further &&
        loops.closesLoop(
          page.url,
          further,
          notices.map(({ iri, time }) => iri + time?.start.getTime()),
        );

      const landmarks = (goesBack && walk.landmarks) || landmarksOf(asWritten, this.cursor.landmarks);
      walk = { ...this.past(walk, notices), at: further ?? page.url, landmarks };
      this.cursor = { ...this.cursor, order: page !== start || page.next ? order : this.cursor.order, walk };
      const goesForward = !goesBack && this.cursor.order === "oldest first";
      const isAtOldest = goesBack ? !further : page === start && notices.length > 0;
      const endsEarly = isAtOldest && !reachesKnown && known < Infinity;
      // An empty page may be a passing fault, so it is believed only the second time.
      const isCutShort = endsEarly && notices.length === 0 && !(this.cursor.wasCutShort && oldest);
      if (endsEarly && !isCutShort && oldest) this.gap = { until: oldest, isDoubtful: false };
      if (isAtOldest && known === Infinity && oldest && oldest.getTime() > floor)
        this.gap = { until: oldest, isDoubtful: true };
      if (isCutShort) this.cursor = { ...this.cursor, wasCutShort: true };
      if (isLoop)
        this.note(`The pages of ${name} run in a loop at ${nameOf(page.url)}. Any that lie beyond were not read.`);
      if (endsEarly)
        this.note(`${name} no longer reaches back to the last notice that was read. Changes may have been missed.`);
      if (isLoop || hasShifted || isCutShort || (further && latecomers.isInDoubt)) this.holdBack();
      else if (!further || goesForward) this.finish(walk, goesBack ? undefined : page);
      if (further && goesForward) this.holdBack();
      yield [...notices.filter(({ time }) => !time || time.end.getTime() >= floor), ...late];
      if (isLoop || !further) return;
      const next = await this.page(further);
      if (goesForward) hasShifted ||= await this.hasShifted(page);
      page = next;
    }
  }

  /** The next look walks again from where the cursor stands, even if the feed is unchanged. */
  private holdBack(): void {
    this.cursor = { ...this.cursor, walk: undefined, watched: undefined };
  }

  /** Whether notices have moved into a page since it was read, out of the one after it. */
  private hasShifted({ url, validators, notices }: ActivityPage): Promise<boolean> {
    return this.fetcher.fetch(
      url,
      { accept: ACTIVITY_STREAMS, validators },
      async (answer) =>
        answer.status !== 304 &&
        !isDeepStrictEqual((await readActivityPage(url, answer)).notices.at(-1), notices.at(-1)),
    );
  }

  /** A mistyped year must not carry the cursor past all that is to come. */
  private past(walk: Walk, notices: Notice[]): Walk {
    let { newest, wholeDays } = walk;
    for (const { time } of notices) {
      if (!time || time.start > this.now() || time.start.getTime() <= (newest ?? -Infinity)) continue;
      [newest, wholeDays] = [time.start.getTime(), time.wholeDay];
    }
    return { ...walk, newest, wholeDays };
  }

  /** `end` is where a walk towards newer notices stopped. */
  private finish({ watched, newest, wholeDays, landmarks }: Walk, end?: ActivityPage): void {
    const { order, floor, newest: before } = this.cursor;
    // Within a day, notices may change places during a walk. So such days are read twice, up to a week of them.
    const floorBelow = (time: number): number =>
      wholeDays ? Math.max(Math.min(before ?? time - DAY, time), time - 7 * DAY) : time - OVERLAP;
    this.cursor = {
      order,
      newest: newest ?? before,
      floor: newest === undefined ? floor : floorBelow(newest),
      watched: end ? { ...(order ? {} : watched), [end.url]: end.validators } : watched,
      end: order && end?.url,
      landmarks,
    };
  }

  private isOld(notice: Notice | undefined): boolean {
    return !!notice?.time && notice.time.end.getTime() < (this.cursor.floor ?? -Infinity);
  }

  private page(url: string): Promise<ActivityPage> {
    return this.fetcher.fetch(url, { accept: ACTIVITY_STREAMS }, (answer) => readActivityPage(url, answer));
  }

  private pageIfThere(url: string): Promise<ActivityPage | undefined> {
    return this.page(url).catch((error: unknown) => {
      if (error instanceof Refusal && (error.httpStatus === 404 || error.httpStatus === 410)) return undefined;
      throw error;
    });
  }
}
