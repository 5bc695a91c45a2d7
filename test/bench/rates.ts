import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import postgres from "postgres";
import { NAMESPACE } from "./generate.js";
import { rateOf } from "./load.js";
import { peakMegabytes, printComparison } from "./measure.js";
import type { Setting } from "./publishing.js";
import { request, site } from "./serving.js";

const [PAGES, SINGLES] = [200, 2000];

/** Requests a second from 16 clients, against bare Hono. It needs PostgreSQL and `wrk`. */
export async function rates({ entities, runs, folder }: Setting) {
  const source = await site(folder, entities, { changed: 0.03 });
  const sql = postgres(source.env.DATABASE_URL);
  await sql`create table bare (id int primary key, text text)`;
  await sql`alter table bare alter text set storage plain`;
  const child = spawn(process.execPath, [join(import.meta.dirname, "bare-hono.mjs")], { env: source.env });
  const bare = String((await once(child.stdout, "data"))[0]);
  let stored = 0;

  /** Gives bare Hono the answers to send, each in so many rows. */
  async function store(route: string, answers: string[], rows: number) {
    const urls = [];
    for (const text of answers) {
      const end = (row: number) => Math.round((text.length * row) / rows);
      const parts = Array.from({ length: rows }, (_, row) => text.slice(end(row), end(row + 1)));
      await sql`insert into bare select ${stored} + n - 1, text from unnest(${parts}::text[]) with ordinality parts (text, n)`;
      urls.push(`${bare}/${route}/${stored}`);
      stored += rows;
    }
    await sql`vacuum analyze bare`;
    return urls;
  }

  async function compare(work: string, ours: string[], limits: Record<string, string[]>, atLeast: number) {
    const rounds = [ours, ...Object.values(limits)].map((urls) => ({ urls, rates: [] as number[] }));
    // The service has more code to compile than bare Hono has.
    for (let second = 0; second < 2; second++) await rateOf(folder, ours);
    for (let run = 0; run <= runs; run++) for (const { urls, rates } of rounds) rates.push(await rateOf(folder, urls));
    // The first round warms all up.
    const [values, ...others] = rounds.map(({ rates }) => rates.slice(1));
    const megabytes = peakMegabytes(source.pid);
    for (const [index, limit] of Object.keys(limits).entries())
      printComparison({ work, unit: "/s", values, limit, limits: others[index], atLeast, megabytes });
  }

  async function answersTo(paths: string[]) {
    const answers = [];
    for (const path of paths) answers.push(await request(`${source.url}/${path}`));
    return answers;
  }

  /** No address comes twice, so the service has none of these answers in memory. */
  const unseen = (paths: string[]) =>
    paths.map((path) => `${source.url}/${path}${path.includes("?") ? "&" : "?"}n=UNIQUE`);

  /** Node.js decodes and encodes ASCII several times faster than other text, so that is the harder limit. */
  async function comparePages(work: string, paths: string[]) {
    const answers = await answersTo(paths);
    const ascii = answers.map((text) => "x".repeat(Buffer.byteLength(text)));
    const limits = {
      "a range query for the same bytes": await store("range", answers, 100),
      "a range query for as many of ASCII": await store("range", ascii, 100),
    };
    await compare(work, unseen(paths), limits, 0.6);
  }

  async function compareSingles(work: string, paths: string[]) {
    await compare(work, unseen(paths), { "a single-row query": await store("row", await answersTo(paths), 1) }, 0.4);
  }

  try {
    const { head } = JSON.parse(await request(source.url));
    const history = spread(PAGES, head / 100 - 1).map((page) => `history/pages/${page + 1}`);
    const finished = history.map((path) => `${source.url}/${path}`);
    const inMemory = { "the same bytes from memory": await store("memory", await answersTo(history), 100) };
    await compare("A finished history page", finished, inMemory, 0.5);
    await comparePages("History, not in memory", history);
    await comparePages(
      "Verbose, not in memory",
      history.map((path) => `${path}?verbose=true`),
    );
    const keys = spread(PAGES, entities - 200);
    await comparePages(
      "Recent",
      keys.map((key) => `recent/pages?head=${head}&before=${head - key + 1}`),
    );
    await comparePages(
      "Filtered, not in memory",
      keys.map((key) => `history/pages?type=Create&after=${key}`),
    );
    const described = [];
    for (const path of spread(SINGLES, entities).map((number) => `entity?iri=${NAMESPACE}s${number}`))
      if ((await fetch(`${source.url}/${path}`, { method: "HEAD" })).ok) described.push(path);
    await compareSingles("An entity", described);
    await compareSingles(
      "A patch, not in memory",
      spread(SINGLES, head).map((before) => `activities/${before + 1}/patch`),
    );
  } finally {
    child.kill();
    await sql.end();
    await source.stop();
  }
}

/** Whole numbers from 0 to below `end`, evenly apart. */
function spread(count: number, end: number) {
  return [...new Set(Array.from({ length: count }, (_, index) => Math.floor((index * Math.floor(end)) / count)))];
}
