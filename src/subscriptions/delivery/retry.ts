import { DAY, HOUR, MINUTE } from "../../base/duration.js";
import type { Schedule, Subscription } from "../../store/schema/delivery.js";

/** The last of these repeats. */
const DELAYS = [5000, 30_000, 2 * MINUTE, 10 * MINUTE, 30 * MINUTE, HOUR, 3 * HOUR, 6 * HOUR];
const PATIENCE = 7 * DAY;
const KEPT_PAUSED = 90 * DAY;
const REQUESTS_TO_AGREE = 3;
/** So that a run of edits is one mail. */
const BETWEEN_MAILS = 30_000;
const DIGEST_HOUR = 6;

/** However late a subscriber asks for it. */
export const LONGEST_RETRY = DAY;
/** No turn that `nextTurn` gives is further ahead. Digests have a day to spare, so that a small step adds none. */
export const LONGEST_WAITS: Record<Schedule, number> = {
  immediately: BETWEEN_MAILS,
  daily: 2 * DAY,
  weekly: 8 * DAY,
  monthly: 32 * DAY,
};

/** An attempt that failed. Its message is shown and stored, so it names no address. */
export class Failure extends Error {
  constructor(
    message: string,
    /** `isOurs`: the fault is on the operator's side, where no subscriber can mend it. */
    readonly advice: { isFinal?: boolean; isOurs?: boolean; retryAfter?: string | null } = {},
  ) {
    super(message);
  }
}

/** When to try again after so many failures in a row. The spread keeps subscribers of one host from returning together. */
function retryAt(now: Date, failures: number, retryAfter?: string | null): Date {
  const backoff = DELAYS[Math.min(failures, DELAYS.length) - 1]! * (1 + Math.random() / 5);
  const text = retryAfter ?? "";
  const asked = /^\d+$/.test(text) ? Number(text) * 1000 : Date.parse(text) - now.getTime();
  return new Date(now.getTime() + Math.max(backoff, Math.min(asked || 0, LONGEST_RETRY)));
}

export function afterFailure(subscription: Subscription, failure: Failure, now: Date): Partial<Subscription> {
  const { channel, state } = subscription;
  const failures = subscription.failures + 1;
  const failingSince = new Date(Math.min(Number(subscription.failingSince ?? now), Number(now)));
  const due = retryAt(now, failures, failure.advice.retryAfter);
  const failed = { failures, failingSince, error: failure.message, due, waiting: true };
  const { isFinal, isOurs } = failure.advice;
  // WebSub keeps a failing subscription until its lease ends, and verifies an intent once.
  if (channel === "websub") return isFinal || state === "unconfirmed" ? { expires: now } : failed;
  if (isOurs) return failed;
  if (state === "unconfirmed") return { ...failed, waiting: !isFinal && failures < REQUESTS_TO_AGREE };
  if (!isFinal && now.getTime() - failingSince.getTime() < PATIENCE) return failed;
  return { ...failed, state: "paused", expires: new Date(now.getTime() + KEPT_PAUSED) };
}

/** The earliest time for a subscriber's next message. */
export function nextTurn(
  { channel, schedule }: Pick<Subscription, "channel" | "schedule">,
  now: Date,
  hasSent: boolean,
): Date {
  if (schedule !== "immediately") return nextDigest(schedule, now);
  return new Date(now.getTime() + (hasSent && channel === "email" ? BETWEEN_MAILS : 0));
}

/** The next 06:00 UTC of any day, of a Monday, or of the first of a month. */
function nextDigest(schedule: Exclude<Schedule, "immediately">, now: Date): Date {
  const fits = (day: Date): boolean =>
    schedule === "daily" || (schedule === "weekly" ? day.getUTCDay() : day.getUTCDate()) === 1;
  const next = new Date(now);
  next.setUTCHours(DIGEST_HOUR, 0, 0, 0);
  while (next <= now || !fits(next)) next.setUTCDate(next.getUTCDate() + 1);
  return next;
}
