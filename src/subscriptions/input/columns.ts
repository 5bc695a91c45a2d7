/* Which columns of a table hold identifiers, headings and local record numbers. */
import { isPlainTitle, WORDS, wordsOf } from "../../authority/successor-table/header.js";
import type { Row } from "../../authority/successor-table/table.js";
import { Problem } from "../../base/problem.js";
import { cleanIdentifier, isIdentifier } from "../matching/identifiers.js";

/** Those of some cells that name an entity, as they stand. */
export type Recognise = (cells: string[]) => Promise<Set<string>>;

export interface ColumnOptions {
  /** The column with the identifiers or headings: its title, letter or number. */
  column?: string;
  /** The column with local record numbers, or the MARC field. */
  records?: string;
}

export interface Columns {
  /** Rows above this one are titles. */
  firstRow: number;
  header?: Row;
  entries: number[];
  /** Used where a row has no identifier. */
  heading?: number;
  records?: number;
}

/** The table is readable, but holds no list. */
export class ColumnProblem extends Problem {}

export const SAMPLE_ROWS = 500;

const RECORD_TITLE = /\b(bibs?|bibid|bibliographic|biblionumber|mms|local|system|hrid|records?|oclc|ppn)\b/;
const AUTHORITY_TITLE = /\b(auth\w*|lccn|gnd|concept|subject|heading|iris?|uris?)\b/;
const OTHER_WORDS = /\b(auth\w*|gnd|lcsh|lc|control|no|nr|s|local|bibs?|bibid|mms|system|records?|hrid|preferred)\b/g;
const ADDRESS = /(?:https?:\/\/|urn:)(?:(?![,;|]https?:)[^\s<>"|])+/gi;

export function isColumnTitle(cell: string): boolean {
  if (/^(\$[01]|001)$/.test(cell)) return true;
  return (
    /^\p{L}[^,;\t\d]*$/u.test(cell) && isPlainTitle(`id ${wordsOf(cell).replace(OTHER_WORDS, "")}`) && cell.length > 1
  );
}

/** A cell may hold several identifiers, or an IRI among other words. */
export function identifiersIn(cell: string): string[] {
  const whole = cleanIdentifier(cell);
  if (isIdentifier(whole) && !/[,;]https?:/.test(whole)) return [whole];
  const pieces = cell
    .split(/[;,|\r\n]/)
    .map(cleanIdentifier)
    .filter(Boolean);
  if (pieces.length > 1 && pieces.every(isIdentifier)) return pieces;
  return (cell.match(ADDRESS) ?? []).map((address) => address.replace(/[,;]$/, ""));
}

/** `sample` is the first rows. `place` names the table. */
export async function columnsOf(
  sample: Row[],
  options: ColumnOptions,
  recognise: Recognise,
  place: string,
): Promise<Columns> {
  const valuesOf = (cell: string): string[] => (identifiersIn(cell).length > 0 ? identifiersIn(cell) : [cell]);
  const known = await recognise(sample.flatMap(({ cells }) => cells.flatMap(valuesOf)));
  const isKnown = (cell: string): boolean => valuesOf(cell).some((value) => known.has(value));
  const hasIdentifier = (cell: string): boolean => identifiersIn(cell).length > 0;

  // Where there are identifiers, words in a title that happen to be a heading do not make it data.
  const hasAny = sample.some(({ cells }) => cells.some(hasIdentifier));
  const isWide = sample.filter(({ cells }) => cells.filter(Boolean).length > 1).length * 2 > sample.length;
  const isData = (cell: string): boolean =>
    (hasIdentifier(cell) && (isKnown(cell) || isIdentifier(cleanIdentifier(cell)))) ||
    (!(hasAny && isWide) && isKnown(cell) && !isColumnTitle(cell));
  const firstData = sample.findIndex(({ cells }) => cells.some(isData));
  const above = sample.slice(0, firstData < 0 ? 10 : firstData);
  const isNamed = (cell: string): boolean =>
    [options.column, options.records].some((name) => name && sameTitle(name, cell));
  const header =
    above.findLast(({ cells }) => cells.some((cell) => isNamed(cell) || isColumnTitle(cell))) ??
    (isWide && firstData > 0
      ? above.findLast(({ cells }) => cells.length > 1 && !cells.some((cell) => /\d/.test(cell)))
      : undefined);
  const body = sample.filter(({ number }) => number > (header?.number ?? 0));

  const width = Math.max(...sample.map(({ cells }) => cells.length));
  const columns = Array.from({ length: width }, (_, index) => {
    const cells = body.map((row) => row.cells[index] ?? "").filter(Boolean);
    const title = header?.cells[index] ?? "";
    const words = wordsOf(title);
    const isOfRecords = title === "001" || (RECORD_TITLE.test(words) && !AUTHORITY_TITLE.test(words));
    return {
      index,
      words,
      isOfRecords,
      filled: cells.length,
      known: cells.filter(isKnown).length,
      identified: cells.some(hasIdentifier),
      numbered: cells.every((cell) => /^(?=\S*\d)(?=\S*[a-z])\S+$/i.test(cell)),
    };
  }).filter(({ filled }) => filled > 0);

  const named = (option: keyof ColumnOptions): number | undefined =>
    namedColumn(option, options[option], header, width, place);
  const chosen = named("column");
  const stated = named("records");
  const usable = columns.filter(({ index }) => index !== stated);
  const entries = chosen === undefined ? entryColumns(usable, !!header) : [chosen];
  if (entries.length === 0 && usable.length > 0) {
    const titles = header ? ` The columns are: ${header.cells.filter(Boolean).join(", ")}.` : "";
    throw new ColumnProblem(
      `${place}: no column holds identifiers or known headings. Name one with --column.${titles}`,
    );
  }
  const others = usable.filter(({ index }) => !entries.includes(index));
  // Words above a column of identifiers are its title. In a list that mixes both, they are headings.
  const rest = sample.slice(Math.max(firstData, 0)).map(({ cells }) => cells.some(hasIdentifier));
  const startsWithIdentifiers =
    firstData > 0 && rest.filter(Boolean).length >= 2 * firstData && rest.slice(0, -1).every(Boolean);
  const firstRow = header ? header.number + 1 : startsWithIdentifiers ? sample[firstData]!.number : 0;
  return {
    firstRow,
    header,
    entries,
    heading:
      chosen === undefined ? others.find(({ words }) => /\b(heading|label|term)s?\b/.test(words))?.index : undefined,
    records: stated ?? others.find(({ isOfRecords }) => isOfRecords)?.index,
  };
}

interface Column {
  index: number;
  words: string;
  isOfRecords: boolean;
  known: number;
  identified: boolean;
  /** Every cell is one word with letters and digits. */
  numbered: boolean;
}

function entryColumns(columns: Column[], titled: boolean): number[] {
  const indexes = (some: Column[]): number[] => some.map(({ index }) => index);
  const identified = columns.filter((column) => column.identified);
  // Other columns of addresses lead to the library's own catalog, say.
  const ours = identified.filter(({ known }) => known > 0);
  if (ours.length > 0) return indexes(titled ? ours : identified);
  // A local record number may equal an authority's by chance.
  const possible = columns.filter(({ isOfRecords }) => !isOfRecords);
  // An id says more than the heading beside it.
  const weight = ({ known, words, numbered }: Column): number =>
    known * (WORDS.identifier.test(words) ? 3 : numbered ? 1.5 : 1);
  const best = possible.toSorted((a, b) => weight(b) - weight(a))[0];
  const authorities = identified.filter(({ isOfRecords }) => !isOfRecords);
  if (authorities.length > 0 && (!best?.known || authorities.some(({ words }) => AUTHORITY_TITLE.test(words))))
    return indexes(authorities);
  if (best?.known) return [best.index];
  const byTitle =
    possible.find(({ words }) => WORDS.identifier.test(words)) ?? possible.find(({ words }) => WORDS.label.test(words));
  return byTitle ? [byTitle.index] : columns.length === 1 ? indexes(columns) : [];
}

function sameTitle(a: string, b: string): boolean {
  return a.trim().toLowerCase().normalize() === b.toLowerCase().normalize();
}

function namedColumn(
  option: string,
  name: string | undefined,
  header: Row | undefined,
  width: number,
  place: string,
): number | undefined {
  if (name === undefined) return undefined;
  const byTitle = header?.cells.findIndex((cell) => sameTitle(name, cell)) ?? -1;
  const index = byTitle >= 0 ? byTitle : /^[a-z]$/i.test(name) ? parseInt(name, 36) - 10 : Number(name) - 1;
  if (Number.isInteger(index) && index >= 0 && index < width) return index;
  const titles = header ? `Its columns are: ${header.cells.filter(Boolean).join(", ")}` : "Give its letter or number";
  throw new ColumnProblem(`--${option}: ${place} has no column “${name}”. ${titles}.`);
}
