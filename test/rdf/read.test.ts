import { gzipSync } from "node:zlib";
import * as fc from "fast-check";
import { describe, expect, test, vi } from "vitest";
import { limits } from "../../src/base/limits.js";
import { Problem } from "../../src/base/problem.js";
import { readLines } from "../../src/rdf/read/index.js";
import { plainBytes } from "../../src/rdf/read/source.js";
import { syntaxOf, type Syntax } from "../../src/rdf/read/syntaxes.js";
import { read } from "./read-support.js";

const RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#";
const XSD = "http://www.w3.org/2001/XMLSchema#";
const GOOD = '<x:s> <x:p> "é" .';

const xml = (body: string, doctype = "") => `${doctype}<rdf:RDF xmlns:rdf="${RDF}" xmlns:x="x:">\n${body}\n</rdf:RDF>`;
const about = (body: string, doctype = "") =>
  xml(`<rdf:Description rdf:about="x:s">${body}</rdf:Description>`, doctype);
const json = (value: unknown) => JSON.stringify({ "@id": "x:s", "x:p": value }, null, 1);

test.each([
  ["nt", "ntriples"],
  ["N-Triples", "ntriples"],
  ["text/turtle; charset=utf-8", "turtle"],
  ["application/ld+json;profile=a.nt", "jsonld"],
  ["dumps.v2/A;1.RDF.GZ", "rdfxml"],
  ["all.jsonl.gz", "ndjsonld"],
  ["notes.txt", undefined],
  ["constructor", undefined],
])("the syntax of %s is %s", (hint, syntax) => expect(syntaxOf(hint)).toBe(syntax));

describe.each<[Syntax, string]>([
  ["ntriples", `# note\n${GOOD}`],
  ["nquads", '<x:s> <x:p> "é" <x:g> .'],
  ["turtle", "@prefix x: <x:> .\nx:s x:p\n'é' ."],
  ["trig", "<g> {\n<x:s> <x:p> 'é' }"],
  ["rdfxml", `<?xml version="1.0"?>\n${about("<x:p>é</x:p>")}`],
  ["jsonld", json("é")],
  ["ndjsonld", '{"@id": "x:s", "x:p": "é"}'],
])("%s", (syntax, text) => {
  test.each([
    ["as it is", text],
    ["with a byte-order mark and CRLF", `\ufeff${text.replaceAll("\n", "\r\n")}\r\n`],
    ["among blank lines", `\n \n${text}\n\n`],
    ["in two gzip members", Buffer.concat([gzipSync(text.slice(0, 9)), gzipSync(text.slice(9))])],
  ])("reads %s", async (_, content) => {
    for (const chunkSize of [1, 1000]) expect((await read(syntax, content, { chunkSize })).lines).toEqual([GOOD]);
  });

  test("yields nothing when empty", async () => {
    for (const content of ["", "\ufeff\n", gzipSync("")]) expect((await read(syntax, content)).lines).toEqual([]);
  });

  test("is refused when cut off", async () => {
    await expect(read(syntax, text.slice(0, -2))).rejects.toThrow(/^input, line \d+: /);
    await expect(read(syntax, gzipSync(text).subarray(0, -3))).rejects.toThrow(/^input, line \d+: The gzip/);
  });
});

test.each<[string, Syntax, string, string | string[]]>([
  ["escapes", "ntriples", `<x:\\u00E9> <x:p> "\\u00E9"^^<${XSD}string>.`, '<x:é> <x:p> "é" .'],
  ["a direction", "ntriples", '<x:s> <x:p> "a"@EN-gb--ltr .', '"a"@en-gb--ltr'],
  ["a label in a literal", "ntriples", '<x:s> <x:p> "a _:b"@en .', '"a _:b"@en'],
  ["a CRLF file's long literal", "turtle", '\r\n<x:s> <x:p> """a\r\nb""" .', '"a\\nb"'],
  ["an LF file's long literal", "turtle", '\n<x:s> <x:p> """a\r\nb""" .', '"a\\r\\nb"'],
  ["split text", "rdfxml", about("<x:p>a<![CDATA[<b>]]>c<!-- -->d</x:p>"), '"a<b>cd"'],
  [
    "an XML literal",
    "rdfxml",
    about(`<x:p rdf:parseType="Literal">&lt;<x:b z='&quot;' a="1">&amp;</x:b></x:p>`),
    `"&lt;<x:b xmlns:x=\\"x:\\" a=\\"1\\" z=\\"&quot;\\">&amp;</x:b>"^^<${RDF}XMLLiteral>`,
  ],
  [
    "nested entities",
    "rdfxml",
    about("<x:p>&b;</x:p>", `<!DOCTYPE r [<!ENTITY a "it's"><!ENTITY b '&a;&#33;'>]>`),
    '"it\'s!"',
  ],
  ["a node as the root", "rdfxml", `<rdf:Description xmlns:rdf="${RDF}" xmlns:x="x:" rdf:about="x:s" x:p="a"/>`, '"a"'],
  [
    "unprefixed attributes",
    "rdfxml",
    xml('<rdf:Description about="x:s"><x:p resource="x:o"/></rdf:Description>'),
    "<x:o>",
  ],
  ["a property's base", "rdfxml", about('<x:p rdf:resource="o" xml:base="http://a/"/>'), "<http://a/o>"],
  ["a slip between records", "rdfxml", xml('f<rdf:Description rdf:about="x:s" x:p="a"/>'), '"a"'],
  [
    "attributes on a property",
    "rdfxml",
    about('<x:p x:q="a" xml:lang="en" rdf:type="x:T" rdf:resource="x:o"/>'),
    ["<x:s> <x:p> <x:o> .", '<x:o> <x:q> "a"@en .', `<x:o> <${RDF}type> <x:T> .`],
  ],
  ["a double as written", "jsonld", json({ "@value": "1.50", "@type": `${XSD}double` }), `"1.50"^^<${XSD}double>`],
  ["a native double", "jsonld", json(1.5), `"1.5E0"^^<${XSD}double>`],
  ["white space", "jsonld", json(" a\u00a01;\n😀 "), '" a\u00a01;\\n😀 "'],
  ["a direction", "jsonld", json({ "@value": "a", "@language": "AR", "@direction": "rtl" }), '"a"@ar--rtl'],
  [
    "JSON",
    "jsonld",
    json({ "@value": { b: 1, a: " " }, "@type": "@json" }),
    `"{\\"a\\":\\" \\",\\"b\\":1}"^^<${RDF}JSON>`,
  ],
  ["a reverse property", "jsonld", '{"@id": "x:o", "@reverse": {"x:p": {"@id": "x:s"}}}', "<x:o>"],
  [
    "a list",
    "jsonld",
    json({ "@list": ["a"] }),
    [`_:f.0-0 <${RDF}first> "a" .`, `_:f.0-0 <${RDF}rest> <${RDF}nil> .`, "<x:s> <x:p> _:f.0-0 ."],
  ],
])("reads %s in %s", async (_, syntax, text, expected) => {
  const lines = [expected].flat().map((part) => (part.endsWith(" .") ? part : `<x:s> <x:p> ${part} .`));
  for (const chunkSize of [1, 1000]) expect((await read(syntax, text, { chunkSize })).lines).toEqual(lines);
});

describe.each<[Syntax, (iri: string) => string]>([
  ["ntriples", (iri) => `<x:s> <x:p> <${iri}> .`],
  ["turtle", (iri) => `<x:s> <x:p> <${iri}> .`],
  ["rdfxml", (iri) => about(`<x:p rdf:resource="${iri}"/>`)],
  ["jsonld", (iri) => json({ "@id": iri })],
])("IRIs in %s", (syntax, write) => {
  test("are percent-encoded and counted", async () => {
    const { lines, tally } = await read(syntax, write("http://a/b c|d"), { base: "https://base/" });
    expect(lines).toEqual(["<x:s> <x:p> <http://a/b%20c%7Cd> ."]);
    expect(tally.encodedIris).toBe(1);
  });

  test("need a base when relative", async () => {
    await expect(read(syntax, write("/o"))).rejects.toThrow(/<\/o> is relative.*--base/);
    expect((await read(syntax, write("../o"), { base: "http://a/b/c" })).lines).toEqual(["<x:s> <x:p> <http://a/o> ."]);
  });
});

const laughs = Array.from({ length: 9 }, (_, n) => `<!ENTITY e${n + 1} "${`&e${n};`.repeat(10)}">`).join("");
const entities = (declarations: string) => `<!DOCTYPE r [<!ENTITY e0 "ha">${declarations}]>`;

test.each<[Syntax, RegExp, string | Uint8Array]>([
  ["ntriples", /line 3002: Unexpected/, `${GOOD}\n`.repeat(3001) + "oops\n"],
  ["ntriples", /line 1: The line ends before/, `<x:s> <x:p>\n${GOOD}\n<x:o> .`],
  ["ntriples", /line 1: A line holds only one/, GOOD + GOOD],
  ["ntriples", /line 1: Unexpected/, "<x:s <x:p> <x:o> ."],
  ["ntriples", /line 1: /, "<x:s> <x:p> <x:o> <x:g> ."],
  ["ntriples", /line 1: /, '<x:s> <x:p> "\\uD800" .'],
  ["ntriples", /line 1: .*not a Unicode character/, "<x:s> <x:p> <x:\\uD800> ."],
  ["ntriples", /line 2: .*triple terms/, "\n<x:s> <x:p> <<( <x:s> <x:p> <x:o> )>> ."],
  ["ntriples", /line 3: .*not valid UTF-8/, Buffer.from(`\n\n${GOOD}\n\n`, "latin1")],
  ["ntriples", /line 2: .*longer than the limit/, `\n${"#".repeat(limits.lineLength + 1)}`],
  ["turtle", /line 2: Undefined prefix/, "\ny:s y:p y:o ."],
  ["turtle", /line 2: .*triple terms/, "\n<x:s> <x:p> <x:o> {| <x:q> 1 |} ."],
  ["turtle", /line 1: .*longer than the limit/, `<x:s> <x:p> """${"a\n".repeat(limits.lineLength)}`],
  ["rdfxml", /line 1: .*HTML page/, "<!DOCTYPE html>\n<html></html>"],
  ["rdfxml", /line 1: .*root element is <record>/, '<record xmlns="http://www.loc.gov/MARC21/slim"/>'],
  ["rdfxml", /line 2: .*unclosed tag/, about("").replace("\n</rdf:RDF>", "")],
  ["rdfxml", /line 2: .*"lost"/, about('<x:p rdf:resource="x:o">lost</x:p>')],
  ["rdfxml", /line 2: .*second object/, about("<x:p><x:A/><x:B/></x:p>")],
  ["rdfxml", /line 2: .*"label" has no namespace/, about('<x:p label="lost"/>')],
  ["rdfxml", /line 2: "en_US" is not a well-formed/i, about('<x:p xml:lang="en_US">a</x:p>')],
  ["rdfxml", /line 2: .*triple terms/, about('<x:p rdf:parseType="Triple"/>')],
  ["rdfxml", /line 2: .*longer than the limit/, about("<x:p>&e9;</x:p>", entities(laughs))],
  ["rdfxml", /line 2: Entities expand/, about(`<x:p>${"&e4;".repeat(2000)}</x:p>`, entities(laughs))],
  ["rdfxml", /line 2: .*refers to itself/, about("<x:p>&a;</x:p>", entities('<!ENTITY a "&a;">'))],
  ["rdfxml", /line 2: .*never loaded/, about("<x:p>&a;</x:p>", entities('<!ENTITY a SYSTEM "absent.txt">'))],
  ["jsonld", /line 3: The JSON is malformed/, '{\n"@id": "x:s",\n"x:p": oops,\n"x:q": 1\n}'],
  ["jsonld", /line 3: The JSON is malformed/, '{\n"@id": "x:s"\n"x:p": 1\n}'],
  ["jsonld", /^input: .*lone surrogate/, json("\ud800")],
  ["jsonld", /^input: "en us" is not a well-formed/, json({ "@value": "a", "@language": "en us" })],
  ["jsonld", /^input: .*lose digits/, json(2 ** 60)],
  ["jsonld", /^input: .*no @context defines its keys \(name\)/, '{"name": "a"}'],
  ["jsonld", /must be an object/, '"x:document"'],
  ["ndjsonld", /line 2: No context at x:c$/, '{}\n{"@context": "x:c"}'],
])("refuses bad %s with %s", async (syntax, message, content) => {
  const error: unknown = await read(syntax, content).catch((error: unknown) => error);
  expect(error).toBeInstanceOf(Problem);
  expect((error as Problem).message).toMatch(message);
});

test("names a file that fails while it is read", async () => {
  async function* bytes(): AsyncGenerator<Uint8Array> {
    yield gzipSync(GOOD).subarray(0, 12);
    throw new Error("disk gone");
  }
  const reading = plainBytes({ name: "dump.gz", bytes: bytes() });
  await expect(reading.next().then(() => reading.next())).rejects.toThrow(/^dump.gz: .*disk gone/);
});

test.each<[Syntax, string, string]>([
  ["ntriples", "", `${GOOD}\n`],
  ["turtle", "", `${GOOD}\n`],
  ["rdfxml", `<rdf:RDF xmlns:rdf="${RDF}" xmlns:x="x:">`, "<x:A/>"],
  ["jsonld", "", '{"x:p": 1}\n'],
])("reads endless %s only as far as it is asked, then closes it", async (syntax, head, record) => {
  let closed = false;
  async function* bytes(): AsyncGenerator<Uint8Array> {
    try {
      yield Buffer.from(head);
      for (;;) yield Buffer.from(record.repeat(100));
    } finally {
      closed = true;
    }
  }
  const tally = { encodedIris: 0, droppedGraphNames: 0 };
  const batches = readLines({ name: "input", bytes: bytes() }, { syntax, scope: "f", loadContext: vi.fn(), tally });
  await batches.next();
  await batches.return(undefined);
  await vi.waitFor(() => expect(closed).toBe(true));
});

test("keeps written, generated and other files' blank nodes apart", async () => {
  const text = "_:0 <x:p> [], _:f-0, _:a.b, _:a_b .";
  const lines = [...(await read("turtle", text)).lines, ...(await read("turtle", text, { scope: "g" })).lines];
  expect(new Set(lines.join(" ").match(/_:\S+/g)).size).toBe(10);
});

test("reads a .jsonld file of one record per line, with one context and a scope for each line", async () => {
  const record = { "@context": "x:c", "@id": "/record", "@graph": [{ "@id": "_:a b", p: "a", other: 1, unwanted: 1 }] };
  const loadContext = vi.fn(async () => ({ "@context": { p: "x:p", unwanted: null } }));
  const { lines, tally } = await read("jsonld", `${JSON.stringify(record)}\n`.repeat(3), { loadContext });
  expect(new Set(lines).size).toBe(3);
  expect(lines[0]).toMatch(/^_:\S+ <x:p> "a" \.$/);
  expect(tally).toEqual({ encodedIris: 0, droppedGraphNames: 3, ignoredKeys: new Set(["other"]) });
  expect(loadContext).toHaveBeenCalledTimes(1);

  const changed = async () => ({ "@context": { p: "x:q" } });
  expect((await read("jsonld", JSON.stringify(record), { loadContext: changed })).lines[0]).toContain("<x:q>");
});

test("a JSON-LD type that no context defines is dropped and reported, unless a base resolves it", async () => {
  const record = JSON.stringify({ "@id": "x:s", "@type": ["Concept", "x:T"] });
  const { lines, tally } = await read("jsonld", record);
  expect(lines).toEqual([expect.stringContaining("<x:T>")]);
  expect(tally.ignoredKeys).toEqual(new Set(["Concept"]));
  const resolved = await read("jsonld", record, { base: "https://example.org/" });
  expect(resolved.lines.join()).toContain("<https://example.org/Concept>");
});

test("lines that skip the parser read as they would through it", async () => {
  const mostly = (usual: string[], odd: string[]) => fc.constantFrom(...usual, ...usual, ...usual, ...odd);
  const text = (parts: fc.Arbitrary<string>) => fc.array(parts, { maxLength: 3 }).map((list) => list.join(""));
  const iri = text(
    mostly(["a", "/", "é", "😀", "_:", "%20", "#", "\x7f"], [" ", "|", "\\u0041", "\\u00E9", '"', "\\"]),
  ).map((rest) => `<x:${rest}>`);
  const node = fc.oneof(iri, mostly(["_:a", "_:0", "_:a-b", "_:_", "<x:s>"], ["_:a.b", "_:é", "_:-a", "<relative>"]));
  const characters = mostly(
    ["a", " ", "é", "😀", " _:a", " .", "\\n", '\\"', "\\\\", "\u2028", "\ufeff"],
    [
      "\t",
      "\\t",
      "\\'",
      "\\u0000",
      "\\u00e9",
      "u00e9",
      "\\u0022",
      "\\uD800",
      "\\U0001F600",
      "\x7f",
      "\uffff",
      "\\x",
      '"',
    ],
  );
  const suffix = mostly(
    ["", "@en", "@en-gb", "@ar--rtl", `^^<${XSD}integer>`],
    [
      "@EN",
      "@en-",
      "@en--up",
      "@abcdefghi",
      `@en^^<${XSD}string>`,
      `^^<${XSD}string>`,
      `^^<${RDF}langString>`,
      "^^<x:a b>",
    ],
  );
  const literal = fc.tuple(text(characters), suffix).map(([value, kind]) => `"${value}"${kind}`);
  const graph = mostly(["", "", ""], [" <x:g>", " _:g", " <g>"]);
  const line = fc.tuple(node, iri, fc.oneof(node, literal), graph).map(([s, p, o, g]) => `${s} ${p} ${o}${g} .`);
  const syntaxes = fc.constantFrom<Syntax>("ntriples", "nquads");

  await fc.assert(
    fc.property(syntaxes, fc.array(line, { minLength: 1, maxLength: 3 }), async (syntax, lines) => {
      const outcome = (indent: string) =>
        read(syntax, lines.map((line) => indent + line).join("\n")).catch(
          (error: Error) => error.message.split(":")[0],
        );
      // An indented line is never canonical.
      expect(await outcome("")).toEqual(await outcome(" "));
    }),
    { seed: 1, numRuns: 5000 },
  );
});
