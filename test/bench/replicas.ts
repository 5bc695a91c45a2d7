import { createWriteStream, rmSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { Readable } from "node:stream";
import { pipeline } from "node:stream/promises";
import { setTimeout } from "node:timers/promises";
import { Feed, FileTarget, sync } from "../../src/index.js";
import { hasVirtuoso, startVirtuoso } from "../replica/stores.js";
import { MAIN } from "../support/command.js";
import { NAMESPACE } from "./generate.js";
import { peakMegabytes, printComparison, printRatio, printWithin, repeated, runNode } from "./measure.js";
import { dump, PARSE, type Setting } from "./publishing.js";
import { type Site, site } from "./serving.js";

/** A copy of three tenths of `--entities`. */
export async function replicas({ entities: all, runs, folder }: Setting) {
  const entities = all * 0.3;
  const source = await site(folder, entities);
  const [copy, patch] = [join(folder, "copy.nt"), join(folder, "patch.nt")];
  const syncing = (...options: string[]) =>
    runNode([MAIN, "sync", source.url, "--file", copy, ...options], { XDG_CACHE_HOME: folder });
  try {
    // Every entity changes, so the patches after the baseline are as long as the dataset.
    const revised = await dump(folder, "revised", { entities, seed: 2 });
    await runNode([MAIN, "publish", "bench", revised], source.env);
    const rows = await fetch(`${source.url}/releases/2/patch`).then(async ({ body }) => writeRows(body!, patch));
    const [parse, load, parseRows, apply, check] = await repeated(runs, async () => [
      await runNode([PARSE, revised]),
      await syncing("--replace", "--until", String(entities)),
      await runNode([PARSE, patch]),
      await syncing(),
      await runNode([MAIN, "verify", source.url, "--file", copy]),
    ]);
    printRatio("sync --file, a baseline", load, parse, "N3");
    printRatio(`sync --file, patches of ${rows} rows`, apply, parseRows, "N3", 3);
    printRatio("verify --file", check, parse, "N3");
    rmSync(copy);
    await following(source, copy, runs);
    if (hasVirtuoso) await toVirtuoso(folder, Math.min(entities, 3000), runs);
  } finally {
    await source.stop();
  }
}

/** A patch's triples as N-Triples. Gives their number. */
async function writeRows(patch: ReadableStream, path: string) {
  let rows = 0;
  async function* triples() {
    for await (const line of createInterface(Readable.fromWeb(patch as never)))
      if (/^[AD] /.test(line) && ++rows) yield `${line.slice(2)}\n`;
  }
  await pipeline(triples(), createWriteStream(path));
  return rows;
}

async function following({ url, headers }: Site, path: string, runs: number) {
  const stop = new AbortController();
  let arrived = () => {};
  const arrival = () => new Promise<void>((resolve) => (arrived = resolve));
  const caughtUp = arrival();
  const running = sync(new Feed(url), new FileTarget(path), {
    follow: true,
    signal: stop.signal,
    onProgress: (at) => at.phase === "reached" && at.sequence === at.goal && arrived(),
  });
  await caughtUp;
  const delays = [];
  for (let round = 0; round < runs; round++) {
    await setTimeout(round * 60);
    const [next, body] = [arrival(), `<> <http://www.w3.org/2004/02/skos/core#prefLabel> "Edited ${round}"@en .`];
    await fetch(`${url}/entity?iri=${NAMESPACE}s${round}`, { method: "PUT", headers, body });
    const start = performance.now();
    await next;
    delays.push(performance.now() - start);
  }
  stop.abort();
  await running;
  printWithin("sync --file --follow, delay", delays, 1000, peakMegabytes());
}

async function toVirtuoso(folder: string, entities: number, runs: number) {
  const [source, store] = [await site(folder, entities), await startVirtuoso()];
  try {
    const { user, password } = store.credentials;
    const env = { TRACINGS_STORE_USER: user!, TRACINGS_STORE_PASSWORD: password!, XDG_CACHE_HOME: folder };
    let graph = 0;
    const [loads] = await repeated(runs, async () => [
      await runNode([MAIN, "sync", source.url, "--sparql", store.url, "--graph", `urn:bench:${++graph}`], env),
    ]);
    printComparison({
      work: `sync --sparql, ${entities} entities, CPU time`,
      unit: "s",
      values: loads.map(({ cpuSeconds }) => cpuSeconds),
      limit: "the whole load into Virtuoso",
      limits: loads.map(({ seconds }) => seconds),
      atMost: 0.2,
      megabytes: Math.max(...loads.map(({ megabytes }) => megabytes)),
    });
  } finally {
    await Promise.all([source.stop(), store.stop()]);
  }
}
