/* Most lines of a dump are canonical already. Patterns recognise those at a fraction of a parser's cost. */
import { isUtf8 } from "node:buffer";
import { GENID_PATH } from "../blank/skolem.js";
import type { RawEntity } from "../description.js";
import { XSD_STRING } from "../terms.js";
import { CLEAN_IRI, LANGUAGE, TAGGED_TYPES } from "./factory.js";

/** Neighbouring lines with one subject and no blank node. */
export interface Run extends RawEntity {
  lines: number;
}

const IRI = `<${CLEAN_IRI}>`;
const NODE = `(?:${IRI}|_:\\w[\\w-]*)`;
const PLAIN = /[^"\\\x00-\x1f\x7f\ufffe\uffff]*/.source;
const STRING = `"${PLAIN}(?:\\\\["\\\\btnfr]${PLAIN})*"`;
const DATATYPE = `(?!<(?:${[XSD_STRING, ...TAGGED_TYPES].join("|")})>)${IRI}`;
const LITERAL = `${STRING}(?:@${LANGUAGE}(?:--ltr|--rtl)?|\\^\\^${DATATYPE})?`;
const TRIPLE = `${NODE} ${IRI} (?:${NODE}|${LITERAL})`;
const CANONICAL_TRIPLE = new RegExp(`^${TRIPLE} \\.$`);
const CANONICAL_QUAD = new RegExp(`^(${TRIPLE}) ${NODE} \\.$`);
const AFTER_SUBJECT = ` ${IRI} (?:${IRI}|${LITERAL}) \\.\\n`;
const RUN = new RegExp(`(${IRI})${AFTER_SUBJECT}(?:\\1${AFTER_SUBJECT})*`, "y");
const STRING_TYPE = /"\^\^<http:\/\/www\.w3\.org\/2001\/XMLSchema#string>(?= [^"]*$)/;
/** An escaped backslash is matched too, so that a `u` after it is left alone. */
const ESCAPE = /\\(?:u[\da-fA-F]{4}|\\)/g;
/** Longer text could exhaust the regular expression's stack. */
const LONGEST_MATCHED = 100_000;
/** What the patterns cannot see in bytes: named blank nodes, and U+FFFE and U+FFFF, which are escaped. */
const NOT_IN_RUNS = [GENID_PATH, "\xef\xbf\xbe", "\xef\xbf\xbf"];

/** The canonical form of a line that is canonical or nearly so, and "" for any other. */
export function plainTriple(line: string): string {
  if (line.length > LONGEST_MATCHED) return "";
  if (CANONICAL_TRIPLE.test(line)) return line;
  const plain = respelled(line);
  return plain !== line && CANONICAL_TRIPLE.test(plain) ? plain : "";
}

/** The same for a line with a graph name, which is dropped. */
export function plainQuad(line: string): string {
  const quad = line.length <= LONGEST_MATCHED && CANONICAL_QUAD.exec(respelled(line));
  return quad ? `${quad[1]} .` : "";
}

/** Undoes the two habits that would send much of some dumps to the parser: `xsd:string`, and escaping all but ASCII. */
function respelled(line: string): string {
  const untyped = line.replace(STRING_TYPE, '"');
  if (!untyped.includes("\\u")) return untyped;
  return untyped.replace(ESCAPE, (escape) => {
    const code = parseInt(escape.slice(2), 16);
    return code >= 0x80 && code < 0xd800 ? String.fromCharCode(code) : escape;
  });
}

/**
 * Takes the runs out of any piece of a file, without decoding them. It gives what is left, the lines cut at either end
 * included, with an empty line for each one taken, so that line numbers hold.
 */
export function withoutRuns(piece: Uint8Array, take: (run: Run) => void): Uint8Array {
  const bytes = Buffer.from(piece.buffer, piece.byteOffset, piece.length);
  let left = "";
  for (let start = 0; start < bytes.length; start += LONGEST_MATCHED)
    left += sift(bytes.subarray(start, start + LONGEST_MATCHED), take);
  return Buffer.from(left, "latin1");
}

/** In Latin-1, each character stands for one byte. */
function sift(bytes: Buffer, take: (run: Run) => void): string {
  const text = bytes.toString("latin1");
  const [first, end] = [text.indexOf("\n") + 1, text.lastIndexOf("\n") + 1];
  if (!isUtf8(bytes.subarray(first, end)) || NOT_IN_RUNS.some((part) => text.includes(part))) return text;
  let [left, leftFrom] = ["", 0];
  for (let start = first; start < end;) {
    RUN.lastIndex = start;
    if (!RUN.test(text)) {
      start = text.indexOf("\n", start) + 1;
      continue;
    }
    const runEnd = RUN.lastIndex;
    let lines = 0;
    for (let at = start; at < runEnd; at = text.indexOf("\n", at) + 1) lines++;
    take({
      iri: bytes.toString("utf8", start + 1, text.indexOf(">", start)),
      bytes: bytes.subarray(start, runEnd),
      lines,
    });
    left += text.slice(leftFrom, start) + "\n".repeat(lines);
    start = leftFrom = runEnd;
  }
  return left + text.slice(leftFrom);
}
