import { sha256 } from "../../base/hash.js";
import type { Notice } from "./notice.js";

/** Enough that some are left in a feed that withdraws an entity's earlier notice. */
const LANDMARKS = 20;
/** How many pages of old notices are read in search of a landmark. */
const MOST_PAGES = 100;

function markOf({ type, iri, time }: Notice): string {
  return sha256(`${type} ${iri} ${time?.start.getTime()}`).slice(0, 12);
}

/** The notices at a feed's newest end, by which the next walk knows the place. */
export function landmarksOf(newestFirst: Notice[], earlier: string[] = []): string[] {
  return [...new Set([...newestFirst.slice(0, LANDMARKS).map(markOf), ...earlier])].slice(0, LANDMARKS);
}

/** Finds the notices that were added since the last walk, but are dated before its end. Pages come newest first. */
export class Latecomers {
  private readonly landmarks: Set<string>;
  private suspects: Notice[] = [];
  private pages = 0;
  private hasMet = false;

  constructor(
    landmarks: string[] | undefined,
    /** The latest time that the last walk saw. */
    private readonly known: number,
  ) {
    this.landmarks = new Set(landmarks);
  }

  /** Old notices have been read, and only a page further back can tell whether they are news. */
  get isInDoubt(): boolean {
    return this.suspects.length > 0 && this.pages < MOST_PAGES;
  }

  /** On a walk towards older pages. Suspects are given once a landmark shows that they stand after it. */
  walkingBack(notices: Notice[]): Notice[] {
    if (this.hasMet || this.landmarks.size === 0) return [];
    const backdated = this.backdated(notices);
    if (backdated.length > 0) this.pages++;
    this.suspects.push(...backdated);
    return this.hasMet ? this.suspects.splice(0) : [];
  }

  walkingOn(notices: Notice[]): Notice[] {
    const backdated = this.backdated(notices);
    return this.hasMet ? backdated : [];
  }

  private backdated(notices: Notice[]): Notice[] {
    const landmark = notices.findIndex((notice) => this.landmarks.has(markOf(notice)));
    this.hasMet ||= landmark >= 0;
    return notices
      .slice(0, landmark < 0 ? undefined : landmark)
      .filter(({ time }) => time && time.start.getTime() < this.known)
      .map((notice) => ({ ...notice, isLate: true }));
  }
}
