import { eq, sql } from "drizzle-orm";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { Problem } from "../../src/base/problem.js";
import { toResult } from "../../src/formats/outcome.js";
import { viewOf } from "../../src/log/datasets.js";
import { readBatch } from "../../src/log/edit/batch.js";
import type { Operation } from "../../src/log/edit/operations.js";
import { proposePatch, subjectsOf } from "../../src/log/edit/patch.js";
import { keyOf } from "../../src/log/keys.js";
import { type Edit, publishEdit } from "../../src/log/publish/group.js";
import { type Outcome, publish, type PublishOptions } from "../../src/log/publish/publish.js";
import type { Patch } from "../../src/rdf/patch-reader.js";
import { dayCounts } from "../../src/store/schema/days.js";
import { activities, entities, facets, releases } from "../../src/store/schema/log.js";
import { description, graph, isNode, NAMES, termsOf } from "../support/graphs.js";
import { EX, useService } from "../support/service.js";
import { droppedBy, exported, runs, sendDump, sendEntity } from "./promises/histories.js";

const service = useService();
const XL = "http://www.w3.org/2008/05/skos-xl#";
// A group that starts here runs past midnight.
const clock = () => new Date("2020-06-01T23:59:59.995Z");

const name = fc.constantFrom(...NAMES, `${EX}new`, `${EX}newer`);
/** What ties one entity's activities to another's description. */
const tie = fc.oneof(
  name.map((iri) => `<${XL}prefLabel> <${iri}>`),
  name.map((iri) => `<http://purl.org/dc/terms/replaces> <${iri}>`),
  fc.constantFrom("One", "Two").map((text) => `<${XL}literalForm> "${text}"@en`),
);
const described = name.chain((iri) =>
  fc
    .oneof(
      description(iri),
      tie.map((rest) => [`<${iri}> ${rest} .`]),
    )
    .map((lines) => ({ iri, lines })),
);
const wish = fc.record({
  kind: fc.constantFrom("put", "put", "put", "create", "delete", "deprecate", "notice", "borrow", "patch", "broken"),
  entity: described,
  picks: fc.array(fc.nat(), { minLength: 1, maxLength: 3 }),
  ifMatch: fc.option(fc.integer({ min: 1, max: 8 }), { nil: undefined, freq: 2 }),
  key: fc.constantFrom(undefined, undefined, undefined, "one", "two"),
  foreseen: fc.boolean(),
});
type Wish = typeof wish extends fc.Arbitrary<infer T> ? T : never;

async function editFor({ kind, entity: { iri, lines }, picks, ifMatch, foreseen }: Wish, stored: string[]) {
  if (kind === "patch") {
    const rows = [...droppedBy({ picks }, stored).map((line) => ["D", line]), ...lines.map((line) => ["A", line])];
    const patch = { header: {}, rows } as Patch;
    return { propose: (context) => proposePatch(context, patch), iris: subjectsOf(patch) } satisfies Edit;
  }
  const nodes = stored.map((line) => termsOf(line)[2]).filter(isNode);
  const borrowing = `<${iri}> <${EX}p> ${nodes[picks[0]! % nodes.length] ?? "_:new"} .`;
  const texts = { put: lines.join("\n"), create: lines.join("\n"), borrow: borrowing, broken: "<> <" };
  const operation =
    kind in texts
      ? { op: kind === "create" ? kind : "put", iri, description: texts[kind as "put"] }
      : { op: kind, iri, ifMatch };
  const propose = await readBatch({ operations: [operation as Operation] }, undefined);
  return { propose, iris: foreseen ? [iri] : [] };
}

function logOf() {
  return { store: service.store, clock, report: (error: unknown) => service.failures.push(error) };
}

function told(outcome: Promise<Outcome>) {
  return outcome.then(
    (done) => ({ ...toResult(done, false), dataset: undefined }),
    (error) => (error instanceof Problem ? `${error.status} ${error.message}` : Promise.reject(error)),
  );
}

/** Every row of the dataset, without what is its own by chance or by its id. */
async function rowsOf(name: string) {
  const { db, dataset } = await viewOf(service.store.db, name);
  const salt = keyOf(dataset.id, "link", "") ^ keyOf(0, "link", "");
  const common = (key: string, value: unknown) => {
    if (["datasetId", "patchSeed", "previousPatchSeed", "milliseconds"].includes(key)) return undefined;
    return key === "keys"
      ? (value as number[]).map((each) => each ^ salt)
      : typeof value === "bigint"
        ? `${value}`
        : value;
  };
  const rows: object[] = [{ ...dataset, id: 0, name: "" }];
  for (const table of [activities, entities, facets, releases, dayCounts])
    rows.push(...(await db.select().from(table).where(eq(table.datasetId, dataset.id))));
  return rows.map((row) => JSON.stringify(row, common)).sort();
}

async function commitsOf(name: string) {
  const { db, dataset } = await viewOf(service.store.db, name);
  const rows = await db
    .select({ commit: sql`xmin::text`, seed: releases.patchSeed, previous: releases.previousPatchSeed })
    .from(releases)
    .where(eq(releases.datasetId, dataset.id))
    .orderBy(releases.number);
  expect([...rows.map(({ previous }) => previous), dataset.patchSeed]).toEqual([null, ...rows.map(({ seed }) => seed)]);
  return new Set(rows.map(({ commit }) => commit)).size;
}

test("edits in groups give the answers and the rows that they give one by one", async () => {
  let [count, saved] = [0, 0];
  const wishes = fc.array(wish, { minLength: 20, maxLength: 25 });
  const property = fc.property(graph, wishes, async (lines, wishes) => {
    const [single, grouped] = [`single-${++count}`, `grouped-${count}`];
    service.now = clock();
    for (const name of [single, grouped]) expect((await sendDump(service.dataset(name), lines)).status).toBe(201);
    const stored = await exported(service.dataset(single));
    const edits: [Edit, PublishOptions][] = [];
    for (const each of wishes) {
      const idempotency = each.key ? { key: each.key, requestHash: each.kind } : undefined;
      edits.push([await editFor(each, stored), { allowShrink: true, message: `"${each.kind}", \\`, idempotency }]);
    }

    const expected = [];
    for (const [{ propose }, options] of edits) expected.push(await told(publish(logOf(), single, propose, options)));
    const answers = edits.map(([edit, options]) => told(publishEdit(logOf(), grouped, edit, options)));
    expect(await Promise.all(answers)).toEqual(expected);
    expect(await rowsOf(grouped)).toEqual(await rowsOf(single));
    saved += (await commitsOf(single)) - (await commitsOf(grouped));
  });
  await fc.assert(property, runs(9, 6));
  expect(saved).toBeGreaterThan(count * 2);
});

test("of edits that are sent at once with one If-Match, one wins, and the first of all makes the dataset", async () => {
  const dataset = service.dataset();
  const many = <T>(send: (index: number) => Promise<T>) => Promise.all(Array.from({ length: 8 }, (_, at) => send(at)));
  const created = await many(async (at) => (await sendEntity(dataset, EX + at, `<${EX + at}> <${EX}p> "" .`)).json());
  expect(created.map(({ release }) => release).sort()).toEqual([1, 2, 3, 4, 5, 6, 7, 8]);
  const headers = { "content-type": "text/turtle", "if-match": `"${created[0].head}"` };
  const answers = await many((at) =>
    dataset.write("PUT", "/entity", `<> <${EX}p> ${at} .`, { iri: `${EX}0` }, headers),
  );
  expect(answers.map(({ status }) => status).sort()).toEqual([201, 412, 412, 412, 412, 412, 412, 412]);
});

test("an edit that the database refuses takes no other of its group with it", async () => {
  const dataset = service.dataset("refusing");
  await dataset.publish(":a :p 1 .");
  const edits = [];
  for (const [iri, message] of [[`${EX}b`], [`${EX}c`, "\0"], [`${EX}d`]] as const) {
    const propose = await readBatch({ operations: [{ op: "put", iri, description: `<> <${EX}p> 1 .` }] }, undefined);
    edits.push(() => publishEdit(logOf(), "refusing", { propose, iris: [iri] }, { message }));
  }
  const settled = await Promise.allSettled(edits.map((send) => send()));
  expect(settled.map(({ status }) => status)).toEqual(["fulfilled", "rejected", "fulfilled"]);
  expect((await dataset.walk()).map(({ object }) => object.id)).toEqual([`${EX}a`, `${EX}b`, `${EX}d`]);
});
