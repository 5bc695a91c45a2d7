import { setTimeout } from "node:timers/promises";
import { EX, type Input, listOf, numbered, padded, TRIPLE } from "../inputs.js";
import { Refused, type Rig } from "../rig.js";
import type { Trial } from "../trial.js";

const stamp = (time: number) => `<http://www.w3.org/ns/prov#generatedAtTime> "${new Date(time).toISOString()}"`;

async function stream(rig: Rig, trig?: Input) {
  const path = `streams/${rig.newName()}`;
  await rig.send("PUT", `/${path}`);
  if (trig) await rig.send("POST", `/${path}/input`, trig, { "content-type": "application/trig" });
  return path;
}

async function register(rig: Rig, query: Input) {
  const path = `/queries/${rig.newName()}`;
  await rig.send("POST", `/queries?name=${path.split("/")[2]}`, query, { "content-type": "application/sparql-query" });
  rig.afterwards.push(() => rig.send("DELETE", path));
  return path;
}

const window = (path: string, range = "1d") => `STREAM <${path}> [RANGE ${range}] { ?s ?p ?o }`;

/** Runs one step of a query that joins so many values with themselves, once for each of `variables`. */
async function step(rig: Rig, values: string[], select: string, variables: string, rest = "") {
  const source = await stream(rig, `<${EX}s> <${EX}p> ${values.join()} .`);
  const query = await register(
    rig,
    `SELECT ${select} { STREAM <${source}> [RANGE 1d] { ?s ?p ${variables} } } ${rest}`,
  );
  for (;;) {
    const { status, failure, stream } = await rig.json("GET", query);
    if (status === "stopped") throw new Refused(failure);
    if ((await rig.json("GET", `${stream}/output`)).contains?.length) return;
    await setTimeout(200);
  }
}

const numbers = (count: number) => listOf(count, String);
const COUNT = "(COUNT(*) AS ?n)";

export const streamTrials: Trial[] = [
  { limit: "elementLength", quick: 50_000, attempt: (size, rig) => stream(rig, padded("", size, "", TRIPLE)) },
  {
    limit: "postedGraphs",
    quick: 20,
    attempt: (size, rig) =>
      stream(
        rig,
        numbered(size, (index) => `_:g${index} { <x:s> <x:p> 1 }\n`),
      ),
  },
  {
    limit: "elementLeadMilliseconds",
    attempt: (size, rig) => stream(rig, `_:g { ${TRIPLE} } _:g ${stamp(rig.now() + size)} .`),
    says: (limit) => `${limit / 60_000} minutes`,
  },
  {
    limit: "pageElements",
    attempt: async (size, rig) => rig.send("GET", `/${await stream(rig, TRIPLE)}/output?size=${size}`),
  },
  {
    limit: "queries",
    quick: 2,
    async attempt(size, rig) {
      const source = await stream(rig);
      for (let made = 0; made < size; made++) await register(rig, `SELECT * { ${window(source)} }`);
    },
  },
  {
    limit: "queryLength",
    attempt: async (size, rig) => register(rig, padded(`SELECT * { ${window(await stream(rig))} }`, size)),
  },
  {
    limit: "queryWindows",
    async attempt(size, rig) {
      const source = await stream(rig);
      await register(rig, `SELECT * { ${listOf(size, (index) => window(source, `${index + 1}h`)).join(" ")} }`);
    },
  },
  {
    limit: "windowMilliseconds",
    over: 0.1,
    attempt: async (size, rig) =>
      register(rig, `SELECT * { ${window(await stream(rig), `${size}ms STEP ${size}ms`)} }`),
  },
  {
    limit: "queryMilliseconds",
    quick: false,
    attempt: (_, rig, isOver) => step(rig, numbers(isOver ? 2000 : 100), COUNT, "?a, ?b, ?c"),
    says: (limit) => `${limit / 1000} s`,
  },
  {
    limit: "queryMegabytes",
    quick: false,
    others: { queryMilliseconds: 300_000 },
    attempt: (_, rig, isOver) =>
      step(rig, numbers(isOver ? 2000 : 80), "?a", "?a, ?b, ?c", `ORDER BY ?b ?c LIMIT 5 OFFSET ${isOver ? 1e8 : 5e5}`),
  },
  {
    limit: "resultLength",
    quick: false,
    attempt(size, rig) {
      const values = listOf(Math.floor(Math.sqrt(size / 1100)), (index) => `"${String(index).padEnd(1000, "-")}"`);
      return step(rig, values, "?a", "?a, ?b");
    },
  },
];
