import { Problem } from "../../base/problem.js";
import { Spool } from "../../base/spool.js";
import { ATOM_TYPE } from "../../formats/renderings/atom.js";
import { nameOf, type Validators } from "../../net/answer.js";
import type { Fetcher } from "../../net/fetcher.js";
import type { Gap } from "../source.js";
import { type AtomPage, type Entry, readAtomPage } from "./atom-pages.js";
import { LoopFinder } from "./loops.js";
import { isAhead } from "./order.js";

export interface AtomCursor {
  validators?: Validators;
  /** The newest archive that has been read. */
  archive?: string;
  /** The keys of the last entries. */
  seen?: string[];
  /** Of the oldest of those, or of where to begin. */
  floor?: number;
  /** The times that some of them were given, by key. */
  mended?: Record<string, number>;
}

/** Reads an Atom feed back through its archives or pages (RFC 5005) to the cursor, and gives what is new in order. */
export class AtomFeed {
  /** It is known before any entry is given. */
  gap?: Gap;

  constructor(
    private readonly fetcher: Fetcher,
    private readonly url: string,
    /** It accounts for the entries that have been yielded. */
    public cursor: AtomCursor,
    private readonly now: () => Date,
    private readonly note: (message: string) => void,
  ) {}

  /** Moves the cursor to the present. */
  async skip(): Promise<void> {
    this.cursor = cursorAfter((await this.page(this.url))!);
  }

  /** Oldest first. An entry that arrives late brings all after it again, which leaves their triples as they were. */
  async *news(): AsyncGenerator<Entry[]> {
    const head = await this.page(this.url, this.cursor.validators);
    if (!head) return;
    const pages = new Spool<Entry>();
    try {
      await this.gather(head, pages);
      for (let index = pages.length - 1; index >= 0; index--) {
        for await (const entries of pages.batches(index, index + 1)) {
          this.cursor = placeOf(entries);
          yield entries;
        }
      }
      this.cursor = { ...this.cursor, ...cursorAfter(head) };
    } finally {
      pages.close();
    }
  }

  private async gather(head: AtomPage, pages: Spool<Entry>): Promise<void> {
    const { archive, floor = -Infinity } = this.cursor;
    const [seen, loops] = [new Set(this.cursor.seen), new LoopFinder()];
    const isPast = ({ key, time }: Entry): boolean => seen.has(key) || time.end.getTime() < floor;
    let later = new Set<string>();
    let [oldest, reachesBack]: [Date | undefined, boolean] = [undefined, false];
    for (let [page, url] = [head, this.url]; ; page = (await this.page(url))!) {
      const { entries, earlier } = page;
      const [firstSeen, keys] = [entries.findIndex(({ key }) => seen.has(key)), entries.map(({ key }) => key)];
      // An old entry among new ones may be backdated, and so is no sign that the place has been reached.
      const hasPast = entries.some(isPast);
      const isLast = hasPast && (seen.size === 0 || firstSeen >= 0 || entries.every(isPast));
      const start = isLast ? entries.findIndex((entry, index) => index > firstSeen && !isPast(entry)) : 0;
      pages.add(start < 0 ? [] : entries.slice(start).filter(({ key }) => !later.has(key)));
      [later, oldest, reachesBack] = [new Set(keys), entries[0]?.time.start ?? oldest, reachesBack || hasPast];
      if (isLast || (earlier && earlier === archive)) return;
      if (!earlier) break;
      // Patches that were applied without those before them would give a state that never was.
      if (loops.closesLoop(url, earlier, keys))
        throw new Problem(`The pages of ${nameOf(this.url)} run in a loop at ${nameOf(url)}.`, 502);
      url = earlier;
    }
    if (reachesBack || !oldest) return;
    this.gap = { until: oldest, isDoubtful: seen.size === 0 };
    if (seen.size > 0)
      this.note(
        `${nameOf(this.url)} no longer reaches back to the last entry that was read. Changes may have been missed.`,
      );
  }

  /** By time. An entry from the future, or a new one from before the cursor, goes by its place in the document. */
  private inOrder(entries: Entry[]): Entry[] {
    const { seen = [], floor = 0, mended = {} } = this.cursor;
    let latest = -Infinity;
    const placed = entries.map((entry): Entry => {
      const isBackdated = seen.length > 0 && latest >= floor && entry.time.end.getTime() < floor;
      const next = isBackdated || isAhead(entry.time, this.now()) ? Math.max(latest, floor) + 1 : undefined;
      const given = Object.hasOwn(mended, entry.key) ? mended[entry.key] : next;
      latest = Math.max(latest, given ?? entry.time.start.getTime());
      if (given === undefined) return entry;
      return { ...entry, isMended: true, time: { ...entry.time, start: new Date(given), end: new Date(given) } };
    });
    return placed.sort(
      (a, b) => a.time.start.getTime() - b.time.start.getTime() || (a.sequence ?? 0) - (b.sequence ?? 0),
    );
  }

  private async page(url: string, validators?: Validators): Promise<AtomPage | undefined> {
    const page = await this.fetcher.fetch(
      url,
      { accept: `${ATOM_TYPE}, application/xml;q=0.9, */*;q=0.1`, validators },
      (answer) => (answer.status === 304 ? undefined : readAtomPage(answer, this.now())),
    );
    return page && { ...page, entries: this.inOrder(page.entries) };
  }
}

function placeOf(entries: Entry[]): AtomCursor {
  if (!entries[0]) return {};
  const mended = entries.filter(({ isMended }) => isMended).map(({ key, time }) => [key, time.start.getTime()]);
  return {
    seen: entries.map(({ key }) => key),
    floor: entries[0].time.start.getTime(),
    mended: Object.fromEntries(mended),
  };
}

function cursorAfter({ validators, entries, earlier, isArchived }: AtomPage): AtomCursor {
  return { validators, archive: isArchived ? earlier : undefined, ...placeOf(entries) };
}
