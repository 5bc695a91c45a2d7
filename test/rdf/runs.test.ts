import * as fc from "fast-check";
import { expect, test } from "vitest";
import { linesIn } from "../../src/base/lines.js";
import type { Run } from "../../src/rdf/read/canonical.js";
import { read } from "./read-support.js";

const subject = fc.constantFrom("<urn:a>", "<urn:ab>", "<urn:é🥛>", "_:b");
const object = fc.constantFrom(
  "<urn:o>",
  "<urn:with space>",
  "_:c",
  '"x"',
  '"é\u0085🥛 _:d"@en',
  '"x"@EN',
  '"\\u00e9\\u0041"',
  '"a\\"b\\n"^^<urn:t>',
  '"x"^^<http://www.w3.org/2001/XMLSchema#string>',
  '"\t"',
);
const triple = fc.tuple(subject, object).map(([subject, object]) => `${subject} <urn:p> ${object} .`);
const line = fc.oneof(
  { weight: 60, arbitrary: triple.map((text) => Buffer.from(`${text}\n`)) },
  { weight: 8, arbitrary: triple.chain((text) => fc.constantFrom(`${text}\r\n`, `${text}\r`, `# ${text}\n`, "\n")) },
  {
    weight: 2,
    arbitrary: fc.constantFrom('<urn:a> <urn:p> "\uffff" .\n', "<urn:a> <urn:p> <a:/.well-known/genid/1> .\n"),
  },
  { weight: 1, arbitrary: fc.constantFrom("<urn:a> <urn:p> .\n", Buffer.from('<urn:a> <urn:p> "\xe9" .\n', "latin1")) },
);

const outcome = (lines: Promise<string[]>) => lines.then((all) => all.sort(), String);

test("taking runs as bytes gives the lines, or the error, that the parser alone gives", async () => {
  let taken = 0;
  const file = fc
    .array(line, { maxLength: 25, size: "max" })
    .map((lines) => Buffer.concat(lines.map((each) => Buffer.from(each))));
  const property = fc.property(file, fc.integer({ min: 20, max: 600 }), async (bytes, chunkSize) => {
    const runs: Run[] = [];
    const sifted = read("ntriples", bytes, { chunkSize, onRun: (run) => runs.push(run) });
    const together = sifted.then(({ lines }) => [...lines, ...runs.flatMap((run) => linesIn(run.bytes))]);
    const fast = await outcome(together);
    const parsed = read("ntriples", bytes, { chunkSize, onQuad() {} }).then(({ lines }) => lines);
    expect(fast).toEqual(await outcome(parsed));
    for (const { iri, bytes, lines } of runs) {
      expect(linesIn(bytes).map((each) => each.split(" ")[0])).toEqual(Array(lines).fill(`<${iri}>`));
      expect(String(bytes)).not.toContain("/genid/");
      taken += lines;
    }
  });
  await fc.assert(property, { seed: 9, numRuns: 400 });
  expect(taken).toBeGreaterThan(200);
});
