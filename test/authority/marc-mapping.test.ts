import { describe, expect, test } from "vitest";
import { headingKey } from "../../src/authority/marc/heading-key.js";
import { MAPPING_VERSION } from "../../src/authority/marc/mapper.js";
import { marcSettings, type MarcSettings } from "../../src/authority/marc/settings.js";
import { recordFromText } from "../../src/authority/marc/text.js";
import { textHash } from "../../src/base/hash.js";
import { type Curie, named } from "../../src/rdf/namespaces.js";
import { authority, readAll, type TestRecord, toBinary, toXml, valuesFor } from "../support/marc.js";

const SUBJECTS = "http://id.loc.gov/authorities/subjects/";
const NAMES = "http://id.loc.gov/authorities/names/";
const GND = "https://d-nb.info/gnd/";
const NUMBER = ["001sh 99000001 ", "003DLC"];
const MILK = [...NUMBER, "150  $aMilk"];
const LOCAL = "https://example.org/a/{id}";

async function read(record: TestRecord, settings: MarcSettings = {}) {
  const { records, bad } = await readAll(toBinary(record), "marc", settings);
  expect(bad).toEqual([]);
  return records[0]!;
}

describe("headings", () => {
  test.each([
    ["150  $aMilk$xAnalysis$zPeru$y1900-1950$vMaps", "Milk--Analysis--Peru--1900-1950--Maps", "Topic"],
    ["1001 $6880-01$aQuill, Ann,$d1901-1988,$eauthor$0(X)1", "Quill, Ann, 1901-1988", "PersonalName"],
    ["1003 $aQuill family", "Quill family", "FamilyName"],
    ["1001 $aQuill, Ann.$t\x98The\x9c inkwell", "Quill, Ann. The inkwell", "NameTitle"],
    ["1112 $aInk Congress.$eBoard$jhost", "Ink Congress. Board", "ConferenceName"],
    ["151  $aZu\u0308rich", "Zu\u0308rich", "Geographic"],
    ["185  $vMaps$xHistory", "Maps--History", "GenreForm"],
  ])("%s", async (field, label, type) => {
    const record = await read(authority([...NUMBER, field]));
    expect(valuesFor(record, "skos:prefLabel")).toEqual([label]);
    expect(valuesFor(record, "bflc:marcKey")).toEqual([field]);
    expect(record.lines).toContain(`<${record.iri}> ${named("rdf:type")} ${named(`madsrdf:${type}`)} .`);
  });

  test("take the language of the setting", async () => {
    const { lines } = await read(authority([...MILK, "450  $aCow milk"]), { language: "en-GB" });
    expect(lines.filter((line) => line.endsWith("@en-gb ."))).toHaveLength(2);
  });

  test.each([
    ["Milk--Analysis", "milk -- analysis.", true],
    ["Milk--Analysis", "Milk—Analysis,", true],
    ["Zürich", " ZU\u0308RICH ", true],
    ["Quill, Ann, 1950---Diaries", "Quill,  Ann, 1950- --Diaries", true],
    ["Quill, Inc.--History", "Quill, Inc--History", true],
    ["Résumé", "Resume", false],
    ["Milk--Analysis", "Milk analysis", false],
    ["C++", "C", false],
  ])("%s against %s", (one, other, same) => {
    expect(headingKey(one) === headingKey(other)).toBe(same);
  });
});

test.each<[string, Curie, string[]]>([
  ["450  $wnne$iOnce:$aCow milk$5DLC", "skos:altLabel", ["Cow milk"]],
  ["150  $aLait", "skos:altLabel", ["Lait"]],
  ["550  $wg$aFood$0(DLC)sh 99-2", "skos:broader", [`${SUBJECTS}sh99000002`]],
  ["550  $wh$aWhey$0sh99000002", "skos:narrower", [`${SUBJECTS}sh99000002`]],
  ["550  $aTea$0https://id.loc.gov/authorities/subjects/sh99000002.html", "skos:related", [`${SUBJECTS}sh99000002`]],
  ["550  $aTea$0(uri)http://example.org/Tea", "skos:related", ["http://example.org/Tea"]],
  ["5102 $wa$aOld$0(DLC)n  99000002", "madsrdf:hasEarlierEstablishedForm", [`${NAMES}n99000002`]],
  ["5102 $wr$iSuccessor:$aNew$0(DLC)no2099000002", "madsrdf:hasLaterEstablishedForm", [`${NAMES}no2099000002`]],
  ["550  $0(DE-101)01$0(DE-588)4000001-X$aKost$4obge$wr", "skos:broader", [`${GND}4000001-X`]],
  ["750 7$aMilk$0(OCoLC)fst00000012$2fast", "skos:closeMatch", ["http://id.worldcat.org/fast/12"]],
  ["750 2$aMilk$0(DNLM)D000002$4=EQ", "skos:exactMatch", ["http://id.nlm.nih.gov/mesh/D000002"]],
  ["750 7$aLeche$0sh99000002$2other", "tracings:equivalentHeading", ["Leche"]],
  ["0247 $ahttp://example.org/milk$2uri", "skos:exactMatch", ["http://example.org/milk"]],
  ["0247 $aQ1$2wikidata", "dct:identifier", ["(DLC)sh99000001", "(wikidata)Q1"]],
  ["010  $ash 99-1 //r99", "identifiers:lccn", ["sh99000001"]],
  ["010  $zsh 99000003$zxx1", "tracings:cancelledNumber", ["(DLC)sh99000003", "(DLC)xx1"]],
  ["010  $zsh 99000003$zxx1$zsh99000001", "tracings:cancels", [`${SUBJECTS}sh99000003`]],
  ["680  $iHere are works on$aMilk$5DLC", "skos:scopeNote", ["Here are works on Milk"]],
  ["040  $aAA$cBB$dCC$dDD", "tracings:modifiedBy", ["DD"]],
  ["040  $aAA$cBB", "tracings:modifiedBy", ["AA"]],
  ["00520240229134501.5", "dct:modified", ["2024-02-29T13:45:01.500Z"]],
  ["00520230229134501.5", "dct:modified", []],
  ["00500000000000000.0", "dct:modified", []],
  ["682  $iTo be merged into$0(DLC)sh99000002", "dct:isReplacedBy", []],
])("%s gives %s", async (field, predicate, values) => {
  expect(valuesFor(await read(authority([...MILK, field])), predicate)).toEqual(values);
});

test.each(["", "$0(XX)12", "$0http://example.org/a b"])("a 5XX with %j is left to resolve", async (number) => {
  const { iri, references } = await read(authority([...MILK, `550  $wg$aFood$zPeru${number}`]));
  const otherwise = `<${iri}> ${named("tracings:broaderHeading")} "Food--Peru" .`;
  expect(references).toEqual([{ key: headingKey("Food--Peru"), predicate: named("skos:broader"), otherwise }]);
});

describe("retired records", () => {
  test.each([..."dsxo"])("status %s needs no heading", async (status) => {
    expect(valuesFor(await read(authority(NUMBER, { status })), "owl:deprecated")).toEqual(["true"]);
  });

  test.each([
    ["$iCovered by$aQuill, Ann$0(DLC)no2099000002.", [`${NAMES}no2099000002`], []],
    ["$iSee Tea (DLC)sh 99000002 and Ink (DLC)n  99000003.", [`${SUBJECTS}sh99000002`, `${NAMES}n99000003`], []],
    ["$iSee$aTea (DLC)sh 99000002$iand$aInk (Ohio) 1900,", [`${SUBJECTS}sh99000002`], ["ink (ohio) 1900"]],
    ["$iUmlenkung$0(DE-101)01$0(DE-588)12-3$0http://d-nb.info/gnd/12-3$aTinte", [`${GND}12-3`], []],
    ["$iReplaced by$aMilk--In art,$ia heading with no record.", [], ["milk--in art"]],
    ["$iReplaced by$aTea$0(XX)7", [], ["tea"]],
    ["$iNot a valid heading; see https://example.org/policy", [], []],
    ["$0(DLC)sh99000001", [], []],
  ])("682 %s", async (subfields, successors, keys) => {
    const record = await read(authority([...MILK, `682  ${subfields}`], { status: "d" }));
    expect(valuesFor(record, "dct:isReplacedBy")).toEqual(successors);
    expect(record.references.map(({ key }) => key)).toEqual(keys);
  });
});

describe("IRIs", () => {
  test.each<[string[], MarcSettings["templates"], string]>([
    [["00177", "003XX", "010  $an 99-2"], [], `${NAMES}n99000002`],
    [["00177", "010  $an 99-2", "040  $aDNAL"], [], `${NAMES}n99000002`],
    [["001n  99000002", "003DLC", "0247 $ahttp://example.org/Q1$2uri"], [], `${NAMES}n99000002`],
    [["001gf2099000002", "040  $aDLC"], [], "http://id.loc.gov/authorities/genreForms/gf2099000002"],
    [["00177", "003DNAL", "0167 $analt00000012$2DNAL"], [], "https://lod.nal.usda.gov/nalt/12"],
    [["00101", "003DE-101", "035  $a(DE-588)12-3"], [], `${GND}12-3`],
    [["001123", "003DE-101", "0247 $ahttp://d-nb.info/gnd/123$2uri"], [], `${GND}123`],
    [["00177", "010  $an99000002", "0247 $ahttp://example.org/77$2uri"], [], "http://example.org/77"],
    [["00177", "0247 $aurn:nbn:xx:5$2uri"], [], "urn:nbn:xx:5"],
    [["001a b>7", "003XX", "010  $an99000002"], [{ template: LOCAL }], "https://example.org/a/a%20b%3E7"],
    [["00177", "035  $a(xx)k9"], [{ agency: "XX", template: LOCAL }], "https://example.org/a/k9"],
    [NUMBER, [{ prefix: "sh", template: LOCAL }], "https://example.org/a/sh99000001"],
    [NUMBER, [{ prefix: "n", template: LOCAL }], `${SUBJECTS}sh99000001`],
  ])("%j with %j", async (fields, templates, iri) => {
    expect((await read(authority([...fields, "150  $aMilk"]), { templates })).iri).toBe(iri);
  });

  test("a bare template leaves other agencies' numbers alone", async () => {
    const fields = ["00177", "003XX", "150  $aMilk", "550  $0(DLC)sh99000002", "550  $078", "750 7$079"];
    const record = await read(authority(fields), { templates: [{ template: LOCAL }] });
    expect(valuesFor(record, "skos:related")).toEqual([`${SUBJECTS}sh99000002`, "https://example.org/a/78"]);
    expect(valuesFor(record, "skos:closeMatch")).toEqual([]);
  });

  test.each([
    [["00177", "003XX"]],
    [["0247 $anot an IRI$2uri"]],
    [["00177", "0247 $ahttp://example.org/a$2uri", "0247 $ahttp://example.org/b$2uri"]],
    [["00177", `0247 $ahttp://example.org/${"a".repeat(2000)}$2uri`]],
  ])("none can be made from case %#", async (fields) => {
    const { bad } = await readAll(toBinary(authority([...fields, "150  $aMilk"])), "marc");
    expect(bad[0]?.message).toContain("marc.templates");
  });
});

describe("the whole record", () => {
  const fields = [...MILK, "450  $aUS¤ {dollar} & <b>\nend ", "670  $aOne", "670  $aTwo", "9531 $aq"];

  test("can be rebuilt", async () => {
    const rebuilt = recordFromText(valuesFor(await read(authority(fields)), "tracings:marc")[0]!);
    const written = rebuilt.fields.map(({ tag, data }) => tag + data.replaceAll("$", "¤").replaceAll("\x1f", "$"));
    expect(toBinary({ leader: rebuilt.leader, fields: written })).toEqual(toBinary(authority(fields)));
  });

  test("reads the same from either carrier", async () => {
    const { records } = await readAll(toXml(authority(fields)), "marcxml");
    expect(records).toEqual([await read(authority(fields, { encoding: " " }))]);
  });

  test.each([
    ["order", authority(fields.with(4, fields[5]!).with(5, fields[4]!))],
    ["an indicator", authority(fields.with(6, "9532 $aq"))],
    ["a space", authority(fields.with(6, "9531 $aq "))],
    ["status", authority(fields, { status: "c" })],
  ])("shows a change of %s", async (_, changed) => {
    expect((await read(changed)).lines.toSorted()).not.toEqual((await read(authority(fields))).lines.toSorted());
  });

  test("leaves no trace of what is withheld", async () => {
    const secrets = ["670  $aSecret", "880  $6670-01$aSecret", "953  $aSecret", "550  $aSecret", "678  $aSecret"];
    const settings = { withhold: ["670", "9XX", "5xx", "040$a", "678$a"] };
    const record = await read(authority([...MILK, "040  $aSecret$beng", ...secrets]), settings);
    expect(record).toEqual(await read(authority([...MILK, "040  $beng"])));
  });
});

test.each([
  { templates: [{ template: "https://example.org/" }] },
  { templates: [{ template: "names/{id}" }] },
  { templates: [{ template: "https://example.org/a b/{id}" }] },
  { withhold: ["67"] },
  { language: "en_GB" },
  { template: LOCAL },
])("the settings %j are refused", (settings) => {
  expect(marcSettings.safeParse(settings).success).toBe(false);
});

test("a change to the mapping raises its version, or stored records would keep their old triples", async () => {
  const subfields = "$wg$aOne,$bTwo$d1900$eauthor$tWork$xPart$zsh 99000003$0(DLC)sh99000002$2uri";
  const tags = Array.from({ length: 890 }, (_, index) => String(index + 10).padStart(3, "0"));
  const fields = [...MILK, "00520200102030405.0", ...tags.map((tag) => `${tag}1 ${subfields}`)];
  const records = await Promise.all(["n", "d"].map((status) => read(authority(fields, { status }))));
  const hash = textHash(records.flatMap(({ lines }) => lines.sort()).join("\n"));
  expect([MAPPING_VERSION, hash]).toEqual([1, "RSCytekj1vUpxmNAcWaIop"]);
});
