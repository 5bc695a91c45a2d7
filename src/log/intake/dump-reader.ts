import type { BadRecord } from "../../authority/marc/index.js";
import { Pages } from "../../authority/marc/pages.js";
import type { Settings } from "../../authority/settings.js";
import { Problem } from "../../base/problem.js";
import { Origins } from "../../rdf/blank/origins.js";
import { type Entity, linesOf, type RawEntity } from "../../rdf/description.js";
import type { Run } from "../../rdf/read/canonical.js";
import { readLines, type ReadTally } from "../../rdf/read/index.js";
import type { Source } from "../../rdf/read/source.js";
import { identify, type Upload } from "./formats.js";
import type { MarcRecords, StoredRecords } from "./marc-records.js";

export interface ReaderOptions {
  format?: string;
  base?: string;
  skipBadRecords?: boolean;
  loadContext(url: string): Promise<unknown>;
}

/** What was done to the input on the way in. */
export interface IntakeNotes extends ReadTally {
  leftOut: string[];
  olderRecords: string[];
  repeatedRecords: number;
  badRecords: BadRecord[];
  /** Rows of the successor table that name no entity. */
  unknownInTable: string[];
}

/** Turns the files of one dump, in RDF or MARC, into canonical lines. It needs no database. */
export class DumpReader {
  readonly notes: IntakeNotes = {
    encodedIris: 0,
    droppedGraphNames: 0,
    leftOut: [],
    olderRecords: [],
    repeatedRecords: 0,
    badRecords: [],
    unknownInTable: [],
  };
  readonly origins = new Origins();
  /** What has given any lines. */
  readonly kinds = new Set<"rdf" | "marc">();
  readonly pages = new Pages();
  private marc?: MarcRecords;
  private files = 0;

  constructor(
    private readonly settings: Settings,
    private readonly options: ReaderOptions,
    private readonly onLines: (lines: string[]) => void,
    /** With it, many lines need never be decoded. */
    private readonly onRun?: (run: RawEntity) => void,
  ) {}

  /** Gives the number of triples or MARC records that the file held. */
  async read(upload: Upload): Promise<number> {
    const { format, source } = await identify(upload, upload.format ?? this.options.format);
    if (format === "marc" || format === "marcxml") return this.readRecords(source, format);
    const { base, loadContext } = this.options;
    let count = 0;
    const onRun = (run: Run): void => {
      if (!this.settings.genidBase) this.origins.addSubject(`<${run.iri}>`, run.lines);
      this.onRun!(run);
      count += run.lines;
    };
    for await (const lines of readLines(source, {
      syntax: format,
      base: upload.base ?? base,
      scope: `f${this.files++}`,
      loadContext,
      tally: this.notes,
      onRun: this.onRun && onRun,
    })) {
      if (!this.settings.genidBase) this.origins.add(lines);
      this.onLines(lines);
      count += lines.length;
    }
    if (count > 0) this.kinds.add("rdf");
    return count;
  }

  /**
   * MARC records give their lines only now, since each may repeat, or refer to any other. They come grouped and have no
   * blank nodes, so a caller that `takesRecords` gets them as they are, and they are not passed on as lines.
   */
  async finish(stored?: StoredRecords, takesRecords = false): Promise<AsyncIterable<Entity[]> | undefined> {
    if (!this.marc) return undefined;
    const records = await this.marc.settle(stored);
    this.notes.olderRecords = [...this.marc.older];
    this.notes.repeatedRecords = this.marc.repeats;
    if (takesRecords) return records;
    for await (const batch of records) this.onLines(batch.flatMap(({ description }) => linesOf(description)));
  }

  close(): void {
    this.marc?.close();
  }

  private async readRecords(source: Source, format: "marc" | "marcxml"): Promise<number> {
    const { readMarc } = await import("../../authority/marc/index.js");
    const marc = (this.marc ??= new (await import("./marc-records.js")).MarcRecords(this.settings.marc ?? {}));
    let count = 0;
    for await (const records of readMarc(source, format, marc.mapper, (bad) => this.skip(bad), this.pages)) {
      this.kinds.add("marc");
      for (const { iri } of records) this.origins.addSubject(`<${iri}>`, 1);
      marc.add(records);
      count += records.length;
    }
    return count;
  }

  private skip(bad: BadRecord): void {
    if (!this.options.skipBadRecords)
      throw new Problem(`${bad.message} With --skip-bad-records, \`publish\` leaves such records out.`);
    this.notes.badRecords.push(bad);
  }
}
