import { DAY, MINUTE } from "../../base/duration.js";
import type { Period } from "../../base/time.js";
import type { Notice } from "./notice.js";

export type Order = "newest first" | "oldest first";

export function orderOf(notices: Pick<Notice, "time">[]): Order | undefined {
  const times = notices.flatMap(({ time }) => time?.start.getTime() ?? []);
  // By the majority of steps, so that one notice out of place decides nothing.
  const rising = times.slice(1).reduce((sum, time, index) => sum + Math.sign(time - times[index]!), 0);
  return rising === 0 ? undefined : rising > 0 ? "oldest first" : "newest first";
}

/**
 * A notice from the future would outrank all later ones of its entity, so it takes its time from its place on the page.
 * The newest come first.
 */
export function withMendedTimes(notices: Notice[], now: Date): Notice[] {
  const isMistyped = ({ time }: Notice): boolean => !!time && time.start.getTime() > now.getTime() + DAY;
  const isDated = (notice: Notice): boolean => !!notice.time && !isMistyped(notice);
  let earlier = notices.findLast(isDated)?.time;
  let step = -1;
  const mended = notices.toReversed().map((notice) => {
    if (isDated(notice)) [earlier, step] = [notice.time, 0];
    if (!isMistyped(notice)) return notice;
    if (step >= 0) step++;
    return { ...notice, time: earlier && { ...earlier, start: new Date(earlier.start.getTime() + step) } };
  });
  return mended.reverse();
}

/** By more than two clocks differ. */
export function isAhead({ start }: Period, now: Date): boolean {
  return start.getTime() > now.getTime() + 5 * MINUTE;
}
