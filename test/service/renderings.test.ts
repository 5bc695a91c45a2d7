import * as fc from "fast-check";
import { beforeAll, describe, expect, test } from "vitest";
import { expand } from "../../src/rdf/namespaces.js";
import { childrenOf, readXmlTree } from "../../src/rdf/read/xml-tree.js";
import { sourceOf } from "../../src/rdf/read/source.js";
import { concepts, EVERY_TYPE, refusal } from "../support/feeds.js";
import { graph, linesIn } from "../support/graphs.js";
import {
  entriesOf,
  Graph,
  hasFeedparser,
  readAtom,
  readLdes,
  replayAtom,
  replayChangesets,
  replayLdes,
} from "../support/renderings.js";
import { Replica } from "../support/replica.js";
import { EX, PREFIXES, succeeded, useService } from "../support/service.js";

const service = useService();
const kinds = () => service.dataset("kinds");
const long = () => service.dataset("long");
const cachingOf = async (url: string) => (await fetch(url, { method: "HEAD" })).headers.get("cache-control");
const short = (iri: string) => iri.replace(/^https:\/\/example.org\/|.*[#/](?=[A-Z])/, "");

beforeAll(async () => {
  await kinds().configure({ title: "Food & <drink>", publisher: "A library" });
  await kinds().publish(EVERY_TYPE[0], { date: "2025-12-31T23:59:59.999Z" });
  await kinds().publish(EVERY_TYPE[1], { date: "2026-03-01T09:00:00Z" });
  // Creations 1 to 250, updates 251 to 370, and a deletion at 371.
  await long().publish(concepts(250), { date: "2026-01-01" });
  await long().publish(concepts(120, "Term"), { date: "2026-02-01", partial: true });
  await long().edit({ op: "delete", iri: `${EX}c7` });
});

describe.skipIf(!hasFeedparser)("Atom", () => {
  test("tells a feed reader what happened", async () => {
    const [feed] = await readAtom(`${kinds().url}/atom?since=7`);
    expect(feed).toMatchObject({ title: "Changes in Food & <drink>", author: "A library", archive: false });
    expect(feed.links).toMatchObject({ hub: `${service.url}/hub`, self: `${kinds().url}/atom?since=7` });
    const of = (name: string) => feed.entries.find(({ links }) => links.about === EX + name)!;
    expect(feed.entries.map(({ sequence }) => sequence)).toEqual([14, 13, 12, 11, 10, 9, 8]);
    expect(of("renamed")).toMatchObject({
      title: "Changed “renamed” to “another name”",
      summary: expect.stringContaining("Heading (en): “renamed” → “another name”."),
      updated: "2026-03-01T09:00:00.000Z",
      link: `${kinds().url}/entity?iri=${encodeURIComponent(`${EX}renamed`)}`,
      added: [],
    });
    expect(await succeeded(fetch(of("renamed").links["data-added"]!))).toMatch(/^<\S+> <\S+> "another name"@en \.\n$/);
    expect(of("merged").links[expand("dct:isReplacedBy").toLowerCase()]).toBe(`${EX}kept`);
    const sides = (name: string) => Object.keys(of(name).links).filter((rel) => rel.startsWith("data-"));
    expect(["new", "retired", "deleted"].map(sides)).toEqual([["data-added"], ["data-added"], ["data-removed"]]);
  });

  test("archives keep their addresses and entries, and only those with a successor are final", async () => {
    const [current, ...archives] = await readAtom(`${long().url}/atom`);
    expect(archives.map(({ links }) => links.self)).toEqual([3, 2, 1].map((n) => `${long().url}/atom/archives/${n}`));
    expect(archives.map(({ archive, links }) => [archive, links.current])).toEqual(Array(3).fill([true, current.id]));
    expect(archives.map(({ links }) => links["next-archive"]?.at(-1))).toEqual([undefined, "3", "2"]);
    expect(entriesOf([current, ...archives])).toHaveLength(371);
    expect(await cachingOf(archives[0].links.self!)).toBe("no-cache");
    expect(await cachingOf(archives[1].links.self!)).toContain("immutable");
    expect(await refusal(long().fetch("/atom/archives/4"))).toMatch(/^404/);
  });

  test.each(["type=Update", "type=Delete,Create&since=95", "since=2026-01-15&until=2026-02-15", `prefix=${EX}c24`])(
    "%s gives the history's matches",
    async (query) => {
      const history = await long().walk("/history", Object.fromEntries(new URLSearchParams(query)));
      const entries = entriesOf(await readAtom(`${long().url}/atom?${query}`));
      expect(entries.map(({ sequence }) => sequence)).toEqual(history.map(({ sequence }) => sequence));
    },
  );

  test("consolidated, it has each entity once with its net change", async () => {
    const documents = await readAtom(`${long().url}/atom?mode=full&consolidated=true&since=100`);
    const entries = documents.flatMap((document) => document.entries);
    expect(documents.length).toBeGreaterThan(1);
    expect(new Set(entries.map(({ links }) => links.about)).size).toBe(entries.length);
    const replica = new Replica(linesIn(await long().text("/export", { at: 100 })));
    expect(replayAtom(entries, replica)).toBe((await long().json()).digest);
    const [several] = entriesOf(await readAtom(`${long().url}/atom?consolidated&iri=${EX}c8`));
    expect(await succeeded(fetch(several.links["data-added"]!))).toMatch(/^.*#Concept> \.\n.*"Term 8" \.\n$/);
    expect(several.links["data-removed"]).toBeUndefined();
  });

  test("every rendering replays random releases, with text that XML cannot carry", async () => {
    const dataset = service.dataset();
    await dataset.configure({ title: "Bell \u0007" });
    const beyondXml = String.raw`<${EX}x> <${expand("skos:prefLabel")}> "a\u0001 ]]> \uFFFE" .
      <${EX}x> <${EX}p> "left"@ar--rtl .`;
    for (const lines of [...(await fc.sample(graph, { seed: 7, numRuns: 8 })), [beyondXml]])
      await dataset.publish(lines.join("\n"), { allowShrink: true });
    await dataset.edit({ op: "notice", iri: `${EX}x` });
    const { digest, head } = await dataset.json();
    const entries = entriesOf(await readAtom(`${dataset.url}/atom?mode=full`));
    expect(entries.at(-1)!.title).toBe("Announced a change to “a\ufffd ]]> \ufffd”");
    expect(replayAtom(entries)).toBe(digest);
    expect(await replayChangesets(`${dataset.url}/changesets`)).toBe(digest);
    expect(
      await refusal(dataset.fetch("/changesets", { since: head - 20 }, { headers: { accept: "application/rdf+xml" } })),
    ).toMatch(/^406/);
    // The parser of ldes-client knows no base directions.
    const before = await dataset.json("/releases/8");
    expect(replayLdes(await readLdes(`${dataset.url}/ldes?until=${before.lastSequence}`))).toBe(before.digest);
  });
});

describe("changesets", () => {
  const TALIS = "application/vnd.talis.changeset+turtle";
  const header = `${PREFIXES} @prefix cs: <${expand("cs:")}>. @prefix rdf: <${expand("rdf:")}>.`;
  const label = (text: string, subject = ":a") =>
    `[rdf:subject ${subject}; rdf:predicate skos:prefLabel; rdf:object "${text}"]`;
  const post = (dataset = service.dataset("edited"), body: string, type = TALIS) =>
    dataset.write("POST", "/changes", body, {}, { "content-type": type });
  beforeAll(() => service.dataset("edited").publish(`:a skos:prefLabel "Cookery".`));

  test.each([TALIS, "application/vnd.talis.changeset+xml"])(
    "as %s, copy a dataset with blank nodes",
    async (accept) => {
      const [source, copy] = [service.dataset(), service.dataset()];
      await source.publish(`:a :p [:q 1], (1 2). :b :p "line\\r\\n".`);
      await source.publish(`:a :p [:q 2], (1 2). :c :p :a.`, { allowShrink: true });
      for (const query of [{ until: 2 }, { since: 2 }] as Record<string, number>[])
        await succeeded(
          post(copy, await succeeded(source.fetch("/changesets", query, { headers: { accept } })), accept),
        );
      expect(await copy.text("/export")).toBe(await source.text("/export"));
    },
  );

  test("apply in the order of their chain, and keep who, when and why", async () => {
    const dataset = service.dataset();
    await dataset.publish(`:a skos:prefLabel "One".`);
    const body = `${header}
      <#2> a cs:ChangeSet; cs:subjectOfChange :a; cs:precedingChangeSet <#1>; cs:removal ${label("Two")};
        cs:addition ${label("Three")}; cs:creatorName "Cataloging"; cs:changeReason "Usage"; cs:createdDate "2026-01-02T03:04:05Z".
      <#1> a cs:ChangeSet; cs:subjectOfChange :a; cs:removal ${label("One")}; cs:addition ${label("Two")}.`;
    await succeeded(post(dataset, body));
    expect(await dataset.json("/activities/2")).toMatchObject({
      summary: "Changed “One” to “Three”",
      actor: { name: "Cataloging" },
      reason: "Usage",
      occurred: "2026-01-02T03:04:05.000Z",
    });
    const served = await Graph.at(`${dataset.url}/activities/2/changeset`);
    expect([served.one(null, "cs:creatorName"), served.one(null, "cs:changeReason")]).toEqual(["Cataloging", "Usage"]);
  });

  test("without a chain, apply in the order of their times, whatever their zones", async () => {
    const dataset = service.dataset();
    await dataset.publish(`:a skos:prefLabel "One".`);
    const change = (from: string, to: string, time: string) =>
      `[] cs:subjectOfChange :a; cs:removal ${label(from)}; cs:addition ${label(to)}; cs:createdDate "2026-01-02T${time}".`;
    await succeeded(
      post(dataset, header + change("Two", "Three", "09:00:00Z") + change("One", "Two", "10:00:00+02:00")),
    );
    expect((await dataset.json("/activities/2")).summary).toBe("Changed “One” to “Three”");
  });

  test.each([
    [
      `[] cs:subjectOfChange :a; cs:addition ${label("New")}; cs:removal ${label("Other")}.`,
      /^409 .*"Other".* is not there/,
    ],
    [`:a skos:prefLabel "New".`, /^422 .*no cs:ChangeSet/],
    [`[] cs:addition ${label("New")}.`, /^422 Changeset 1 needs exactly one cs:subjectOfChange/],
    [
      `[] cs:subjectOfChange :a; cs:addition [rdf:subject :a; rdf:object 1].`,
      /^422 .*addition 1, needs exactly one rdf:predicate/,
    ],
    [`[] cs:subjectOfChange :a; cs:addition ${label("New", ":b")}.`, /^422 .*covers one entity/],
    [`[] cs:subjectOfChange <a>; cs:addition ${label("New", "<a>")}.`, /^422 .*relative IRI/],
    [`:x cs:subjectOfChange :a; cs:precedingChangeSet :x.`, /^422 .*circle/],
    [`[] cs:subjectOfChange :a; cs:createdDate "Monday".`, /^400 cs:createdDate/],
    [`[] cs:subjectOfChange :a; cs:addition [`, /^400 .*line 6/],
  ])("%s is refused", async (body, cause) => {
    expect(await refusal(post(undefined, header + body))).toMatch(cause);
    expect((await service.dataset("edited").json()).head).toBe(1);
  });

  test("load no external entity", async () => {
    const body = `<!DOCTYPE r [<!ENTITY x SYSTEM "${import.meta.url}">]>
      <rdf:RDF xmlns:rdf="${expand("rdf:")}" xmlns:cs="${expand("cs:")}"><cs:ChangeSet>
      <cs:subjectOfChange rdf:resource="${EX}a"/><cs:changeReason>&x;</cs:changeReason></cs:ChangeSet></rdf:RDF>`;
    expect(await refusal(post(undefined, body, "application/rdf+xml"))).toMatch(/^400 .*entit/);
  });
});

test("an LDES gives whole versions under a filter, and deletions", async () => {
  const members = await readLdes(`${long().url}/ldes?type=Update,Delete`);
  expect(members.map(({ type, lines }) => `${type} ${lines.length}`)).toEqual([
    ...Array(120).fill("Update 2"),
    "Delete 0",
  ]);
  expect(await readLdes(`${long().url}/ldes?since=371`)).toEqual([]);
});

test.each(["ldes/pages", "changesets"])("%s are final once they have a next page", async (path) => {
  expect(await cachingOf(`${long().url}/${path}?after=200`)).toContain("immutable");
  expect(await cachingOf(`${long().url}/${path}?after=300`)).toBe("no-cache");
  expect(await cachingOf(`${long().url}/${path}?after=200&since=baseline`)).toBe("no-cache");
});

describe("the update log", () => {
  async function walk(url: string): Promise<[string, Graph][]> {
    const log = await Graph.at(url);
    if (log.ofType("update:Update").length > 0) return [[url.replace(/.*\/update\//, ""), log]];
    return (await Promise.all(log.ofType("update:UpdateCollection").map(walk))).flat();
  }

  test("nests by date, down to each second that has updates", async () => {
    const seconds = await walk(`${kinds().url}/update`);
    expect(seconds.map(([path, log]) => [path, log.ofType("update:Update").length])).toEqual([
      ["2025/12/31/23/59/59", 7],
      ["2026/03/01/09/00/00", 7],
    ]);
    const [, log] = seconds[1];
    expect(log.one(log.ofType("update:Deletion")[0], "update:updatedResource")).toBe(`${EX}deleted`);
    expect((await walk(`${kinds().url}/update?type=Split`)).map(([path]) => path)).toEqual([
      "2026/03/01/09/00/00?type=Split",
    ]);
  });

  test("takes months by name, and is final up to the last release", async () => {
    expect(await kinds().text("/update/2026/Mar/1")).toContain("/update/2026/03/01/09>");
    expect(await refusal(kinds().fetch("/update/2026/02/30"))).toMatch(/^404 .*no period/);
    expect(await cachingOf(`${kinds().url}/update/2025`)).toContain("immutable");
    expect(await cachingOf(`${kinds().url}/update/2026/03/01/09/00/00`)).toBe("no-cache");
  });
});

test("a release's event set says where links should lead", async () => {
  const id = (await Graph.at(`${kinds().url}/eventsets`)).one(null, "as:last");
  const set = await Graph.at(id);
  const events = set.all(id, "evset:hasEvent").map((event) => {
    const parts = ["rdf:type", "evset:sourceResource", "evset:targetResource"] as const;
    return parts.flatMap((part) => set.all(event, part).map(short)).join(" ");
  });
  expect(events.sort()).toEqual([
    "CreateEvent new",
    "MoveEvent merged kept",
    "MoveEvent moved https://elsewhere.example/moved",
    "RemoveEvent deleted",
    "UpdateEvent renamed",
    "UpdateEvent retired",
    "UpdateEvent split",
  ]);
  expect(linesIn(await succeeded(fetch(set.one(id, "evset:sourceDataset"))))).toHaveLength(14);
  const first = await Graph.at(set.one(id, "as:prev"));
  expect(first.ofType("evset:CreateEvent")).toHaveLength(7);
  expect(await succeeded(fetch(first.one(null, "evset:sourceDataset")))).toBe("");
});

test("ResourceSync leads from the host to every change, in parts", async () => {
  const dataset = service.dataset("synced");
  await dataset.publish(concepts(2001), { date: "2026-01-01" });
  await dataset.edit({ op: "delete", iri: `${EX}c1` }, { op: "deprecate", iri: `${EX}c2` });
  const read = async (url: string) => {
    const root = await readXmlTree(sourceOf(url, await succeeded(fetch(url))));
    const md = (parent: typeof root) => childrenOf(parent, "http://www.openarchives.org/rs/terms/", "md")[0].attributes;
    const entries = root.children.filter(({ uri }) => uri === root.uri);
    return { md: md(root), entries: entries.map((entry) => ({ loc: entry.children[0].text, md: md(entry) })) };
  };
  const { entries } = await read(`${service.url}/.well-known/resourcesync`);
  const capabilities = await read(entries.find(({ loc }) => loc.startsWith(dataset.url))!.loc);
  const index = await read(capabilities.entries[0].loc);
  const [closed, open] = await Promise.all(index.entries.map(({ loc }) => read(loc)));
  const day = "2026-01-01T00:00:00.000Z";
  expect([closed.md, open.md]).toEqual([
    { capability: "changelist", from: day, until: day },
    { capability: "changelist", from: day },
  ]);
  expect(closed.entries).toHaveLength(2000);
  expect(open.entries.map(({ md }) => md.change).sort()).toEqual(["created", "deleted", "updated"]);
  expect((await fetch(open.entries.find(({ md }) => md.change === "deleted")!.loc)).status).toBe(410);
  expect(await cachingOf(index.entries[0].loc)).toContain("immutable");
  expect((await read(`${dataset.url}/changelist.xml?since=2001&type=Delete`)).entries).toHaveLength(1);
});
