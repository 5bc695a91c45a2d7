/* Tables for people: CSV that Excel opens rightly, and XLSX. */
import { stringify } from "csv-stringify/sync";
import { chunks } from "../../base/collections.js";
import { Problem } from "../../base/problem.js";
import { figure } from "../../base/wording.js";

export const XLSX_TYPE = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet";

export type Column<Row> = [title: string, width: number, text: (row: Row) => string | undefined];

/** Excel's limits. */
const [CELL_LENGTH, SHEET_ROWS] = [32_767, 1_048_575];
export const BETWEEN = " | ";

/** A row with a text that is too long for a cell is repeated with the rest of it. */
function linesOf<Row>(columns: Column<Row>[], row: Row): string[][] {
  const cells = columns.map(([, , text]) => text(row) ?? "");
  if (cells.every(({ length }) => length < CELL_LENGTH)) return [cells];
  const pieces = cells.map(inPieces);
  const count = Math.max(...pieces.map(({ length }) => length));
  return Array.from({ length: count }, (_, line) =>
    pieces.map((cell) => (cell.length === 1 ? cell[0]! : (cell[line] ?? ""))),
  );
}

function inPieces(text: string): string[] {
  const pieces: string[] = [];
  let start = 0;
  while (text.length - start >= CELL_LENGTH) {
    const cut = text.lastIndexOf(BETWEEN, start + CELL_LENGTH - 1);
    const end = cut > start ? cut : start + CELL_LENGTH - 1;
    pieces.push(text.slice(start, end));
    start = cut > start ? end + BETWEEN.length : end;
  }
  return [...pieces, text.slice(start)];
}

/** With a byte-order mark, and with an apostrophe before what would be taken for a formula. */
export async function* writeCsv<Row>(
  columns: Column<Row>[],
  batches: AsyncIterable<Row[]> | Row[][],
): AsyncGenerator<string> {
  const options = { record_delimiter: "windows", escape_formulas: true, quoted_match: /[;\t\r\n]/ } as const;
  yield `\ufeff${stringify([columns.map(([title]) => title)], options)}`;
  for await (const batch of batches) {
    for (const rows of chunks(batch, 2000))
      yield stringify(
        rows.flatMap((row) => linesOf(columns, row)),
        options,
      );
  }
}

/** Every cell is text, so that record numbers keep all their digits. */
export async function writeXlsx<Row>(columns: Column<Row>[], rows: Row[]): Promise<Buffer> {
  const lines = rows.flatMap((row) => linesOf(columns, row));
  if (lines.length > SHEET_ROWS)
    throw new Problem(`A sheet holds ${figure(SHEET_ROWS)} rows at most. Ask for CSV.`, 413);
  const { default: writeExcelFile } = await import("write-excel-file/node");
  const header = columns.map(([value]) => ({ value, type: String, fontWeight: "bold" as const }));
  const body = lines.map((cells) => cells.map((value) => (value ? { value, type: String, format: "@" } : null)));
  const layout = { sheet: "Report", stickyRowsCount: 1, columns: columns.map(([, width]) => ({ width })) };
  return writeExcelFile([header, ...body], layout).toBuffer();
}
