import { DAY, HOUR, MINUTE, parseDuration, SECOND } from "../../base/duration.js";
import { Problem } from "../../base/problem.js";
import { counted } from "../../base/wording.js";
import type { Definition, Plan } from "../../store/schema/crawls.js";

/** Milliseconds by the words of a sitemap's `changefreq`. 0 is never. */
export const INTERVALS = new Map([
  ["always", 10 * MINUTE],
  ["hourly", HOUR],
  ["daily", DAY],
  ["weekly", 7 * DAY],
  ["monthly", 30 * DAY],
  ["yearly", 365 * DAY],
  ["never", 0],
]);

export function parseInterval(text: string): number {
  const named = INTERVALS.get(text.trim().toLowerCase());
  const interval = named ?? parseDuration(text, "--every");
  if (named === undefined && interval < SECOND) throw new Problem(`--every: “${text}” is less than a second.`);
  return interval;
}

/** Milliseconds between crawls. 0 is never. */
export function intervalOf({ every }: Definition, plan: Plan | null | undefined): number {
  return every ? parseInterval(every) : (plan?.interval ?? DAY);
}

const UNITS = [
  ["day", DAY],
  ["hour", HOUR],
  ["minute", MINUTE],
  ["second", SECOND],
] as const;

/** In the longest unit that measures it exactly, or that it holds five times. */
export function spellTime(milliseconds: number): string {
  const [name, length] = UNITS.find(([, unit]) => milliseconds % unit === 0 || milliseconds >= 5 * unit) ?? UNITS[3];
  return counted(Math.ceil(milliseconds / length), name);
}
