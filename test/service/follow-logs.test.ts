import { describe, expect, test, vi } from "vitest";
import { Fetcher } from "../../src/net/fetcher.js";
import { watch } from "../../src/sources/watch/index.js";
import { crawl, dumpAndFeed, ERROR_PAGE, PublishedFeed, SHAPES, turtle, usePublishers } from "../support/publishers.js";
import { publishRelease, releasesOf } from "../support/series.js";
import { EX, type TestDataset } from "../support/service.js";
import { hasSharedData } from "../support/shared.js";

const { web, service, outbound } = usePublishers();

const concept = (name: string, more = "") => `:${name} a skos:Concept; skos:prefLabel "${name}"@en ${more} .\n`;
const many = (count: number) => Array.from({ length: count }, (_, index) => concept(`n${index}`)).join("");

/** Releases that hold every type of activity, an inferred move, blank nodes and a patch too large to be inlined. */
const RELEASES = [
  [..."abcdefg"].map((name) => concept(name, `; skos:note [ dct:title "${name}\\u0001" ]`)).join("") +
    concept("old", '; skos:notation "7"; skos:definition "It moves"') +
    many(110),
  concept("a", `; skos:note "${"long ".repeat(25_000)}"`) +
    concept("b", "; owl:deprecated true") +
    concept("d", "; owl:deprecated true; dct:isReplacedBy :a") +
    concept("e", "; owl:deprecated true; dct:isReplacedBy :x, :y") +
    ["f", "g", "x", "y"].map((name) => concept(name)).join("") +
    ':new a skos:Concept; skos:prefLabel "old"@en; skos:notation "7"; skos:definition "It moves" .' +
    many(110),
];

async function logOf(dataset: TestDataset) {
  return (await dataset.walk("/history", { verbose: true })).map(
    ({ type, sequence, release, object, target, inferred, partial, notice, digest, instrument }) => ({
      ...{ type, sequence, release, target, inferred, partial, notice, digest },
      object: [object.id, object.name, object.status],
      rows: instrument.content?.replace(/^H .*\n/gm, ""),
    }),
  );
}

describe("a mirror", () => {
  test("keeps activity types, patches, blank node names and, at first, dates", async () => {
    const [source, mirror] = [service.dataset(), service.dataset()];
    const genidBase = "https://names.example/.well-known/genid/";
    await source.configure({ genidBase, title: "Source" });
    await source.publish(RELEASES[0]!, { date: "2020-01-01" });
    expect((await crawl(mirror, { source: `${source.url}/history` })).failure).toBeUndefined();
    await source.publish(RELEASES[1]!, { date: "2021-01-01" });
    await source.edit(
      { op: "notice", iri: `${EX}f` },
      { op: "split", iri: `${EX}g`, targets: [`${EX}x`], partial: true },
    );
    // The mirror takes this setting, and must not read the earlier releases by it.
    await source.configure({
      predicates: { retired: [{ predicate: "http://www.w3.org/2004/02/skos/core#notation", value: "7" }] },
    });
    const { activities } = await crawl(mirror);

    const log = await logOf(source);
    expect(new Set(log.map(({ type }) => type)).size).toBe(7);
    expect(log.some(({ inferred }) => inferred) && log.some(({ notice }) => notice)).toBe(true);
    expect(await logOf(mirror)).toEqual(log);
    expect(await mirror.json()).toMatchObject({
      digest: (await source.json()).digest,
      settings: { genidBase, title: "Source" },
    });
    expect((await mirror.json("/releases/1")).published).toBe("2020-01-01T00:00:00.000Z");
    expect(activities[0].occurred).toBe("2021-01-01T00:00:00.000Z");
    expect(await crawl(mirror)).toMatchObject({ changes: [], fetched: { requests: 1, unchanged: 1 } });
  });

  test.skipIf(!hasSharedData)("of a real series with blank nodes has the same log", async () => {
    const [source, mirror] = [service.dataset(), service.dataset()];
    for (const release of releasesOf("ics-chart").slice(0, 3)) await publishRelease(source, release);
    await crawl(mirror, { source: source.url });
    expect(await logOf(mirror)).toEqual(await logOf(source));
  });

  test("of a part takes in an entity that enters it, whole", async () => {
    const [source, mirror] = [service.dataset(), service.dataset()];
    await source.publish(`${concept("a")} :b skos:prefLabel "b"; skos:note [ dct:title "Kept" ] .`);
    expect((await crawl(mirror, { source: source.url, classes: ["skos:Concept"] })).changes).toEqual(["Create a"]);
    await source.publish(`${concept("a")} :b a skos:Concept; skos:prefLabel "b"; skos:note [ dct:title "Kept" ] .`);
    expect((await crawl(mirror)).changes).toEqual(["Create b"]);
    expect((await mirror.json()).digest).toBe((await source.json()).digest);
  });

  /** The source behind another address, where its answers can be tampered with. */
  function relay(to: () => TestDataset, alter: (text: string, url: URL) => string = (text) => text) {
    for (const path of ["", "/history/pages", "/activities/1/patch"]) {
      web.pages.set(`https://relay.example/datasets/x${path}`, async (url) => {
        const response = await fetch(to().url + path + url.search);
        const headers = Object.fromEntries([...response.headers].filter(([name]) => name.startsWith("tracings")));
        return { type: response.headers.get("content-type")!, body: alter(await response.text(), url), headers };
      });
    }
    return "https://relay.example/datasets/x";
  }

  test("publishes no release that is damaged or incomplete, and goes on afterwards", async () => {
    const [source, mirror] = [service.dataset(), service.dataset()];
    await source.publish(concept("a"));
    await source.publish(concept("a") + many(150));
    let alter = (text: string, url: URL) => (url.search.includes("after=100") ? String(ERROR_PAGE.body) : text);
    const address = relay(
      () => source,
      (text, url) => alter(text, url),
    );
    expect(await crawl(mirror, { source: address })).toMatchObject({
      failure: expect.any(String),
      changes: ["Create a"],
    });
    web.asked();
    alter = (text) => text.replace('\\"n99\\"', '\\"forged\\"');
    expect(await crawl(mirror)).toMatchObject({ failure: expect.stringContaining("does not lead to"), changes: [] });
    expect(web.asked().filter((line) => line.includes("pages"))).toEqual([expect.stringContaining("after=100")]);
    alter = (text) => text;
    await crawl(mirror);
    expect(await logOf(mirror)).toEqual(await logOf(source));
  });

  test("refuses a source whose history was replaced, and a dataset with releases of its own", async () => {
    const [first, second, mirror] = [service.dataset(), service.dataset(), service.dataset()];
    await first.publish(concept("a"));
    await second.publish(concept("b"));
    let source = first;
    await crawl(mirror, { source: relay(() => source) });
    source = second;
    expect((await crawl(mirror)).failure).toContain("no longer the one");
    await second.publish(concept("b") + concept("c"));
    expect(await crawl(mirror)).toMatchObject({ failure: expect.stringContaining("no longer the one"), changes: [] });
    expect((await crawl(first, { source: second.url })).failure).toContain("cannot be a mirror");
  });
});

describe("an Atom feed", () => {
  test.each(["short", "full"])("of our own, %s, gives the dataset's digest", async (mode) => {
    const [source, copy] = [service.dataset(), service.dataset()];
    for (const release of RELEASES) {
      await source.publish(release);
      const point = await crawl(copy, { source: `${source.url}/atom?mode=${mode}`, kind: "atom" });
      expect([point.failure, point.notes]).toEqual([undefined, []]);
      expect((await copy.json()).digest).toBe((await source.json()).digest);
    }
    expect(await crawl(copy)).toMatchObject({ changes: [], fetched: { requests: 1, unchanged: 1 } });
  });

  const FEED = `${EX}changes.atom`;
  const entry = (day: number, links: string) =>
    `<entry><id>${day}</id><title>Day ${day}</title><updated>2024-01-0${day}T00:00:00Z</updated>${links}</entry>`;
  const feed = (...entries: string[]) =>
    web.pages.set(FEED, {
      type: "application/atom+xml",
      body: `<feed xmlns="http://www.w3.org/2005/Atom">${entries.join("")}</feed>`,
    });
  const data = (rel: string, name: string, text: string) => {
    web.pages.set(`${EX}${name}.nt`, { body: text });
    return `<link rel="data-${rel}" href="${name}.nt"/>`;
  };
  const label = (text: string) => `<${EX}a> <http://www.w3.org/2004/02/skos/core#prefLabel> "${text}" .\n`;

  test("as the dady proposal has it is applied in order, and wholly or not at all", async () => {
    const entries = [
      entry(1, data("added", "1", label("One"))),
      entry(2, data("added", "2", label("Two")) + data("removed", "1", label("One"))),
    ];
    feed(...entries);
    const dataset = service.dataset();
    await crawl(dataset, { source: FEED });
    expect(await dataset.text("/export")).toBe(label("Two"));

    feed(...entries, entry(3, data("removed", "2", label("Two")) + '<link rel="data-added" href="3.nt"/>'));
    web.pages.set(`${EX}3.nt`, ERROR_PAGE);
    expect(await crawl(dataset)).toMatchObject({ failure: expect.stringContaining("3.nt"), changes: [] });
    data("added", "3", label("Three"));
    web.asked();
    expect((await crawl(dataset)).changes).toEqual(["Update a"]);
    expect(web.asked().join()).not.toContain("1.nt");

    feed(entry(5, data("added", "5", label("Five"))));
    for (let crawls = 0; crawls < 2; crawls++)
      expect(await crawl(dataset)).toMatchObject({ failure: expect.stringContaining("were not applied"), changes: [] });
  });

  /** Changes the label from one text to another. */
  const change = (day: number, from: string, to: string) =>
    entry(day, data("removed", from, label(from)) + data("added", to, label(to)));

  test.each(["2204", "2014"])("applies an entry that is dated %s in its place, and once", async (year) => {
    const [dataset, entries] = [
      service.dataset(),
      [entry(1, data("added", "1", label("One"))), change(2, "One", "Two")],
    ];
    const steps = [
      [],
      [change(3, "Two", "Three").replace("2024", year)],
      [change(4, "Three", "Four")],
      [change(5, "Four", "Five")],
    ];
    for (const [index, step] of steps.entries()) {
      entries.push(...step);
      feed(...entries.toReversed());
      await crawl(dataset, { source: FEED });
      expect(await dataset.text("/export")).toBe(label(["Two", "Three", "Four", "Five"][index]!));
    }
  });

  test("that has overtaken its dump is applied to it, when that is loaded again", async () => {
    const dataset = service.dataset();
    const note = `<${EX}a> <${EX}note> _:b .\n_:b <${EX}text> "New" .\n`;
    web.pages.set(`${EX}void.ttl`, dumpAndFeed(FEED));
    web.pages.set(`${EX}all.ttl`, turtle(`${label("One")} :b skos:prefLabel "B" .`));
    feed(change(1, "One", "Two"), entry(2, data("added", "note", note)));
    await crawl(dataset, { source: `${EX}void.ttl`, prefixes: [`${EX}a`] });
    expect(await dataset.text("/export")).toContain(label("Two"));
    const { failure, changes } = await crawl(dataset, { source: `${EX}void.ttl` });
    expect([failure, changes]).toEqual([undefined, ["Create b"]]);
  });

  test("that only names a resource, or removes a blank node, has it fetched", async () => {
    web.pages.set(`${EX}a`, turtle(concept("a", '; skos:note [ dct:title "Note" ]')));
    const named = entry(1, `<link href="${EX}a"/>`);
    feed(named);
    const dataset = service.dataset();
    expect((await crawl(dataset, { source: FEED })).changes).toEqual(["Create a"]);
    web.pages.set(`${EX}a`, turtle(concept("a")));
    feed(entry(2, data("removed", "2", `<${EX}a> <http://www.w3.org/2004/02/skos/core#note> _:b1 .`)), named);
    await crawl(dataset);
    expect(await dataset.json()).toMatchObject({ triples: 2 });
  });

  test("with a mistyped year goes on to later entries of that resource", async () => {
    const [dataset, link] = [service.dataset(), `<link href="${EX}a"/>`];
    const entries = [entry(1, link), entry(2, link).replace("2024", "2204")];
    web.pages.set(`${EX}a`, turtle(concept("a")));
    feed(...entries);
    await crawl(dataset, { source: FEED });
    web.pages.set(`${EX}a`, turtle(concept("a", '; skos:note "New"')));
    feed(entry(3, link));
    expect((await crawl(dataset)).changes).toEqual(["Update a"]);
  });

  test("that repeats what is there does not double a blank node", async () => {
    const note = (text: string) => `<${EX}a> <${EX}note> _:b .\n_:b <${EX}text> "${text}" .\n`;
    const dataset = service.dataset();
    await dataset.publish(label("One") + note("Old"));
    feed(entry(1, data("added", "1", note("Old"))), entry(2, data("added", "2", note("New"))));
    expect((await crawl(dataset, { source: FEED })).changes).toEqual(["Update a"]);
    expect(await dataset.json()).toMatchObject({ triples: 5, entities: 1 });
  });

  test("whose archives run in a loop publishes nothing", async () => {
    feed(`<link rel="prev-archive" href="${FEED}"/>`, entry(1, data("added", "1", label("One"))));
    expect(await crawl(service.dataset(), { source: FEED })).toMatchObject({
      failure: expect.stringContaining("loop"),
      changes: [],
    });
  });
});

describe("watching", () => {
  /** Gives what is printed once `change` has run, until there are `count` lines. */
  async function watched(address: string, change: () => unknown, count: number) {
    const [stop, lines, notices] = [new AbortController(), [] as string[], [] as string[]];
    const { signal } = stop;
    const watching = watch(new Fetcher(outbound, { rate: 1000, signal }), address, {
      signal,
      interval: 5,
      onChange: ({ type, iri }) => lines.push(`${type} ${iri?.replace(EX, "")}`),
      onNotice: (notice) => notices.push(notice),
    });
    try {
      await Promise.race([watching, vi.waitUntil(() => notices.length > 0, { timeout: 20_000, interval: 5 })]);
      await change();
      await vi.waitUntil(() => lines.length >= count, { timeout: 20_000, interval: 5 });
    } finally {
      stop.abort();
      await watching;
    }
    return lines;
  }

  test.each(SHAPES)("a feed in the shape of %s tells only what is new, once, oldest first", async (shape) => {
    const feed = new PublishedFeed(web.pages, shape);
    const add = (names: string, month: number) =>
      [...names].forEach((name, index) =>
        feed.add("Update", EX + name, new Date(Date.UTC(2024, month, index + 1)).toISOString()),
      );
    add("abcdefg", 0);
    expect(await watched(feed.url, () => add("wxyz", 1), 4)).toEqual([..."wxyz"].map((name) => `Update ${name}`));
  });

  test.each(["/void", "/atom"])("our own %s", async (path) => {
    const dataset = service.dataset();
    await dataset.publish(concept("a") + concept("b"));
    expect(await watched(dataset.url + path, () => dataset.publish(concept("a", '; skos:note "x"')), 2)).toEqual([
      "Update a",
      "Delete b",
    ]);
  });
});
