/*
 * MARCXML, bare or in an envelope. OAI-PMH and SRU have a `record` element of their own, and real files get
 * namespaces wrong, so a MARC record is told by what it contains.
 */
import { SaxesParser, type SaxesTagPlain } from "@rubensworks/saxes";
import { limits } from "../../base/limits.js";
import { Problem } from "../../base/problem.js";
import { problemAt, tooLong } from "../../rdf/read/failure.js";
import { tooDeep } from "../../rdf/read/nesting.js";
import type { Page, Pages } from "./pages.js";
import { DELIMITER, type Field, flawOf, isRetired, NO_RECORD, type Reading, type Span } from "./record.js";

/** An open `record` element. */
interface Draft {
  leader?: string;
  fields: Field[];
  start: number;
  fieldSpans: Span[];
  flaw?: string;
  wrapsRecord?: boolean;
  /** From an OAI-PMH header. */
  deleted?: boolean;
  identifier?: string;
}

const PARENTS = new Map([
  ["leader", "record"],
  ["controlfield", "record"],
  ["datafield", "record"],
  ["subfield", "datafield"],
]);
/** Documents that may rightly hold no record. */
const LISTS = new Set(["collection", "OAI-PMH", "searchRetrieveResponse"]);

export async function* readXml(texts: AsyncIterable<string>, name: string, pages?: Pages): AsyncGenerator<Reading[]> {
  const collector = new Collector(name, pages);
  // XML 1.1 could carry MARC's own delimiters in text. Saxes never expands a declared entity.
  const parser = new SaxesParser({ xmlns: false, defaultXMLVersion: "1.0", forceXMLVersion: true });
  parser.on("opentag", (tag) => {
    if (collector.depth >= limits.xmlDepth) throw problemAt(name, parser.line, tooDeep("Elements", limits.xmlDepth));
    collector.open(tag, parser.position);
  });
  parser.on("closetag", (tag) => collector.close(tag, parser.position));
  parser.on("text", (text) => collector.add(text));
  parser.on("cdata", (text) => collector.add(text));
  parser.on("error", ({ message }) => {
    const cause = message.replace(/^\d+:\d+: /, "");
    throw new Problem(`${name}, line ${parser.line}: the XML is malformed or cut off: ${cause}`);
  });
  let fed = 0;
  for await (const text of texts) {
    parser.write(text);
    if ((fed += text.length) - collector.lastRecordEnd > limits.marcRecordLength)
      throw problemAt(name, parser.line, tooLong("The record", limits.marcRecordLength));
    yield collector.readings.splice(0);
  }
  parser.close();
}

class Collector {
  readonly readings: Reading[] = [];
  lastRecordEnd = 0;
  private readonly path: string[] = [];
  private readonly drafts: Draft[] = [];
  private text = "";
  private data = "";
  private fieldStart = 0;
  private sawRecord = false;
  private readonly page: Page = { token: "", cursor: 0, records: 0, completeListSize: NaN, numberOfRecords: 0 };

  constructor(
    private readonly name: string,
    private readonly pages?: Pages,
  ) {}

  get depth(): number {
    return this.path.length;
  }

  open({ name, attributes }: SaxesTagPlain, position: number): void {
    const element = name.slice(name.indexOf(":") + 1);
    const parent = this.path.at(-1) ?? "";
    const draft = this.drafts.at(-1);
    const expected = PARENTS.get(element);
    if (expected && !draft) throw new Problem(`${this.name}: <${name}> stands outside any <record>.`);
    if (expected ? parent !== expected : PARENTS.has(parent)) this.fault(`it has <${name}> inside <${parent}>`);
    this.path.push(element);
    this.text = "";
    if (expected === "record") this.fieldStart = position;
    if (element === "datafield") this.data = (attributes.ind1 || " ") + (attributes.ind2 || " ");
    else if (element === "record") this.drafts.push({ fields: [], start: position, fieldSpans: [] });
    else if (element === "header" && draft) draft.deleted = attributes.status === "deleted";
  }

  add(text: string): void {
    if (this.path.at(-1) !== "datafield") this.text += text;
    else if (text.trim()) this.fault("it has text outside a subfield");
  }

  close({ attributes }: SaxesTagPlain, position: number): void {
    const element = this.path.pop() ?? "";
    const draft = this.drafts.at(-1);
    if (!draft) this.notePage(element, attributes);
    if (!draft) return this.closeEnvelope(element, attributes.code);
    const { tag = "", code = "" } = attributes;
    switch (element) {
      case "subfield":
        if (code.length !== 1) this.fault(`it has the subfield code ${JSON.stringify(code)}`);
        this.data += DELIMITER + code + this.text;
        break;
      case "datafield":
      case "controlfield":
        draft.fields.push({ tag, data: element === "datafield" ? this.data : this.text });
        draft.fieldSpans.push([this.fieldStart, position]);
        break;
      case "leader":
        if (draft.leader !== undefined) this.fault("it has two leaders");
        draft.leader = this.text;
        break;
      case "identifier":
        draft.identifier ??= this.text.trim();
        break;
      case "record":
        this.closeRecord(draft, position);
    }
  }

  private closeRecord(draft: Draft, end: number): void {
    this.drafts.pop();
    this.sawRecord = true;
    this.lastRecordEnd = end;
    const envelope = this.drafts.at(-1);
    if (envelope) envelope.wrapsRecord = true;
    else this.page.records++;
    if (draft.leader !== undefined || draft.fields.length > 0) {
      const record = { leader: draft.leader ?? "", fields: draft.fields };
      const flaw = draft.flaw ?? flawOf(record);
      if (envelope?.deleted && !isRetired(record)) record.leader = record.leader.replace(/(?<=^.{5})./, "d");
      this.readings.push({ record, flaw, span: [draft.start, end], fieldSpans: draft.fieldSpans });
    } else if (!draft.wrapsRecord) {
      const flaw = draft.deleted
        ? "its OAI-PMH header says that it is deleted, but no MARC record tells which IRI is meant. " +
          "Delete that entity with an edit"
        : "it holds no MARCXML";
      this.readings.push({ record: NO_RECORD, number: draft.identifier, flaw });
    }
  }

  private notePage(element: string, { cursor, completeListSize }: Record<string, string>): void {
    const { page, pages, name } = this;
    if (element === "resumptionToken")
      Object.assign(page, {
        token: this.text.trim(),
        cursor: Number(cursor),
        completeListSize: Number(completeListSize),
      });
    else if (element === "numberOfRecords") page.numberOfRecords = Number(this.text);
    else if (element === "OAI-PMH") pages?.addOai(name, page);
    else if (element === "searchRetrieveResponse") pages?.addSru(name, page);
  }

  /** A server's error must not read as a file with no records. */
  private closeEnvelope(element: string, code = ""): void {
    const isOaiError = element === "error" && this.path[0] === "OAI-PMH" && code !== "noRecordsMatch";
    const isSruError = element === "diagnostic" && !this.sawRecord;
    if (isOaiError || isSruError) {
      throw new Problem(`${this.name} is a server's error response: ${`${code} ${this.text}`.trim()}`);
    }
    if (this.path.length === 0 && !this.sawRecord && !LISTS.has(element)) {
      throw new Problem(`${this.name} is not MARCXML: its root is <${element}>, and it holds no <record>.`);
    }
  }

  private fault(flaw: string): void {
    const draft = this.drafts.at(-1);
    if (draft) draft.flaw ??= flaw;
  }
}
