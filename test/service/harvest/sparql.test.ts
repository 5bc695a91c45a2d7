import { readFileSync } from "node:fs";
import { text } from "node:stream/consumers";
import { gunzipSync } from "node:zlib";
import { Store } from "oxigraph";
import { describe, expect, onTestFinished, test } from "vitest";
import { valueKey } from "../../../src/rdf/values.js";
import { hasVirtuoso, startVirtuoso } from "../../replica/stores.js";
import { publishRelease, releasesOf } from "../../support/series.js";
import { EX, PREFIXES, type TestDataset } from "../../support/service.js";
import { hasSharedData, isFullSize } from "../../support/shared.js";
import { crawl, startSite, subjectsOf, turtle, useHarvester } from "./site.js";

const service = useHarvester();
const CONCEPTS = turtle(...Array.from({ length: 15 }, (_, index) => `c${index}`));
const NESTED =
  Array.from({ length: 6 }, (_, n) => `:c${n} :has [ :n ${n} ; :in [ :list (1 [ :n ${n} ]) ] ], [] .`).join("\n") +
  `[] :about :c1 ; :has [ :n 9 ] . [ :twin 1 ] . [ :twin 1 ] .`;

type Rows = Record<string, { type: string; value: string }>[];

/** Oxigraph, cutting each answer short in silence. With `relabels` it numbers each answer's blank nodes afresh, as Fuseki does. */
async function startEndpoint(data: string, { limit = 12, relabels = false } = {}) {
  const store = new Store();
  store.load(data, { format: "text/turtle" });
  const endpoint = {
    store,
    url: "",
    queries: [] as string[],
    tamper: (_query: string, rows: Rows): Rows | string => rows,
  };
  const site = await startSite({
    "/sparql": async (request, response) => {
      const query = new URLSearchParams((await text(request)) || request.url!.replace(/^[^?]*/, "")).get("query");
      if (!query) return response.writeHead(400).end();
      endpoint.queries.push(query);
      const answer = JSON.parse(store.query(query, { results_format: "json" }) as string);
      if (!answer.results) return response.end(JSON.stringify(answer));
      const rows = endpoint.tamper(query, answer.results.bindings.slice(0, limit));
      if (typeof rows === "string") return response.end(rows);
      const labels = new Map<string, string>();
      for (const term of relabels ? rows.flatMap(Object.values) : [])
        if (term.type === "bnode")
          term.value = labels.get(term.value) ?? labels.set(term.value, `b${labels.size}`).get(term.value);
      response.end(JSON.stringify({ results: { bindings: rows } }));
    },
  });
  endpoint.url = `${site.url}/sparql`;
  return endpoint;
}

async function expectCopyOf(data: string, harvested: TestDataset) {
  const published = service.dataset();
  await published.publish(data);
  expect(await harvested.text("/export")).toBe(await published.text("/export"));
}

test.each([
  { limit: 12, relabels: false },
  { limit: 12, relabels: true },
  { limit: 1000, relabels: true },
])("a row limit loses nothing, and blank nodes stay whole: %o", async (options) => {
  const [dataset, endpoint] = [service.dataset(), await startEndpoint(CONCEPTS + NESTED, options)];
  expect((await crawl(dataset, endpoint.url)).failure).toBeUndefined();
  await expectCopyOf(CONCEPTS + NESTED, dataset);
  expect((await crawl(dataset)).status).toBe("unchanged");
});

test.each([
  ["shared", ":a :has _:x . :b :has _:x . :c :has _:x . _:x :n 1, 2, 3 .", /shared among entities/],
  ["too many", ":a :has [ :n 1, 2, 3, 4, 5, 6 ], [ :n 1 ] .", /more of them than an answer may hold/],
])("blank nodes that no answer can hold whole are refused: %s", async (_, data, cause) => {
  const endpoint = await startEndpoint(PREFIXES + data + ":d :has [ :n 1 ] .", { limit: 4, relabels: true });
  expect(await crawl(service.dataset(), endpoint.url)).toMatchObject({
    failure: expect.stringMatching(cause),
    sequence: 0,
  });
});

test("a store with no steady order is read in sorted pages", async () => {
  const [dataset, endpoint] = [service.dataset(), await startEndpoint(CONCEPTS)];
  endpoint.tamper = (query, rows) => (query.includes("ORDER BY") ? rows : rows.reverse());
  await crawl(dataset, endpoint.url);
  await expectCopyOf(CONCEPTS, dataset);
});

test("a deletion between two pages takes no other triple with it", async () => {
  const [dataset, endpoint] = [service.dataset(), await startEndpoint(CONCEPTS)];
  endpoint.tamper = (query, rows) => {
    if (!query.endsWith("OFFSET 0")) return rows;
    const gone = `<${rows[0]!.s!.value}>`;
    endpoint.store.update(`DELETE WHERE { ${gone} ?p ?o }`);
    endpoint.tamper = (_, later) => later;
    return rows;
  };
  await crawl(dataset, endpoint.url);
  await expectCopyOf(endpoint.store.dump({ format: "application/n-quads" }), dataset);
});

test("an answer that is cut off or an error page publishes nothing, and an interrupted walk goes on", async () => {
  const [dataset, endpoint] = [service.dataset(), await startEndpoint(CONCEPTS)];
  for (const [answer, cause] of [
    ["<html>Busy</html>", /SPARQL results/],
    ['{"results":{"bindings":[', /cut its answer off/],
  ] as const) {
    endpoint.tamper = (query, rows) => (query.endsWith("OFFSET 22") ? answer : rows);
    expect(await crawl(dataset, endpoint.url)).toMatchObject({ failure: expect.stringMatching(cause), sequence: 0 });
  }
  endpoint.tamper = (_, rows) => rows;
  endpoint.queries.length = 0;
  await crawl(dataset);
  expect(endpoint.queries.flatMap((query) => /OFFSET \d+/.exec(query) ?? [])).toEqual(["OFFSET 22"]);
  await expectCopyOf(CONCEPTS, dataset);
});

test("prefixes and IRIs narrow the queries, as text", async () => {
  const endpoint = await startEndpoint(CONCEPTS + NESTED);
  const [byIri, byBoth] = [service.dataset(), service.dataset()];
  await crawl(byIri, endpoint.url, { iris: [`${EX}c2`, `${EX}> } ?x`] });
  await crawl(byBoth, endpoint.url, { iris: [`${EX}c8`], prefixes: [`${EX}c14`] });
  expect((await subjectsOf(byIri)).filter((name) => name.length < 5)).toEqual(["c2"]);
  expect(await subjectsOf(byBoth)).toEqual(["c14", "c8"]);
});

describe.skipIf(!hasVirtuoso || !hasSharedData)("Virtuoso (needs virtuoso-t)", () => {
  test("under a row limit, the ICS chart's entities get the activity types that publishing gives", async () => {
    const virtuoso = await startVirtuoso(2000);
    onTestFinished(async () => void (await virtuoso.stop()));
    const [harvested, published] = [service.dataset(), service.dataset()];
    const [endpoint, graph] = [virtuoso.url.replace("-auth", ""), `${EX}chart`];
    const kinds = async (dataset: TestDataset, since: number) =>
      (await dataset.walk("/history", { since })).map(({ type, object }) => `${type} ${object.id}`).sort();
    const values = async (dataset: TestDataset) =>
      (await dataset.text("/export"))
        .replace(/genid\/[^>]+/g, "")
        .trim()
        .split("\n")
        .map(valueKey)
        .sort();
    let since = 0;
    for (const release of releasesOf("ics-chart").slice(0, isFullSize ? undefined : 1)) {
      await virtuoso.update(`CLEAR SILENT GRAPH <${graph}>`);
      await virtuoso.load(gunzipSync(readFileSync(release.file)).toString(), graph);
      const [point, result] = [await crawl(harvested, endpoint), await publishRelease(published, release)];
      expect(point.failure).toBeUndefined();
      expect(result.triples).toBeGreaterThan(2000);
      expect(await kinds(harvested, since)).toEqual(await kinds(published, since));
      expect(await values(harvested)).toEqual(await values(published));
      since = result.head;
    }
    await virtuoso.load(CONCEPTS, `${EX}other`);
    expect((await crawl(harvested)).failure).toContain(`--graph: ${graph}, ${EX}other`);
    expect((await crawl(harvested, endpoint, { graph })).status).toBe("unchanged");
  }, 240_000);
});
