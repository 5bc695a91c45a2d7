import { limits } from "../base/limits.js";
import { linesIn } from "../base/lines.js";
import { Problem } from "../base/problem.js";
import { figure } from "../base/wording.js";
import { linesOf } from "./description.js";
import { excerpt, tooLong } from "./read/failure.js";
import { isLiteral, subjectOf, toTriple } from "./terms.js";

export function checkEntitySize(subject: string, triples: number, description: string): void {
  // Counting bytes takes a pass, and no character has more than three.
  checkSize(subject, triples, description.length * 3 > limits.entityBytes ? Buffer.byteLength(description) : 0);
  // The parsers check their terms, but SPARQL results and Atom's statements pass through none.
  if (description.length <= limits.iriLength) return;
  const long = linesOf(description).filter((line) => line.length > limits.iriLength);
  for (const term of long.flatMap(toTriple)) {
    const [what, most] = isLiteral(term) ? ["A literal", limits.literalLength] : ["An IRI", limits.iriLength];
    if (term.length - (isLiteral(term) ? 0 : "<>".length) > most) throw tooLong(`${what} of ${excerpt(subject)}`, most);
  }
}

function checkSize(subject: string, triples: number, bytes: number): void {
  const refuse = (limit: number, what: string): never => {
    throw new Problem(`${excerpt(subject)} is past the limit of ${figure(limit)} ${what} for one entity.`, 413);
  };
  if (triples > limits.entityTriples) refuse(limits.entityTriples, "triples");
  if (bytes > limits.entityBytes) refuse(limits.entityBytes, "bytes of N-Triples");
}

/**
 * For a grouper's large pieces. It drops repeated lines, since a bulk file may embed one stub in millions of records,
 * and refuses a group that is far too large long before it would be held whole.
 */
export function entityGuard(): (key: string, bytes: Buffer) => Buffer {
  const sizes = new Map<string, [triples: number, bytes: number]>();
  return (key, piece) => {
    const all = linesIn(piece);
    const lines = new Set(all);
    const kept = lines.size < all.length ? Buffer.from(`${[...lines].join("\n")}\n`) : piece;
    const [triples, bytes] = sizes.get(key) ?? [0, 0];
    sizes.set(key, [triples + lines.size, bytes + kept.length]);
    // Pieces may still repeat each other, as when a file holds everything twice.
    checkSize(subjectOf(all[0]!), (triples + lines.size) / 2, (bytes + kept.length) / 2);
    return kept;
  };
}
