import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { MAIN, serve } from "../support/command.js";
import { createDatabase } from "../support/database.js";
import { NAMESPACE, writeDump } from "./generate.js";
import { inTurns, printRow, runNode } from "./measure.js";
import type { Setting } from "./publishing.js";

const SMALL = 1000;

export async function request(url: string, init?: RequestInit) {
  const response = await fetch(url, init);
  const body = await response.text();
  if (!response.ok) throw new Error(body);
  return body;
}

/** The same requests to a small dataset and a large one, each with a database and a server of its own. */
export async function serving({ entities, folder }: Setting) {
  const sites = [await site(folder, SMALL), await site(folder, entities)];
  const compare = async (work: string, task: (site: Site, round: number) => Promise<unknown>) => {
    const [small, large] = await inTurns(
      101,
      sites.map((each) => (round: number) => task(each, round)),
    );
    printRow(work, `${large.toFixed(1)} ms`, `${(large / small).toFixed(2)} × at ${SMALL} entities`);
  };
  const entity = (round: number) => `entity?iri=${encodeURIComponent(`${NAMESPACE}s${round * 7}`)}`;
  try {
    await compare("History, entry point", ({ url }) => request(`${url}/history`));
    await compare("History, first page", ({ url }) => request(`${url}/history/pages/1`));
    await compare("History, last page", ({ url, size }) => request(`${url}/history/pages/${size / 100}`));
    await compare("History, verbose page", ({ url }) => request(`${url}/history/pages/5?verbose=true`));
    await compare("Recent, deep down", ({ url }) => request(`${url}/recent/pages?before=300`));
    await compare("Entity", ({ url }, round) => request(`${url}/${entity(round)}`));
    await compare("One edit", ({ url, headers }, round) => {
      const body = `<> <http://www.w3.org/2004/02/skos/core#prefLabel> "Edited ${round}"@en .`;
      return request(`${url}/${entity(round)}`, { method: "PUT", headers, body });
    });
    await compare("One merge that repoints links", ({ url, headers }, round) => {
      const operations = [
        { op: "merge", iri: `${NAMESPACE}s${round * 7 + 1}`, target: `${NAMESPACE}s${round * 7 + 2}`, repoint: true },
      ];
      return request(`${url}/changes`, {
        method: "POST",
        headers: { ...headers, "content-type": "application/json" },
        body: JSON.stringify({ operations }),
      });
    });
    await compare("Filtered page, rare matches", ({ url }) => request(`${url}/history/pages?type=Merge`));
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
  const published = await runNode([MAIN, "publish", "bench", path], database.env);
  if (size >= 100_000)
    printRow(
      "Publishing the large dataset",
      `${published.seconds.toFixed(1)} s`,
      `${published.megabytes.toFixed(0)} MB`,
    );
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
