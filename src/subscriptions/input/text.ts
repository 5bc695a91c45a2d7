/* Pasted text and CSV as rows. A heading has commas of its own, so the separator is found by what it brings to light. */
import { pipeline } from "node:stream";
import { parse } from "csv-parse";
import { parse as parseWhole } from "csv-parse/sync";
import { LENIENT_CSV, STATED_SEPARATOR } from "../../authority/successor-table/rows.js";
import type { Row } from "../../authority/successor-table/table.js";
import { limits } from "../../base/limits.js";
import { messageOf, Problem } from "../../base/problem.js";
import { figure } from "../../base/wording.js";
import { type Source, textOf } from "../../rdf/read/source.js";
import { cleanIdentifier, isIdentifier } from "../matching/identifiers.js";
import { isColumnTitle, type Recognise, SAMPLE_ROWS } from "./columns.js";

/** A separator that no text has. */
const NONE = "\0";
const SAMPLE_LENGTH = 60_000;

export async function* rowsOfText(source: Source, recognise: Recognise): AsyncGenerator<Row[]> {
  const rest = withoutNul(source);
  let start = "";
  for (let next; start.length < SAMPLE_LENGTH && !(next = await rest.next()).done;) start += next.value;
  const stated = STATED_SEPARATOR.exec(start);
  const sample = start.slice(0, SAMPLE_LENGTH);
  const delimiter = stated?.[1] ?? (await separatorOf(sample, recognise));
  async function* all(): AsyncGenerator<string> {
    yield start.slice(stated?.[0].length);
    yield* rest;
  }
  const parser = parse({ ...LENIENT_CSV, delimiter, ltrim: true, max_record_size: limits.rowLength });
  let [rows, number]: [Row[], number] = [[], 0];
  try {
    for await (const record of pipeline(all(), parser, () => {}) as AsyncIterable<string[]>) {
      const cells = tidy(record);
      number++;
      if (!cells.some(Boolean) || rows.push({ number, cells }) < SAMPLE_ROWS) continue;
      yield rows;
      rows = [];
    }
  } catch (error) {
    if (error instanceof Problem) throw error;
    const cause = /Quote/.test(messageOf(error))
      ? "a quotation mark is not closed"
      : `it is past the limit of ${figure(limits.rowLength)} characters, or a quotation mark is not closed`;
    throw new Problem(`${source.name}, row ${parser.info.records + 1}: ${cause}.`);
  }
  yield rows;
}

async function* withoutNul(source: Source): AsyncGenerator<string> {
  for await (const text of textOf(source)) {
    if (text.includes(NONE)) throw new Problem(`${source.name} is neither UTF-8 text, XLSX, MARC nor RDF.`, 415);
    yield text;
  }
}

/** Exports write `="0012"` to keep a number as text. */
function tidy(record: string[]): string[] {
  return record.map((cell) => cell.trim().replace(/^=?"([^"]*)"$/, "$1"));
}

async function separatorOf(sample: string, recognise: Recognise): Promise<string> {
  const split = (delimiter: string): string[][] =>
    (parseWhole(sample, { ...LENIENT_CSV, delimiter, ltrim: true, skip_records_with_error: true }) as string[][])
      .map(tidy)
      .filter((cells) => cells.some(Boolean))
      .slice(0, SAMPLE_ROWS);
  const marks = ["\t", ";", ",", "|"].filter((mark) => sample.includes(mark));
  if (marks.length === 0) return NONE;
  const readings = [NONE, ...marks].map((delimiter) => ({ delimiter, rows: split(delimiter) }));
  const known = await recognise(readings.flatMap(({ rows }) => rows.flat()));

  const lines = `\n${sample}`.replace(/[\r\n]\s*/g, "\n");
  const scores = readings.map(({ delimiter, rows }) => {
    const count = (test: (cell: string) => boolean): number => rows.filter((cells) => cells.some(test)).length;
    const wide = rows.filter((cells) => cells.length > 1);
    const identified = count((cell) => isIdentifier(cleanIdentifier(cell)));
    const titled = wide
      .slice(0, 20)
      .some(
        (cells) =>
          cells.filter(isColumnTitle).length > 1 ||
          (cells === rows[0] && cells.some(isColumnTitle) && !sample.includes(`${cells[0]}${delimiter} `)),
      );
    const isMostly = wide.length * 2 > rows.length;
    // In "Twain, Mark" the comma is followed by a space, which a spreadsheet does not write.
    const isBare = rows.every((cells) => cells.length < 2 || !lines.includes(`\n${cells[0]}${delimiter} `));
    const isPossible = delimiter === NONE || delimiter === "\t" || titled || identified > 0 || (isMostly && isBare);
    const found = count((cell) => known.has(cell));
    return {
      delimiter,
      score: isPossible
        ? [titled, found, identified, isMostly && (identified > 0 || delimiter === "\t")].map(Number)
        : [-1],
    };
  });
  const compare = (a: number[], b: number[]): number =>
    a.map((value, index) => value - (b[index] ?? 0)).find(Boolean) ?? 0;
  return scores.reduce((best, next) => (compare(next.score, best.score) > 0 ? next : best)).delimiter;
}
