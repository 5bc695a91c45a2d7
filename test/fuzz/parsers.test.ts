import { buffer } from "node:stream/consumers";
import { Marc } from "marcjs";
import { Parser } from "n3";
import { expect, test } from "vitest";
import { readBinary } from "../../src/authority/marc/binary.js";
import { readSuccessorTable } from "../../src/authority/successor-table/index.js";
import { formatDuration, parseDuration } from "../../src/base/duration.js";
import { Problem } from "../../src/base/problem.js";
import { parsePeriod } from "../../src/base/time.js";
import { readChangesets } from "../../src/rdf/changeset-reader.js";
import { namespaces } from "../../src/rdf/namespaces.js";
import { parsePatch } from "../../src/rdf/patch-reader.js";
import { Fetcher } from "../../src/net/fetcher.js";
import { readActivityPage } from "../../src/sources/feeds/activity-pages.js";
import { readAtomPage } from "../../src/sources/feeds/atom-pages.js";
import { readSitemap } from "../../src/sources/sitemap.js";
import { validate } from "../../src/sources/validate/index.js";
import { Translation } from "../../src/streams/queries/translate.js";
import { readEntries } from "../../src/subscriptions/input/index.js";
import { readCursor, writeCursor } from "../../src/subscriptions/lists/cursor.js";
import { EX, RDF_XML, row, SKOS, workbook } from "../limits/inputs.js";
import { read } from "../rdf/read-support.js";
import { authority, marcSource, readAll, toBinary, toXml } from "../support/marc.js";
import { fuzz, outcomeOf } from "./mutations.js";

const XSD = "http://www.w3.org/2001/XMLSchema#";
const LINES = [
  `<${EX}milk> <${SKOS}prefLabel> "Milk \\"é\\"\\n"@en-gb .`,
  `<${EX}milk> <${SKOS}notation> "07"^^<${XSD}integer> .`,
  `<${EX}milk> <${SKOS}altLabel> "Lait \\u00E9"^^<${XSD}string> .`,
  `<${EX}milk> <${SKOS}broader> <${EX}food> .`,
  `<${EX}food> <${SKOS}note> _:n1 .`,
];
const FIELDS = ["001sh 85000001", "003DLC", "00520260301090000.0", "010  $ash 85000001 $zsh 85000002", "040  $aDLC"];
const AUTHORITIES = [
  authority([...FIELDS, "150  $aMilk$xAnalysis", "450  $aLait é", "550  $wg$aFood$0(DLC)sh 85000003"]),
  authority(["001sh 85000004", "010  $ash 85000004", "150  $aCow milk", "682  $iReplaced by$aMilk$0sh 85000001"], {
    status: "x",
  }),
];
const BOOK = {
  leader: "00000cam a2200000 i 4500",
  fields: ["001b1", "1001 $aTwain, Mark,$d1835-1910.$0(DLC)n 79021164", `650 7$aMilk$xAnalysis.$2lcsh$0${EX}milk`],
};
const TIME = "2026-03-01T09:00:00Z";

const source = (input: Uint8Array, size?: number) => marcSource(Buffer.from(input), size, "input");
const answer = (input: Buffer) =>
  ({ ...source(input), url: `${EX}feed`, validators: {}, headers: new Headers() }) as never;
const taken = (outcome: unknown) => !(outcome instanceof Problem);

/** Each must be one triple to N3.js, and its own canonical form. */
async function expectCanonical(lines: string[]) {
  const text = lines.map((line) => line.replace(/(^| )_:\S+(?= <| \.$)/g, "$1<x:blank>")).join("\n");
  expect(new Parser({ format: "N-Triples" }).parse(text)).toHaveLength(lines.length);
  expect((await read("ntriples", text, { onQuad() {} })).lines.join("\n")).toBe(text);
}

test.each(["ntriples", "nquads"] as const)("%s reads the same by its fast paths as by the parser", (syntax) =>
  fuzz(
    [`${LINES.join("\n")}\n`, `${LINES.join("\r\n").replace(" .", syntax === "nquads" ? " <x:g> ." : ".")}`],
    async (input) => {
      const inRuns: string[] = [];
      const onRun = ({ bytes }: { bytes: Buffer }) => inRuns.push(...bytes.toString().split("\n").slice(0, -1));
      const parsed = await outcomeOf(() => read(syntax, input, { onQuad() {} }));
      const fast = await outcomeOf(() => read(syntax, input, { onRun, chunkSize: 200 + (input.length % 200) }));
      expect(taken(fast)).toBe(taken(parsed));
      if (parsed instanceof Problem || fast instanceof Problem) return false;
      expect([...inRuns, ...fast.lines].sort()).toEqual(parsed.lines.toSorted());
      await expectCanonical(parsed.lines);
      return true;
    },
  ),
);

test.each([
  [
    "turtle",
    `@prefix : <${EX}> . @base <${EX}> . :milk a :Concept; :p [ :q (1 2.5 true) ], """A\nnote"""@en, <food> .`,
  ],
  [
    "rdfxml",
    `<!DOCTYPE r [<!ENTITY e "${EX}"><!ENTITY m "&e;milk">]>${RDF_XML}<e:C rdf:about="&m;" e:a="1" xml:base="${EX}"><e:p rdf:parseType="Literal"><b c="d">e</b></e:p><e:q rdf:ID="i" xml:lang="en">f</e:q><e:r rdf:parseType="Collection"><e:C rdf:nodeID="n"/></e:r></e:C></rdf:RDF>`,
  ],
  [
    "jsonld",
    `{"@context":{"@vocab":"${EX}","j":{"@type":"@json"}},"@id":"${EX}a b","@type":"C","j":{"a":[1]},"p":[{"@list":[1.5,true]},{"@value":"v","@language":"en","@direction":"ltr"}],"@reverse":{"q":{"@id":"_:n"}}}`,
  ],
] as const)("%s gives canonical lines or a refusal", (syntax, valid) =>
  fuzz([valid], async (input) => {
    const outcome = await outcomeOf(() => read(syntax, input));
    if (!(outcome instanceof Problem)) await expectCanonical(outcome.lines);
    return taken(outcome);
  }),
);

test("an RDF Patch gives canonical rows or a refusal", () => {
  const rows = LINES.map((line, index) => `${"AD"[index % 2]} ${line}\n`).join("");
  const valid = `H id <urn:uuid:1> .\nH prev <urn:uuid:0> .\nTX .\nPA "e" "${EX}" .\n${rows}A <_:b> <x:p>\n 1.5 <x:g> . # why\nTC .\n`;
  return fuzz([valid], async (input) => {
    const patch = await outcomeOf(() => parsePatch(source(input, 100)));
    if (!(patch instanceof Problem)) await expectCanonical(patch.rows.map(([, line]) => line));
    return taken(patch);
  });
});

test("a row of a patch is the triple that N-Triples reads in it", () =>
  fuzz(LINES.slice(0, 4), async (input) => {
    const triples = await outcomeOf(() => read("ntriples", input));
    if (
      triples instanceof Problem ||
      triples.lines.length !== 1 ||
      !/^<[^\r\n]*\.$/.test(input.toString()) ||
      input.includes("_:")
    )
      return false;
    const patch = await parsePatch(source(Buffer.concat([Buffer.from("TX .\nA "), input, Buffer.from("\nTC .")])));
    expect(patch.rows).toEqual([["A", triples.lines[0]]]);
    return true;
  }));

test("changesets give canonical lines or a refusal", () => {
  const valid = `@prefix cs: <${namespaces.cs}> . @prefix r: <${namespaces.rdf}> . @prefix : <${EX}> .
    :two cs:subjectOfChange :milk; cs:precedingChangeSet :one; cs:createdDate "${TIME}"; cs:creatorName "A";
      cs:removal [ r:subject :milk; r:predicate :p; r:object "old"@en ] .
    :one a cs:ChangeSet; cs:subjectOfChange :milk; cs:addition [ r:subject :milk; r:predicate :p; r:object :o ] .`;
  return fuzz([valid], async (input) => {
    const changesets = await outcomeOf(() => readChangesets(source(input), "turtle"));
    if (!(changesets instanceof Problem))
      await expectCanonical(changesets.flatMap(({ removed, added }) => [...removed, ...added]));
    return taken(changesets);
  });
});

test.each([
  ["marc", Buffer.concat(AUTHORITIES.map((record) => toBinary(record)))],
  ["marcxml", `<collection>${AUTHORITIES.map((record) => toXml(record, "m")).join("")}</collection>`],
] as const)("%s gives canonical lines, and names each bad record", (syntax, valid) =>
  fuzz([valid], async (input) => {
    const outcome = await outcomeOf(() => readAll(input, syntax, {}, 100));
    if (outcome instanceof Problem) return false;
    await expectCanonical(outcome.records.flatMap(({ lines }) => lines));
    for (const { message } of outcome.bad) expect(message).toMatch(/^test, record \d/);
    return outcome.bad.length === 0;
  }),
);

test("a binary MARC record that is taken for sound has the fields that marcjs finds", () =>
  fuzz([toBinary(AUTHORITIES[0])], async (input) => {
    let sound = false;
    for await (const readings of readBinary(source(input).bytes)) {
      for (const { record, bytes } of readings.filter(({ flaw, record }) => !flaw && record.leader[9] === "a")) {
        const tags = Marc.parse(bytes, "iso2709").fields.map(([tag, first]) => (tag < "010" ? tag + first : tag));
        expect(record.fields.map(({ tag, data }) => (tag < "010" ? tag + data : tag))).toEqual(tags);
        sound = true;
      }
    }
    return sound;
  }));

test("a table of successors names only entities, or is refused", () => {
  const tables = [
    `old,new\n${EX}a,${EX}b\nc,"d; e"\nf,none\n`,
    `sep=;\nMoves of 2026\n\nDeprecated;Replaced by\r\na;b|d\r\n`,
  ];
  const find = async (ids: string[]) =>
    new Map(ids.filter((id) => /(^|\/)[a-f]$/.test(id)).map((id) => [id, [EX + id.at(-1)]]));
  return fuzz(tables, async (input) => {
    const table = await outcomeOf(() => readSuccessorTable({ name: "input", text: input.toString() }, find));
    if (table instanceof Problem) return false;
    for (const old of table.successors.keys()) expect(old).toMatch(/^https:\/\/example\.org\/[a-f]$/);
    await expectCanonical([...table.successors.values()].flat().map((iri) => `<x:s> <x:p> <${iri}> .`));
    return true;
  });
});

/** PostgreSQL takes neither a NUL nor half a character. */
async function readsAsList(input: Uint8Array) {
  const list = await outcomeOf(() => readEntries(source(input), {}));
  if (list instanceof Problem) return false;
  for (const { ids, texts, records, vocabularies = [] } of list.entries)
    for (const text of [...ids, ...texts, ...records, ...vocabularies])
      expect(text.isWellFormed() && !text.includes("\0")).toBe(true);
  return true;
}

const SHEET = `${row("Heading", "Records")}<row r="3"><c r="A3" t="s"><v>0</v></c><c r="B3"><v>9.91E+16</v></c></row>${row("Milk_x000D_--Analysis")}`;

test.each([
  ["text", `Heading;Identifier;Records\n"Twain, Mark";n 79021164;b1|b2\nMilk--Analysis;<${EX}milk>;="0012"\n`],
  ["MARC", toBinary(BOOK)],
  ["MARCXML", toXml(BOOK)],
])("a list as %s gives entries that can be stored, or a refusal", (_, valid) => fuzz([valid], readsAsList));

test("so does an XLSX file that is damaged as a zip", async () =>
  fuzz([await buffer(workbook(SHEET))], readsAsList, 20));

test("so does one whose sheet is damaged", () =>
  fuzz([SHEET], async (sheet) => readsAsList(await buffer(workbook(sheet, { strings: "<si><t>Milk</t></si>" }))), 20));

test("a duration is a whole number that is written back as it was read", () =>
  fuzz(["1h 30m", "PT1H30M", "P2D", "2.5 days", "100ms"], async (input) => {
    const duration = await outcomeOf(() => parseDuration(input.toString(), "input"));
    if (duration instanceof Problem) return false;
    expect(Number.isSafeInteger(duration)).toBe(true);
    expect(parseDuration(formatDuration(duration), "input")).toBe(duration);
    return true;
  }));

test("a date is a time that can be written", () =>
  fuzz(["2026-03-01", TIME, "2026-03-01T09:00:00.123+01:00"], async (input) => {
    const period = await outcomeOf(() => parsePeriod(input.toString(), "input"));
    if (!(period instanceof Problem)) expect(period.start.toISOString() <= period.end.toISOString()).toBe(true);
    return taken(period);
  }));

test("a cursor is written back as it was read", () =>
  fuzz(["names:99,subjects:120"], async (input) => {
    const cursor = await outcomeOf(() => readCursor(input.toString()));
    if (!(cursor instanceof Problem)) expect(readCursor(writeCursor(cursor))).toEqual(cursor);
    return taken(cursor);
  }));

test("a continuous query gives windows that move, or a refusal", () => {
  const queries = [
    `PREFIX : <${EX}> REGISTER ISTREAM <out> AS SELECT ?s (COUNT(?o) AS ?n) FROM NAMED WINDOW :w ON <streams/a> [RANGE P7D STEP P1D] WHERE { WINDOW :w { ?s :p ?o FILTER(?o < 3 && NOW() > "a\\"b") } } GROUP BY ?s # why`,
    `CONSTRUCT { ?s ?p '''a''' } { STREAM <streams/b> [FROM NOW-2h TO NOW-1h SLIDE 5 minutes] { ?s ?p [] } }`,
  ];
  return fuzz(queries, async (input) => {
    const query = await outcomeOf(() => new Translation(input.toString(), EX));
    if (query instanceof Problem) return false;
    for (const { text, start } of query.tokens.all) expect(query.tokens.text.startsWith(text, start)).toBe(true);
    for (const { range, step, offset } of query.windows) expect(range >= 100 && step >= 100 && offset >= 0).toBe(true);
    return true;
  });
});

test("an Atom feed gives entries in order, with canonical lines, or a refusal", () => {
  const valid = `<feed xmlns="http://www.w3.org/2005/Atom" xmlns:r="${namespaces.rdf}" xmlns:t="http://purl.org/atompub/tombstones/1.0" xml:base="${EX}">
    <link rel="prev-archive" href="1"/><t:deleted-entry ref="${EX}gone" when="${TIME}"/>
    <entry><id>x:1</id><updated>${TIME}</updated><link rel="about" href="milk"/><link rel="data-added">
    <r:Statement><r:subject r:resource="milk"/><r:predicate r:resource="${EX}p"/><r:object xml:lang="en">Milk</r:object></r:Statement>
    <r:Statement><r:subject>${EX}milk</r:subject><r:predicate r:resource="p"/><r:object r:datatype="${XSD}integer">1</r:object></r:Statement>
    </link></entry></feed>`;
  return fuzz([valid], async (input) => {
    const page = await outcomeOf(() => readAtomPage(answer(input), new Date(TIME)));
    if (page instanceof Problem) return false;
    for (const { time } of page.entries) expect(time.start.getTime()).not.toBeNaN();
    await expectCanonical(page.entries.flatMap(({ data = [] }) => data.flatMap(({ lines = [] }) => lines)));
    return true;
  });
});

const SITEMAP = `<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9" xmlns:sc="http://sw.deri.org/2007/07/sitemapextension/scschema.xsd">
  <url><loc>${EX}milk</loc><lastmod>2026-03-01</lastmod><priority>0.5</priority></url>
  <sc:dataset><sc:datasetLabel>A</sc:datasetLabel><sc:linkedDataPrefix slicing="subject-object">${EX}</sc:linkedDataPrefix>
  <sc:dataDumpLocation>${EX}a.nt</sc:dataDumpLocation><changefreq>daily</changefreq></sc:dataset></urlset>`;
const PAGE = JSON.stringify({
  "@context": "https://www.w3.org/ns/activitystreams",
  id: `${EX}feed`,
  type: "OrderedCollectionPage",
  partOf: { id: `${EX}all`, type: "OrderedCollection" },
  next: `${EX}2`,
  orderedItems: [
    {
      type: "Move",
      published: TIME,
      object: { id: `${EX}a`, url: [{ href: `${EX}a.nt`, mediaType: "text/turtle" }] },
      target: [`${EX}b`],
    },
    { type: ["Update"], endTime: "2026-03-01", object: `${EX}c`, instrument: { id: `${EX}patch` } },
  ],
});

test("a sitemap gives addresses or a refusal", () =>
  fuzz([SITEMAP], async (input) => taken(await outcomeOf(() => readSitemap(answer(input))))));

test("a page of activities gives notices or a refusal", () =>
  fuzz([PAGE], async (input) => taken(await outcomeOf(() => readActivityPage(`${EX}feed`, answer(input))))));

test("the validator reports on whatever it is given", () => {
  const unreachable = () => Promise.reject(new Error("It fetches nothing."));
  const fetcher = new Fetcher({ fetch: unreachable, exchange: unreachable }, { retries: 0, clock: () => new Date() });
  return fuzz([SITEMAP, PAGE], async (input) => {
    const report = await validate({ text: input.toString() }, fetcher, { fetches: 0, documentBytes: 1e6 });
    return report.kind !== "unknown";
  });
});
