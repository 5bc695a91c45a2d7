import { DAY } from "../base/duration.js";
import type { PeriodCount, Unit } from "../log/days.js";
import { dayOf, isoDay } from "./wording.js";

/** One bar of a chart. */
export interface Period {
  /** Its first and last day. */
  since: string;
  until: string;
  name: string;
}

export interface Scale {
  unit: Unit;
  periods: Period[];
}

const UNITS: [Unit, days: number][] = [
  ["day", 1],
  ["week", 7],
  ["month", 31],
  ["quarter", 92],
];
const MOST_BARS = 48;
const FEWEST_BARS = 12;

/** The first day of the period that lies some periods after that of an instant. Weeks start on Monday. */
function startOf(unit: Unit, instant: Date, later = 0): Date {
  const [year, month, day] = [instant.getUTCFullYear(), instant.getUTCMonth(), instant.getUTCDate()];
  const starts: Record<Unit, [number, number, number]> = {
    day: [year, month, day + later],
    week: [year, month, day - ((instant.getUTCDay() + 6) % 7) + 7 * later],
    month: [year, month + later, 1],
    quarter: [year, month - (month % 3) + 3 * later, 1],
    year: [year + later, 0, 1],
  };
  return new Date(Date.UTC(...starts[unit]));
}

function nameOf(unit: Unit, start: Date): string {
  const [day, year] = [dayOf(start, true), String(start.getUTCFullYear())];
  const quarter = `Q${start.getUTCMonth() / 3 + 1} ${year}`;
  return { day, week: `Week of ${day}`, month: day.slice(2), quarter, year }[unit];
}

/** The periods up to that of `end`. */
export function lastPeriods(unit: Unit, end: Date, count: number): Scale {
  const periods = Array.from({ length: count }, (_, index) => {
    const [start, next] = [startOf(unit, end, index - count + 1), startOf(unit, end, index - count + 2)];
    return { since: isoDay(start), until: isoDay(new Date(next.getTime() - DAY)), name: nameOf(unit, start) };
  });
  return { unit, periods };
}

/** The finest periods of which a chart can hold all from `start` to `end`. */
export function scaleFor(start: Date, end: Date): Scale {
  const days = (end.getTime() - start.getTime()) / DAY;
  const unit = UNITS.find(([, length]) => days / length <= MOST_BARS)?.[0] ?? "year";
  let count = FEWEST_BARS;
  while (count < 2 * MOST_BARS && startOf(unit, end, 1 - count) > start) count++;
  return lastPeriods(unit, end, count);
}

/** The sum for each period. */
export function seriesOf({ periods }: Scale, counts: PeriodCount[]): number[] {
  return periods.map(({ since }) => counts.reduce((sum, { start, count }) => sum + (start === since ? count : 0), 0));
}
