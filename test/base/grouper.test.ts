import * as fc from "fast-check";
import { expect, test } from "vitest";
import { Grouper } from "../../src/base/grouper.js";

type Row = [key: string, line: string];

async function grouped(rows: Row[], budget?: number) {
  const grouper = new Grouper(budget);
  for (const [key, line] of rows) grouper.add(key, line);
  const groups = [];
  for await (const batch of grouper.groups()) groups.push(...batch);
  grouper.close();
  return groups;
}

function expected(rows: Row[]) {
  const groups = new Map([...new Set(rows.map(([key]) => key))].sort().map((key) => [key, [] as string[]]));
  for (const [key, line] of rows) groups.get(key)!.push(line);
  return [...groups];
}

test("groups come whole and in key order, with their lines as they came, whatever the budget", async () => {
  const key = fc.string({ unit: fc.constantFrom("a", "b", "é", "\uffee", "🥛"), maxLength: 2 });
  const line = fc.string({ unit: fc.constantFrom(..."x é🥛\\"), minLength: 1 });
  const rows = fc.array(fc.tuple(key, line), { maxLength: 60, size: "max" });
  const property = fc.property(rows, fc.option(fc.nat(300), { nil: undefined }), async (rows, budget) => {
    expect(await grouped(rows, budget)).toEqual(expected(rows));
  });
  await fc.assert(property, { seed: 1, numRuns: 150 });
});

test("runs of many batches merge, with one key in all of them", async () => {
  const rows = Array.from({ length: 30_000 }, (_, index): Row => {
    return [index % 5 ? String((index * 7919) % 4001) : "2000", String(index).padEnd(300)];
  });
  expect(await grouped(rows, 1_500_000)).toEqual(expected(rows));
});
