import { readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { Store } from "oxigraph";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { tracings } from "../support/command.js";
import { scratchFolder } from "../support/database.js";
import {
  bibliographic,
  concept,
  makeList,
  refusal,
  replaced,
  rewritten,
  send,
  workbookOf,
  zipOf,
} from "../support/lists.js";
import { authority, toBinary, toXml } from "../support/marc.js";
import { EX, PREFIXES, succeeded, type TestDataset, useService } from "../support/service.js";

const service = useService();
const folder = scratchFolder();
afterAll(() => rmSync(folder, { recursive: true }));

describe("a list as people save it", () => {
  let dataset: TestDataset;
  const [a, b] = [`${EX}a`, `${EX}b`];
  beforeAll(async () => {
    dataset = service.dataset();
    await dataset.publish(
      concept("a", "Müller, Anna") +
        concept("b", "Milk, Dried") +
        concept("c", "Milk") +
        concept("n", "Name") +
        concept("war", "Women's war, 1929-1930") +
        `<${EX}1> skos:prefLabel "One" .`,
    );
  });
  const contentOf = async (body: string | Uint8Array, query = {}) =>
    (await (await makeList(dataset, body, query)).get("/entries")).map(({ iri, entry, records }: never) =>
      `${iri ?? entry} ${records}`.trim(),
    );

  test.each<[string, string | Uint8Array]>([
    ["one a line, with repeats and empty lines", `\ufeff${a}\r\n\r\n <${b}> \r\n${a}\r\n`],
    ["on one line", `${a}, ${b}`],
    ["under a title", `Our list, 2026\n${a}\n${b}`],
    ["among words", `${a} Müller\n${b} Milk, Dried`],
    ["beside other columns", `Link;Name;URI\nhttps://opac.example/1;x;${a}\n;;\nhttps://opac.example/2;"y;\nz";${b}\n`],
    ["with a stated separator", `sep=|\nx|${a}\ny|${b}`],
    ["as bare ids beside row numbers", "No.,ID\n1,A\n2,B"],
    ["as headings with commas", "Heading\nMu\u0308ller, Anna\nMILK, DRIED."],
    ["as quoted headings", 'Name,Count\n"Müller, Anna",3\n"Milk, Dried",4'],
    ["gzipped", gzipSync(`${a}\n${b}`)],
    ["zipped", zipOf({ "one/a.txt": a, "b.csv": `IRI\n${b}`, "__MACOSX/._b.csv": "\0" })],
  ])("%s", async (_, body) => expect(await contentOf(body)).toEqual([a, b]));

  test("with record numbers, from a column that is recognised or named", async () => {
    const rows = [["Headings in use", null], [], ["MMS ID", "Authority"], [991234567890123, a], [1, b], [2, b]];
    const expected = [`${a} 991234567890123`, `${b} 1,2`];
    expect(
      await contentOf(
        await workbookOf(rows, [
          ["Notes", "by"],
          ["none", "me"],
        ]),
      ),
    ).toEqual(expected);
    expect(await contentOf(rows.map((row) => row.join("\t")).join("\n"))).toEqual(expected);
    expect(await contentOf(`Signatur;Ansetzung\nX1;${a}`, { records: "signatur" })).toEqual([`${a} X1`]);
    expect(await contentOf("Milk,Name\nMilk,Name", { column: "B" })).toEqual([`${EX}n`]);
  });

  test("as a word processor or a spreadsheet has left it", async () => {
    expect(await contentOf("Women’s war, 1929–1930\nMilk.\u200f")).toEqual([`${EX}c`, `${EX}war`]);
    expect(await contentOf('Milk,7\n"Milk, Dried",8')).toEqual([b, `${EX}c`]);
    const numbered = `Record;IRI\n="0012";${a}\n9,91E+17;${b}`;
    expect(await contentOf(numbered)).toEqual([`${a} 0012`, `${b} row 3`]);
    expect((await makeList(dataset, numbered)).result.skipped).toEqual([expect.stringMatching(/^row 3.*rounded/)]);
  });

  test("an unknown heading is neither cut at its comma nor taken for a title", async () => {
    expect((await contentOf(`Dragons\nUnicorns\n${a}\nElves`)).sort()).toEqual(["Dragons", "Elves", "Unicorns", a]);
    expect(await contentOf("Milk, Powdered")).toEqual(["Milk, Powdered"]);
  });

  test.each<[string | Uint8Array, number, string, object?]>([
    ["\n\n", 422, "no identifier"],
    [`${a}\n"${b}\n`, 400, "row 2: a quotation mark"],
    [Buffer.from(`${a}\nMüller`, "latin1"), 400, "line 2"],
    [Buffer.from("d0cf11e0a1b11ae1", "hex"), 415, "XLSX or CSV"],
    [zipOf({ "a.txt": a }).subarray(0, 50), 400, "zip"],
    ["x\ty\nz\tw", 400, "--column"],
    [`ID,IRI\n1,${a}`, 400, "Its columns are: ID, IRI", { records: "Bib" }],
    [toBinary(bibliographic("1", ["650 0$aMilk"])), 400, "no record", { records: "907a" }],
  ])("what cannot be read is named: %#", async (body, status, cause, query = {}) => {
    expect(await refusal(send("POST", `${service.url}/watchlists`, body, query as never), status)).toContain(cause);
  });
});

describe("bibliographic records", () => {
  const [SH, N] = ["http://id.loc.gov/authorities/subjects/sh850000", "http://id.loc.gov/authorities/names/n790000"];
  const subject = (id: string, fields: string[], status = "n") =>
    authority([`001sh850000${id}`, "003DLC", ...fields], { status });
  const name = (id: string, fields: string[], status = "n") =>
    authority([`001n790000${id}`, "003DLC", ...fields], { status });
  let dataset: TestDataset;
  beforeAll(async () => {
    dataset = service.dataset("lc");
    const publish = (records: ReturnType<typeof authority>[], date: string) =>
      dataset.publish(Buffer.concat(records.map((record) => toBinary(record))), {
        format: "marc",
        partial: true,
        date,
      });
    const topics = [
      "Cookery",
      "Cow milk",
      "Milk",
      "Crime",
      "Gone",
      "Mercury",
      "Mercury",
      "Internet",
      "Atlantis",
      "Tools, etc.",
    ];
    await publish(
      [
        ...topics.map((heading, index) => subject(`0${index}`, [`150  $a${heading}`])),
        subject("10", ["150  $aCookery$xHistory"]),
        subject("11", ["150  $aCats", "450  $aFelines"]),
        name("01", ["1001 $aSmith, Ann,$d1930-"]),
        name("02", ["1001 $aDoe, J."]),
        name("03", ["1000 $aJohn$c(Poet)"]),
        name("04", ["1001 $aRoe, Jo.$tOdes"]),
        name("05", ["1000 $aنزار"]),
        subject("12", ["150  $aLactometry"]),
        subject("13", ["150  $aMilk$xTesting"]),
        subject("14", ["150  $aKittens"]),
        authority(["001sj85000001", "003DLC", "150  $aBaby cats"]),
      ],
      "2020-01-01",
    );
    await publish(
      [
        subject("00", ["150  $aCooking"]),
        subject("01", ["150  $aCow milk", "682  $aMilk$0(DLC)sh 85000002"], "x"),
        subject("03", ["150  $aCrime", "682  $0(DLC)sh 85000002$0(DLC)sh 85000011"], "s"),
        subject("04", ["150  $aGone"], "d"),
        subject("07", ["150  $ainternet"]),
        subject("08", ["151  $aAtlantis (Legendary place)"]),
        subject("09", ["150  $aOutils à main"]),
        subject("10", ["150  $aCulinary history"]),
        name("01", ["1001 $aSmith, Ann,$d1930-2020"]),
        name("02", ["1001 $aDoe, J.", "682  $0(DLC)n  79000003"], "x"),
        name("04", ["1001 $aRoe, Jo.$tHymns"]),
        name("05", ["1000 $aنزار قباني"]),
        subject("12", ["150  $aLactometry", "682  $0(DLC)sh 85000013"], "x"),
        subject("14", ["150  $aKittens", "682  $0(DLC)sj 85000001"], "x"),
      ],
      "2021-01-01",
    );
  });

  const CORRECTED = [
    ["650 0$aCookery.", "650 0$aCooking."],
    [
      "650 0$6880-01$aCookery$zFrance$vJuvenile literature.$5DLC",
      "650 0$6880-01$aCooking$zFrance$vJuvenile literature.$5DLC",
    ],
    ["650 0$aCookery$xHistory$y20th century.", "650 0$aCulinary history$y20th century."],
    [`650 0$aCow milk.$0${SH}01`, `650 0$aMilk.$0${SH}02`],
    [`650 0$aCow milk.$0(DLC)sh 85000001$0(uri)${SH}01`, `650 0$aMilk.$0(DLC)sh 85000002$0(uri)${SH}02`],
    ["650 0$aCow milk$xAnalysis.", "650 0$aMilk$xAnalysis."],
    ["650 0$aInternet.", "650 0$ainternet."],
    ["650 0$aTools, etc.$vCatalogs.", "650 0$aOutils à main$vCatalogs."],
    [`650 0$aFelines.$0${SH}11`, `650 0$aCats.$0${SH}11`],
    ["1001 $aSmith, Ann,$d1930-$eauthor.$4aut", "1001 $aSmith, Ann,$d1930-2020,$eauthor.$4aut"],
    ["60010$aSmith, Ann,$d1930-", "60010$aSmith, Ann,$d1930-2020."],
    ["70012$iContainer of:$aSmith, Ann,$d1930-$tPoems.", "70012$iContainer of:$aSmith, Ann,$d1930-2020.$tPoems."],
    ["8001 $aSmith, Ann,$d1930-$tWorks ;$v3.", "8001 $aSmith, Ann,$d1930-2020.$tWorks ;$v3."],
    [
      `7001 $aDoe, J.,$eeditor.$0(DLC)n  79000002$1http://viaf.org/viaf/1`,
      `7000 $aJohn$c(Poet),$eeditor.$0(DLC)n  79000003$1http://viaf.org/viaf/1`,
    ],
    [`7001 $aDoe, J.$0${N}02`, `7000 $aJohn$c(Poet)$0${N}03`],
    ["70012$aDoe, J.$tPoems.", "70002$aJohn$c(Poet).$tPoems."],
    ["70012$aRoe, Jo.$tOdes.", "70012$aRoe, Jo.$tHymns."],
    ["7000 $a\u200fنزار،\u200f$eمؤلف.", "7000 $aنزار قباني،$eمؤلف."],
  ];
  const UNTOUCHED = [
    "650 0$aMilk.",
    "650 2$aCookery.",
    "650 7$aCookery.$2sears",
    "650 4$aCookery.",
    "651 0$aMilk.",
    "653  $aCookery",
    `650 0$aCookery.$0${SH}99`,
    "7001 $aSmith, Ann,$d1930-$0(DLC)n  79000099",
  ];
  const DOUBTFUL = [
    ["650 0$aCrime.", "Split"],
    ["650 0$aGone$zPeru.", "no successor"],
    ["650 0$aMercury.", "Several"],
    ["650 0$aFelines.", "variant"],
    ["650 0$aAtlantis.", "151"],
    [`650 0$aDogs.$0${SH}11`, "not the heading"],
    [`650 2$aCookery.$0(DNLM)D003296$0${SH}00`, "worded by another vocabulary"],
    [`7001 $aCookery.$0(DLC)n  79000099$0${SH}00`, "worded by another vocabulary"],
    ["650 0$aKittens.", "another vocabulary"],
    [`650 0$aCow milk$xAnalysis.$0${SH}01`, "only the start"],
    [`650 0$aCookery$xHistory.$0${SH}00`, "only the start"],
    ["650 0$aLactometry$xTesting.", "twice"],
    ["70012$aRoe, Jo.$eauthor.$tOdes.", "within the heading"],
  ];
  const recordsOf = (side: number) =>
    CORRECTED.map((pair, index) => bibliographic(`b${index}`, [...UNTOUCHED, pair[side]!, "999  $a keep  ¤5 "]));
  const binary = (records: ReturnType<typeof bibliographic>[]) =>
    Buffer.concat(records.map((record) => toBinary(record)));
  const input = [
    ...recordsOf(0),
    bibliographic("fine", UNTOUCHED),
    ...DOUBTFUL.map(([field], index) => bibliographic(`d${index}`, [field!])),
  ];

  test("are corrected where that is certain, and differ in nothing else", async () => {
    const { output, review, counts } = await rewritten(dataset, binary(input));
    expect(String(output).split("\x1d")).toEqual(String(binary(recordsOf(1))).split("\x1d"));
    expect(review.map((row) => [row.Field, row.Reason])).toEqual(
      DOUBTFUL.map(([field, reason]) => [field, expect.stringContaining(reason!)]),
    );
    expect(counts).toMatchObject({ records: input.length, changedRecords: CORRECTED.length, review: DOUBTFUL.length });
    expect((await rewritten(dataset, output)).counts).toMatchObject({ changed: 0, review: 0 });
  });

  test("with a corrected field have its other script reviewed", async () => {
    const others = ["8801 $6100-01/(N$aИванов", "8801 $6700-02/(N$aДоу, Дж."];
    const record = (field: string) => toBinary(bibliographic("1", ["1001 $6880-01$aIvanov.", field, ...others]));
    const { output, review } = await rewritten(dataset, record("7001 $6880-02$aDoe, J."));
    expect(output).toEqual(record("7000 $6880-02$aJohn$c(Poet)"));
    expect(review).toMatchObject([{ Field: others[1], Reason: expect.stringContaining("7000 $6880-02$aJohn") }]);
  });

  test("in MARCXML keep their prefixes, comments and layout", async () => {
    const laidOut = (record: ReturnType<typeof bibliographic>) =>
      toXml(record, "m")
        .replace(/ xmlns:m="[^"]*"/, " id='r'")
        .replace("<m:datafield", "<!-- ü 𝄞 --><m:datafield")
        .replace(/\n?<m:subfield/g, "\n  <m:subfield")
        .replaceAll("\n", "\r\n")
        .trimEnd();
    const { output } = await rewritten(
      dataset,
      `<m:collection xmlns:m="http://www.loc.gov/MARC21/slim">${input.map(laidOut).join("")}</m:collection>`,
    );
    const [start, ...records] = String(output)
      .replace("</collection>\n", "")
      .split(/(?=<m:record)/);
    expect(start).toContain('xmlns:m="http://www.loc.gov/MARC21/slim"');
    expect(records).toEqual(recordsOf(1).map((record) => `${laidOut(record)}\n`));
  });

  test("without punctuation get none, and in MARC-8 keep their bytes", async () => {
    const marc8 = (fields: string[]) =>
      toBinary(bibliographic("m", ["500  $aCaf\xe2e", ...fields], { encoding: " ", form: "c" }), "latin1");
    const { output, review } = await rewritten(
      dataset,
      marc8(["1001 $aSmith, Ann,$d1930-$eauthor", "650 0$aTools, etc."]),
    );
    expect(output).toEqual(marc8(["1001 $aSmith, Ann,$d1930-2020$eauthor", "650 0$aOutils \xe1a main"]));
    expect(review).toEqual([]);
  });

  test("in MARC-8 are matched and corrected with their diacritics", async () => {
    const names = service.dataset();
    const version = (...headings: string[]) =>
      names.publish(
        Buffer.concat(
          headings.map((heading, index) => toBinary(authority([`010  $ash 8500000${index}`, `150  $a${heading}`]))),
        ),
        { format: "marc" },
      );
    await version("Dvořák, A.", "Łódź", "T\u0361Svetaeva");
    await version("Dvořák, Antonín", "Лодзь", "T\u0361Svetaeva");
    const record = (first: string) =>
      toBinary(
        bibliographic(
          "m",
          [
            `650 0$a${first}$z\x1b(NkIEW\x1b(B`,
            `650 0$a${first}$vCaf&#x00E9;s`,
            "650 0$a\xa1\xe2od\xe2z",
            "650 0$a\xebT\xecSvetaeva",
          ],
          { encoding: " ", form: "c" },
        ),
        "latin1",
      );
    const list = await makeList(names, record("Dvo\xe9r\xe2ak, A."));
    expect(list.result.counts).toMatchObject({ matched: 3, outdated: 2, notFound: 0, skipped: 1 });
    const { output, review } = await rewritten(names, record("Dvo\xe9r\xe2ak, A."));
    expect(output.toString("latin1")).toContain("\x1faDvo\xe9r\xe2ak, Anton\xe2in\x1fvCaf&#x00E9;s\x1e");
    expect(review.map(({ Reason }) => Reason)).toEqual([
      expect.stringContaining("cannot be read"),
      expect.stringMatching(/in MARC-8.*Лодзь/),
    ]);
  });

  test("become a list with their numbers, and a damaged one is named", async () => {
    const records = [
      bibliographic("1", ["650 0$aCookery$zPeru.", "907  $a.b11"]),
      bibliographic("2", [`650 0$aCow milk.$0${SH}01`, "650 0$aCookery.", "907  $a.b22"]),
    ];
    const damaged = Buffer.concat([binary(records), toBinary(bibliographic("3", [])).subarray(0, 60)]);
    const list = await makeList(dataset, zipOf({ "export.dat": damaged }), { records: "907$a" });
    expect(await list.lines()).toEqual([
      "Renamed: Cookery > Cooking (safe) .b11,.b22",
      "Merged: Cow milk > Milk (safe) .b22",
    ]);
    expect(list.result.skipped).toEqual([expect.stringMatching(/^export.dat, record 3/)]);

    const authorities = await succeeded(fetch(`${list.read}/report.mrc`));
    const expected = [
      subject("02", ["150  $aMilk"]),
      subject("00", ["150  $aCooking"]),
      subject("01", ["150  $aCow milk", "682  $aMilk$0(DLC)sh 85000002"], "x"),
    ];
    expect(authorities).toBe(String(binary(expected)));
  });

  test("are matched by text only in a vocabulary that they name, and take subfields only from a marcKey", async () => {
    const local = service.dataset("local");
    const key = (text: string) => `<http://id.loc.gov/ontologies/bflc/marcKey> "150 $a${text}"`;
    await local.publish(
      concept("a", "A") +
        concept("b", "B", key("B")) +
        concept("c", "C", key("C")) +
        concept("d", "D") +
        concept("m", "E mail", key("E mail")),
    );
    await local.publish(
      concept("a", "A1") +
        concept("b", "B--1", key("B$x1")) +
        concept("c", "C1", key("C")) +
        replaced("d", "D", "e") +
        concept("e", "D") +
        concept("m", "E-mail", key("E mail")),
    );
    const record = (...fields: string[]) => toBinary(bibliographic("1", fields));
    const own = await rewritten(
      local,
      record("650 7$aA.$2local", "650 7$aB.$2local", "650 7$aC.$2local", `650 7$aD.$2local$0${EX}d`, "650 0$aB."),
    );
    expect(own.output).toEqual(
      record("650 7$aA.$2local", "650 7$aB$x1.$2local", "650 7$aC.$2local", `650 7$aD.$2local$0${EX}e`, "650 0$aB."),
    );
    expect(own.review.map(({ Reason }) => Reason)).toEqual(
      Array(2).fill("The subfields of the new heading are not known."),
    );
    expect((await rewritten(local, record("650 7$aE mail.$2local"))).review).toHaveLength(1);
    expect((await rewritten(local, record("650 0$aB."), { vocabulary: "lcsh" })).output).toEqual(
      record("650 0$aB$x1."),
    );
  });

  test("through the command, which never overwrites them", async () => {
    const [path, out, link] = ["in.mrc", "out.mrc", "link.mrc"].map((name) => join(folder, name)) as [
      string,
      string,
      string,
    ];
    writeFileSync(path, binary(input));
    symlinkSync(path, link);
    const run = (...args: string[]) => tracings([...args, "--server", service.url]);
    const [done, refused, report] = await Promise.all([
      run("rewrite", "lc", path, "--out", out),
      run("rewrite", "lc", path, "--out", link),
      run("report", "lc", "--watch", path, "--since", "2021-01-01"),
    ]);
    expect(done.stdout, done.stderr).toContain(`Changed ${CORRECTED.length} headings`);
    expect(readFileSync(out)).toEqual(binary(recordsOf(1)));
    expect(readFileSync(join(folder, "out.review.csv"), "utf8")).toContain("d0,650 0$aCrime.");
    expect([refused.code, refused.stderr]).toEqual([1, expect.stringContaining("would overwrite")]);
    expect(report.stdout).toContain("Cookery,Cooking,Renamed,Safe to apply,2021-01-01,b0 | b1 |");
    expect(report.stderr).toMatch(/1 ambiguous.*Ambiguous: record 22: Mercury/s);
  });
});

describe("links between datasets", () => {
  const MINE =
    `:x dct:subject :a, :b, :keep, :split . :y dct:subject :a, :keep . :z dct:source [ dct:subject :a ] .`.replace(
      / :([xyz]) |^:([xyz]) /g,
      " <urn:mine:$1$2> ",
    );
  let target: TestDataset;
  beforeAll(async () => {
    target = service.dataset();
    await target.publish(["a", "b", "keep", "split"].map((id) => concept(id, id)).join(""));
    await target.publish(
      replaced("a", "a", "a2") +
        concept("a2", "a") +
        replaced("b", "b", "keep") +
        replaced("split", "split", "keep", "outside"),
      { partial: true },
    );
  });
  const objectsIn = (store: Store) =>
    store
      .match()
      .map(({ object }) => object.value)
      .filter((iri) => iri.startsWith(EX))
      .map((iri) => iri.slice(EX.length))
      .sort();

  test("a file's are watched, with the subjects that make them", async () => {
    const list = await makeList(target, PREFIXES + MINE);
    expect(list.result.counts).toMatchObject({ entries: 4, matched: 4, outdated: 3 });
    expect(await list.lines()).toContain("Moved: a > a (safe) urn:mine:x,urn:mine:y");
  });

  test("SPARQL Update repoints them, in blank nodes and named graphs too", async () => {
    const trig = `${PREFIXES}${MINE} <urn:mine:g> { <urn:mine:x> dct:subject :a }`;
    const store = new Store();
    store.load(trig, { format: "application/trig" });
    const { output, review } = await rewritten(target, trig, { as: "sparql" });
    store.update(String(output));
    expect(objectsIn(store)).toEqual(["a2", "a2", "a2", "a2", "keep", "keep", "split"]);
    expect(review).toMatchObject([
      { Record: "urn:mine:x", IRI: `${EX}split`, Candidates: expect.stringContaining("keep") },
    ]);
  });

  test("a hosted dataset's get a patch that it takes as an edit", async () => {
    const mine = service.dataset("mine");
    await mine.publish(MINE);
    expect((await makeList(target, undefined, { from: "mine" })).result.counts.outdated).toBe(3);
    const { output } = await rewritten(target, undefined, { from: "mine" });
    await succeeded(mine.write("POST", "/changes", output, {}, { "content-type": "application/rdf-patch" }));
    const store = new Store();
    store.load(await mine.text("/export"), { format: "application/n-triples" });
    expect(objectsIn(store)).toEqual(["a2", "a2", "a2", "keep", "keep", "split"]);
  });
});
