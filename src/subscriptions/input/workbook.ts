/* The cells of an XLSX file, as text. They are streamed, since a sheet may have a million rows. */
import { SaxesParser, type SaxesTagPlain } from "@rubensworks/saxes";
import type { Row } from "../../authority/successor-table/table.js";
import { detached } from "../../base/collections.js";
import { limits } from "../../base/limits.js";
import { Problem } from "../../base/problem.js";
import { figure } from "../../base/wording.js";
import { problemAt, tooLong } from "../../rdf/read/failure.js";
import { tooDeep } from "../../rdf/read/nesting.js";
import { type Source, textOf } from "../../rdf/read/source.js";

export interface Sheet {
  name: string;
  rows: AsyncIterable<Row[]>;
}

type Attributes = SaxesTagPlain["attributes"];

/** `text` is all that has stood in `t` and `v` elements since the last string or cell began. */
type OnElement = (name: string, attributes: Attributes, text: string) => void;

/** Calls back at the end of each element, and yields after each chunk. */
async function* parse(
  file: string,
  part: Source | undefined,
  onElement: OnElement,
  most: number = limits.workbookBytes,
): AsyncGenerator<void> {
  if (!part) return;
  const parser = new SaxesParser({ xmlns: false });
  const path: string[] = [];
  let [text, size, lastTagAt] = ["", 0, 0];
  parser.on("opentag", ({ name }) => {
    if (path.length >= limits.xmlDepth) throw problemAt(file, undefined, tooDeep("Elements", limits.xmlDepth));
    lastTagAt = size;
    path.push(name.slice(name.indexOf(":") + 1));
    if (path.at(-1) === "si" || path.at(-1) === "c") text = "";
  });
  parser.on("text", (more) => {
    // A phonetic reading is no part of the cell.
    if ((path.at(-1) === "t" || path.at(-1) === "v") && path.at(-2) !== "rPh") text += more;
  });
  parser.on("closetag", ({ attributes }) => onElement(path.pop()!, attributes, text));
  parser.on("error", ({ message }) => {
    throw new Problem(`${file} is a damaged XLSX file: ${part.name}:${message}`);
  });
  for await (const chunk of textOf(part)) {
    if ((size += chunk.length) > most)
      throw new Problem(`${file} is past the limit of ${figure(most)} bytes in ${part.name}.`, 413);
    parser.write(chunk);
    if (Math.max(size - lastTagAt, text.length) > limits.rowLength)
      throw problemAt(file, undefined, tooLong("A cell", limits.rowLength));
    yield;
  }
  parser.close();
}

/** The sheets that are not hidden. */
export async function sheetsOf(file: string, parts: Source[]): Promise<Sheet[]> {
  const byPath = new Map<string | undefined, Source>(parts.map((part) => [part.name, part]));
  const readWhole = async (
    path: string,
    onElement: OnElement,
    most: number = limits.workbookIndexBytes,
  ): Promise<void> => {
    for await (const _ of parse(file, byPath.get(path), onElement, most));
  };
  const strings: string[] = [];
  const paths = new Map<string | undefined, string>();
  const sheets: Sheet[] = [];
  const addString: OnElement = (name, _attributes, text) => {
    if (name === "si" && strings.push(detached(text)) > limits.workbookStrings)
      throw new Problem(`${file} is past the limit of ${figure(limits.workbookStrings)} different texts.`, 413);
  };
  await readWhole("xl/sharedStrings.xml", addString, limits.workbookBytes);
  await readWhole("xl/_rels/workbook.xml.rels", (_name, { Id, Target = "" }) =>
    paths.set(Id, Target.startsWith("/") ? Target.slice(1) : `xl/${Target}`),
  );
  await readWhole("xl/workbook.xml", (name, attributes) => {
    if (name !== "sheet" || (attributes.state ?? "visible") !== "visible") return;
    const id = Object.entries(attributes).find(([key]) => key.endsWith(":id"))?.[1];
    sheets.push({ name: attributes.name ?? "", rows: rowsOf(file, byPath.get(paths.get(id)), strings) });
  });
  return sheets;
}

async function* rowsOf(file: string, sheet: Source | undefined, strings: string[]): AsyncGenerator<Row[]> {
  const rows: Row[] = [];
  let [cells, column, number]: [string[], number, number] = [[], -1, 0];
  const onElement: OnElement = (name, { r: place, t: type }, text) => {
    if (name === "c") {
      const letters = /^[A-Z]{1,3}/.exec(place ?? "")?.[0];
      column = letters ? [...letters].reduce((sum, letter) => sum * 26 + letter.charCodeAt(0) - 64, 0) - 1 : column + 1;
      const value = type === "s" ? (strings[Number(text)] ?? "") : type && type !== "n" ? text : inFull(text);
      if (value.trim() && column < limits.tableColumns) cells[column] = unescaped(value).trim();
    } else if (name === "row") {
      number = Number(place) || number + 1;
      if (cells.length > 0) rows.push({ number, cells: Array.from(cells, (cell) => cell ?? "") });
      [cells, column] = [[], -1];
    }
  };
  for await (const _ of parse(file, sheet, onElement)) yield rows.splice(0);
}

/** A long record number may be stored as 9.9131369E+16. */
function inFull(number: string): string {
  return /e\+?\d\d?$/i.test(number) ? Number(number).toLocaleString("en", { useGrouping: false }) : number;
}

/** Excel writes a character that XML lacks as `_x000D_`. */
function unescaped(text: string): string {
  return text
    .replace(/_x([\dA-F]{4})_/g, (_, hex: string) => String.fromCharCode(parseInt(hex, 16) || 32))
    .toWellFormed();
}
