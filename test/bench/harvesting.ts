import { once } from "node:events";
import { createReadStream, statSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { MAIN } from "../support/command.js";
import { printComparison, printRatio, repeated, type Run, runNode } from "./measure.js";
import { inEmptyDatabase, pair, publishAll, type Setting } from "./publishing.js";

/** A dump of a fifth of `--entities` over HTTP, against the same file from disk. */
export async function harvesting({ entities, runs, folder }: Setting) {
  const paths = await pair(folder, { entities: entities / 5 });
  let served = paths[0];
  const server = createServer((request, response) => {
    const etag = `"${paths.indexOf(served)}"`;
    if (request.url !== "/dump.nt") response.writeHead(404).end();
    else if (request.headers["if-none-match"] === etag) response.writeHead(304).end();
    else createReadStream(served).pipe(response.writeHead(200, { etag, "content-length": statSync(served).size }));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/dump.nt`;
  const harvestAll = async (env: Record<string, string>) => {
    const all: Run[] = [];
    for (served of [...paths, paths[1]])
      all.push(await runNode([MAIN, "harvest", "bench", url, "--allow-private", "--rate", "1000", "--json"], env));
    return all;
  };
  try {
    const [first, next, harvestedFirst, harvestedNext, unchanged] = await repeated(runs, async () => [
      ...(await publishAll(paths)),
      ...(await inEmptyDatabase(harvestAll)),
    ]);
    for (const [name, ours, theirs] of [
      ["First", harvestedFirst, first],
      ["Next", harvestedNext, next],
    ] as const) {
      printRatio(`${name} harvest of a dump`, ours, theirs, "publish", 1.2);
      const [values, limits] = [ours, theirs].map((some) => some.map(({ megabytes }) => megabytes));
      printComparison({
        work: "  memory",
        unit: "MB",
        values,
        limit: "publish",
        limits,
        megabytes: Math.max(...values),
      });
    }
    const { requests } = JSON.parse(unchanged[0].stdout).fetched;
    if (requests !== 1) throw new Error(`An unchanged dump took ${requests} requests.`);
  } finally {
    server.close().closeAllConnections();
  }
}
