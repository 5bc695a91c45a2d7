import { LineFactory, plainLabel } from "./read/factory.js";
import { excerpt } from "./read/failure.js";
import { N3Reader } from "./read/n3.js";
import { plainTriple } from "./read/canonical.js";
import { bareOptions } from "./read/options.js";
import { iriOf, isAbsoluteIri, isIri, toLine, toTriple } from "./terms.js";

/** N-Triples terms, and the bare numbers and booleans that Jena writes. Prefixed names are not part of the format. */
const TERM = /^(?:[<"]|_:.|[+-]?\.?\d[\d.eE+-]*$|true$|false$)/;
const BLANK = /^(?:_:(.+)|<_:(.+)>)$/;
const WORD = /[^\s<>"#]*[^\s<>"#.]/y;
const LITERAL_SUFFIX = /@[\w-]+|\^\^<[^<>]*>/y;

/** Splits one line of a patch into its codes, terms and dots, without the comment. */
export function tokensOf(line: string): string[] {
  const tokens: string[] = [];
  for (let at = 0; at < line.length && line[at] !== "#";) {
    const end = /\s/.test(line[at]!) ? at + 1 : endOfToken(line, at);
    if (end <= at) throw new Error(`“${excerpt(line.slice(at))}” is not a whole term.`);
    const token = line.slice(at, end).trim();
    if (token) tokens.push(token);
    at = end;
  }
  return tokens;
}

function endOfToken(line: string, at: number): number {
  if (line[at] === "<") return line.indexOf(">", at) + 1;
  if (line[at] === "." && !/\d/.test(line[at + 1] ?? "")) return at + 1;
  if (line[at] !== '"') return endOfMatch(WORD, line, at);
  let end = at + 1;
  while (end < line.length && line[end] !== '"') end += line[end] === "\\" ? 2 : 1;
  return end < line.length ? endOfMatch(LITERAL_SUFFIX, line, end + 1) : at;
}

function endOfMatch(pattern: RegExp, line: string, at: number): number {
  pattern.lastIndex = at;
  return pattern.test(line) ? pattern.lastIndex : at;
}

/** The canonical line for the terms of an `A` or `D` row. A graph name is dropped. */
export function lineOfTerms(terms: string[]): string {
  if (terms.length < 3 || terms.length > 4) throw new Error("An A or D row has three terms, or four with a graph.");
  for (const term of terms) {
    if (!TERM.test(term)) throw new Error(`“${excerpt(term)}” is not an N-Triples term. Write IRIs in full.`);
    const iri = BLANK.test(term) ? undefined : /(?:^|"\^\^)<([^<>"]*)>$/.exec(term)?.[1];
    if (iri !== undefined && !isAbsoluteIri(iri)) throw new Error(`The IRI <${excerpt(iri)}> is relative.`);
  }
  if (terms[3] && !/^[<_]/.test(terms[3])) throw new Error("A graph name is an IRI or a blank node.");

  // Labels name nodes in the store, so they go round the parser, which would rename them.
  const blanks = terms
    .map((term) => BLANK.exec(term))
    .map((match) => match && `_:${plainLabel(match[1] ?? match[2]!)}`);
  const written = `${[0, 1, 2].map((index) => (blanks[index] ? "_:b" : terms[index])).join(" ")} .`;
  const [subject, predicate, object] = toTriple(plainTriple(written) || parsed(written));
  return toLine(blanks[0] ?? subject, predicate, blanks[2] ?? object);
}

/** The IRI in a header row, checked like any other. */
export function iriOfTerm(term: string): string {
  if (!isIri(term) || BLANK.test(term)) throw new Error(`“${excerpt(term)}” is not an IRI.`);
  return iriOf(toTriple(lineOfTerms([term, term, term]))[0]);
}

function parsed(statement: string): string {
  const options = bareOptions("turtle");
  const lines: string[] = [];
  const reader = new N3Reader({ name: "", firstLine: 1 }, options, new LineFactory(options), (line) =>
    lines.push(line),
  );
  try {
    reader.write(statement);
    reader.end();
  } catch (error) {
    // The patch reader states the place.
    throw new Error((error as Error).message.replace(/^, line \d+: /, ""), { cause: error });
  }
  if (lines.length !== 1) throw new Error("An A or D row holds one triple.");
  return lines[0]!;
}
