import { setTimeout } from "node:timers/promises";
import { request } from "undici";
import { MAIN, serve } from "../support/command.js";
import { NAMESPACE } from "./generate.js";
import { dateOf, longLog, RARE } from "./long-log.js";
import { inTurns, peakMegabytes, printComparison, printRow, runNode } from "./measure.js";
import { dump, type Setting } from "./publishing.js";
import { site } from "./serving.js";

const SHORT_LOG = 10_000;
let asked = 0;

/** No address comes twice, so no answer comes from memory. The client is a light one, whose own time hides little. */
async function read(url: string) {
  const { statusCode, body } = await request(`${url}${url.includes("?") ? "&" : "?"}n=${++asked}`);
  const bytes = await body.arrayBuffer();
  if (statusCode !== 200) throw new Error(`${url}: ${Buffer.from(bytes)}`);
}

async function served(folder: string, activities: number) {
  const log = await longLog(folder, activities);
  // A server that may write would fill the search index meanwhile.
  const server = await serve(log.env, ["--read-only"]);
  const url = `${server.url}/datasets/bench`;
  const { head } = await (await fetch(url)).json();
  return { ...log, url, head: head as number, pid: server.pid, stop: () => server.stop().then(log.drop) };
}

/** The same requests, one at a time, to a short log and a long one of the same make. It needs PostgreSQL. */
export async function longLogs({ activities, runs, folder }: Setting) {
  const short = await served(folder, SHORT_LOG);
  const start = performance.now();
  const long = await served(folder, activities);
  printRow(`Building a log of ${long.head}`, `${((performance.now() - start) / 1000).toFixed(0)} s`);

  async function compare(work: string, path: (log: typeof short) => string) {
    const tasks = [short, long].map((log) => () => read(`${log.url}/${path(log)}`));
    await inTurns(100, tasks);
    const rounds = [];
    while (rounds.length < runs) rounds.push(await inTurns(41, tasks));
    const [limits, values] = [0, 1].map((side) => rounds.map((times) => times[side]));
    const limit = `at ${short.head} activities`;
    printComparison({ work, unit: "ms", values, limit, limits, atMost: 2, megabytes: peakMegabytes(long.pid) });
  }
  /** Another for each request, from all over. */
  const below = (end: number) => (asked * 7919) % Math.floor(end);
  /** Among the lowest tenth of the entities, as a release left them. */
  const deep = (end: number, entities: number) => end - entities + 102 + below(entities / 10);

  try {
    await runNode([MAIN, "check"], short.env);
    await compare("The entry point", () => "history");
    await compare("The last page", ({ head }) => `history/pages?before=${head + 1}`);
    await compare("Any page", ({ head }) => `history/pages/${1 + below(head / 100 - 1)}`);
    await compare("A page of a rare type", () => "history/pages?type=Deprecate");
    await compare("A page of a rare prefix", ({ entities }) => {
      return `history/pages?prefix=${RARE.namespace}&after=${entities + RARE.entities}`;
    });
    await compare("Recent, deep down", ({ head, entities }) => {
      return `recent/pages?head=${head}&before=${deep(head - RARE.entities / 2, entities)}`;
    });
    await compare("Recent, deep down from an old head", ({ head, entities }) => {
      const old = head - RARE.entities / 2 - 20 * entities;
      return `recent/pages?head=${old}&before=${deep(old, entities)}`;
    });
    await compare("An entity at an old date", ({ entities }) => {
      return `entity?iri=${NAMESPACE}s${below(entities)}&at=${dateOf(12).toISOString()}`;
    });
  } finally {
    for (const { stop } of [short, long]) await stop();
  }
}

const [SMALL, READS_A_SECOND, PATIENCE_MS] = [400, 100, 100];

/** The 99th percentile of reads that start on schedule, whether or not earlier ones have been answered. */
async function readsDuring(url: string, work: Promise<unknown>) {
  const paths = (number: number) => [
    "history",
    `history/pages/${1 + (number % 3)}`,
    "history/pages?type=Create",
    "recent/pages",
    `entity?iri=${NAMESPACE}s0`,
    `activities/${1 + (number % SMALL)}/patch`,
  ];
  const [state, start, times] = [{ over: false }, performance.now(), [] as Promise<number>[]];
  const ending = work.finally(() => (state.over = true));
  for (let number = 0; !state.over; number++) {
    const due = start + (number * 1000) / READS_A_SECOND;
    await setTimeout(Math.max(0, due - performance.now()));
    times.push(read(`${url}/${paths(number)[number % 6]}`).then(() => performance.now() - due));
  }
  await ending;
  return (await Promise.all(times)).sort((a, b) => a - b)[Math.floor(times.length * 0.99)];
}

/**
 * A server has been answering for a small dataset. Its readers go on while a large one gets its first release,
 * and then read that one while it gets its next, and the search index is being filled. It needs PostgreSQL.
 */
export async function duringPublish({ entities, runs, folder }: Setting) {
  const dumps = [await dump(folder, "first", { entities }), await dump(folder, "next", { entities, changed: 0.03 })];
  for (const way of ["by a command", "POSTed"]) {
    const [rounds, peaks] = [[] as number[][], [] as number[]];
    while (rounds.length < runs) {
      const source = await site(folder, SMALL);
      try {
        const { origin } = new URL(source.url);
        const token = (await runNode([MAIN, "token", "create", "large"], source.env)).stdout.trim();
        const [env, where] = way === "POSTed" ? [{ TRACINGS_TOKEN: token }, ["--server", origin]] : [source.env, []];
        const publish = (path: string) => runNode([MAIN, "publish", "large", path, ...where], env);
        await readsDuring(source.url, setTimeout(2000));
        const first = await readsDuring(source.url, publish(dumps[0]));
        rounds.push([first, await readsDuring(`${origin}/datasets/large`, publish(dumps[1]))]);
        peaks.push(peakMegabytes(source.pid));
      } finally {
        await source.stop();
      }
    }
    for (const [index, release] of ["first", "next"].entries()) {
      printComparison({
        work: `Reads' p99, ${release} release ${way}`,
        unit: "ms",
        values: rounds.map((round) => round[index]),
        limit: "the time allowed",
        limits: rounds.map(() => PATIENCE_MS),
        atMost: 1,
        megabytes: Math.max(...peaks),
      });
    }
  }
}
