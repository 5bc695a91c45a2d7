import { limits } from "../../base/limits.js";
import type { View } from "../../log/datasets.js";
import type { Upload } from "../../log/intake/formats.js";
import { iriOf, isIri, subjectOf } from "../../rdf/terms.js";
import { type Entry, entryOf } from "../matching/entries.js";
import type { Matcher } from "../matching/match.js";
import { type ColumnOptions, ColumnProblem, type Recognise } from "./columns.js";
import { filesIn, prefixOf } from "./files.js";
import { Input } from "./input.js";
import { Links, type RdfOptions, type Statement, statementsIn, statementsOf } from "./links.js";
import { readRecords } from "./records.js";
import { readTable, type Table } from "./table.js";

export { Input };

export interface InputOptions extends ColumnOptions, RdfOptions {
  format?: string;
  /** Codes, as in $2, that the datasets stand for beside their own. */
  vocabularies?: string[];
  /** Helps to tell columns apart by what is in them. Without it, no database is needed. */
  matcher?: Matcher;
}

/** Reads pasted text, a table, bibliographic records or RDF, plain, gzipped or zipped, into `input`. */
export async function readEntries(upload: Upload, options: InputOptions, input = new Input()): Promise<Input> {
  const recognise = recogniser(options.matcher);
  for await (const file of filesIn(upload, options.format)) {
    const name = file.kind === "workbook" ? file.name : file.source.name;
    const prefix = prefixOf(upload, file);
    if (file.kind === "workbook") {
      const sheets = await (await import("./workbook.js")).sheetsOf(name, file.parts);
      for (const { name: title, rows } of sheets) {
        const sheet = sheets.length > 1 ? `sheet “${title}”, ` : "";
        await readSheet({ name: `${name}, sheet “${title}”`, prefix: prefix + sheet, rows }, sheets.length > 1);
      }
    } else if (file.kind === "text") {
      const rows = (await import("./text.js")).rowsOfText(file.source, recognise);
      await readTable({ name, prefix, rows }, input, options, recognise);
    } else if (file.kind === "rdf") {
      await addLinks(statementsOf(file.source, file.syntax, options), options.matcher?.views ?? [], input);
    } else {
      await readRecords(file.source, file.kind, input, prefix, options);
    }
  }
  return input;

  /** A workbook may have sheets of notes beside its list. */
  async function readSheet(table: Table, oneOfSeveral: boolean): Promise<void> {
    try {
      await readTable(table, input, options, recognise);
    } catch (error) {
      if (!oneOfSeveral || !(error instanceof ColumnProblem)) throw error;
      input.skip(error.message);
    }
  }
}

/** Reads the links that a hosted dataset makes to others. */
export function readOutgoingLinks(from: View, targets: View[], input: Input): Promise<void> {
  return addLinks(statementsIn(from), targets, input);
}

/** The subjects that make a link stand in the place of local record numbers. */
async function addLinks(statements: AsyncIterable<Statement[]>, views: View[], input: Input): Promise<void> {
  const links = new Links(views);
  await links.add(statements);
  for (const [iri, uses] of links.byTarget) input.entries.add({ ids: [iri], texts: [], records: subjectsOf(uses) });
}

function subjectsOf(statements: Statement[]): string[] {
  return [
    ...new Set(
      statements
        .map(({ line }) => subjectOf(line))
        .filter(isIri)
        .map(iriOf),
    ),
  ];
}

function recogniser(matcher: Matcher | undefined): Recognise {
  return async (cells) => {
    const distinct = [...new Set(cells)]
      .filter((cell) => cell && cell.length <= limits.entityIriBytes)
      .slice(0, 20_000);
    const entries = distinct.map((cell): Entry => entryOf(cell));
    const outcomes = (await matcher?.match(entries)) ?? [];
    return new Set(
      distinct.filter((_, index) => outcomes[index]?.matches.length || outcomes[index]?.candidates.length),
    );
  };
}
