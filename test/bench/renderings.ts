import { peakMegabytes, printComparison, runsInTurns } from "./measure.js";
import type { Setting } from "./publishing.js";
import { site } from "./serving.js";

const SMALL = 1000;
const ROUNDS = 15;

/** Its size, uncompressed. A conditional request is never answered from memory. */
async function get(url: string, accept = "*/*") {
  const response = await fetch(url, { headers: { accept, "accept-encoding": "identity", "if-none-match": '"other"' } });
  const { byteLength } = await response.arrayBuffer();
  if (!response.ok) throw new Error(`${response.status} from ${url}`);
  return byteLength;
}

/** Each rendering of 100 changes against their ActivityStreams page, and the descriptions at half of `--entities`. */
export async function renderings({ entities: all, runs, folder }: Setting) {
  const entities = all / 2;
  const sites = [await site(folder, SMALL, { changed: 0.1 }), await site(folder, entities, { changed: 0.1 })];
  const { url, pid } = sites[1];
  try {
    const { published } = await (await fetch(`${url}/releases/2`)).json();
    const archive = Math.ceil(entities / 100) + 1;
    const range = `since=${(archive - 1) * 100}&until=${archive * 100}`;
    const pages: [name: string, path: string, accept?: string][] = [
      ["Atom, short", `atom/archives/${archive}`],
      ["Atom, full", `atom/archives/${archive}?mode=full`],
      ["Atom, consolidated", `atom?consolidated&${range}`],
      ["Atom, consolidated and full", `atom?consolidated&mode=full&${range}`],
      ["Changesets, Turtle", `changesets?${range}`],
      ["Changesets, RDF/XML", `changesets?${range}`, "application/rdf+xml"],
      ["LDES", `ldes/pages?${range}`],
      ["Triplify", `update/${published.split(/\D/, 6).join("/")}?${range}`],
      ["DSNotify", `eventsets/2?${range}`],
      ["ResourceSync", `changelist.xml?${range}`],
    ];
    const limit = () => get(`${url}/history/pages/${archive}`);
    for (const [name, path, accept] of pages) {
      const own = () => get(`${url}/${path}`, accept);
      const kilobytes = [(await limit()) / 1000, (await own()) / 1000];
      const times = await runsInTurns(runs, ROUNDS, [limit, own]);
      const [limits, values] = times.map((some, side) => some.map((time) => (1000 * time) / kilobytes[side]));
      const [work, megabytes] = [`${name}, ${kilobytes[1].toFixed(0)} kB`, peakMegabytes(pid)];
      printComparison({ work, unit: "µs/kB", values, limit: "ActivityStreams", limits, atMost: 2, megabytes });
    }
    for (const path of ["/.well-known/void", "/sitemap.xml"]) {
      const [limits, values] = await runsInTurns(
        runs,
        ROUNDS,
        sites.map((each) => () => get(new URL(path, each.url).href)),
      );
      const megabytes = peakMegabytes(pid);
      printComparison({ work: path, unit: "ms", values, limit: `at ${SMALL} entities`, limits, megabytes });
    }
  } finally {
    for (const { stop } of sites) await stop();
  }
}
