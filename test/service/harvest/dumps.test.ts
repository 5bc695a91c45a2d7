import { readFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { publishRelease, releasesOf } from "../../support/series.js";
import { EX, PREFIXES, type TestDataset } from "../../support/service.js";
import { hasSharedData, isFullSize, sharedData } from "../../support/shared.js";
import {
  concept,
  crawl,
  file,
  type Page,
  sitemap,
  startSite,
  status,
  subjectsOf,
  turtle,
  useHarvester,
  zip,
} from "./site.js";

const service = useHarvester();
const LABEL = "http://www.w3.org/2004/02/skos/core#prefLabel";
const NT = `<${EX}a> <${LABEL}> "A" .\n`;
const XML = `<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#"><rdf:Description rdf:about="${EX}a"><prefLabel xmlns="http://www.w3.org/2004/02/skos/core#">A</prefLabel></rdf:Description></rdf:RDF>`;
const JSON_LD = JSON.stringify({ "@id": `${EX}a`, [LABEL]: "A" });

test.skipIf(!hasSharedData)(
  "from a site's address alone, the PhySH dumps give the activities that publishing gives",
  async () => {
    const [harvested, published] = [service.dataset(), service.dataset()];
    const site = await startSite({ "/": "<!doctype html><title>PhySH</title>" });
    site.pages["/robots.txt"] = `User-agent: *\nDisallow: /private\nSitemap: ${site.url}/semantic.xml\n`;
    for (const release of releasesOf("physh").slice(0, isFullSize ? undefined : 2)) {
      const path = `/dumps/${release.date}.nt.gz`;
      site.pages[path] = readFileSync(release.file);
      site.pages["/semantic.xml"] = sitemap(
        `<sc:dataset><sc:dataDumpLocation>${site.url}${path}</sc:dataDumpLocation></sc:dataset>`,
      );
      const [point, result] = await Promise.all([crawl(harvested, site.url), publishRelease(published, release)]);
      expect(point).toMatchObject({ status: "changed", counts: result.counts, sequence: result.head });
    }
    const activities = async (dataset: TestDataset) =>
      (await dataset.walk()).map(({ type, object, target, summary, digest }) => [
        type,
        object.id,
        target,
        summary,
        digest,
      ]);
    expect(await activities(harvested)).toEqual(await activities(published));
  },
  180_000,
);

describe("reading", () => {
  test.each<[string, Page]>([
    ["a.nt", NT],
    ["a.nq.gz", gzipSync(NT.replace(" .", ` <${EX}graph> .`))],
    ["a.ttl", `\ufeff${NT}`],
    ["a.trig", `<${EX}graph> { ${NT} }`],
    ["a.rdf", XML],
    ["a.jsonld", JSON_LD],
    ["a.ndjson", `${JSON_LD}\n${JSON_LD}\n`],
    ["unnamed-turtle", file(NT, { "content-type": "text/plain" })],
    ["unnamed-xml", file(gzipSync(XML), { "content-type": "application/octet-stream" })],
    ["mislabelled.rdf", file(JSON_LD, { "content-type": "text/html" })],
    ["coded.nt.gz", file(gzipSync(gzipSync(NT)), { "content-encoding": "gzip" })],
    [
      "a.zip",
      zip({ "data/a.nt.gz": gzipSync(NT), "README.txt": "Hello", "__MACOSX/._a.nt": "x", "catalog.xml": "<catalog/>" }),
    ],
    ["download", zip({ a: NT })],
  ])("%s", async (name, page) => {
    const [dataset, site] = [service.dataset(), await startSite({ [`/${name}`]: page })];
    expect(await crawl(dataset, `${site.url}/${name}`)).toMatchObject({ status: "changed" });
    expect(await dataset.text("/export")).toBe(NT);
  });

  test.skipIf(!hasSharedData)("MARC", async () => {
    const records = readFileSync(sharedData("records/marc-auth/lc-100.mrc"));
    const site = await startSite({ "/lc.mrc": records });
    const published = await (await service.dataset().tryPublish(records, { format: "marc" })).json();
    const point = await crawl(service.dataset(), `${site.url}/lc.mrc`);
    expect(point.counts).toEqual(published.counts);
  });

  test("a zip file's parts are all read, and each in one syntax only", async () => {
    const blank = `<${EX}a> <${EX}p> [ <${EX}q> 1 ] .`;
    const site = await startSite({ "/all.zip": zip({ "1.ttl": blank, "1.trig": blank, "2.ttl": turtle("b") }) });
    const dataset = service.dataset();
    expect((await crawl(dataset, `${site.url}/all.zip`)).notes).toEqual([`Not read from ${site.url}/all.zip: 1.trig.`]);
    expect(await dataset.json()).toMatchObject({ entities: 2, triples: 4 });
  });

  test("relative IRIs and a JSON-LD context are taken from where the redirects ended", async () => {
    const site = await startSite({
      "/latest.jsonld": status(302, { location: "/v2/all.jsonld" }),
      "/v2/all.jsonld": JSON.stringify({ "@context": "context.json", "@id": "a", label: "A" }),
      "/v2/context.json": JSON.stringify({ "@context": { label: LABEL } }),
    });
    const dataset = service.dataset();
    await crawl(dataset, `${site.url}/latest.jsonld`);
    expect(await dataset.text("/export")).toBe(NT.replace(EX, `${site.url}/v2/`));
  });

  test("classes, prefixes and IRIs narrow the dataset, and a retired entity stays", async () => {
    const others = `:scheme a skos:ConceptScheme .\n`;
    const site = await startSite({ "/a.ttl": turtle("n1", "n2", "s1", "s2") + others });
    const [byClass, byIri] = [service.dataset(), service.dataset()];
    await crawl(byClass, `${site.url}/a.ttl`, { classes: ["skos:Concept"], prefixes: [`${EX}s`] });
    await crawl(byIri, `${site.url}/a.ttl`, { iris: ["http://example.org/s2"], prefixes: [`${EX}n`] });
    expect([await subjectsOf(byClass), await subjectsOf(byIri)]).toEqual([
      ["s1", "s2"],
      ["n1", "n2", "s2"],
    ]);

    site.pages["/a.ttl"] = `${turtle("n1", "n2", "s1")} :s2 owl:deprecated true . :s3 owl:deprecated true .`;
    expect((await crawl(byClass)).counts.activities).toEqual({ Deprecate: 1 });
    await crawl(byClass, `${site.url}/a.ttl`);
    expect(await subjectsOf(byClass)).toEqual(["n1", "n2", "s1", "s2", "s3"]);
  });
});

test.each([{ prefixes: [`${EX}n`] }, { classes: ["skos:Concept"] }])(
  "%j keeps the blank nodes that are shared with an entity that is left out",
  async (filter) => {
    const kept = `${turtle("n1", "n2", "n3")} :n1 skos:note _:x, _:own . :n2 skos:note _:own .
      _:own dct:title "Own" . _:x dct:title "Shared"; dct:source _:y . _:y dct:title "Deep" .`;
    const site = await startSite({
      "/a.ttl": `${kept} :a skos:note _:y, [ dct:title "Not kept" ] . :b skos:note _:x .`,
    });
    const [harvested, published] = [service.dataset(), service.dataset()];
    await crawl(harvested, `${site.url}/a.ttl`, filter);
    await published.publish(kept);
    expect(await harvested.text("/export")).toBe(await published.text("/export"));
  },
);

describe("requests", () => {
  test("the parts of two versions are not mixed", async () => {
    const [dataset, site] = [service.dataset(), await startSite({ "/1.ttl": turtle("a"), "/2.ttl": turtle("b", "c") })];
    await crawl(dataset, `${site.url}/1.ttl`, { parts: [`${site.url}/2.ttl`] });
    site.pages["/1.ttl"] = turtle("a", "x");
    site.pages["/2.ttl"] = (request, response) => {
      site.pages["/1.ttl"] = turtle("a", "b", "x");
      file(turtle("c"))(request, response);
    };
    expect((await crawl(dataset)).counts.activities).toEqual({ Create: 1 });
  });

  test("an unchanged dump costs one conditional request for each part, and one changed part loses no other", async () => {
    const [dataset, site] = [service.dataset(), await startSite({ "/1.ttl": turtle("a"), "/2.ttl": turtle("b") })];
    const again = () => crawl(dataset, `${site.url}/1.ttl`, { parts: [`${site.url}/2.ttl`] });
    await again();
    site.log.length = 0;
    expect(await again()).toMatchObject({ status: "unchanged", fetched: { requests: 2, unchanged: 2, bytes: 0 } });
    expect(site.log).toEqual(["304 /1.ttl", "304 /2.ttl"]);

    site.pages["/2.ttl"] = turtle("c");
    expect((await again()).counts.activities).toEqual({ Create: 1, Delete: 1 });
    expect(await subjectsOf(dataset, { at: "crawl:2" })).toEqual(["a", "b"]);
    expect(await subjectsOf(dataset, { at: "crawl:3" })).toEqual(["a", "c"]);
  });

  test("a date serves where there is no tag, unless the file is as new as the answer", async () => {
    const site = await startSite();
    for (const [modified, asked] of [
      ["Mon, 01 Jan 2024 00:00:00 GMT", true],
      ["Tue, 02 Jan 2024 00:00:00 GMT", false],
    ] as const) {
      site.pages["/a.nt"] = status(200, { "last-modified": modified, date: "Tue, 02 Jan 2024 00:00:00 GMT" }, NT);
      const dataset = service.dataset();
      await crawl(dataset, `${site.url}/a.nt`);
      await crawl(dataset);
      expect(site.requests.at(-1)!["if-modified-since"]).toBe(asked ? modified : undefined);
    }
  });

  test("an interrupted download goes on where it stopped, in the same crawl or the next", async () => {
    const dump = gzipSync(turtle("a", "b", "c"), { level: 0 });
    const [dataset, site] = [
      service.dataset(),
      await startSite({ "/a.ttl.gz": file(dump, {}, Math.ceil(dump.length / 4)) }),
    ];
    const [first, second] = [await crawl(dataset, `${site.url}/a.ttl.gz`), await crawl(dataset)];
    expect([first.status, second.status]).toEqual(["failed", "changed"]);
    expect(first.fetched.bytes + second.fetched.bytes).toBe(dump.length);
    expect(await subjectsOf(dataset)).toEqual(["a", "b", "c"]);
  });

  test("the start of one version is never joined to the rest of another", async () => {
    const [old, current] = [turtle("a", "b"), turtle("c", "d")].map((text) => gzipSync(text, { level: 0 }));
    const [dataset, site] = [service.dataset(), await startSite({ "/a.ttl.gz": file(old!, {}, 140) })];
    expect((await crawl(dataset, `${site.url}/a.ttl.gz`)).status).toBe("failed");
    site.pages["/a.ttl.gz"] = (request, response) => {
      const from = Number(/\d+/.exec(request.headers.range ?? "")?.[0] ?? 0);
      const range = `bytes ${from}-${current!.length - 1}/${current!.length}`;
      response.writeHead(from ? 206 : 200, { etag: '"new"', "content-range": range }).end(current!.subarray(from));
    };
    await crawl(dataset);
    expect(await subjectsOf(dataset)).toEqual(["c", "d"]);
  });
});

describe("a failed fetch is never a deletion", () => {
  const whole = turtle("b", "c");
  const cutGzip = gzipSync(whole, { level: 0 }).subarray(0, -8 - concept("c").length);
  const badChecksum = zip({ "b.ttl": whole });
  badChecksum[badChecksum.indexOf("PK\x01\x02") + 16]! ^= 1;

  test.each<[string, Page, RegExp]>([
    ["a 5xx", status(503), /answered 503/],
    ["a missing part", status(404), /2\.ttl answered 404/],
    ["a part that is gone", status(410), /answered 410/],
    ["a dropped connection", (request) => request.socket.destroy(), /Cannot fetch/],
    [
      "an HTML page",
      file("<!DOCTYPE html><html><body>Sorry</body></html>", { "content-type": "text/turtle" }),
      /HTML page/,
    ],
    ["an XHTML page", '<?xml version="1.0"?><html xmlns="http://www.w3.org/1999/xhtml"><body/></html>', /HTML page/],
    ["an error in XML", "<?xml version='1.0'?><Error><Code>SlowDown</Code></Error>", /neither RDF nor MARC/],
    ["an error in JSON", '{"error": "try later"}', /holds no triple/],
    ["an error in plain text", "Service unavailable", /2\.ttl, line 1/],
    ["an empty body", "", /is empty/],
    [
      "a body cut at the end of a line",
      file(whole, { "accept-ranges": "none" }, whole.length - concept("c").length),
      /broke off/,
    ],
    ["a cut gzip file", cutGzip, /cut off or corrupt/],
    ["a cut content coding", file(cutGzip, { "content-encoding": "gzip" }), /cut off or corrupt/],
    ["a cut zip file", zip({ "b.ttl": whole }).subarray(0, -30), /cannot be read as a zip/],
    ["a corrupt zip file", badChecksum, /checksum/],
    ["a zip file with no data", zip({ "README.txt": "Moved" }), /no file of RDF/],
    ["bzip2", "BZh91AY&SY", /only gzip and zip/],
    ["a part that was not asked for", status(206, {}, turtle("b")), /answered 206/],
    ["a loop of redirects", status(302, { location: "/2.ttl" }), /loop/],
    [
      "redirects without end",
      (request, response) => status(307, { location: `${request.url}?` })(request, response),
      /more than 10/,
    ],
    ["a redirect to a file", status(302, { location: "file:///a.ttl" }), /not an http/],
    ["too much, unpacked", gzipSync(whole + " ".repeat(200_000)), /limit of 100,000 bytes/],
    ["too much, unzipped", zip({ "b.ttl": whole + " ".repeat(200_000) }), /limit of 100,000 bytes/],
    ["too much, packed thrice", gzipSync(gzipSync(gzipSync(whole + " ".repeat(200_000)))), /more than twice/],
  ])("%s", async (_, page, cause) => {
    const [dataset, site] = [service.dataset(), await startSite({ "/1.ttl": turtle("a"), "/2.ttl": whole })];
    await crawl(dataset, `${site.url}/1.ttl`, { parts: [`${site.url}/2.ttl`], maxBytes: 100_000 });
    Object.assign(site.pages, { "/1.ttl": turtle("a", "new"), "/2.ttl": page });
    expect(await crawl(dataset)).toMatchObject({
      status: "failed",
      failure: expect.stringMatching(cause),
      sequence: 3,
    });

    site.pages["/2.ttl"] = whole;
    expect((await crawl(dataset)).counts.activities).toEqual({ Create: 1 });
  });

  test("the shrink guard holds, until it is lifted for one crawl", async () => {
    const names = Array.from({ length: 100 }, (_, index) => `c${index}`);
    const [dataset, site] = [service.dataset(), await startSite({ "/a.ttl": turtle(...names) })];
    await crawl(dataset, `${site.url}/a.ttl`);
    site.pages["/a.ttl"] = PREFIXES + concept("c0");
    expect((await crawl(dataset)).failure).toMatch(/--allow-shrink/);
    expect((await crawl(dataset, undefined, {}, { allowShrink: true })).counts.activities).toEqual({ Delete: 99 });
  });
});
