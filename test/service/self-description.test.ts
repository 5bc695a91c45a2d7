import robotsParser from "robots-parser";
import { beforeAll, describe, expect, test } from "vitest";
import { SEMANTIC_SITEMAP } from "../../src/formats/discovery/sitemap.js";
import { expand } from "../../src/rdf/namespaces.js";
import { sourceOf } from "../../src/rdf/read/source.js";
import { childrenOf, readXmlTree, type XmlElement } from "../../src/rdf/read/xml-tree.js";
import { define } from "../../src/sources/definitions/definitions.js";
import { concepts } from "../support/feeds.js";
import { Graph } from "../support/renderings.js";
import { EX, succeeded, type TestDataset, useService } from "../support/service.js";

const service = useService();
const subjects = () => service.dataset("subjects");
const texts = (parent: XmlElement, name: string) => childrenOf(parent, SEMANTIC_SITEMAP, name).map(({ text }) => text);
const sitemapAt = async (url: string) => readXmlTree(sourceOf(url, await succeeded(fetch(url))));
const datasetIn = (sitemap: XmlElement, { url }: TestDataset) =>
  childrenOf(sitemap, SEMANTIC_SITEMAP, "dataset").find((each) => texts(each, "datasetURI")[0] === url)!;

beforeAll(async () => {
  await subjects().configure({
    title: "Subjects & more",
    publisher: "A library",
    license: `${EX}licence`,
    sparqlEndpoint: `${EX}sparql`,
    parentSitemap: `${EX}sitemap.xml`,
  });
  const scheme = `<${EX}scheme> a skos:ConceptScheme. dct:creator a owl:AnnotationProperty.`;
  await subjects().publish(`${concepts(60, "Concept", "id\\/c")} ${scheme}`, { date: "2026-01-01" });
  await subjects().publish(`${concepts(58, "Concept", "id\\/c")} ${scheme} <${EX}id/c0> a :Place.`, {
    date: "2026-02-01",
  });
});

test("VoID gives today's counts, classes and dump, and every feed", async () => {
  const { url } = subjects();
  const graph = await Graph.at(`${service.url}/.well-known/void`);
  expect(graph.all(null, "dcat:dataset")).toContain(url);
  const facts = (["void:entities", "void:triples", "void:uriSpace", "dct:license"] as const).map((name) =>
    graph.one(url, name),
  );
  expect(facts).toEqual(["60", "119", `${EX}id/`, `${EX}licence`]);
  expect(graph.one(graph.one(url, "dct:publisher"), "foaf:name")).toBe("A library");
  const classes = graph
    .all(url, "void:classPartition")
    .map((part) => [graph.one(part, "void:class"), graph.one(part, "void:entities")]);
  expect(Object.fromEntries(classes)).toEqual({
    [expand("skos:Concept")]: "58",
    [expand("skos:ConceptScheme")]: "1",
    [expand("owl:AnnotationProperty")]: "1",
    [`${EX}Place`]: "1",
  });
  expect(graph.one(url, "void:dataDump")).toBe(`${url}/export`);
  const sources = graph.all(graph.one(url, "dady:dynamics"), "dady:update");
  expect(sources).toHaveLength(10);
  for (const source of sources) {
    const { status, headers, body } = await fetch(graph.one(source, "dady:notification"));
    await body!.cancel();
    expect([status, graph.one(source, "dct:format")], source).toEqual([
      200,
      expect.stringContaining(headers.get("content-type")!.split(";")[0]),
    ]);
  }
});

test("the sitemaps lead to each other, and name a baseline only while it is current", async () => {
  await succeeded(subjects().write("POST", "/baselines"));
  const host = await sitemapAt(`${service.url}/sitemap.xml`);
  const dataset = datasetIn(host, subjects());
  expect(texts(dataset, "datasetLabel")).toEqual(["Subjects & more"]);
  expect(texts(dataset, "linkedDataPrefix")).toEqual([`${EX}id/`, `${subjects().url}/entity?iri=`]);
  expect(texts(dataset, "sparqlEndpointLocation")).toEqual([`${EX}sparql`]);
  expect(texts(dataset, "dataDumpLocation")).toEqual([`${subjects().url}/baselines/65.nt.gz`]);
  expect(texts(dataset, "sampleURI")).toHaveLength(3);
  const own = await sitemapAt(texts(host, "subSitemap").find((url) => url.startsWith(subjects().url))!);
  expect(texts(own, "parentSitemap")).toEqual([`${service.url}/sitemap.xml`, `${EX}sitemap.xml`]);
  expect(texts(own, "authority")).toEqual([`${subjects().url}/void#publisher`]);
});

test.each([
  ["a copy", {}, false],
  ["a part", { prefixes: [`${EX}c`] }, true],
])("%s of another's dataset names its source, and claims none of its IRIs", async (kind, narrowing, isPart) => {
  const [dataset, source] = [service.dataset(), `${service.url}/dump.nt`];
  await dataset.publish(concepts(3));
  const log = { store: service.store, clock: () => new Date(), report: () => {} };
  await define(log, (await dataset.json()).name, { source, every: "never", ...narrowing }, { due: false });
  const graph = await Graph.at(`${dataset.url}/void`);
  const said = (["dct:source", "dct:isPartOf", "void:uriSpace", "void:exampleResource"] as const).map((name) =>
    graph.all(dataset.url, name),
  );
  expect(said).toEqual([[source], isPart ? [source] : [], [], []]);
  const element = datasetIn(await sitemapAt(`${service.url}/sitemap.xml`), dataset);
  expect(texts(element, "datasetLabel")[0]).toContain(`(${kind} of ${source})`);
  expect(texts(element, "linkedDataPrefix")).toEqual([`${dataset.url}/entity?iri=`]);
});

describe("dynamics", () => {
  const day = (number: number) => new Date(Date.UTC(2020, 0, 1) + Math.round(number * 86_400_000));
  test.each([
    ["one release", [0], 1, {}, "", undefined],
    ["working days", [0, 1, 2, 3, 4, 7, 8], 9, {}, "HighFrequent Regular", "daily"],
    ["monthly bursts", [0, 31, 31.1, 60, 60.1, 60.2], 61, {}, "MidFrequent Regular", "monthly"],
    ["uneven gaps", [0, 2, 20, 27], 28, {}, "Irregular MidFrequent", "weekly"],
    ["a long silence", [0, 7, 14], 400, {}, "Irregular LowFrequent", "yearly"],
    ["the settings", [0, 1], 1, { frequency: "never", regular: true }, "No Regular", "never"],
  ])("follow %s", async (_, days, today, dynamics, types, changefreq) => {
    const dataset = service.dataset();
    service.now = day(today);
    await dataset.configure({ dynamics });
    for (const each of days) await dataset.publish(`:a :p ${each}.`, { date: day(each).toISOString() });
    const graph = await Graph.at(`${dataset.url}/void`);
    const found = graph
      .all(graph.one(dataset.url, "dady:dynamics"), "rdf:type")
      .flatMap((type) => /#(.+)Updates$/.exec(type)?.[1] ?? []);
    expect(found.sort().join(" ")).toBe(types);
    const element = datasetIn(await sitemapAt(`${dataset.url}/sitemap.xml`), dataset);
    expect(element.children.find(({ local }) => local === "changefreq")?.text).toBe(changefreq);
  });
});

test("robots.txt lets crawlers follow the feeds, and keeps them from secrets and costly work", async () => {
  const url = `${service.url}/robots.txt`;
  const robots = robotsParser(url, await succeeded(fetch(url)));
  const allowed = (agent: string) => (path: string) => robots.isAllowed(service.url + path, agent);
  const under = (paths: string) => paths.split(" ").map((path) => `/datasets/subjects/${path}`);
  const feeds = under("history/pages/1 activities/1/patch atom?mode=full ldes eventsets/1 baselines/1.nt.gz export");
  const costly = under("export?at=1 patch?after=1 events");
  expect(robots.getSitemaps()).toEqual([`${service.url}/sitemap.xml`]);
  expect([...feeds, ...costly, "/watchlists/abc"].filter(allowed("Anybot"))).toEqual(feeds);
  expect([...feeds, ...costly, "/watchlists/abc"].filter(allowed("Tracings/1"))).toEqual([...feeds, ...costly]);
});

test.each(["", "/activities/1/patch", "/baselines/62.nt.gz", `/entity?iri=${EX}id/c1`, `/entity?iri=${EX}id/c59`])(
  "Link headers lead from the dataset's “%s” to its feeds",
  async (path) => {
    const header = (await fetch(subjects().url + path, { method: "HEAD" })).headers.get("link")!;
    const linked = (rel: string) => succeeded(fetch(new RegExp(`<([^>]+)>; rel="${rel}"`).exec(header)![1]));
    expect(await linked("describedby")).toContain("void:Dataset");
    expect(JSON.parse(await linked("version-history")).summary).toContain(path.split("=")[1] ?? "Subjects");
    const entries = (await linked("alternate")).split("<entry>").length - 1;
    expect(entries).toBe(path.endsWith("c1") ? 1 : path.endsWith("c59") ? 2 : 65);
  },
);
