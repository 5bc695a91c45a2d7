import { eq } from "drizzle-orm";
import * as fc from "fast-check";
import { afterAll, beforeAll, expect, test } from "vitest";
import { createApp } from "../../src/http/app.js";
import { createOutbound } from "../../src/net/client.js";
import { streamElements } from "../../src/store/schema/streams.js";
import type { Store } from "../../src/store/store.js";
import { Engine } from "../../src/streams/queries/engine.js";
import { advance } from "../../src/streams/queries/steps.js";
import { requireStream } from "../../src/streams/registry.js";
import { deleteFaded } from "../../src/streams/stored.js";
import { createDatabase } from "../support/database.js";
import { EX, OWNER, succeeded } from "../support/service.js";
import { BASE, graph, StreamClient } from "../support/streams.js";

// No job runs here: the tests move the clock, and say which of two servers' engines takes the steps that are due.
const engines = [new Engine(), new Engine()];
const stopping = new AbortController().signal;
const START = Date.parse("2026-03-02T00:00:00Z");
let now = START;
let count = 0;
let database: Awaited<ReturnType<typeof createDatabase>>;
let site: { store: Store; clock: () => Date; report: () => void; baseUrl: string };
let client: StreamClient;

beforeAll(async () => {
  database = await createDatabase();
  site = { store: await database.open(), clock: () => new Date(now), report: console.error, baseUrl: BASE };
  const app = createApp({ ...site, stopping, outbound: createOutbound({}), ownerSecret: OWNER });
  client = new StreamClient((path, init) => app.request(path, init));
});
afterAll(async () => {
  for (const engine of engines) engine.stop();
  await site.store.close().then(database.drop);
});

async function register(query: string) {
  const { name, output } = await client.register(`PREFIX : <${EX}> ${query}`);
  const { id } = await requireStream(site.store.db, name);
  const run = (engine = engines[0]) => advance(site, engine, id, stopping);
  const solutions = async () => (await client.solutions(output)).map(([time, rows]) => [time - START, rows]);
  return { id, name, output, run, solutions };
}

type Fact = [subject: string, value: number];
const distinct = (facts: Fact[]) => [...new Map(facts.map((fact) => [fact.join(), fact])).values()];

/** Each query, and the same in plain code over the contents of its windows. */
const QUERIES: [sparql: string, evaluate: (a: Fact[], b: Fact[]) => string[]][] = [
  ["?s ?v WINDOWS { WINDOW :a { ?s :is ?v } }", (a) => a.map((fact) => fact.join(" "))],
  ["?s WINDOWS { WINDOW :a { ?s :is ?v FILTER (?v > 0) } }", (a) => a.filter(([, v]) => v > 0).map(([s]) => s)],
  [
    "(COUNT(*) AS ?n) (SUM(?v) AS ?sum) WINDOWS { WINDOW :a { ?s :is ?v } }",
    (a) => [`${a.length} ${a.reduce((sum, [, v]) => sum + v, 0)}`],
  ],
  [
    "?s ?v ?w WINDOWS { WINDOW :a { ?s :is ?v } WINDOW :b { ?s :is ?w } }",
    (a, b) => a.flatMap(([s, v]) => b.filter(([other]) => other === s).map(([, w]) => `${s} ${v} ${w}`)),
  ],
];

function minus(rows: string[], others: string[]) {
  const left = [...rows];
  for (const row of others) if (left.includes(row)) left.splice(left.indexOf(row), 1);
  return left;
}

const ticks = (min: number, max: number) => fc.integer({ min, max }).map((n) => n * 500);
const shape = fc.record({ range: ticks(1, 8), step: ticks(1, 5), offset: fc.oneof(fc.constant(0), ticks(0, 3)) });
const scenario = fc.record({
  onDataset: fc.boolean(),
  lateness: ticks(0, 2),
  shapes: fc.tuple(shape, shape),
  operator: fc.constantFrom("RSTREAM", "ISTREAM", "DSTREAM"),
  query: fc.nat(QUERIES.length - 1),
  events: fc.array(
    fc.record({
      // Times fall on the windows' edges, and a millisecond to either side.
      pause: fc.tuple(ticks(0, 3), fc.constantFrom(0, 0, 1, 499)).map(([a, b]) => a + b),
      age: fc.oneof(fc.constant(0), ticks(-2, 6)),
      fact: fc.tuple(fc.constantFrom("x", "y"), fc.nat(2)),
      then: fc.constantFrom("nothing", "nothing", "run", "run", "restart", "race"),
    }),
    { minLength: 4, maxLength: 10 },
  ),
});

test("results agree with evaluating every step afresh, through lateness, restarts and racing servers", async () => {
  const property = fc.property(scenario, async ({ onDataset, lateness, shapes, operator, query, events }) => {
    now = START;
    const name = `s${++count}`;
    const stream = onDataset ? `/datasets/${name}/stream` : `/streams/${name}`;
    await succeeded(
      onDataset
        ? client.write("PUT", `/datasets/${name}`, "{}")
        : client.write("PUT", `${stream}?lateness=${lateness}ms&keep=6s`),
    );
    const windows = shapes.map(({ range, step, offset }, index) => {
      const span = offset ? `FROM NOW-${range + offset}ms TO NOW-${offset}ms` : `RANGE PT${range / 1000}S`;
      return `FROM NAMED WINDOW :${"ab"[index]} ON <${BASE}${stream}> [${span} STEP ${step}ms]`;
    });
    const registered = await register(`SELECT ${operator} ${QUERIES[query][0].replace("WINDOWS", windows.join(" "))}`);

    const sent: { time: number; due: number; fact: Fact }[] = [];
    for (const { pause, age, fact, then } of events) {
      now += pause;
      const response = await client.write("POST", `${stream}/input`, graph(`:${fact[0]} :is ${fact[1]}`, now - age));
      if (!onDataset) sent.push({ time: now - age, due: now - lateness, fact });
      else if (response.status === 201) {
        const time = Date.parse((await client.json(response.headers.get("location")!)).generatedAtTime);
        sent.push({ time, due: time, fact });
      }
      if (then === "restart") await engines[0].forget(registered.id);
      if (then !== "nothing") await Promise.all(engines.slice(0, then === "race" ? 2 : 1).map(registered.run));
    }
    const last = now + 12_000;
    now = last + 1001;
    await deleteFaded(site);
    await registered.run();

    const expected = [];
    let before: string[] = [];
    for (let instant = START + 500; instant <= last; instant += 500) {
      if (shapes.every(({ step }) => instant % step !== 0)) continue;
      const [a, b] = shapes.map(({ range, step, offset }) => {
        const end = instant - (instant % step) - offset;
        const inside = sent.filter(({ time, due }) => time > end - range && time <= end && due <= end);
        return distinct(inside.map(({ fact }) => fact));
      });
      const rows = QUERIES[query][1](a, b).sort();
      const isQuiet = a.length + b.length === 0 && rows.join() === before.join();
      const news = { RSTREAM: isQuiet ? [] : rows, ISTREAM: minus(rows, before), DSTREAM: minus(before, rows) }[
        operator
      ];
      if (news.length > 0) expected.push([instant - START, news]);
      before = rows;
    }
    expect(await registered.solutions()).toEqual(expected);
    await succeeded(client.write("DELETE", `/queries/${registered.name}`));
  });
  await fc.assert(property, { seed: 20260302, numRuns: Number(process.env.WINDOW_RUNS ?? 12) });
});

test("a late element is kept, and counts only in the windows that are still open, and is deleted once it has faded", async () => {
  now = START;
  const post = await client.create("late");
  const query = await register("SELECT RSTREAM ?s { STREAM <streams/late> [RANGE 10s STEP 5s] { ?s ?p ?o } }");
  now = START + 6000;
  await post(graph(":punctual :is 1", START + 4000));
  now = START + 6001;
  await post(graph(":late :is 1", START + 4000) + graph(":lost :is 1", START - 60_000, "_:h"));
  now = START + 60_000;
  await query.run();
  expect(await query.solutions()).toEqual([
    [5000, ["punctual"]],
    [10_000, ["late", "punctual"]],
  ]);
  expect((await client.json("/streams/late/output")).contains).toHaveLength(3);
  now += 7 * 86_400_000;
  await deleteFaded(site);
  const { id } = await requireStream(site.store.db, "late");
  expect(await site.store.db.$count(streamElements, eq(streamElements.streamId, id))).toBe(0);
});

test("a CONSTRUCT's blank nodes are not news again, and a query over its results waits for them", async () => {
  now = START;
  const post = await client.create("chain");
  const first = await register(`REGISTER STREAM :Alerts AS CONSTRUCT ISTREAM { [] :about ?s }
    FROM NAMED WINDOW :w ON STREAM <streams/chain> [RANGE PT5S STEP PT1S] WHERE { WINDOW :w { ?s :is [] } }`);
  const second = await register("select ?s (now() as ?t) { stream <streams/alerts> [range 1s] { [] :about ?s } }");
  await post(graph(":x :is 1", START + 500) + graph(":y :is 1", START + 1500, "_:h"));
  now = START + 60_000;
  await second.run();
  expect(await second.solutions()).toEqual([]);
  await first.run();
  await second.run();
  expect(await second.solutions()).toEqual([
    [1000, ["x 2026-03-02T00:00:01Z"]],
    [2000, ["y 2026-03-02T00:00:02Z"]],
  ]);
  expect((await client.write("DELETE", "/queries/alerts")).status).toBe(409);
});

test("a value stays in the window when another spelling of it leaves, and when the store is built anew", async () => {
  now = START;
  const post = await client.create("spellings");
  const query = await register("SELECT (COUNT(*) AS ?n) { STREAM <streams/spellings> [RANGE 2s] { ?s ?p ?o } }");
  const many = Array.from({ length: 11_000 }, (_, index) => `"${index}"`).join();
  await post(
    graph(`:x :is 01 . <urn:odd:%zz> :is 1`, START + 500) + graph(`:x :is 1 ; :has ${many}`, START + 1500, "_:h"),
  );
  await post(graph(":y :is 1, 2", START + 2500));
  now = START + 60_000;
  await query.run();
  expect((await query.solutions()).flatMap(([, rows]) => rows)).toEqual(["2", "11002", "11003", "2", "0"]);
});
