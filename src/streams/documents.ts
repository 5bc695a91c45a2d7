import { rdfWriters, toJsonLdNodes } from "../formats/syntax/rdf-syntaxes.js";
import { type Curie, expand, named } from "../rdf/namespaces.js";
import { inGraph, iriTerm, literalTerm, toLine } from "../rdf/terms.js";
import { type Element, GENERATED_AT, timeTerm } from "./element.js";

/** JSON-LD comes first: LDN makes it the default. */
export const STREAM_TYPES = [...Object.keys(rdfWriters), "application/trig", "application/n-quads"];

/** Each term of our documents: its IRI, and what its values are. */
const TERMS = {
  inbox: ["ldp:inbox", "@id"],
  contains: ["ldp:contains", "@id"],
  input: ["rsp:input", "@id"],
  output: ["rsp:output", "@id"],
  dataset: ["dct:source", "@id"],
  query: ["prov:wasGeneratedBy", "@id"],
  next: ["as:next", "@id"],
  prev: ["as:prev", "@id"],
  keep: ["tracings:keep", expand("xsd:duration")],
  lateness: ["tracings:lateness", expand("xsd:duration")],
  failure: ["tracings:failure", undefined],
  generatedAtTime: ["prov:generatedAtTime", expand("xsd:dateTime")],
} as const satisfies Record<string, [Curie, string | undefined]>;

type Term = keyof typeof TERMS;

export interface Resource extends Partial<Record<Term, string | string[]>> {
  iri: string;
  type: Curie;
}

function withContext(terms: Term[], node: object): string {
  const definitions = terms.map((term) => [term, { "@id": expand(TERMS[term][0]), "@type": TERMS[term][1] }]);
  return JSON.stringify({ "@context": Object.fromEntries(definitions), ...node });
}

function toNode({ iri, time, lines, about }: Element): object {
  const included = about.length > 0 ? toJsonLdNodes(about) : undefined;
  return { "@id": iri, generatedAtTime: time.toISOString(), "@graph": toJsonLdNodes(lines), "@included": included };
}

function stamp({ iri, time }: Element): string {
  return toLine(`<${iri}>`, GENERATED_AT, timeTerm(time));
}

/** For the two syntaxes of text that have graphs. */
function withGraphs(type: string, outside: string[], elements: Element[]): string | undefined {
  if (type !== "application/trig" && type !== "application/n-quads") return undefined;
  const graph = ({ iri, lines }: Element): string[] =>
    type === "application/trig" ? [`<${iri}> {`, ...lines, "}"] : lines.map((line) => inGraph(line, `<${iri}>`));
  return `${[...outside, ...elements.flatMap((each) => [stamp(each), ...each.about, ...graph(each)])].join("\n")}\n`;
}

/** A syntax without graphs gets the triples and the time side by side. */
export function writeElement(type: string, element: Element): string {
  if (type.endsWith("json")) return withContext(["generatedAtTime"], toNode(element));
  return (
    withGraphs(type, [], [element]) ?? rdfWriters[type]!.write([stamp(element), ...element.about, ...element.lines])
  );
}

/** A stream or a container. Its `elements` come with their graphs where the syntax can keep them apart. */
export function writeResource(type: string, { iri, type: kind, ...given }: Resource, elements?: Element[]): string {
  const members = elements ? { ...given, contains: elements.map((element) => element.iri) } : given;
  const terms = (Object.keys(members) as Term[]).filter((term) => members[term] !== undefined);
  if (type.endsWith("json")) {
    const node = { "@id": iri, "@type": expand(kind), ...members, ...(elements && { contains: elements.map(toNode) }) };
    return withContext(elements ? [...terms, "generatedAtTime"] : terms, node);
  }
  const lines = terms.flatMap((term) => {
    const [predicate, range] = TERMS[term];
    const toTerm = (value: string): string => (range === "@id" ? iriTerm(value) : literalTerm(value, "", range));
    return [members[term]!].flat().map((value) => toLine(iriTerm(iri), named(predicate), toTerm(value)));
  });
  lines.unshift(toLine(iriTerm(iri), named("rdf:type"), named(kind)));
  return withGraphs(type, lines, elements ?? []) ?? rdfWriters[type]!.write(lines.concat(elements?.map(stamp) ?? []));
}
