import * as fc from "fast-check";
import { expect } from "vitest";
import { description, GENID, graph, isNode, linesIn, name, NAMES, PREDICATES, termsOf } from "../../support/graphs.js";
import type { TestDataset } from "../../support/service.js";

/* Random histories that draw from every kind of write. */

function kind<K extends string, T extends object>(kind: K, fields: { [F in keyof T]: fc.Arbitrary<T[F]> }) {
  return fc.record<T>(fields).map((values) => ({ kind, ...values }));
}

const described = name.chain((iri) => description(iri).map((lines) => ({ iri, lines })));
const target = fc.constantFrom(...NAMES, "https://example.org/moved", "https://elsewhere.example/x");
const targets = fc.uniqueArray(target, { minLength: 1, maxLength: 3 });
const [flag, op] = [fc.boolean(), fc.constant<string>];

const operation: fc.Arbitrary<object> = fc.oneof(
  fc
    .tuple(fc.constantFrom("create", "update", "put"), described)
    .map(([op, { iri, lines }]) => ({ op, iri, description: lines.join("\n") })),
  fc.record({ op: fc.constantFrom("deprecate", "delete", "notice"), iri: name }),
  fc.record({ op: op("move"), iri: name, target, delete: flag, repoint: flag }),
  fc.record({ op: op("merge"), iri: name, target, delete: flag, repoint: flag }),
  fc.record({ op: op("split"), iri: name, targets, delete: flag }),
  fc.record({ op: op("merge"), iri: name, target, partial: fc.constant(true) }),
  fc.record({ op: op("split"), iri: name, targets, partial: fc.constant(true) }),
);

const settings = fc.record(
  {
    language: fc.constantFrom("en", "ja"),
    detectMoves: flag,
    withhold: fc.constantFrom([], [PREDICATES[1].slice(1, -1)]),
    predicates: fc.constant({ successors: [PREDICATES[0].slice(1, -1)] }),
  },
  { requiredKeys: [] },
);

const DAY = 86_400_000;
const dump = kind("dump", { lines: graph });

export const step = fc.oneof(
  dump,
  kind("partial", { lines: graph, entities: fc.subarray(NAMES, { minLength: 1 }) }),
  kind("put", { entity: described }),
  // These pick among what is there when their turn comes, parentless nodes included.
  kind("delete", { pick: fc.nat() }),
  kind("borrow", { iri: name, pick: fc.nat() }),
  kind("patch", { entity: described, picks: fc.array(fc.nat(), { maxLength: 4 }) }),
  kind("revert", { back: fc.nat(1) }),
  { weight: 5, arbitrary: kind("changes", { operations: fc.array(operation, { minLength: 1, maxLength: 2 }) }) },
  kind("settings", { settings }),
  kind("baseline", {}),
  kind("clock", { by: fc.constantFrom(-400 * DAY, -1, 1, DAY, 400 * DAY) }),
);

export type Step = typeof step extends fc.Arbitrary<infer T> ? T : never;

export const history = fc
  .tuple(dump, fc.array(step, { minLength: 10, maxLength: 16 }))
  .map(([first, rest]): Step[] => [first, ...rest]);

/** `PROPERTY_RUNS` multiplies the number of cases, for a longer search. */
export function runs(seed: number, count: number) {
  return { seed, numRuns: count * Number(process.env.PROPERTY_RUNS ?? 1), endOnFailure: true };
}

export async function exported(dataset: TestDataset, at?: number | string) {
  return linesIn(await dataset.text("/export", at === undefined ? {} : { at }));
}

/** The entities that have a description now. */
export async function entitiesOf(dataset: TestDataset): Promise<string[]> {
  const latest = await dataset.walk("/recent");
  return latest.flatMap(({ object }) => (object.status === "deleted" ? [] : object.id)).sort();
}

export function sendDump(dataset: TestDataset, lines: string[], query = "") {
  const path = `/releases?format=ntriples&allowShrink=true${query}`;
  return dataset.write("POST", path, lines.join("\n"));
}

export function sendEntity(dataset: TestDataset, iri: string, text: string, type = "application/n-triples") {
  return dataset.write("PUT", "/entity", text, { iri }, { "content-type": type });
}

/** Takes one step. Chance makes some impossible, and those must be refused cleanly. Gives whether it was accepted. */
export async function take(dataset: TestDataset, step: Step, clock: { now?: Date } = {}) {
  if (step.kind === "clock") {
    clock.now = new Date((clock.now ?? new Date()).getTime() + step.by);
    return true;
  }
  const response = await send(dataset, step);
  const text = await response.text();
  // Another writer may have changed the settings meanwhile.
  if (response.status === 409 && text.includes("withholds was changed during the upload")) return false;
  const refusals = { changes: [404, 409, 410, 422], revert: [409], delete: [404, 410], borrow: [409] };
  expect([200, 201, ...(refusals[step.kind as "changes"] ?? [])], `${step.kind}: ${text}`).toContain(response.status);
  return response.ok;
}

async function send(dataset: TestDataset, step: Exclude<Step, { kind: "clock" }>) {
  switch (step.kind) {
    case "dump":
      return sendDump(dataset, step.lines);
    case "partial": {
      const query = chosenBy(step).map((iri) => `&entity=${encodeURIComponent(iri)}`);
      return sendDump(dataset, step.lines, query.join(""));
    }
    case "put":
      return sendEntity(dataset, step.entity.iri, step.entity.lines.join("\n"));
    case "delete":
      return dataset.write("DELETE", "/entity", "", { iri: picked(await entitiesOf(dataset), step.pick) ?? NAMES[0]! });
    case "borrow": {
      const nodes = (await exported(dataset)).map((line) => termsOf(line)[2]).filter(isNode);
      return sendEntity(dataset, step.iri, `<${step.iri}> ${PREDICATES[0]} ${picked(nodes, step.pick) ?? "_:new"} .`);
    }
    case "patch": {
      const rows = [
        ...droppedBy(step, await exported(dataset)).map((line) => `D ${line}`),
        ...step.entity.lines.map((line) => `A ${line}`),
      ];
      const patch = ["TX .", ...rows, "TC ."].join("\n");
      return dataset.write("POST", "/changes", patch, {}, { "content-type": "application/rdf-patch" });
    }
    case "revert":
      return dataset.write("POST", `/releases/${Math.max(1, (await dataset.json()).release - step.back)}/revert`);
    case "changes":
      return dataset.tryEdit(step.operations);
    case "settings":
      return dataset.write("PUT", "", JSON.stringify({ ...step.settings, genidBase: GENID }));
    case "baseline":
      return dataset.write("POST", "/baselines");
  }
}

export function chosenBy({ lines, entities }: { lines: string[]; entities: string[] }) {
  const present = entities.filter((iri) => lines.some((line) => line.startsWith(`<${iri}>`)));
  return present.length > 0 ? present : [NAMES[0]!];
}

export function droppedBy({ picks }: { picks: number[] }, lines: string[]) {
  return [...new Set(picks.flatMap((pick) => picked(lines, pick) ?? []))];
}

function picked(items: string[], pick: number) {
  return items[pick % items.length];
}
