import { setTimeout } from "node:timers/promises";
import { MAIN, serve } from "../support/command.js";
import { createDatabase } from "../support/database.js";
import { SITE, startNginx, unitOptions } from "../support/nginx.js";
import { run } from "../support/tools.js";
import { writeDump } from "./generate.js";
import { peakMegabytes, printComparison, printRow, runNode } from "./measure.js";
import type { Setting } from "./publishing.js";
import { indexed } from "./serving.js";

/** Readers of finished pages and baselines through the nginx of the deployment page. It needs `nginx` and `wrk`. */
export async function proxy({ entities, runs, folder }: Setting) {
  const [dump, database] = [`${folder}/proxied.nt`, await createDatabase()];
  await writeDump(dump, { entities });
  await runNode([MAIN, "publish", "bench", dump], database.env);
  const server = await serve(database.env, unitOptions());
  const nginx = await startNginx(server.url);

  /** How many readers of these documents have reached the service. */
  async function reached() {
    const metrics = await (await fetch(`${server.url}/metrics`)).text();
    const counts = metrics.matchAll(/^tracings_http_requests_total.*route="(?:memory|\/datasets).* (\d+)$/gm);
    return Array.from(counts).reduce((sum, [, count]) => sum + Number(count), 0);
  }

  async function load(url: string) {
    const report = await run("wrk", ["-t1", "-c16", "-d1", "--timeout", "30", "-H", "Accept-Encoding: gzip", url]);
    if (report.includes("Non-2xx")) throw new Error(`${url} failed:\n${report}`);
    return { count: Number(/(\d+) requests in/.exec(report)![1]), rate: Number(/sec: +([\d.]+)/.exec(report)![1]) };
  }

  async function compare(work: string, path: string) {
    const [values, limits]: number[][] = [[], []];
    await load(nginx.url + path);
    // Requests that were under way when the cache filled.
    await setTimeout(1000);
    const before = await reached();
    let carried = 0;
    while (values.length < runs) {
      const { count, rate } = await load(nginx.url + path);
      carried += count;
      values.push(rate);
    }
    const passedOn = (await reached()) - before;
    while (limits.length < runs) limits.push((await load(server.url + path)).rate);
    const megabytes = peakMegabytes(server.pid);
    printComparison({ work, unit: "/s", values, limit: "the service itself, without TLS", limits, megabytes });
    printRow("  Of these, passed on to the service", String(passedOn), `of ${carried}`);
  }

  try {
    await indexed(`${server.url}/datasets/bench`);
    const { first, url } = await (await fetch(`${server.url}/datasets/bench/history`)).json();
    await compare("A finished page, from nginx", first.id.slice(SITE.length));
    await compare("A baseline, from nginx", url.slice(SITE.length));
  } finally {
    await nginx.stop();
    await server.stop();
    await database.drop();
  }
}
