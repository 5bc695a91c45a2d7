import { namespaces } from "../rdf/namespaces.js";
import type { Facet } from "../store/schema/log.js";

const DAY = new Intl.DateTimeFormat("en-GB", { dateStyle: "long", timeZone: "UTC" });
const SHORT_DAY = new Intl.DateTimeFormat("en-GB", { dateStyle: "medium", timeZone: "UTC" });

export function dayOf(instant: Date, short = false): string {
  return (short ? SHORT_DAY : DAY).format(instant);
}

export function isoDay(instant: Date): string {
  return instant.toISOString().slice(0, 10);
}

export function byteSize(bytes: number): string {
  const power = Math.min(3, Math.floor(Math.log10(bytes || 1) / 3));
  return `${Number((bytes / 1000 ** power).toPrecision(3))} ${["bytes", "kB", "MB", "GB"][power]}`;
}

export function clipped(text: string, most: number): string {
  return text.length > most ? `${text.slice(0, most - 1).toWellFormed()}…` : text;
}

const FATES: Record<string, string> = { Move: "Moved", Merge: "Merged", Split: "Split" };

/** Of a retired entity, what became of it. */
export function standingName({ status, announced }: Facet): string {
  if (status === "active") return "In use";
  return FATES[announced ?? ""] ?? (status === "deleted" ? "Deleted" : "Deprecated");
}

export function localName(iri: string): string {
  return iri.split(/[/#:]/).findLast(Boolean) ?? iri;
}

/** With its well-known prefix, if it has one. */
export function shortIri(iri: string): string {
  const [prefix, start] = Object.entries(namespaces).find(([, namespace]) => iri.startsWith(namespace)) ?? [];
  return start && iri !== start ? `${prefix}:${iri.slice(start.length)}` : iri;
}

const NAMES = new Map(
  Object.entries({
    "skos:prefLabel": "Heading",
    "skosxl:prefLabel": "Heading",
    "madsrdf:authoritativeLabel": "Heading",
    "skos:altLabel": "Variant",
    "skosxl:altLabel": "Variant",
    "skos:hiddenLabel": "Hidden variant",
    "dct:isReplacedBy": "Replaced by",
    "obo:IAO_0100001": "Replaced by",
    "obo:IAO_0000115": "Definition",
    "rdfs:subClassOf": "Subclass of",
    "rdfs:subPropertyOf": "Subproperty of",
    "identifiers:lccn": "LCCN",
    "bflc:marcKey": "Heading in MARC",
    "tracings:marc": "MARC record",
  }),
);

/** A property or class in words: `hasBroaderAuthority` is "Broader authority". */
export function termName(iri: string): string {
  const words = localName(iri)
    .replace(/^has(?=[A-Z])/, "")
    .replace(/(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])|_/g, " ")
    .replace(/ [A-Z](?=[a-z])/g, (start) => start.toLowerCase());
  return NAMES.get(shortIri(iri)) ?? clipped(words.charAt(0).toUpperCase() + words.slice(1), 100);
}

/** Classes in words. Those that are called alike also say whose they are. */
export function classNames(iris: string[]): Map<string, string> {
  const ownerOf = (iri: string): string => /^(?:https?:\/\/)?([^:/]*)/.exec(shortIri(iri))![1]!;
  return new Map(
    [...Map.groupBy(iris, termName)].flatMap(([name, alike]) =>
      alike.map((iri) => {
        const isOwnerEnough = alike.every((other) => other === iri || ownerOf(other) !== ownerOf(iri));
        return [iri, alike.length === 1 ? name : `${name} (${clipped(isOwnerEnough ? ownerOf(iri) : iri, 100)})`];
      }),
    ),
  );
}
