import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { MAIN, serve } from "../support/command.js";
import { createDatabase } from "../support/database.js";
import { NAMESPACE, writeDump } from "./generate.js";
import { peakMegabytes, printComparison, runNode, runsInTurns } from "./measure.js";
import type { Setting } from "./publishing.js";

const SMALL = 1000;
/** Each round has so many entities to itself. */
const STRIDE = 7;

export async function request(url: string, init?: RequestInit) {
  const response = await fetch(url, init);
  const body = await response.text();
  if (!response.ok) throw new Error(body);
  return body;
}

/** The same requests to a small dataset and a large one, each with a server of its own, on either database. */
export async function serving({ entities, runs, folder }: Setting) {
  const sites = [await site(folder, SMALL), await site(folder, entities)];
  const compare = async (work: string, task: (site: Site, round: number) => Promise<unknown>) => {
    const tasks = sites.map((each) => (round: number) => task(each, round));
    const [limits, values] = await runsInTurns(runs, Math.floor(SMALL / STRIDE / runs), tasks);
    const [limit, megabytes] = [`at ${SMALL} entities`, peakMegabytes(sites[1].pid)];
    printComparison({ work, unit: "ms", values, limit, limits, megabytes });
  };
  // A conditional request is never answered from memory.
  const read = (url: string) => request(url, { headers: { "if-none-match": '"other"' } });
  const entity = (round: number) => `entity?iri=${encodeURIComponent(`${NAMESPACE}s${round * STRIDE}`)}`;
  try {
    await compare("History, entry point", ({ url }) => read(`${url}/history`));
    await compare("History, first page", ({ url }) => read(`${url}/history/pages/1`));
    await compare("History, last page", ({ url, size }) => read(`${url}/history/pages/${size / 100}`));
    await compare("History, verbose page", ({ url }) => read(`${url}/history/pages/5?verbose=true`));
    await compare("Recent, deep down", ({ url }) => read(`${url}/recent/pages?before=300`));
    await compare("Entity", ({ url }, round) => read(`${url}/${entity(round)}`));
    await compare("One edit", ({ url, headers }, round) => {
      const body = `<> <http://www.w3.org/2004/02/skos/core#prefLabel> "Edited ${round}"@en .`;
      return request(`${url}/${entity(round)}`, { method: "PUT", headers, body });
    });
    await compare("One merge that repoints links", ({ url, headers }, round) => {
      const operations = [
        {
          op: "merge",
          iri: `${NAMESPACE}s${round * STRIDE + 1}`,
          target: `${NAMESPACE}s${round * STRIDE + 2}`,
          repoint: true,
        },
      ];
      return request(`${url}/changes`, {
        method: "POST",
        headers: { ...headers, "content-type": "application/json" },
        body: JSON.stringify({ operations }),
      });
    });
    await compare("Filtered page, rare matches", ({ url }) => read(`${url}/history/pages?type=Merge`));
  } finally {
    for (const { stop } of sites) await stop();
  }
}

/** Waits for the search index, whose filling would disturb whatever is measured next. */
export async function indexed(url: string) {
  while (!(await (await fetch(`${url}/search?q=x`)).json()).complete) await setTimeout(500);
}

export type Site = Awaited<ReturnType<typeof site>>;

/** A server with a generated dataset, named "bench", in a database of its own. `changed` adds a second release. */
export async function site(folder: string, size: number, { changed = 0 } = {}) {
  const [path, database] = [join(folder, "served.nt"), await createDatabase()];
  await writeDump(path, { entities: size });
  await runNode([MAIN, "publish", "bench", path], database.env);
  if (changed > 0) {
    await writeDump(path, { entities: size, changed });
    await runNode([MAIN, "publish", "bench", path], database.env);
  }
  const token = (await runNode([MAIN, "token", "create", "bench"], database.env)).stdout.trim();
  const server = await serve(database.env);
  await indexed(`${server.url}/datasets/bench`);
  const headers = { authorization: `Bearer ${token}`, "content-type": "text/turtle" };
  return {
    size,
    url: `${server.url}/datasets/bench`,
    headers,
    pid: server.pid,
    env: database.env,
    stop: () => server.stop().then(database.drop),
  };
}
