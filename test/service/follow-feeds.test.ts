import { readdirSync, readFileSync } from "node:fs";
import { describe, expect, onTestFinished, test } from "vitest";
import {
  crawl,
  CUT_OFF,
  dumpAndFeed,
  ERROR_PAGE,
  json,
  PublishedFeed,
  redirect,
  type Shape,
  SHAPES,
  SILENT,
  turtle,
  usePublishers,
} from "../support/publishers.js";
import { EX, succeeded } from "../support/service.js";
import { hasSharedData, sharedData } from "../support/shared.js";

const { web, service } = usePublishers();

const day = (number: number) => new Date(Date.UTC(2024, 0, number, 9)).toISOString();
const serve = (name: string, label = name, more = "") =>
  web.pages.set(EX + name, turtle(`:${name} a skos:Concept; skos:prefLabel "${label}" ${more} .`));
const records = () => web.asked().filter((line) => line.includes(EX));

/** A feed that has announced these records, one a day. */
function feedOf(shape: Shape, names: string) {
  const feed = new PublishedFeed(web.pages, shape);
  for (const [index, name] of [...names].entries()) {
    serve(name);
    feed.add("Create", EX + name, day(index + 1));
  }
  return feed;
}

async function harvested(shape: Shape, names: string, more = {}) {
  const [feed, dataset] = [feedOf(shape, names), service.dataset()];
  const first = await crawl(dataset, { source: feed.url, ...more });
  expect(first.failure).toBeUndefined();
  web.asked();
  return { feed, dataset, first };
}

describe.each(SHAPES)("a feed in the shape of %s", (shape) => {
  test.skipIf(!hasSharedData)("gives one Update of the heading per capture, and none for a stub", async () => {
    const iri = "http://id.loc.gov/authorities/subjects/sh85009792";
    const real = readFileSync(sharedData("feeds/loc/names-feed-page1.RETYPED.json"), "utf8");
    const { object, actor } = JSON.parse(real.replaceAll("names/no2026038416", "subjects/sh85009792")).orderedItems[0];
    const feed = new PublishedFeed(web.pages, shape, undefined, () => object);
    const secure = `${iri.replace("http", "https")}.rdf`;
    web.pages.set(`${iri}.rdf`, redirect(301, secure));
    const dataset = service.dataset();
    const capture = (body: string, date: string) => {
      web.pages.set(secure, { type: "application/rdf+xml", body });
      feed.add("Update", iri, date, { actor });
      return crawl(dataset, { source: feed.url });
    };

    const folder = sharedData("releases/lcsh-sh85009792");
    const changes = [];
    let text = "";
    for (const file of readdirSync(folder))
      changes.push((await capture((text = readFileSync(`${folder}/${file}`, "utf8")), file.slice(0, 10))).changes);
    expect(changes).toEqual([["Create sh85009792"], ...Array(4).fill(["Update sh85009792"])]);
    expect((await dataset.walk()).at(-1)).toMatchObject({
      occurred: "2025-08-05T00:00:00.000Z",
      actor: { name: actor },
    });

    const edited = text.replaceAll("Subject headings", "Topical headings");
    expect(edited).not.toBe(text);
    web.asked();
    expect((await capture(edited, "2025-09-01")).changes).toEqual([]);
    expect(web.asked()).toContain(`200 ${secure}`);
    expect(await dataset.json()).toMatchObject({ entities: 1 });
  });

  test("loses nothing while its pages shift", async () => {
    const [feed, dataset] = [feedOf(shape, "abcdefghijk"), service.dataset()];
    const expected = new Map([..."abcdefghijk"].map((name) => [name, name]));
    let now = 11;
    feed.onPage = () => {
      if (now >= 23) return;
      const name = "kaxcyfbzajek"[now++ - 11]!;
      // The entity's earlier notice is withdrawn, so that everything after it moves up.
      if (shape === "Getty") feed.events = feed.events.filter(({ iri }) => iri !== EX + name);
      feed.add("Update", EX + name, day(now));
      serve(name, `${name}${now}`);
      expected.set(name, `${name}${now}`);
    };
    do await crawl(dataset, { source: feed.url });
    while (now < 23);
    expect((await crawl(dataset)).failure).toBeUndefined();
    const names = (await dataset.walk("/recent")).map(({ object }) => object.name);
    expect(names.sort()).toEqual([...expected.values()].sort());
  });

  test("costs one conditional request while unchanged, and then reads only its newest pages", async () => {
    const { feed, dataset, first } = await harvested(shape, "abcdefghijklmnopqrst");
    expect(first.changes).toHaveLength(20);
    await crawl(dataset);
    expect(web.asked()).toEqual([expect.stringMatching(/^304 /)]);

    serve("c", "Changed");
    feed.add("Update", `${EX}c`, day(21));
    expect((await crawl(dataset)).changes).toEqual(["Update c"]);
    const asked = web.asked();
    expect(asked.filter((line) => line.startsWith(`200 ${EX}`))).toEqual([`200 ${EX}c`]);
    expect(asked.length).toBeLessThan(7);
  });

  test("removes on its own word, unless the record says that it is deprecated", async () => {
    const { feed, dataset } = await harvested(shape, "abcd");
    web.pages.delete(`${EX}a`);
    serve("b", "b", "; owl:deprecated true; dct:isReplacedBy :d");
    for (const [index, name] of [..."abc"].entries()) feed.add("Delete", EX + name, day(5 + index));
    expect((await crawl(dataset)).changes).toEqual(["Merge b d", "Delete a", "Delete c"]);
  });
});

test("a record that changes twice under one date is fetched twice", async () => {
  const { feed, dataset } = await harvested("Library of Congress", "abcd");
  serve("d", "Again");
  expect((await crawl(dataset)).changes).toEqual([]);
  serve("e");
  feed.add("Create", `${EX}e`, day(5));
  expect((await crawl(dataset)).changes).toEqual(["Update d", "Create e"]);
});

test("a mistyped year does not carry the cursor away", async () => {
  const { feed, dataset } = await harvested("Getty", "abcd");
  feed.add("Update", `${EX}a`, "2204-01-05");
  await crawl(dataset);
  serve("e");
  feed.add("Create", `${EX}e`, day(6));
  expect((await crawl(dataset)).changes).toEqual(["Create e"]);
  serve("a", "Changed");
  feed.add("Update", `${EX}a`, day(7));
  expect((await crawl(dataset)).changes).toEqual(["Update a"]);
});

test("a notice dated long ago at a page's end does not end the walk", async () => {
  const { feed, dataset } = await harvested("Library of Congress", "ab");
  for (const [index, name] of [..."cdefg"].entries()) {
    serve(name);
    feed.add("Create", EX + name, name === "e" ? "2014-01-05" : day(3 + index));
  }
  expect((await crawl(dataset)).changes).toEqual(expect.arrayContaining(["Create c", "Create d"]));
});

test("a page that is empty by mistake leaves the cursor where it was", async () => {
  const { feed, dataset } = await harvested("Library of Congress", "ab");
  for (const [index, name] of [..."cdefgh"].entries()) {
    serve(name);
    feed.add("Create", EX + name, new Date(Date.UTC(2024, index + 1)).toISOString());
  }
  const [second, good] = ["https://feed.example/stream/2.json", web.pages.get("https://feed.example/stream/2.json")!];
  web.pages.set(second, json({ type: "OrderedCollectionPage", orderedItems: [] }));
  expect((await crawl(dataset)).notes).toEqual([expect.stringContaining("may have been missed")]);
  web.pages.set(second, good);
  expect((await crawl(dataset)).changes).toEqual(["Create c", "Create d", "Create e"]);
});

describe("a feed that can only be walked forwards, and withdraws an entity's earlier notice,", () => {
  const update = (feed: PublishedFeed, name: string, number: number) => {
    feed.events = feed.events.filter(({ iri }) => iri !== EX + name);
    serve(name, "Changed");
    feed.add("Update", EX + name, day(number));
  };

  test("loses nothing between two crawls", async () => {
    const { feed, dataset } = await harvested("EMM", "abcdefg");
    for (const [index, name] of [..."abc"].entries()) update(feed, name, 8 + index);
    expect((await crawl(dataset)).changes).toEqual(["Update a", "Update b", "Update c"]);
  });

  test("loses nothing between two pages", async () => {
    const [feed, dataset] = [feedOf("EMM", "abcdefghijk"), service.dataset()];
    const [third, good] = ["https://feed.example/stream/3.json", web.pages.get("https://feed.example/stream/3.json")!];
    web.pages.set(third, (url, response) => {
      web.pages.set(third, good);
      update(feed, "a", 12);
      return typeof good === "function" ? good(url, response) : good;
    });
    await crawl(dataset, { source: feed.url });
    await crawl(dataset);
    expect(await dataset.json()).toMatchObject({ entities: 11 });
  });
});

test("a notice's Deprecate and Move stand where the record is silent", async () => {
  const { feed, dataset } = await harvested("EMM", "abc");
  feed.add("Deprecate", `${EX}a`, day(5));
  feed.add("Move", `${EX}b`, day(6), { target: { id: `${EX}n` } });
  web.pages.delete(`${EX}b`);
  serve("n");
  expect((await crawl(dataset)).changes.sort()).toEqual(["Create n", "Deprecate a", "Move b n"]);
});

test("the Getty's gateway addresses stand for its vocabularies' IRIs", async () => {
  const [feed, iri] = [new PublishedFeed(web.pages, "Getty"), "http://vocab.getty.edu/aat/1"];
  web.pages.set("https://data.getty.edu/vocab/aat/1", turtle(`<${iri}> skos:prefLabel "One" .`));
  feed.add("Create", "https://data.getty.edu/vocab/aat/1", day(1));
  const { activities } = await crawl(service.dataset(), { source: feed.url });
  expect(activities.map(({ object }) => object.id)).toEqual([iri]);
});

test("a list is fetched once, followed with its successors, and can grow", async () => {
  const iris = [`${EX}a`, `http://example.org/b`];
  web.pages.set("http://example.org/b", redirect(301, `${EX}b`));
  const { feed, dataset, first } = await harvested("Library of Congress", "abcdefghijkl", { iris });
  expect(first.changes).toEqual(["Create a", "Create b"]);

  serve("b", "b", "; owl:deprecated true; dct:isReplacedBy :c, <https://elsewhere.example/x>");
  for (const name of "bd") feed.add("Update", EX + name, day(13));
  expect((await crawl(dataset)).changes).toEqual(["Create c", "Split b x c"]);
  expect(web.asked().join()).not.toMatch(/elsewhere|org\/d/);

  const { changes, notes } = await crawl(dataset, { source: feed.url, iris: [...iris, `${EX}e`, "Cats"] });
  expect([changes, records()]).toEqual([["Create e"], [`200 ${EX}e`]]);
  expect(notes.join()).toContain("Cats");
});

test("a dump is loaded, and the feed takes over from before its date", async () => {
  const feed = feedOf("Getty", "abcdefghijklmnopqrst");
  web.pages.set(
    `${EX}all.ttl`,
    turtle([..."abcdefghijklmnopqrs"].map((n) => `:${n} a skos:Concept; skos:prefLabel "${n}" .`).join("")),
  );
  const description = `@prefix void: <http://rdfs.org/ns/void#> . @prefix dady: <http://purl.org/NET/dady#> .
    :set a void:Dataset; void:dataDump :all.ttl; dct:modified "2024-01-19";
      dady:dynamics [ dady:update [ dady:notification <${feed.url}> ] ] .`;
  web.pages.set(`${EX}void.ttl`, turtle(description));
  const dataset = service.dataset();
  const { changes } = await crawl(dataset, { source: `${EX}void.ttl` });
  expect([changes.length, changes.at(-1)]).toEqual([20, "Create t"]);
  expect(records()).not.toContain(`200 ${EX}a`);

  // A new definition loads the dump again, which is behind the feed.
  serve("s", "Changed");
  web.pages.delete(`${EX}r`);
  feed.add("Update", `${EX}s`, day(21));
  feed.add("Delete", `${EX}r`, day(22));
  expect((await crawl(dataset)).changes).toEqual(["Update s", "Delete r"]);
  const again = await crawl(dataset, { source: `${EX}void.ttl`, classes: ["skos:Concept"] });
  expect([again.failure, again.changes]).toEqual([undefined, []]);
  expect(await dataset.json()).toMatchObject({ entities: 19 });
});

test.each(["Getty", "EMM", "Library of Congress"] as const)(
  "backdated notices in the shape of %s are heeded",
  async (shape) => {
    const { feed, dataset } = await harvested(shape, "abcdefghijkl");
    for (const name of "wxyz") serve(name);
    serve("k", "Changed");
    for (const name of "wxkyz") feed.add("Update", EX + name, "2014-01-05");
    expect((await crawl(dataset)).changes).toEqual(["Update k", "Create w", "Create x", "Create y", "Create z"]);
    serve("m");
    feed.add("Create", `${EX}m`, day(13));
    expect((await crawl(dataset)).changes).toEqual(["Create m"]);
  },
);

test("a notice that is filed among old ones is found within a week, and no other record is fetched", async () => {
  const { feed, dataset } = await harvested("Getty", "abcdefghijkl");
  serve("x");
  feed.add("Create", `${EX}x`, day(2));
  feed.events.sort((a, b) => a.time.localeCompare(b.time));
  service.now = new Date(Date.now() + 8 * 86_400_000);
  onTestFinished(() => void (service.now = undefined));
  expect([(await crawl(dataset)).changes, records()]).toEqual([["Create x"], [`200 ${EX}x`]]);
});

describe("a feed that has dropped notices unread", () => {
  const forget = (feed: PublishedFeed) => {
    feed.events = [];
    serve("a", "Missed");
    for (const [index, name] of [..."wxyz"].entries()) {
      serve(name);
      feed.add("Create", EX + name, day(40 + index));
    }
  };

  test.each(SHAPES)(
    "in the shape of %s has every record fetched again, and says what it cannot know",
    async (shape) => {
      const { feed, dataset } = await harvested(shape, "abcd");
      forget(feed);
      const { changes, failure } = await crawl(dataset);
      expect([changes.length, changes[0], failure]).toEqual([
        5,
        "Update a",
        expect.stringContaining("created meanwhile"),
      ]);
      expect((await crawl(dataset)).failure).toBeUndefined();
    },
  );

  const dump = (date: number, labels: Record<string, string>) => {
    const text = Object.entries(labels).map(([name, label]) => `:${name} a skos:Concept; skos:prefLabel "${label}" .`);
    web.pages.set(`${EX}all.ttl`, {
      ...turtle(text.join("")),
      headers: { "last-modified": new Date(day(date)).toUTCString() },
    });
  };

  test("before the first crawl is made up for by the next dump, which takes back nothing that the feed has brought", async () => {
    const [feed, dataset] = [feedOf("Getty", "a"), service.dataset()];
    web.pages.set(`${EX}void.ttl`, dumpAndFeed(feed.url));
    dump(1, { a: "a", b: "b" });
    forget(feed);
    expect((await crawl(dataset, { source: `${EX}void.ttl` })).failure).toBeUndefined();
    dump(41, { a: "Missed", b: "b", w: "w" });
    serve("b", "Changed");
    feed.add("Update", `${EX}b`, day(50));
    expect((await crawl(dataset)).changes).toEqual(["Update b", "Update a"]);

    serve("a", "Again");
    feed.add("Update", `${EX}a`, day(51));
    await crawl(dataset);
    feed.events = feed.events.filter(({ iri }) => iri !== `${EX}a`);
    const again = await crawl(dataset, { source: `${EX}void.ttl`, classes: ["skos:Concept"] });
    expect([again.failure, again.changes]).toEqual([undefined, []]);
  });

  test("fails each crawl until a dump has come that closes the gap", async () => {
    const [feed, dataset] = [feedOf("Getty", "abcd"), service.dataset()];
    web.pages.set(`${EX}void.ttl`, dumpAndFeed(feed.url));
    dump(5, { a: "a", b: "b", c: "c", d: "d" });
    await crawl(dataset, { source: `${EX}void.ttl` });
    forget(feed);
    expect((await crawl(dataset)).failure).toContain("newer dump");
    dump(6, { a: "Older", b: "b", c: "c", d: "d" });
    expect(await crawl(dataset)).toMatchObject({ failure: expect.stringContaining("newer dump"), changes: [] });
    dump(41, { a: "Missed", b: "b", c: "c", d: "d", n: "n", w: "w" });
    const { failure, changes } = await crawl(dataset);
    expect([failure, changes]).toEqual([undefined, ["Update a", "Create n"]]);
    expect((await crawl(dataset)).failure).toBeUndefined();
  });
});

describe("faults", () => {
  test.each([
    ["a 5xx", { status: 503 }],
    ["an error page", ERROR_PAGE],
    ["a timeout", SILENT],
    ["other JSON", json({ error: "busy" })],
    ["a missing page", { status: 404 }],
  ])("%s in the feed fails the point, and the next crawl goes on from that page", async (_, reply) => {
    const { feed, dataset } = await harvested("Library of Congress", "ab");
    for (const [index, name] of [..."cdefghi"].entries()) {
      serve(name);
      feed.add("Create", EX + name, day(3 + index));
    }
    const [second, good] = ["https://feed.example/stream/2.json", web.pages.get("https://feed.example/stream/2.json")!];
    web.pages.set(second, reply);
    expect(await crawl(dataset)).toMatchObject({ failure: expect.stringContaining("2.json"), changes: [] });
    web.pages.set(second, good);
    web.asked();
    expect((await crawl(dataset)).changes).toHaveLength(7);
    expect(web.asked()[0]).toBe(`200 ${second}`);
  });

  test.each([
    ["a 5xx", { status: 500 }],
    ["an error page", ERROR_PAGE],
    ["a cut-off body", CUT_OFF],
    ["a timeout", SILENT],
    ["an empty body", turtle("")],
    ["a loop of redirects", redirect(301, `${EX}a`)],
  ])("%s for a record deletes nothing, blocks no other, and is tried again", async (_, reply) => {
    const { feed, dataset } = await harvested("Getty", "ab");
    web.pages.set(`${EX}a`, reply);
    serve("b", "Changed");
    feed.add("Delete", `${EX}a`, day(3));
    feed.add("Update", `${EX}b`, day(4));
    expect(await crawl(dataset)).toMatchObject({
      changes: ["Update b"],
      notes: [expect.stringContaining(`${EX}a failed`)],
    });
    const again = await crawl(dataset);
    expect([again.failure, again.changes, again.notes]).toEqual([
      undefined,
      [],
      [expect.stringContaining("in 2 crawls")],
    ]);
    serve("a", "a", "; owl:deprecated true");
    expect((await crawl(dataset)).changes).toEqual(["Deprecate a"]);
  });

  test.each([
    ["links", (page: number) => `https://feed.example/loop?page=${(page % 2) + 1}`],
    ["ever new addresses", (page: number) => `https://feed.example/loop?page=${page + 1}`],
  ])("a loop of pages by %s ends", async (_, next) => {
    serve("a");
    const orderedItems = [{ type: "Update", object: `${EX}a`, published: day(1) }];
    web.pages.set("https://feed.example/loop", ({ searchParams }) =>
      json({ type: "OrderedCollectionPage", next: next(Number(searchParams.get("page"))), orderedItems }),
    );
    const point = await crawl(service.dataset(), { source: "https://feed.example/loop?page=1" });
    expect(point).toMatchObject({ changes: ["Create a"], notes: [expect.stringContaining("run in a loop")] });
  });
});

describe("the presets", () => {
  const SUBJECTS = "id.loc.gov/authorities/subjects/";
  const subject = (id: string, label: string, more = "") => {
    const mads = "http://www.loc.gov/mads/rdf/v1#";
    const body = `<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns="${mads}">
      <Topic rdf:about="http://${SUBJECTS}${id}"><authoritativeLabel>${label}</authoritativeLabel>
      ${more && `<rdf:type rdf:resource="${mads}DeprecatedAuthority"/><useInstead rdf:resource="http://${SUBJECTS}${more}"/>`}
      </Topic></rdf:RDF>`;
    web.pages.set(`https://${SUBJECTS}${id}.rdf`, { type: "application/rdf+xml", body });
    web.pages.set(`https://${SUBJECTS}label/${encodeURIComponent(label)}`, redirect(302, `https://${SUBJECTS}${id}`));
  };

  test("a watch list drives the harvest, and its report tells of the changes", async () => {
    const feed = new PublishedFeed(web.pages, "Library of Congress", `https://${SUBJECTS}activitystreams/feed`);
    for (const [index, label] of ["Cookery", "Cats", "Dogs", "Cooking", "Bees", "Unused"].entries()) {
      subject(`sh8500000${index}`, label);
      feed.add("Create", `http://${SUBJECTS}sh8500000${index}`, day(index + 1));
    }
    const post = (url: string, body: string) =>
      succeeded(fetch(url, { method: "POST", body, headers: { "content-type": "text/plain" } }));
    const list = JSON.parse(
      await post(`${service.url}/watchlists`, "sh 85000002\nCookery.\nCats--Training\nn 79058331\nUnicorns\n"),
    );
    const dataset = service.dataset();
    const first = await crawl(dataset, { source: "lc-subjects", watchlists: [list.manage] });
    expect(first.activities.map(({ object }) => object.name)).toEqual(["Cookery", "Cats", "Dogs"]);
    expect(first.notes).toEqual(["The source does not know 1 heading: “Unicorns”."]);
    expect(web.asked().filter((line) => line.endsWith(".rdf"))).toHaveLength(3);
    expect(await succeeded(dataset.write("GET", "/harvest"))).not.toContain(list.manage.replace(/.*\//, ""));

    await crawl(dataset);
    expect(web.asked()).toEqual([`304 ${feed.url}`]);

    subject("sh85000000", "Cookery", "sh85000003");
    subject("sh85000001", "Felines");
    feed.add("Delete", `http://${SUBJECTS}sh85000000`, day(7));
    for (const id of ["sh85000001", "sh85000005"]) feed.add("Update", `http://${SUBJECTS}${id}`, day(7));
    await post(`${list.manage}/entries`, "Bees\n");
    expect((await crawl(dataset)).changes.sort()).toEqual([
      "Create sh85000003",
      "Create sh85000004",
      "Move sh85000000 sh85000003",
      "Update sh85000001",
    ]);
    const report = await succeeded(fetch(`${list.read}/report.csv`));
    expect(report).toMatch(/Cookery.*Cooking/);
    expect(report).toMatch(/Cats.*Felines/);
  });

  test("names are found by number, and a preset needs a list", async () => {
    const names = "id.loc.gov/authorities/names/";
    new PublishedFeed(web.pages, "Library of Congress", `https://${names}activitystreams/feed`);
    web.pages.set(`https://${names}n79058331.rdf`, turtle(`<http://${names}n79058331> skos:prefLabel "Someone" .`));
    const iris = ["(DLC)n  79058331", `https://${names}n79058331.html`, "sh85000002"];
    const dataset = service.dataset();
    expect((await crawl(dataset, { source: "lc-names", iris })).changes).toEqual(["Create n79058331"]);
    expect(web.asked()).toHaveLength(2);
    expect(await dataset.text("/void")).toContain("id.loc.gov/authorities/names");
    expect((await crawl(service.dataset(), { source: "lc-names" })).failure).toContain("--watchlist");
    expect((await crawl(service.dataset(), { source: "lc-nmes", iris })).failure).toContain("lc-names, lc-subjects");
  });
});
