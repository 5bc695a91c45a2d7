import { join } from "node:path";
import { MAIN } from "../support/command.js";
import { NAMESPACE } from "./generate.js";
import { peakMegabytes, printComparison, printRatio, repeated, runNode, runsInTurns } from "./measure.js";
import type { Setting } from "./publishing.js";
import { indexed, request, type Site, site } from "./serving.js";

const CLIENTS = 16;

/** Every one of a tenth of `--entities` is renamed in a release of its own, against the same in one release. */
export async function smallReleases({ entities, runs, folder }: Setting) {
  const count = entities / 10;
  const sites = [await site(folder, count), await site(folder, count)];
  const [whole, split] = sites;
  const rowOf = (n: number) => `A <${NAMESPACE}s${n}> <http://www.w3.org/2004/02/skos/core#prefLabel> "Nom ${n}"@fr .`;
  const patch = ({ url, headers }: Site, rows: string[]) =>
    request(`${url}/changes`, {
      method: "POST",
      headers: { ...headers, "content-type": "application/rdf-patch" },
      body: ["TX .", ...rows, "TC ."].join("\n"),
    });
  const limit = "after one release";
  try {
    const rows = Array.from({ length: count }, (_, n) => rowOf(n));
    await patch(whole, rows);
    const waiting = rows.values();
    const client = async () => {
      for (const row of waiting) await patch(split, [row]);
    };
    await Promise.all(Array.from({ length: CLIENTS }, client));
    for (const { url } of sites) await indexed(url);

    const middle = Math.floor(count * 1.5);
    const reads: [work: string, path: string, accept?: string][] = [
      ["a history page", `/history/pages/${Math.floor(middle / 100)}`],
      ["recent", "/recent/pages"],
      ["Atom", "/atom"],
      ["their net patch", `/patch?after=${count}`],
      ["the dataset's page", "", "text/html"],
      ["the page of releases", "/releases", "text/html"],
      ["VoID", "/void"],
    ];
    for (const [name, path, accept = "*/*"] of reads) {
      // A conditional request is never answered from memory.
      const headers = { accept, "if-none-match": '"other"' };
      const tasks = sites.map((each) => () => request(each.url + path, { headers }));
      const [limits, values] = await runsInTurns(runs, 3, tasks);
      const [work, megabytes] = [`${count} releases: ${name}`, peakMegabytes(split.pid)];
      printComparison({ work, unit: "ms", values, limit, limits, megabytes });
    }

    const commands: Record<string, (site: Site) => string[]> = {
      "sync --file": ({ url }) => ["sync", url, "--file", join(folder, "copy.nt"), "--replace"],
      check: () => ["check"],
    };
    for (const [name, argumentsFor] of Object.entries(commands)) {
      const run = (site: Site) => runNode([MAIN, ...argumentsFor(site)], { ...site.env, XDG_CACHE_HOME: folder });
      const [limits, values] = await repeated(runs, async () => [await run(whole), await run(split)]);
      printRatio(`${count} releases: ${name}`, values, limits, limit);
    }
  } finally {
    for (const { stop } of sites) await stop();
  }
}
