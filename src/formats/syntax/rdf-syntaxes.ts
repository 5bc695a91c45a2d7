import { addTo } from "../../base/collections.js";
import { Problem } from "../../base/problem.js";
import { named, namespaces } from "../../rdf/namespaces.js";
import { iriOf, isIri, literalOf, toTriple } from "../../rdf/terms.js";
import { escapeMarkup } from "./markup.js";
import { fitsXml, XML_DECLARATION } from "./xml.js";

/** Objects by predicate, by subject. */
type Subjects = Map<string, Map<string, string[]>>;

const TYPE = named("rdf:type");
const PREFIXES = new Map<string, string>(Object.entries(namespaces).map(([prefix, namespace]) => [namespace, prefix]));

function bySubject(lines: string[]): Subjects {
  const subjects: Subjects = new Map();
  for (const [subject, predicate, object] of lines.map(toTriple)) {
    addTo(
      subjects.getOrInsertComputed(subject, () => new Map()),
      predicate,
      object,
    );
  }
  return subjects;
}

function toTurtle(lines: string[]): string {
  const used = new Set<string>();
  const short = (term: string): string => {
    const [, namespace = "", local] = /^<(.*[/#:])([a-z][\w-]*)>$/i.exec(term) ?? [];
    if (!PREFIXES.has(namespace)) return term;
    used.add(`@prefix ${PREFIXES.get(namespace)}: <${namespace}> .\n`);
    return `${PREFIXES.get(namespace)}:${local}`;
  };
  const blocks = [...bySubject(lines)].map(([subject, properties]) => {
    const rows = [...properties].map(
      ([predicate, objects]) =>
        `  ${predicate === TYPE ? "a" : short(predicate)} ${objects.map(short).join(",\n    ")}`,
    );
    return `\n${subject}\n${rows.join(" ;\n")} .\n`;
  });
  return [...used].sort().join("") + blocks.join("");
}

export function toJsonLdNodes(lines: string[]): object[] {
  const toValue = (term: string): object => {
    if (isIri(term)) return { "@id": iriOf(term) };
    const { value, language, datatype } = literalOf(term);
    const [tag, direction] = language.split("--");
    return { "@value": value, "@language": tag || undefined, "@direction": direction, "@type": datatype || undefined };
  };
  return [...bySubject(lines)].map(([subject, properties]) => {
    const members = [...properties].map(([predicate, objects]) => {
      return predicate === TYPE && objects.every(isIri)
        ? ["@type", objects.map(iriOf)]
        : [iriOf(predicate), objects.map(toValue)];
    });
    return Object.fromEntries([["@id", iriOf(subject)], ...members]) as object;
  });
}

function toExpandedJsonLd(lines: string[]): string {
  return JSON.stringify(toJsonLdNodes(lines));
}

function toRdfXml(lines: string[]): string {
  const blocks = [...bySubject(lines)].map(([subject, properties]) => {
    const rows = [...properties].flatMap(([predicate, objects]) =>
      objects.map((object) => `    ${propertyElement(iriOf(predicate), object)}\n`),
    );
    return `  <rdf:Description rdf:about="${escapeMarkup(iriOf(subject))}">\n${rows.join("")}  </rdf:Description>\n`;
  });
  const document = `${XML_DECLARATION}<rdf:RDF xmlns:rdf="${namespaces.rdf}">\n${blocks.join("")}</rdf:RDF>\n`;
  if (!fitsXml(document)) throw beyondXml("a control character");
  return document;
}

/** RDF/XML keeps these for itself. */
const SYNTAX_NAMES =
  /^(RDF|Description|ID|about|parseType|resource|nodeID|datatype|li|aboutEach|aboutEachPrefix|bagID)$/;

function propertyElement(predicate: string, object: string): string {
  const [, name] = /([\p{Ll}\p{Lu}\p{Lo}_][\p{Ll}\p{Lu}\p{Lo}\d_.-]*)$/u.exec(predicate.slice(-200)) ?? [];
  if (!name || (predicate === namespaces.rdf + name && SYNTAX_NAMES.test(name)))
    throw beyondXml(`the predicate <${predicate}>`);
  const start = `<${name} xmlns="${escapeMarkup(predicate.slice(0, -name.length))}"`;
  if (isIri(object)) return `${start} rdf:resource="${escapeMarkup(iriOf(object))}"/>`;
  const { value, language, datatype } = literalOf(object);
  if (language.includes("--")) throw beyondXml("a base direction");
  const attribute = language ? ` xml:lang="${language}"` : datatype ? ` rdf:datatype="${escapeMarkup(datatype)}"` : "";
  return `${start}${attribute}>${escapeMarkup(value)}</${name}>`;
}

function beyondXml(cause: string): Problem {
  return new Problem(
    `RDF/XML cannot carry ${cause}, which this description holds. Ask for Turtle, N-Triples or JSON-LD.`,
    406,
  );
}

export interface RdfWriter {
  format: string;
  write(lines: string[]): string;
}

/** By media type. The first is the default. */
export const rdfWriters: Record<string, RdfWriter> = {
  "application/ld+json": { format: "jsonld", write: toExpandedJsonLd },
  "application/json": { format: "json", write: toExpandedJsonLd },
  "text/turtle": { format: "turtle", write: toTurtle },
  "application/n-triples": { format: "ntriples", write: (lines) => `${lines.join("\n")}\n` },
  "application/rdf+xml": { format: "rdfxml", write: toRdfXml },
};
