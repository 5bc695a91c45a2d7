import { lineOf, type Solution, TRIPLE } from "../rdf/solutions.js";
import { Refusal, Transient } from "./retry.js";

/** Rows that are asked for at once. A server may give fewer. */
export const PAGE_ROWS = 10_000;

/** A graph that answers queries. */
export interface Endpoint {
  name: string;
  select(projection: string, pattern: string, modifiers?: string): Promise<Solution[]>;
}

export async function countOf(endpoint: Endpoint, pattern: string): Promise<number> {
  const [solution] = await endpoint.select("(COUNT(*) AS ?n)", pattern);
  const count = Number(solution?.n?.value);
  if (!Number.isInteger(count)) throw new Refusal(`${endpoint.name} gave no number when asked to count.`);
  return count;
}

/** How far a walk through the rows of a pattern has come. */
export interface Position {
  /** How many rows there were when it began. */
  total: number;
  rows: number;
  /** The last row so far. */
  anchor?: string;
  sorted: boolean;
}

/** The rows are no longer where they were: the data has changed, or the store has no steady order. */
export class Shifted extends Transient {
  constructor({ name }: Endpoint) {
    super(`The rows at ${name} shifted between pages, as they do while its data changes.`);
  }
}

/** The store's own order is much the quicker, and steady in nearly all. Where it shifts, as Virtuoso's can, sorting is sure. */
export function inSteadyOrder<T>(walk: (sorted: boolean) => Promise<T>): Promise<T> {
  return walk(false).catch((error: unknown) => (error instanceof Shifted ? walk(true) : Promise.reject(error)));
}

/**
 * The triples that match a pattern, page by page, from a position that is moved along. Nothing rests on a page being
 * full: the walk ends at the number of rows that was counted. Each page repeats the last row of the one before, which
 * shows that no row has slipped across the boundary.
 */
export async function* pagesOf(
  endpoint: Endpoint,
  pattern: string,
  at: Position,
  toLine: (solution: Solution) => string = lineOf,
): AsyncGenerator<string[]> {
  // Virtuoso refuses to sort past 10,000 rows, unless the sorting is in a subquery.
  const where = at.sorted ? `{ SELECT ?s ?p ?o WHERE { ${pattern} } ORDER BY ?s ?p ?o STR(?o) LANG(?o) }` : pattern;
  const isPaged = at.rows > 0;
  let pages = 0;
  while (at.rows < at.total) {
    const overlap = at.rows > 0 ? 1 : 0;
    const page = await endpoint.select(TRIPLE, where, `LIMIT ${PAGE_ROWS} OFFSET ${at.rows - overlap}`);
    const lines = page.map((solution) => toLine(solution));
    if ((overlap && lines.shift() !== at.anchor) || lines.length === 0) throw new Shifted(endpoint);
    Object.assign(at, { rows: at.rows + lines.length, anchor: lines.at(-1) });
    pages++;
    yield lines;
  }
  if (at.rows !== at.total || ((isPaged || pages > 1) && (await countOf(endpoint, pattern)) !== at.total))
    throw new Shifted(endpoint);
}
