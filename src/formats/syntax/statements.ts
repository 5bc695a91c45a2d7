import { type Curie, expand, named } from "../../rdf/namespaces.js";
import { iriTerm, literalTerm, toLine } from "../../rdf/terms.js";

/** Terms by predicate. What is undefined gives no triple. */
export type Properties = Partial<Record<Curie, string | undefined | (string | undefined)[]>>;

const predicates = new Map<string, string>();

/** Canonical lines about one IRI. */
export function about(iri: string, properties: Properties): string[] {
  const subject = iriTerm(iri);
  const lines: string[] = [];
  for (const curie of Object.keys(properties) as Curie[]) {
    if (!predicates.has(curie)) predicates.set(curie, named(curie));
    const objects = properties[curie];
    for (const object of Array.isArray(objects) ? objects : [objects])
      if (object !== undefined) lines.push(toLine(subject, predicates.get(curie)!, object));
  }
  return lines;
}

export function link(iri: string | undefined): string | undefined {
  return iri ? iriTerm(iri) : undefined;
}

export function text(value: string | null | undefined): string | undefined {
  return value ? literalTerm(value) : undefined;
}

const [INTEGER, DATE_TIME] = [expand("xsd:integer"), expand("xsd:dateTime")];

export function integer(value: number | undefined): string | undefined {
  return value === undefined ? undefined : `"${value}"^^<${INTEGER}>`;
}

export function dateTime(value: Date | null | undefined): string | undefined {
  return value ? `"${value.toISOString()}"^^<${DATE_TIME}>` : undefined;
}
