import * as fc from "fast-check";
import { expect, test } from "vitest";
import { EX, succeeded, useService } from "../support/service.js";
import { runs, sendDump } from "./promises/histories.js";

const service = useService();

// Lines that come as they did before are skipped unread. So few kinds of them make that common, and make it matter.
test("whatever order and repeats earlier dumps and edits had, the dataset is the last dump", async () => {
  const line = fc.tuple(fc.constantFrom("a", "b"), fc.constantFrom("x", "é", "🥛")).map(([subject, text]) => {
    return `<${EX}${subject}> <${EX}p> "${text}" .`;
  });
  const dumps = fc.array(fc.array(line, { minLength: 1, maxLength: 5 }), { minLength: 3, maxLength: 3 });
  const steps = fc.array(fc.constantFrom(0, 1, 2, "edit" as const), { minLength: 8, maxLength: 8 });
  const property = fc.property(dumps, steps, async (dumps, steps) => {
    const dataset = service.dataset();
    for (const step of steps) {
      if (step === "edit") {
        await dataset.edit({ op: "put", iri: `${EX}a`, description: `<> <${EX}p> "x" .` });
        continue;
      }
      await succeeded(sendDump(dataset, dumps[step]));
      expect(await dataset.text("/export")).toBe(`${[...new Set(dumps[step])].sort().join("\n")}\n`);
    }
  });
  await fc.assert(property, runs(9, 12));
});

// The head is scanned in byte order, in pages, and dumps are sorted by UTF-16 units. Here the two disagree.
test("a dump deletes just the entities that it lacks, however their names sort", async () => {
  const dataset = service.dataset();
  const names = Array.from({ length: 2400 }, (_, index) => `${["a", "\uffee", "🥛"][index % 3]}${index}`);
  let before: string[] = [];
  for (const kept of await fc.sample(fc.subarray(names, { minLength: 2100, maxLength: 2300 }), {
    seed: 4,
    numRuns: 3,
  })) {
    const lines = kept.map((name) => `<${EX}${name}> <${EX}p> "${name}" .`);
    const { counts } = await dataset.publish(lines.join("\n"), { format: "ntriples", allowShrink: true });
    const [had, has] = [new Set(before), new Set(kept)];
    const [created, deleted] = [kept.filter((name) => !had.has(name)), before.filter((name) => !has.has(name))];
    expect(counts).toMatchObject({ created: created.length, changed: 0, deleted: deleted.length });
    expect((await dataset.text("/export")).split("\n").sort()).toEqual(["", ...lines].sort());
    before = kept;
  }
});
