import { gzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { readMarc } from "../../src/authority/marc/index.js";
import { Mapper } from "../../src/authority/marc/mapper.js";
import { authority, marcSource, readAll, toBinary, toXml, valuesFor } from "../support/marc.js";

const iri = (n: number) => `http://id.loc.gov/authorities/subjects/sh9900000${n}`;
const record = (n: number, heading = "Crème", options = {}) =>
  authority([`001sh9900000${n}`, "003DLC", `150  $a${heading}`, "670  $aA source"], options);
const [one, two, three] = [1, 2, 3].map((n) => toBinary(record(n))) as [Buffer, Buffer, Buffer];
const edited = (from: string | RegExp, to: string) => Buffer.from(two.toString("latin1").replace(from, to), "latin1");
const join = (...parts: (Buffer | string)[]) => Buffer.concat(parts.map((part) => Buffer.from(part)));

describe("binary", () => {
  test.each([
    ["plain", join(one, two)],
    ["with line ends and marks", join("\ufeff", one, "\r\n", two, "\n\x1a")],
    ["gzipped", gzipSync(join(one, two))],
  ])("%s, in chunks of any size", async (_, bytes) => {
    for (const size of [1, 7, 4096]) {
      const { records, bad } = await readAll(bytes, "marc", {}, size);
      expect([records.map(({ iri }) => iri), bad]).toEqual([[iri(1), iri(2)], []]);
    }
  });

  test.each([
    ["a wrong length", edited("A source", "A longer source"), /length of \d+ bytes/],
    ["a wrong base address", edited("2200073", "2200074"), /directory does not end/],
    ["a wrong field address", edited("003000400011", "003000400012"), /field 003 is not where/],
    ["a lost terminator", two.subarray(0, -1), /length of/],
    ["a lost end", two.subarray(0, -9), /length of/],
    ["one indicator", edited("  \x1faA", " \x1faAA"), /field 670 does not begin with two indicators/],
    ["invalid UTF-8", toBinary(record(2), "latin1"), /not valid UTF-8/],
    ["MARC-8", toBinary(record(2, "Cr\xe1eme", { encoding: " " }), "latin1"), /yaz-marcdump -f MARC-8 -t UTF-8/],
    ["a MARC-8 escape", toBinary(record(2, "H\x1bb2\x1bsO", { encoding: " " })), /it is in MARC-8/],
    ["mislabelled UTF-8", toBinary(record(2, "Crème", { encoding: " " })), /looks like UTF-8/],
    ["a bibliographic leader", toBinary(record(2, "Milk", { type: "a" })), /not an authority record/],
    ["no heading", toBinary(record(2, "")), /no heading/],
  ])("a record with %s is named, and its neighbours are read", async (_, damaged, cause) => {
    const { records, bad } = await readAll(join(one, damaged, three), "marc");
    expect(records.map(({ iri }) => iri)).toEqual([iri(1), iri(3)]);
    expect(bad).toEqual([{ position: 2, number: "sh99000002", iri: iri(2), message: expect.stringMatching(cause) }]);
    expect(bad[0]?.message).toMatch(/^test, record 2 \(sh99000002\): /);
  });

  test("a file cut anywhere in a record is damaged, with no claim to know what was lost", async () => {
    for (let length = 1; length < two.length; length++) {
      const { bad } = await readAll(join(one, two.subarray(0, length)), "marc");
      expect(bad).toMatchObject([{ position: 2, iri: undefined, message: expect.stringContaining("file ends") }]);
    }
  });

  test("no lost byte goes unnoticed, costs a neighbour or names another record", async () => {
    for (let at = 0; at < two.length; at++) {
      const { records, bad } = await readAll(join(one, two.subarray(0, at), two.subarray(at + 1), three), "marc");
      expect([records.map(({ iri }) => iri), bad.length]).toEqual([[iri(1), iri(3)], 1]);
      expect([undefined, iri(2)]).toContain(bad[0]?.iri);
    }
  });

  test.each([100, 3_000_000])("%i bytes that are not MARC are one bad record", async (length) => {
    const { bad } = await readAll("x".repeat(length), "marc");
    expect(bad).toMatchObject([{ message: expect.stringContaining("may not be binary MARC") }]);
  });

  test("MARC-8's character references are decoded", async () => {
    const { records } = await readAll(toBinary(record(1, "Ann&#x2019;s", { encoding: " " })), "marc");
    expect(valuesFor(records[0]!, "skos:prefLabel")).toEqual(["Ann’s"]);
  });

  test("reading stops when the handler throws", async () => {
    const batches = readMarc(marcSource(join(one, "junk\x1d", two)), "marc", new Mapper({}), ({ message }) => {
      throw new Error(message);
    });
    await expect(batches.next()).rejects.toThrow("test, record 2: ");
  });
});

describe("MARCXML", () => {
  const xml = toXml(record(1));
  const oai = (content: string) => `<OAI-PMH xmlns="http://www.openarchives.org/OAI/2.0/">${content}</OAI-PMH>`;
  const listed = (metadata: string, status = "") =>
    `<record><header${status}><identifier>oai:x:1</identifier></header><metadata>${metadata}</metadata></record>`;
  const sru = (content: string) => `<s:searchRetrieveResponse xmlns:s="urn:x">${content}</s:searchRetrieveResponse>`;

  test.each([
    ["a single record", xml],
    ["a prefix", toXml(record(1), "m")],
    ["no namespace", `<collection>${xml.replace(/ xmlns=".*?"/, "")}</collection>`],
    ["CDATA and comments", xml.replace("Crème", "Cr<!-- x --><![CDATA[ème]]>")],
    ["OAI-PMH", oai(`<ListRecords>${listed(xml)}</ListRecords>`)],
    ["SRU", sru(`<s:records><s:record><s:recordData>${xml}</s:recordData></s:record></s:records>`)],
  ])("%s", async (_, document) => {
    expect(await readAll(document, "marcxml", {}, 5)).toEqual(await readAll(one, "marc"));
  });

  test.each(["<collection/>", oai('<error code="noRecordsMatch"/>')])("%s is empty", async (document) => {
    expect(await readAll(document, "marcxml")).toEqual({ records: [], bad: [] });
  });

  test("a deleted OAI-PMH header retires the record that comes with it", async () => {
    const { records } = await readAll(oai(listed(xml, ' status="deleted"')), "marcxml");
    expect(valuesFor(records[0]!, "owl:deprecated")).toEqual(["true"]);
  });

  test.each([
    [listed("", ' status="deleted"'), /\(oai:x:1\): its OAI-PMH header says that it is deleted/],
    [listed("<dc/>"), /holds no MARCXML/],
    [xml.replace(/<leader>.*<\/leader>/, ""), /no leader/],
    [xml.replace("z  a", "z a"), /not 24/],
    [xml.replace('tag="670"', 'tag="67"'), /"67" is not a tag/],
    [xml.replace('ind1=" "', 'ind1="10"'), /two indicators/],
    [xml.replace(' code="a"', ""), /subfield code/],
    [xml.replace("Crème", "<i>Crème</i>"), /<i> inside <subfield>/],
    [xml.replace("</datafield>", "stray</datafield>"), /outside a subfield/],
  ])("bad record %# is named, and the next is read", async (damaged, cause) => {
    const { records, bad } = await readAll(`<collection>${damaged}${toXml(record(2))}</collection>`, "marcxml");
    expect(records.map(({ iri }) => iri)).toEqual([iri(2)]);
    expect(bad).toMatchObject([{ position: 1, message: expect.stringMatching(cause) }]);
  });

  test.each([
    [`<collection>${xml}`, /test, line \d+: .*cut off/],
    ["", /malformed/],
    ["<html><body/></html>", /not MARCXML/],
    [oai('<error code="badArgument">No such set</error>'), /badArgument No such set/],
    [sru("<s:diagnostics><diagnostic><message>Bad query</message></diagnostic></s:diagnostics>"), /Bad query/],
    [`<!DOCTYPE record [<!ENTITY e SYSTEM "absent.txt">]>${xml.replace("Crème", "&e;")}`, /undefined entity/],
  ])("document %# is refused", async (document, cause) => {
    await expect(readAll(document, "marcxml")).rejects.toThrow(cause);
  });
});
