/*
 * Tracings holds RDF as text. A triple is its canonical N-Triples line (RDF 1.2) without the line end, and a term is
 * its part of that line, so equal text means an equal triple.
 */

export const XSD_STRING = "http://www.w3.org/2001/XMLSchema#string";

export type Triple = [subject: string, predicate: string, object: string];

export interface Literal {
  value: string;
  /** Lower case, with any base direction after `--`. Empty when there is none. */
  language: string;
  /** Empty for plain and language-tagged strings. */
  datatype: string;
}

const NOT_IN_IRI = /[\x00-\x20<>"{}|^`\\]/g;
const SCHEME = /^[a-z][a-z0-9+.-]*:/i;
const NOT_IN_LITERAL = /["\\\x00-\x1f\x7f\ufffe\uffff]/;
const ALL_NOT_IN_LITERAL = new RegExp(NOT_IN_LITERAL, "g");
const ESCAPES: Record<string, string> = {
  '"': '\\"',
  "\\": "\\\\",
  "\b": "\\b",
  "\t": "\\t",
  "\n": "\\n",
  "\f": "\\f",
  "\r": "\\r",
};

function hex(character: string, digits: number): string {
  return character.charCodeAt(0).toString(16).toUpperCase().padStart(digits, "0");
}

/** Percent-encodes the characters that N-Triples cannot carry in an IRI. */
export function encodeIri(iri: string): string {
  return iri.replace(NOT_IN_IRI, (character) => `%${hex(character, 2)}`);
}

export function isAbsoluteIri(iri: string): boolean {
  return SCHEME.test(iri);
}

export function iriTerm(iri: string): string {
  return `<${encodeIri(iri)}>`;
}

function escaped(value: string): string {
  return value.replace(ALL_NOT_IN_LITERAL, (character) => ESCAPES[character] ?? `\\u${hex(character, 4)}`);
}

export function literalTerm(value: string, language = "", datatype = ""): string {
  const quoted = `"${NOT_IN_LITERAL.test(value) ? escaped(value) : value}"`;
  if (language) return `${quoted}@${language.toLowerCase()}`;
  return datatype && datatype !== XSD_STRING ? `${quoted}^^${iriTerm(datatype)}` : quoted;
}

export function isIri(term: string): boolean {
  return term[0] === "<";
}

export function isBlank(term: string): boolean {
  return term[0] === "_";
}

export function isLiteral(term: string): boolean {
  return term[0] === '"';
}

export function iriOf(term: string): string {
  return term.slice(1, -1);
}

export function literalOf(term: string): Literal {
  const end = term.lastIndexOf('"');
  const text = term.slice(1, end);
  return {
    // The canonical escapes are a subset of JSON's.
    value: text.includes("\\") ? (JSON.parse(`"${text}"`) as string) : text,
    language: term[end + 1] === "@" ? term.slice(end + 2) : "",
    datatype: term[end + 1] === "^" ? term.slice(end + 4, -1) : "",
  };
}

export function toLine(subject: string, predicate: string, object: string): string {
  return `${subject} ${predicate} ${object} .`;
}

export function toTriple(line: string): Triple {
  const first = line.indexOf(" ");
  const second = line.indexOf(" ", first + 1);
  return [line.slice(0, first), line.slice(first + 1, second), line.slice(second + 1, -2)];
}

export function subjectOf(line: string): string {
  return line.slice(0, line.indexOf(" "));
}

export function objectOf(line: string): string {
  return line.slice(line.indexOf(" ", line.indexOf(" ") + 1) + 1, -2);
}

/** The N-Quads line of a triple in the graph that a term names, if any. */
export function inGraph(line: string, graph: string | undefined): string {
  return graph ? `${line.slice(0, -1)}${graph} .` : line;
}
