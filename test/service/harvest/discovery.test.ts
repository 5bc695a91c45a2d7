import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { createOutbound } from "../../../src/net/client.js";
import { politeContextLoader } from "../../../src/net/contexts.js";
import { Fetcher } from "../../../src/net/fetcher.js";
import { planFor } from "../../../src/sources/crawling/plan.js";
import type { Plan } from "../../../src/store/schema/crawls.js";
import { EX, PREFIXES } from "../../support/service.js";
import {
  concept,
  crawl,
  type Page,
  preview,
  sitemap,
  startSite,
  status,
  subjectsOf,
  turtle,
  useHarvester,
} from "./site.js";

const service = useHarvester();
const DAY = 86_400;

const described = (triples: string) => `${PREFIXES}
  @prefix void: <http://rdfs.org/ns/void#> . @prefix dcat: <http://www.w3.org/ns/dcat#> .
  @prefix dady: <http://purl.org/NET/dady#> . ${triples}`;
const dataset = (content: string) => `<sc:dataset>${content}</sc:dataset>`;
const dump = (path: string) => `<sc:dataDumpLocation>${path}</sc:dataDumpLocation>`;
const FEED = JSON.stringify({ type: "OrderedCollection", totalItems: 0 });
const DYNAMICS = "dady:dynamics [ a dady:MidFrequentUpdates ; dady:update [ dady:notification </feed> ] ]";
const results: Page = (request, response) =>
  request.url!.includes("query=") ? response.end('{"head":{},"boolean":true}') : response.writeHead(400).end();

test.each<[string, string, Record<string, Page>, object]>([
  [
    "an index, a gzipped member and a sub-sitemap",
    "/",
    {
      "/": status(500),
      "/robots.txt": "Sitemap: /maps/index.xml",
      "/maps/index.xml": sitemap(
        "<sitemap><loc>/maps/sitemap.xml.gz</loc></sitemap><sitemap><loc>index.xml</loc></sitemap>",
        "sitemapindex",
      ),
      "/maps/sitemap.xml.gz": gzipSync(
        sitemap(
          dataset(
            `<sc:datasetLabel>A</sc:datasetLabel>${dump("/1.nt")}<sc:subSitemap>sub.xml</sc:subSitemap><changefreq>hourly</changefreq>`,
          ),
        ),
      ),
      "/maps/sub.xml": sitemap(dataset(`<sc:datasetLabel>A</sc:datasetLabel>${dump("/2.nt")}`)),
    },
    { interval: 3600, plan: { label: "A", load: { kind: "dump", urls: ["/1.nt", "/2.nt"] }, requests: 2 } },
  ],
  [
    "a sitemap at its usual place, and dady at the dataset's IRI",
    "/",
    {
      "/sitemap.xml": sitemap(dataset(`<sc:datasetURI>/about#it</sc:datasetURI>${dump("/all.nt")}`)),
      "/about": described(`<#it> a void:Dataset ; ${DYNAMICS} .`),
      "/feed": FEED,
    },
    { interval: 7 * DAY, plan: { load: { urls: ["/all.nt"] }, follow: { kind: "activitystreams", urls: ["/feed"] } } },
  ],
  [
    "/.well-known/void, with one dump in three syntaxes",
    "/",
    {
      "/.well-known/void": status(302, { location: "/void.ttl" }),
      "/void.ttl": described(
        "<#it> void:dataDump </rdf/a.rdf>, </a.hdt>, </a.nt.gz> ; void:sparqlEndpoint </sparql> .",
      ),
    },
    { interval: DAY, plan: { load: { kind: "dump", urls: ["/a.nt.gz"] }, requests: 1 } },
  ],
  [
    "subsets as parts",
    "/void.ttl",
    {
      "/void.ttl": described(
        "<#it> a void:Dataset ; void:subset <#a>, <#b> . <#a> void:dataDump </a.nt> . <#b> void:dataDump </b.nt> .",
      ),
    },
    { plan: { load: { urls: ["/a.nt", "/b.nt"] } } },
  ],
  [
    "an endpoint, where the dump cannot be read",
    "/void.ttl",
    {
      "/void.ttl": described(
        "<#it> void:dataDump </a.nt.bz2> ; void:sparqlEndpoint </sparql> ; void:triples 250000 ; dady:dynamics [ a dady:NoUpdates ] .",
      ),
    },
    { interval: null, plan: { load: { kind: "sparql", urls: ["/sparql"] }, requests: 29 } },
  ],
  [
    "dereferencing, where there is nothing else",
    "/void.ttl",
    {
      "/void.ttl": described(
        `<#it> a void:Dataset ; void:uriSpace </id/> ; void:exampleResource </id/1> ; void:entities 12000000 ; ${DYNAMICS} .`,
      ),
      "/feed": '<feed xmlns="http://www.w3.org/2005/Atom"/>',
    },
    {
      plan: {
        load: { kind: "linked-data", urls: ["/id/1"], prefixes: ["/id/"] },
        follow: { kind: "atom" },
        explanation: [
          expect.stringContaining("12,000,000 requests, which takes 139 days"),
          expect.anything(),
          expect.anything(),
        ],
      },
    },
  ],
  [
    "a DCAT catalog that only names its dataset",
    "/catalog",
    {
      "/catalog": described("<> a dcat:Catalog ; dcat:dataset </set> ."),
      "/set":
        described(`<> a dcat:Dataset ; dcat:distribution [ dcat:downloadURL </a.csv> ], [ dcat:accessURL </page> ],
        [ dcat:downloadURL </get/1> ; dcat:mediaType <https://www.iana.org/assignments/media-types/application/rdf+xml> ],
        [ dcat:downloadURL </get/2> ; dcat:mediaType "text/turtle" ] .`),
    },
    { plan: { load: { urls: ["/get/2"] } } },
  ],
  [
    "a scheme's IRI, among the site's datasets",
    "/names",
    {
      "/names": described("<> a skos:ConceptScheme ."),
      "/.well-known/void": described(
        "<#n> void:uriSpace </names/> ; void:dataDump </n.nt> . <#s> void:dataDump </s.nt> .",
      ),
    },
    { plan: { load: { urls: ["/n.nt"] } } },
  ],
  [
    "a dump that describes itself",
    "/all.ttl",
    { "/all.ttl": described(`<#it> void:dataDump </old.ttl> . ${concept("a")}`) },
    { plan: { load: { urls: ["/all.ttl"] } } },
  ],
  ["a bare endpoint", "/sparql", { "/sparql": results }, { plan: { load: { kind: "sparql" } } }],
  ["a bare feed", "/feed", { "/feed": FEED }, { plan: { load: { kind: "activitystreams" } } }],
  [
    "a plain sitemap",
    "/sitemap.xml",
    { "/sitemap.xml": sitemap(`<url><loc>${EX}a</loc></url>`) },
    { plan: { load: { kind: "linked-data", sitemaps: ["/sitemap.xml"] }, requests: 1 } },
  ],
])("%s", async (_, path, pages, expected) => {
  const site = await startSite(pages);
  const found = await preview(service.dataset(), site.url + path);
  expect(JSON.parse(JSON.stringify(found).replaceAll(site.url, ""))).toMatchObject(expected);
});

test("of several datasets one must be named, and --as picks a way in", async () => {
  const site = await startSite({
    "/.well-known/void": described(
      '<#n> dct:title "Names" ; void:dataDump </n.nt> ; void:sparqlEndpoint </q> . <#s> void:dataDump </s.nt> .',
    ),
  });
  const look = (more = {}) => preview(service.dataset(), site.url, more);
  expect((await look()).detail).toMatch(/several datasets. Name one with --dataset: “Names” .*#n, .*#s/);
  expect((await look({ dataset: "s" })).plan.load.urls).toEqual([`${site.url}/s.nt`]);
  expect((await look({ dataset: "names", kind: "sparql" })).plan.load.urls).toEqual([`${site.url}/q`]);
  expect((await look({ dataset: "s", kind: "sparql" })).detail).toMatch(/no way in of the kind/);
  expect((await preview(service.dataset(), `${site.url}/typo`)).detail).toMatch(
    /No dataset was found.*typo answered 404/,
  );
});

test("another Tracings is found from its host's address, and from each of its descriptions", async () => {
  const source = service.dataset("upstream");
  await source.publish(concept("a"));
  for (const address of [
    service.url,
    source.url,
    `${source.url}/history`,
    `${source.url}/void`,
    `${service.url}/sitemap.xml`,
    `${service.url}/.well-known/void`,
  ]) {
    const more = address.includes("upstream") ? {} : { dataset: "upstream" };
    const found = await preview(service.dataset(), address, more);
    expect(found.detail ?? found.plan.load, address).toEqual({ kind: "tracings", urls: [source.url] });
  }
  const copy = service.dataset();
  await crawl(copy, service.url, { dataset: "upstream", kind: "dump" });
  expect(await copy.text("/export")).toBe(await source.text("/export"));
  expect(await copy.text("/void")).toContain(`A copy of ${service.url}`);
});

test("an unchanged site costs one conditional request a file, and a damaged description takes nothing away", async () => {
  const index = sitemap("<sitemap><loc>/1.xml</loc></sitemap><sitemap><loc>/2.xml</loc></sitemap>", "sitemapindex");
  const part = (name: string) => sitemap(dataset(`<sc:datasetLabel>All</sc:datasetLabel>${dump(name)}`));
  const pages = {
    "/sitemap.xml": index,
    "/1.xml": part("/a.ttl"),
    "/2.xml": part("/b.ttl"),
    "/a.ttl": turtle("a"),
    "/b.ttl": turtle("b"),
  };
  const [harvested, site] = [service.dataset(), await startSite({ ...pages })];
  await crawl(harvested, site.url);
  expect((await crawl(harvested)).fetched).toEqual({ requests: 5, unchanged: 5, bytes: 0 });

  site.pages["/.well-known/void"] = described("<#other> void:dataDump </a.ttl> .");
  for (const [path, page] of [
    ["/2.xml", status(404)],
    ["/2.xml", "<html></html>"],
    ["/sitemap.xml", "<html></html>"],
    ["/sitemap.xml", index.slice(0, -9)],
    ["/sitemap.xml", status(403)],
  ] as const) {
    Object.assign(site.pages, pages, { [path]: page });
    expect((await crawl(harvested)).failure).toContain(path);
  }
  expect(await subjectsOf(harvested)).toEqual(["a", "b"]);
});

test("one of several sitemaps in robots.txt going missing is not a smaller dump", async () => {
  const part = (name: string) => sitemap(dataset(`<sc:datasetLabel>All</sc:datasetLabel>${dump(name)}`));
  const site = await startSite({
    "/robots.txt": "Sitemap: /1.xml\nSitemap: /2.xml",
    "/1.xml": part("/a.ttl"),
    "/2.xml": part("/b.ttl"),
    "/a.ttl": turtle("a"),
    "/b.ttl": turtle("b"),
  });
  const harvested = service.dataset();
  await crawl(harvested, site.url);
  delete site.pages["/2.xml"];
  expect(await crawl(harvested)).toMatchObject({ failure: expect.stringContaining("2.xml answered 404"), sequence: 2 });

  // Each has a robots.txt of its own, as the crawls of two days do.
  const plan = (earlier?: Plan) => {
    const fetcher = new Fetcher(createOutbound({ allowPrivate: true }), { rate: 1000 });
    return planFor({ source: site.url }, fetcher, politeContextLoader(fetcher), earlier);
  };
  site.pages["/2.xml"] = part("/b.ttl");
  const earlier = await plan();
  Object.assign(site.pages, { "/robots.txt": status(404), "/1.xml": part("/c.ttl"), "/sitemap.xml": part("/c.ttl") });
  await expect(plan(earlier)).rejects.toThrow("no longer names any sitemap");
});

test("a feed takes over from before the dump's date", async () => {
  const modified = 'dct:modified "2025-03-10"';
  const site = await startSite({
    "/void.ttl": described(`<#it> void:dataDump </a.ttl> ; ${modified} ; ${DYNAMICS} .`),
    "/a.ttl": turtle("a"),
    "/feed": FEED,
  });
  const harvested = service.dataset();
  const feed = { kind: "activitystreams", since: "2025-03-03T00:00:00.000Z" };
  expect((await crawl(harvested, `${site.url}/void.ttl`)).sources).toMatchObject([{ kind: "dump" }, feed]);
  site.log.length = 0;
  expect((await crawl(harvested)).sources).toMatchObject([feed]);
  expect(site.log.join()).not.toMatch(/ttl/);
});
