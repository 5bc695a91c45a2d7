import { createReadStream } from "node:fs";
import { appendFile, stat, truncate } from "node:fs/promises";
import { join } from "node:path";
import { Problem } from "../../base/problem.js";
import { inSteadyOrder, pagesOf, type Position, Shifted } from "../../net/sparql-pages.js";
import { iriTerm, literalTerm } from "../../rdf/terms.js";
import type { Definition } from "../../store/schema/crawls.js";
import { underBothSchemes } from "../feeds/notice.js";
import { withScratch } from "../scratch.js";
import type { Crawl, Source } from "../source.js";
import { dumpAllowance, publishWhole } from "../whole.js";
import { keepsLabels, rootByRoot, WITH_BLANKS } from "./blank-nodes.js";
import { Endpoint } from "./endpoint.js";

interface State {
  scratch?: string;
  /** Among the triples without blank nodes, and the size of the file that holds them so far. */
  position?: Position & { bytes: number };
}

const MOST_NAMED = 500;

/** Copies a graph into a file, and publishes that as a dump. */
export const sparqlSource: Source<State> = {
  crawl: (crawl) =>
    withScratch(crawl, async (folder, scratch) => {
      const endpoint = new Endpoint(crawl.fetcher, crawl.way.urls[0]!, crawl.way.graph);
      await endpoint.chooseGraph();
      const path = join(folder, "graph.nt");
      const copy = (sorted: boolean, from?: State["position"]): Promise<void> =>
        copyGraph(crawl, endpoint, path, scratch, sorted, from);
      const { position } = crawl.state ?? {};
      const size = (await stat(path).catch(() => undefined))?.size ?? -1;
      if (!position || position.bytes > size) await inSteadyOrder(copy);
      else
        await copy(position.sorted, position).catch((error: unknown) =>
          error instanceof Shifted ? inSteadyOrder(copy) : Promise.reject(error),
        );
      await publishWhole(crawl, [{ name: endpoint.name, format: "ntriples", bytes: createReadStream(path) }]);
      return {};
    }),
};

async function copyGraph(
  crawl: Crawl<State>,
  endpoint: Endpoint,
  path: string,
  scratch: string,
  sorted: boolean,
  from?: State["position"],
): Promise<void> {
  const plain = `${narrowing(crawl.definition)} ?s ?p ?o FILTER(!isBlank(?s) && !isBlank(?o))`;
  const position = from ?? { total: await endpoint.count(plain), rows: 0, bytes: 0, sorted };
  const allowance = dumpAllowance(crawl.definition.maxBytes);
  allowance.spend(endpoint.name, position.bytes);
  const append = async (lines: string[]): Promise<number> => {
    const bytes = Buffer.from(`${lines.join("\n")}\n`);
    allowance.spend(endpoint.name, bytes.length);
    await appendFile(path, bytes);
    return bytes.length;
  };
  await appendFile(path, "");
  await truncate(path, position.bytes);
  for await (const lines of pagesOf(endpoint, plain, position)) {
    position.bytes += await append(lines);
    await crawl.save({ scratch, position });
  }

  const total = await endpoint.count(WITH_BLANKS);
  if (total + position.total === 0)
    throw new Problem(`${endpoint.name} has no triple to harvest. Nothing was published.`, 422);
  if (total === 0) return;
  const pages = (await keepsLabels(endpoint))
    ? pagesOf(endpoint, WITH_BLANKS, { total, rows: 0, sorted })
    : rootByRoot(endpoint, total);
  for await (const lines of pages) await append(lines);
}

/** Spares the endpoint the triples that would not be kept. */
function narrowing({ prefixes = [], iris = [] }: Definition): string {
  if (iris.length > MOST_NAMED || prefixes.length + iris.length === 0) return "";
  const named = underBothSchemes(iris).map(iriTerm);
  if (prefixes.length === 0) return `VALUES ?s { ${named.join(" ")} }`;
  const tests = underBothSchemes(prefixes).map((prefix) => `STRSTARTS(STR(?s), ${literalTerm(prefix)})`);
  return `FILTER(${[...tests, ...named.map((term) => `?s = ${term}`)].join(" || ")})`;
}
