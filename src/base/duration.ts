import { Problem } from "./problem.js";

export const [SECOND, MINUTE, HOUR, DAY] = [1000, 60_000, 3_600_000, 86_400_000];
/** Servers' clocks may differ by this much. A stored time that lies further ahead tells of a clock that has stepped back. */
export const CLOCK_SKEW = MINUTE;
const LONGEST = 36_525 * DAY;
const UNITS: [name: RegExp, milliseconds: number][] = [
  [/^(ms|milliseconds?)$/, 1],
  [/^(s|secs?|seconds?)$/, SECOND],
  [/^(m|mins?|minutes?)$/, MINUTE],
  [/^(h|hrs?|hours?)$/, HOUR],
  [/^(d|days?)$/, DAY],
  [/^(w|weeks?)$/, 7 * DAY],
];
const PART = /(\d{1,15}(?:\.\d{1,9})?) ?([a-z]+) ?/gy;

/** Reads `90s`, `1h 30m`, `2 days` or ISO 8601's `PT1H30M` as milliseconds. `name` says whose value it is. */
export function parseDuration(text: string, name: string): number {
  const plain = text.trim().toLowerCase().replace(/\s+/g, " ");
  if (/^p[^t]*[ym]|\d ?(months?|years?)/.test(plain))
    throw new Problem(`${name}: months and years have no fixed length. Write “${text}” in days, as P30D or 30d.`);
  const spelled = plain.replace(/^p([^t]*)t?/, "$1");
  const parts = [...spelled.matchAll(PART)];
  const total = parts.reduce(
    (sum, [, amount, unit]) => sum + Number(amount) * (UNITS.find(([pattern]) => pattern.test(unit!))?.[1] ?? NaN),
    0,
  );
  if (!spelled || parts.map(([part]) => part).join("") !== spelled || Number.isNaN(total))
    throw new Problem(`${name}: “${text.slice(0, 60)}” is not a duration. Write it as 30s, 5m, 12h, 7d or PT5M.`);
  if (total > LONGEST) throw new Problem(`${name}: “${text}” is longer than a hundred years.`);
  return Math.round(total);
}

/** As an `xsd:duration`, in the largest unit that divides it. */
export function formatDuration(milliseconds: number): string {
  if (milliseconds === 0 || milliseconds % MINUTE !== 0) return `PT${milliseconds / SECOND}S`;
  if (milliseconds % DAY === 0) return `P${milliseconds / DAY}D`;
  return milliseconds % HOUR === 0 ? `PT${milliseconds / HOUR}H` : `PT${milliseconds / MINUTE}M`;
}
