import { limits } from "../base/limits.js";
import { iriOfTerm, lineOfTerms, tokensOf } from "./patch-terms.js";
import type { PatchHeader } from "./patch.js";
import { excerpt, problemAt } from "./read/failure.js";
import { plainTriple } from "./read/canonical.js";
import type { Source } from "./read/source.js";
import { splitLines } from "./read/split.js";

/** A triple to add or delete, as a canonical line. Blank nodes keep their labels. */
export type PatchRow = [code: "A" | "D", line: string];

/** The header comes first, once. Rows count only when a `commit` follows them, and an `abort` takes them back. */
export type PatchPart =
  { type: "header"; header: PatchHeader } | { type: "rows"; rows: PatchRow[] } | { type: "commit" } | { type: "abort" };

export interface PatchOptions {
  /** Takes rows outside `TX` and `TC` as committed. Such a patch cannot be told from one that was cut off. */
  allowBareRows?: boolean;
  /** Applies the rules of a patch log too: there is an `id`, and `prev` is another. */
  fromLog?: boolean;
}

export interface Patch {
  header: PatchHeader;
  rows: PatchRow[];
}

/** A code and a quad. */
const LONGEST_ROW = 5;

/** A whole RDF Patch: its committed rows, in order. */
export async function parsePatch(source: Source, options: PatchOptions = {}): Promise<Patch> {
  const patch: Patch = { header: {}, rows: [] };
  let committed = 0;
  for await (const part of readPatch(source, options)) {
    if (part.type === "header") patch.header = part.header;
    else if (part.type === "rows") for (const row of part.rows) patch.rows.push(row);
    else if (part.type === "commit") committed = patch.rows.length;
    else patch.rows.length = committed;
  }
  return patch;
}

/** Applies a patch to a set of canonical lines. Adding one that is there, or deleting one that is not, does nothing. */
export function applyPatch(lines: Set<string>, { rows }: Patch): void {
  for (const [code, line] of rows) {
    if (code === "A") lines.add(line);
    else lines.delete(line);
  }
}

/** Reads RDF Patch as it arrives. It fails at the first malformed row, and at the end if the patch was cut off. */
export async function* readPatch(source: Source, options: PatchOptions = {}): AsyncGenerator<PatchPart> {
  const parser = new PatchParser(options);
  let number = 0;
  const placed = (step: () => void): PatchPart[] => {
    try {
      step();
      return parser.parts.splice(0);
    } catch (error) {
      throw problemAt(source.name, number, error);
    }
  };
  for await (const { lines } of splitLines(source, limits.lineLength)) {
    yield* placed(() => {
      for (const line of lines) {
        number++;
        parser.read(line);
      }
    });
  }
  yield* placed(() => parser.end());
}

class PatchParser {
  readonly parts: PatchPart[] = [];
  private readonly header: PatchHeader = {};
  private state: "header" | "transaction" | "bare" | "between" = "header";
  /** The tokens of a row whose dot has not come yet: a row may span lines. */
  private row: string[] = [];

  constructor(private readonly options: PatchOptions) {}

  read(line: string): void {
    const code = line[0];
    if ((code === "A" || code === "D") && line[1] === " " && this.row.length === 0) {
      const triple = plainTriple(line.slice(2));
      if (triple) return this.change(code, triple);
    }
    for (const token of tokensOf(line)) {
      if (token === ".") this.take(this.row.splice(0));
      else if (this.row.push(token) > LONGEST_ROW) throw new Error('A row lacks the "." that closes it.');
    }
  }

  end(): void {
    if (this.row.length > 0) throw new Error("The patch is cut off in the middle of a row.");
    if (this.state === "transaction" || (this.state === "header" && !this.options.allowBareRows)) {
      throw new Error("The patch is cut off: it ends before TC.");
    }
    this.moveTo("between");
  }

  private take([code = ".", ...terms]: string[]): void {
    if (code === "A" || code === "D") return this.change(code, lineOfTerms(terms));
    if (code === "H") return this.takeHeader(terms);
    if (code === "PA" || code === "PD") {
      // Prefixes belong to the target's settings. They never abbreviate a term.
      if (terms.length < (code === "PA" ? 2 : 1)) throw new Error(`The ${code} row is incomplete.`);
      return;
    }
    if (!["TX", "TB", "TC", "TA", "Z"].includes(code)) throw new Error(`“${excerpt(code)}” is not an RDF Patch code.`);
    if (terms.length > 0) throw new Error(`${code} takes no terms.`);
    if (code === "Z") return;
    if (code === "TX" || code === "TB") {
      if (this.state === "transaction") throw new Error("A transaction begins inside another.");
      return this.moveTo("transaction");
    }
    if (this.state !== "transaction") throw new Error(`${code} has no TX before it.`);
    this.parts.push({ type: code === "TC" ? "commit" : "abort" });
    this.moveTo("between");
  }

  private takeHeader(terms: string[]): void {
    if (this.state !== "header") throw new Error("Headers come before the first TX.");
    if (terms.length !== 2) throw new Error("An H row has a key and one term.");
    const key = terms[0]!.toLowerCase().replace(/^previous$/, "prev");
    if (key !== "id" && key !== "prev") return;
    if (this.header[key]) throw new Error(`The patch has a second “${key}” header.`);
    this.header[key] = iriOfTerm(terms[1]!);
  }

  private change(code: PatchRow[0], line: string): void {
    if (this.state !== "transaction") {
      if (!this.options.allowBareRows)
        throw new Error('The row is outside a transaction. Put it between "TX ." and "TC .".');
      if (this.state !== "bare") this.moveTo("bare");
    }
    const last = this.parts.at(-1);
    if (last?.type === "rows") last.rows.push([code, line]);
    else this.parts.push({ type: "rows", rows: [[code, line]] });
  }

  private moveTo(state: PatchParser["state"]): void {
    if (this.state === "header") {
      const { id, prev } = this.header;
      if (this.options.fromLog && !id) throw new Error('A patch in a log needs an "H id" row.');
      if (this.options.fromLog && id === prev) throw new Error("The patch names itself as the one before it.");
      this.parts.push({ type: "header", header: this.header });
    }
    if (this.state === "bare") this.parts.push({ type: "commit" });
    this.state = state;
  }
}
