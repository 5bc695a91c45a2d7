import { limits } from "../../base/limits.js";
import { isBlank, toLine, toTriple } from "../terms.js";
import { plainQuad, plainTriple, withoutRuns } from "./canonical.js";
import { LineFactory } from "./factory.js";
import type { ReadOptions } from "./options.js";
import type { Source } from "./source.js";
import { splitLines } from "./split.js";

/** Reads N-Triples or N-Quads. Only the lines that are not canonical already are parsed. */
export async function* readNTriples(source: Source, options: ReadOptions): AsyncGenerator<string[]> {
  const factory = new LineFactory(options);
  const { onRun } = options;
  const sieve = onRun && ((piece: Uint8Array): Uint8Array => withoutRuns(piece, onRun));
  for await (const { first, lines } of splitLines(source, limits.lineLength, sieve)) {
    const triples = lines.map((line) => passThrough(line, options, factory));
    if (lines.some((line, index) => line && !triples[index])) {
      const { N3Reader } = await import("./n3.js");
      const reader = new N3Reader({ name: source.name, firstLine: first }, options, factory, (triple, line) => {
        triples[line - 1] = triple;
      });
      // Empty lines stand in for the finished ones, which keeps the line numbers.
      // Files that were joined into one bring their byte-order marks along.
      reader.write(lines.map((line, index) => (triples[index] ? "" : line.replace(/^\ufeff/, ""))).join("\n"));
      reader.end();
    }
    yield triples.filter(Boolean);
  }
}

/** The line's triple, or "" when it takes a parser to tell. */
function passThrough(line: string, options: ReadOptions, factory: LineFactory): string {
  if (!line || options.onQuad) return "";
  const triple = plainTriple(line);
  if (triple) return scoped(triple, factory);
  const quad = options.syntax === "nquads" && plainQuad(line);
  if (!quad) return "";
  options.tally.droppedGraphNames++;
  return scoped(quad, factory);
}

function scoped(line: string, factory: LineFactory): string {
  if (!line.includes("_:")) return line;
  const scope = (term: string): string => (isBlank(term) ? factory.blankNode(term.slice(2)).value : term);
  const [subject, predicate, object] = toTriple(line);
  return toLine(scope(subject), predicate, scope(object));
}
