import { DAY, parseDuration } from "../../base/duration.js";
import { limits } from "../../base/limits.js";
import { messageOf } from "../../base/problem.js";
import type { Window } from "../../store/schema/streams.js";
import type { Tokens } from "./tokens.js";

export type Shape = Omit<Window, "source">;

const WEEK = 7 * DAY;
const FIRST_MONDAY = 4 * DAY;
const DEFAULT_STEP = 1000;

/** The last step at or before an instant. Steps are counted from the start of 1970, and weeks from a Monday. */
function lastStep({ step }: Shape, instant: number): number {
  const origin = step % WEEK === 0 ? FIRST_MONDAY : 0;
  return Math.floor((instant - origin) / step) * step + origin;
}

export function stepAfter(shape: Shape, instant: number): number {
  return lastStep(shape, instant) + shape.step;
}

/** As it stands at an instant, a window holds the times after `start`, up to and including `end`. */
export function boundsAt(shape: Shape, instant: number): { start: number; end: number } {
  const end = lastStep(shape, instant) - shape.offset;
  return { start: end - shape.range, end };
}

/** Reads `[RANGE d]` or `[FROM NOW-d TO NOW-d]`, either with `STEP d` or `SLIDE d`. */
export function readShape(tokens: Tokens): Shape & { isStepped: boolean } {
  const duration = (): number => {
    const { start } = tokens.peek();
    while (!["]", "STEP", "SLIDE", "TO", "{"].includes(tokens.peek().key) && tokens.peek().kind !== "end")
      tokens.take();
    try {
      return parseDuration(tokens.text.slice(start, tokens.peek(-1).end), "The window");
    } catch (error) {
      throw tokens.problem(start, messageOf(error));
    }
  };
  const ago = (): number => tokens.expect("NOW") && (tokens.accept("-") ? duration() : 0);

  const { start } = tokens.expect("[");
  let range: number;
  let offset = 0;
  if (tokens.accept("FROM")) {
    const from = ago();
    tokens.expect("TO");
    offset = ago();
    range = from - offset;
  } else if (tokens.accept("RANGE")) range = duration();
  else throw tokens.unexpected(tokens.peek(), "a window of time, such as [RANGE PT1H STEP PT5M]");
  const stated = tokens.accept("STEP", "SLIDE") && duration();
  tokens.expect("]");

  const step = stated ?? Math.min(range, DEFAULT_STEP);
  if (Math.min(range, step) < limits.windowMilliseconds)
    throw tokens.problem(start, `A window's range and step are at least ${limits.windowMilliseconds} ms.`, 422);
  return { range, step, offset, isStepped: stated !== undefined };
}
