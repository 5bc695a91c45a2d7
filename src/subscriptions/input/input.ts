import { Problem } from "../../base/problem.js";
import { Entries } from "../matching/entries.js";

const MOST_NAMED = 100;

/** What has been read from a cataloger's files. */
export class Input {
  readonly entries = new Entries();
  /** The first of the rows and records that were left out, each with its place and cause. */
  readonly skipped: string[] = [];
  skippedCount = 0;

  requireEntries(): void {
    if (this.entries.size > 0) return;
    const cause = this.skipped[0] ? ` Left out: ${this.skipped[0]}` : "";
    throw new Problem(`The input has no identifier, heading or link to watch.${cause}`, 422);
  }

  skip(message: string): void {
    if (++this.skippedCount <= MOST_NAMED) this.skipped.push(message);
  }
}
