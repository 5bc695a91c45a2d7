import * as fc from "fast-check";
import { expect, test } from "vitest";
import { Dump } from "../../src/rdf/dump.js";
import {
  canonicalForm,
  disguised,
  GENID,
  graph,
  isNode,
  linesIn,
  NAMES,
  PREDICATES,
  pruned,
  reached,
  termsOf,
} from "../support/graphs.js";

const [P, Q] = PREDICATES;
const A = `<${NAMES[0]}>`;
const runs = (seed: number, numRuns: number) => ({ seed, numRuns: numRuns * Number(process.env.PROPERTY_RUNS ?? 1) });

async function entitiesOf(lines: string[], budget?: number, omit?: (line: string) => boolean) {
  const dump = new Dump(budget);
  for (let start = 0; start < lines.length; start += 7) dump.add(lines.slice(start, start + 7), omit);
  const entities = new Map<string, string[]>();
  for await (const batch of dump.entities(GENID))
    for (const { iri, description } of batch) entities.set(iri, linesIn(description));
  return entities;
}

const linesOf = (entities: Map<string, string[]>) => [...entities.values()].flat();
const times = (count: number, make: (index: number) => string[]) =>
  Array.from({ length: count }, (_, index) => make(index)).flat();

// Few nodes, one predicate and no values: nearly every node has a look-alike.
const node = fc.nat(7).map((number) => `_:n${number}`);
const tangle = fc.uniqueArray(
  fc.tuple(fc.oneof({ weight: 4, arbitrary: node }, fc.constant(A)), node).map(([from, to]) => `${from} ${P} ${to} .`),
  { maxLength: 14 },
);
const anyGraph = fc.oneof(graph, tangle);

test("naming keeps the graph, with each triple in one entity", async () => {
  const property = fc.property(anyGraph, async (lines) => {
    const named = linesOf(await entitiesOf(lines));
    expect(named).toHaveLength(lines.length);
    expect(named.flatMap(termsOf).filter((term) => term.startsWith("_:"))).toEqual([]);
    expect(canonicalForm(named)).toBe(canonicalForm(lines));
  });
  await fc.assert(property, runs(1, 400));
});

test("names depend on neither labels, order, repeats, earlier naming nor the memory at hand", async () => {
  const property = fc.property(anyGraph, fc.nat(), fc.integer({ min: 0, max: 2000 }), async (lines, seed, budget) => {
    const entities = await entitiesOf(lines);
    expect(await entitiesOf(disguised(lines, seed))).toEqual(entities);
    expect([...(await entitiesOf(linesOf(entities), budget))]).toEqual([...entities]);
  });
  await fc.assert(property, runs(2, 200));
});

test("a node belongs to the least IRI that reaches it, or else to a node that does", async () => {
  const property = fc.property(anyGraph, async (lines) => {
    const entities = await entitiesOf(lines);
    const named = linesOf(entities);
    const under = (iri: string) => {
      const objects = named.map(termsOf).flatMap(([subject, , object]) => (subject === `<${iri}>` ? object : []));
      return reached([`<${iri}>`, ...objects], named);
    };
    const reach = new Map([...NAMES, ...entities.keys()].map((iri) => [iri, under(iri)]));
    for (const [iri, own] of entities) {
      for (const [subject] of own.map(termsOf)) {
        if (!isNode(subject)) expect(subject).toBe(`<${iri}>`);
        else
          expect(
            NAMES.toSorted()
              .concat(iri)
              .find((each) => reach.get(each)!.has(subject)),
          ).toBe(iri);
      }
    }
  });
  await fc.assert(property, runs(3, 300));
});

test("omitted lines leave no trace, not even in a name", async () => {
  const property = fc.property(graph, async (lines) => {
    const without = pruned(lines, ([, predicate]) => predicate === Q);
    expect(await entitiesOf(lines, undefined, (line) => termsOf(line)[1] === Q)).toEqual(await entitiesOf(without));
  });
  await fc.assert(property, runs(4, 300));
});

test("another node, or another twin, renames none of an entity's nodes", async () => {
  const lines = [`${A} ${P} _:a .`, `_:a ${Q} "1" .`, `${A} ${P} _:b .`, `_:b ${Q} _:c .`, `_:c ${Q} "2" .`];
  const before = linesOf(await entitiesOf(lines));
  for (const value of ['"1"', '"3"']) {
    const after = linesOf(await entitiesOf([`${A} ${P} _:new .`, `_:new ${Q} ${value} .`, ...lines]));
    expect(after).toHaveLength(before.length + 2);
    expect(after).toEqual(expect.arrayContaining(before));
  }
});

test("a list of 50,000 equal items is one entity", async () => {
  const cells = times(50_000, (index) => [`_:c${index} ${P} _:item${index} .`, `_:c${index} ${Q} _:c${index + 1} .`]);
  const entities = await entitiesOf([`${A} ${P} _:c0 .`, ...cells], 1_000_000);
  expect([...entities].map(([iri, lines]) => [iri, lines.length])).toEqual([[NAMES[0], 100_001]]);
  expect(new Set(linesOf(entities).map((line) => termsOf(line)[2])).size).toBe(100_001);
});

test("a node that 5,000 entities share lies in the least of them", async () => {
  const links = times(5000, (index) => [`<urn:e:${index}> ${P} _:own${index} .`, `_:own${index} ${P} _:shared .`]);
  const entities = await entitiesOf([...links.reverse(), `_:shared ${Q} "1" .`]);
  expect(entities.size).toBe(5000);
  expect([...entities].filter(([, lines]) => lines.length !== 2).map(([iri]) => iri)).toEqual(["urn:e:0"]);
});

test("thousands of twins that share a node stay apart", async () => {
  const twins = times(5000, (index) => [`${A} ${P} _:t${index} .`, `_:t${index} ${Q} _:shared .`]);
  expect(linesOf(await entitiesOf(twins))).toHaveLength(10_000);
});

test.each([
  ["a clique", times(12, (from) => times(12, (to) => [`_:n${from} ${P} _:n${to} .`]))],
  ["a long ring", times(5000, (index) => [`_:n${index} ${P} _:n${(index + 1) % 5000} .`])],
])("%s of look-alikes is refused by name", async (_, lines) => {
  const refusal = { status: 413, message: expect.stringMatching(/under <.*\/a> .*complexity/) };
  await expect(entitiesOf([`${A} ${Q} _:n0 .`, ...lines])).rejects.toMatchObject(refusal);
});
