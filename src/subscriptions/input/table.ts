import { NONE } from "../../authority/successor-table/cells.js";
import type { Row } from "../../authority/successor-table/table.js";
import { limits } from "../../base/limits.js";
import { entryOf } from "../matching/entries.js";
import { type ColumnOptions, type Columns, columnsOf, identifiersIn, type Recognise, SAMPLE_ROWS } from "./columns.js";
import type { Input } from "./input.js";

const ROUNDED = /^\d(?:[.,]\d+)?E\+\d+$/i;

export interface Table {
  /** For a refusal. */
  name: string;
  /** Before "row 7", where there are several tables. */
  prefix: string;
  rows: AsyncIterable<Row[]>;
}

export async function readTable(
  table: Table,
  input: Input,
  options: ColumnOptions,
  recognise: Recognise,
): Promise<void> {
  let held: Row[] = [];
  let columns: Columns | undefined;
  const flush = async (): Promise<void> => {
    columns ??= await columnsOf(held.slice(0, SAMPLE_ROWS), options, recognise, table.name);
    for (const row of held) take(row, columns, `${table.prefix}row ${row.number}`, input);
    held = [];
  };
  for await (const rows of table.rows) {
    held = held.concat(rows);
    if (held.length >= SAMPLE_ROWS) await flush();
  }
  if (held.length > 0) await flush();
}

function take({ number, cells }: Row, columns: Columns, place: string, input: Input): void {
  const { header, firstRow } = columns;
  // Tables that were pasted together repeat their header.
  if (header?.cells.every((title, index) => title === cells[index]) || /^#(\s|$)/.test(cells[0]!)) return;
  if (number < firstRow)
    return input.skip(`${place} was taken for a title: “${cells.filter(Boolean).join(" ").slice(0, 80)}”.`);
  const cell = (index: number | undefined): string[] => {
    const text = index === undefined ? "" : (cells[index] ?? "");
    return text && !NONE.test(text) ? [text] : [];
  };
  const numbers = cell(columns.records).flatMap((text) =>
    text.split(/[;|\r\n]|, /).flatMap((record) => record.trim() || []),
  );
  const rounded = numbers.find((number) => ROUNDED.test(number));
  if (rounded) input.skip(`${place}: its record number, which a spreadsheet has rounded to ${rounded}.`);
  const records = rounded ? [place] : numbers;
  const own = columns.entries.flatMap(cell);
  const identifiers = (header ? own : cells.filter((_, index) => index !== columns.records)).flatMap(identifiersIn);
  const values = identifiers.length > 0 ? identifiers : own.length > 0 ? own : cell(columns.heading);
  if (values.length === 0) input.skip(`${place} has no identifier or heading.`);
  for (const value of values) {
    if (value.length > limits.entityIriBytes) input.skip(`${place} is too long to be an identifier or a heading.`);
    else input.entries.add(entryOf(value, [...records], place));
  }
}
