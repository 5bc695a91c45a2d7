import { expect, onTestFinished, test } from "vitest";
import { limits } from "../../src/base/limits.js";
import { Dump } from "../../src/rdf/dump.js";
import { read } from "./read-support.js";

const GENID = "https://example.org/.well-known/genid/";
const line = (subject: string, value: number) => `<x:${subject}> <x:p> "${String(value).padEnd(100)}" .`;

function dumpWithRoomFor(triples: number) {
  const [dump, stated] = [new Dump(500_000), { ...limits }];
  Object.assign(limits, { entityTriples: triples });
  onTestFinished(() => void (Object.assign(limits, stated), dump.close()));
  return dump;
}

test("a stub that every record repeats counts once, and is not held many times over", async () => {
  const dump = dumpWithRoomFor(100);
  for (let record = 0; record < 10_000; record++) dump.add([line(`r${record}`, 0), line("stub", 1), line("stub", 2)]);
  let stub = "";
  for await (const batch of dump.rawEntities(GENID)) stub += batch.find(({ iri }) => iri === "x:stub")?.bytes ?? "";
  expect(new Set(stub.trimEnd().split("\n"))).toEqual(new Set([line("stub", 1), line("stub", 2)]));
  expect(stub.length).toBeLessThan(120_000);
});

test("an endless entity is refused while it is read", () => {
  const dump = dumpWithRoomFor(10_000);
  expect(() => {
    for (let value = 0; value < 50_000; value++) dump.add([line("all", value)]);
  }).toThrow("<x:all> is past the limit of 10,000 triples for one entity.");
});

test("a long JSON-LD graph, which is expanded in parts, reads as it does whole", async () => {
  const nodes = Array.from({ length: 1100 }, (_, n) => ({
    "@id": `_:n${n}`,
    next: `_:n${(n + 700) % 1100}`,
    own: { n },
  }));
  const context = { "@vocab": "x:", next: { "@type": "@id" } };
  const inParts = await read("jsonld", JSON.stringify({ "@context": context, "@graph": nodes }));
  const whole = await read("jsonld", JSON.stringify({ "@context": context, "@graph": nodes, "@id": "x:graph" }));
  expect(inParts.lines).toHaveLength(3300);
  expect(inParts.lines).toEqual(whole.lines);
});
