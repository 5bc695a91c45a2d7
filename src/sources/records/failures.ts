import type { Problem } from "../../base/problem.js";
import { counted } from "../../base/wording.js";
import { Transient } from "../../net/retry.js";
import type { FollowedRecord } from "../../store/schema/records.js";

/** This many failures in a row mean that the source should be left in peace. */
const STREAK = 25;
const NAMED = 20;

/** Tells a source that is down from records that are broken, and reports both. */
export class Failures {
  private answers = 0;
  private reported = 0;
  /** Failures since the last answer: of records that had not failed before, and of those that had. */
  private streak = { first: 0, repeated: 0 };
  private last?: Problem;

  constructor(private readonly note: (message: string) => void) {}

  get isOutage(): boolean {
    return this.streak.first >= STREAK;
  }

  /** Records that keep failing take turns from crawl to crawl. */
  canWait({ failures }: FollowedRecord): boolean {
    return failures > 0 && this.streak.repeated >= STREAK;
  }

  answered({ iri, due }: FollowedRecord): void {
    this.answers++;
    this.streak = { first: 0, repeated: 0 };
    if (due) this.report(`${iri} was not found. It counts as gone if the next crawl agrees.`);
  }

  /** `mayBeNoRecord` says that a wrong answer tells nothing about the source. */
  failed({ iri, failures }: FollowedRecord, error: Problem, mayBeNoRecord: boolean): void {
    this.last = error;
    if (failures > 0) this.streak.repeated++;
    else if (!mayBeNoRecord || error instanceof Transient || this.answers === 0) this.streak.first++;
    this.report(`${iri} failed${failures > 0 ? `, in ${failures + 1} crawls now` : ""}: ${error.message}`);
  }

  /** Throws if the crawl has failed. Without `mustAnswer`, something else has shown that the source is up. */
  conclude(mustAnswer: boolean): void {
    const { answers, reported, streak, last } = this;
    if (reported > NAMED) this.note(`${counted(reported, "record")} in all will be tried again.`);
    const count = streak.first + (mustAnswer ? streak.repeated : 0);
    if (!last || !(this.isOutage || (answers === 0 && count > 0))) return;
    const message = count > 1 ? `${count} records in a row could not be fetched. ${last.message}` : last.message;
    throw new Transient(message, last instanceof Transient ? last.retryAfter : 0);
  }

  private report(message: string): void {
    if (++this.reported <= NAMED) this.note(message);
  }
}
