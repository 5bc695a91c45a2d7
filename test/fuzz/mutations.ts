import * as fc from "fast-check";
import { expect } from "vitest";
import { Problem } from "../../src/base/problem.js";

/** What means something to one parser or another, or to a database. */
const MARKS = [
  ..."<>\"'\\/&#;,|.:@^_-=[](){}?*+% \t\n\r\0\x1d\x1e\x1f\x7f09aAé😀\ufeff\u2028\uffff",
  ...["\\u", "\\u0000", "\\uD800", "\\U00110000", "&#0;", "&#xD800;", "&amp;", "<!--", "]]>", "_:", "^^", "--", '""'],
  ...[
    "99999999999999999999",
    "-1",
    "1e999",
    "null",
    "{}",
    "[]",
    "__proto__",
    "constructor",
    "_x0000_",
    "%zz",
    "http://",
  ],
];
/** A failure of the program, which a reader has passed off as one of the input. */
const INTERNAL =
  /Cannot read prop|is not a function|is not iterable|Invalid (array|string|time|code)|call stack|\[object /;
const SLOW_CPU_SECONDS = 5;

type Valid = string | Uint8Array;

const change = fc.record({
  kind: fc.constantFrom("cut", "insert", "replace", "byte", "copy", "end", "repeat"),
  at: fc.noBias(fc.nat(1 << 20)),
  to: fc.noBias(fc.nat(1 << 20)),
  length: fc.noBias(fc.constantFrom(1, 1, 2, 3, 5, 8, 13, 40, 150)),
  mark: fc.noBias(fc.constantFrom(...MARKS)),
});

/** One of the valid inputs, damaged in up to three places. */
function mutated(valid: Valid[]) {
  return fc.tuple(fc.constantFrom(...valid), fc.array(change, { minLength: 1, maxLength: 3 })).map(([input, changes]) =>
    changes.reduce((bytes, { kind, at, to, length, mark }) => {
      const [start, other] = [at % (bytes.length + 1), to % (bytes.length + 1)];
      const spliced = (removed: number, added: Uint8Array | string) =>
        Buffer.concat([bytes.subarray(0, start), Buffer.from(added), bytes.subarray(start + removed)]);
      const stretch = bytes.subarray(start, start + length);
      if (kind === "cut") return spliced(length, "");
      if (kind === "insert") return spliced(0, mark);
      if (kind === "replace") return spliced(Buffer.byteLength(mark), mark);
      if (kind === "byte") return spliced(1, Uint8Array.of(to));
      if (kind === "copy") return spliced(0, bytes.subarray(other, other + length));
      if (kind === "end") return spliced(bytes.length, "");
      // Now and then long enough to show a pattern that backtracks.
      return spliced(0, Buffer.concat(Array(to % 20 === 0 ? Math.ceil(20_000 / length) : 2).fill(stretch)));
    }, Buffer.from(input)),
  );
}

/** The result, or the refusal. Anything else fails the test. */
export async function outcomeOf<T>(read: () => T | Promise<T>): Promise<T | Problem> {
  const before = process.cpuUsage();
  try {
    return await read();
  } catch (error) {
    if (!(error instanceof Problem) || INTERNAL.test(error.message)) throw error;
    return error;
  } finally {
    expect(process.cpuUsage(before).user / 1e6, "seconds of CPU").toBeLessThan(SLOW_CPU_SECONDS);
  }
}

/** `check` says whether the input was taken, as each valid one must be. */
export async function fuzz(valid: Valid[], check: (input: Buffer) => Promise<boolean>, runs = 50) {
  for (const input of valid) expect(await check(Buffer.from(input))).toBe(true);
  const property = fc.property(mutated(valid), async (input) => {
    try {
      await check(input);
    } catch (error) {
      throw new Error(`With ${JSON.stringify(input.toString().slice(0, 2000))}`, { cause: error });
    }
  });
  await fc.assert(property, { seed: 10, numRuns: runs * Number(process.env.PROPERTY_RUNS ?? 1), endOnFailure: true });
}
