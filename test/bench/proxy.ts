import { MAIN, serve } from "../support/command.js";
import { createDatabase } from "../support/database.js";
import { SITE, startNginx, unitOptions } from "../support/nginx.js";
import { writeDump } from "./generate.js";
import { rateOf } from "./load.js";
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

  async function compare(work: string, path: string) {
    const [values, limits]: number[][] = [[], []];
    await (await nginx.fetch(SITE + path, { headers: { accept: "", "accept-encoding": "" } })).arrayBuffer();
    const before = await reached();
    while (values.length < runs) values.push(await rateOf(folder, [nginx.url + path]));
    const passedOn = (await reached()) - before;
    while (limits.length < runs) limits.push(await rateOf(folder, [server.url + path]));
    const megabytes = peakMegabytes(server.pid);
    printComparison({ work, unit: "/s", values, limit: "the service itself, without TLS", limits, megabytes });
    printRow("  Requests that reached the service", String(passedOn), `in ${runs} seconds, after the first`);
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
