import * as fc from "fast-check";
import { describe, expect, test, vi } from "vitest";
import { readSuccessorTable, type SuccessorTable } from "../../src/authority/successor-table/index.js";
import { Problem } from "../../src/base/problem.js";

const NS = "https://example.org/subjects/";
const ENTITIES = [
  ...["a1", "b2", "c3", "d4", "twin", "york", "new-york", "identifier", "Paris,_Texas"].map((id) => NS + id),
  "https://example.org/names/twin",
];

async function find(identifiers: string[]): Promise<Map<string, string[]>> {
  const matches = (text: string, iri: string) =>
    iri === text.replace(/^http:/, "https:") || iri.split("/").at(-1)!.toLowerCase() === text.toLowerCase();
  const entries = identifiers.map((text) => [text, ENTITIES.filter((iri) => matches(text, iri))] as const);
  return new Map(entries.filter(([, iris]) => iris.length > 0));
}

function read(text: string): Promise<SuccessorTable> {
  return readSuccessorTable({ name: "table.csv", text }, find);
}

async function brief(text: string): Promise<string> {
  const { successors } = await read(text);
  return [...successors].map(([old, iris]) => `${old}>${iris.join("+")}`.replaceAll(NS, "")).join(" ");
}

describe("a table of successors", () => {
  test.each([
    ["no header", "a1,b2\nc3,"],
    ["full IRIs in either scheme", `old,new\nhttp://example.org/subjects/a1,<${NS}b2>\n${NS}c3,`],
    ["a stated separator", "\uFEFFsep=|\r\nold|new\r\nA1|B2\r\nc3|\r\n"],
    ["title rows", "Retired subjects, March\n\nNew list;by Ann\nOld ID;New ID\na1;b2\n;\nc3;"],
    ["a title and no header", "Retired subjects\na1\tb2\nc3\t"],
    ["padding", ' old , new \n a1 , "b2" \n\n c3 ,\u00a0'],
    ["the successor first", "replacedBy,identifier\nb2,a1\n,c3"],
    ["the successor first, by what it replaces", "ID,Replaces\nb2,a1\n,c3"],
    [
      "labels and notes",
      'Concept,ID,Replacement concept,Replacement ID,Date replaced\nYork,a1,"B, b",b2,2024\nC,c3,,,',
    ],
    ["labels and no header", "a1,Apples,b2,New York\nc3,Cherries,,"],
    ["an unrelated column of ids", "from,broader,to\na1,d4,b2\nc3,d4,"],
    ["duplicates and a repeated header", "old,new\na1,b2\nold,new\na1,b2\nc3,\nc3,"],
    ["itself for none", "a1,b2\nc3,c3"],
    ["a dash for none", "a1,b2\nc3,-"],
  ])("may have %s", async (_, text) => {
    expect(await brief(text)).toBe("a1>b2 c3>");
  });

  test.each([
    "a1,b2\na1,c3",
    "a1,b2;c3",
    "a1;b2, c3",
    'old,new\na1,"b2\nc3"',
    "old,new\na1,b2 c3",
    `old;new\na1;${NS}b2,${NS}c3`,
    `old,new\na1,<${NS}b2> <${NS}c3>`,
    "old,Successor 1,Successor 2\na1,b2,c3",
  ])("reads a split from %j", async (text) => {
    expect(await brief(text)).toBe("a1>b2+c3");
  });

  test.each([
    ["a1\thttp://other.example/Rome,_Ohio; b2", "a1>http://other.example/Rome,_Ohio+b2"],
    ['a1,"Paris,_Texas"', "a1>Paris,_Texas"],
    ["york,new-york", "york>new-york"],
    ["old,new\na1;b2,c3", "a1>c3 b2>c3"],
  ])("reads %j", async (text, expected) => {
    expect(await brief(text)).toBe(expected);
  });

  test("lists the old identifiers that name nothing, and looks up once", async () => {
    const spy = vi.fn(find);
    const table = await readSuccessorTable({ name: "table.csv", text: "x9,y9\n\na1,b2\nxyz,b2" }, spy);
    expect(table.unknown).toEqual(["row 1: x9", "row 4: xyz"]);
    expect(spy).toHaveBeenCalledOnce();
  });

  test.each([
    ["", /no row has two columns/],
    ["a1\nb2", /no row has two columns/],
    ["old,new\n", /no row names an entity/],
    ["old,new\nx9,b2", /no row names an entity \(row 2: x9\)/],
    ["left,right\na1,b2", /row 1: cannot tell old from new among "left", "right"/],
    ["old,new id,replacement id\na1,b2,c3", /row 1: cannot tell old from new/],
    ["a1,b2,c3", /row 1: "c3" makes a third column/],
    ["old,new\na1,b2,c3", /row 2: "c3" is in no column/],
    ["old,new\ntwin,b2", /row 2: "twin" matches .*subjects\/twin and .*names\/twin. Write the full IRI/],
    ["old,new\na1,b22", /row 2: the successor "b22" names no entity/],
    ["old,new\na1,lcsh:sh1", /row 2: the successor "lcsh:sh1" names no entity/],
    ["old,new\na1,b2\n,c3", /row 3: "c3" has no old identifier/],
    ["old,new\na1,b2\na1,", /rows 2 and 3: "a1" has a successor in one and none in the other/],
    ['old,new\na1,"b2\nc3,d4', /line 3.*quotation marks/],
  ])("refuses %j", async (text, message) => {
    const error: unknown = await read(text).catch((error: unknown) => error);
    expect(error).toBeInstanceOf(Problem);
    expect((error as Problem).message).toMatch(/^table\.csv: /);
    expect((error as Problem).message).toMatch(message);
  });

  test("means the same however it is saved", async () => {
    const layout = fc.record({
      delimiter: fc.constantFrom(",", ";", "\t"),
      lineEnd: fc.constantFrom("\n", "\r\n", "\r", "\n\n"),
      top: fc.constantFrom("", "\uFEFF", "Changes, by date; draft\n"),
      prefix: fc.constantFrom("", NS),
      order: fc.shuffledSubarray([0, 1, 2], { minLength: 3 }),
      quoted: fc.boolean(),
    });
    const property = fc.property(layout, async ({ delimiter, lineEnd, top, prefix, order, quoted }) => {
      const rows = [
        ["Old", "New", "Note"],
        [`${prefix}a1`, `${prefix}b2`, "split, in part; see minutes"],
        [`${prefix}a1`, `${prefix}c3`, ""],
        [`${prefix}d4`, "", "unused"],
      ];
      const write = (cell: string) => (quoted || cell.includes(delimiter) ? `"${cell}"` : cell);
      const lines = rows.map((row) => order.map((index) => write(row[index]!)).join(delimiter));
      expect(await brief(top + lines.join(lineEnd))).toBe("a1>b2+c3 d4>");
    });
    await fc.assert(property, { seed: 1, numRuns: 300 });
  });
});
