import { type Facts, factsOf } from "../../authority/facts.js";
import { hasHeading } from "../../authority/headings.js";
import type { Lexicon } from "../../authority/lexicon.js";
import { isBare } from "../../authority/stubs.js";
import { addTo } from "../../base/collections.js";
import { FALLBACK_GENID_BASE, GENID_PATH } from "../../rdf/blank/skolem.js";
import type { Entity } from "../../rdf/description.js";
import { named } from "../../rdf/namespaces.js";
import { iriOf, isBlank, isIri, objectOf, subjectOf, toTriple } from "../../rdf/terms.js";
import { keyOf, withoutFragment } from "../feeds/notice.js";

const TOPICS = new Set([
  named("foaf:primaryTopic"),
  named("schema:mainEntity"),
  named("sdo:mainEntity"),
  "<https://id.kb.se/vocab/mainEntity>",
]);
const OTHER_LABELS = new Set([named("skosxl:altLabel"), named("skosxl:hiddenLabel")]);
const EXTENSION = /(\.(madsrdf|skos))?\.(rdf|xml|nt|ttl|n3|json|jsonld|html)$/;

/** The label entities that a description links to. They have IRIs, but are published in its record alone. */
export function labelsOf(lines: string[], lexicon: Lexicon): string[] {
  return lines
    .map(toTriple)
    .filter(([, predicate]) => OTHER_LABELS.has(predicate) || lexicon.meanings.get(predicate)?.role === "labelLinks")
    .flatMap(([, , object]) => (isIri(object) && !isNode(object) ? iriOf(object) : []));
}

/** Whether an address looks like a file's or a folder's, and not like an entity's. */
export function isDocumentAddress(address: string): boolean {
  return /[/#]$/.test(address) || EXTENSION.test(address);
}

function isNode(term: string): boolean {
  return isBlank(term) || (isIri(term) && term.includes(GENID_PATH));
}

/** What was fetched for a record: its own entity, among the stubs of those that it links to. */
export class RecordDocument {
  private readonly bySubject = new Map<string, string[]>();

  constructor(
    private readonly lines: string[],
    private readonly lexicon: Lexicon,
  ) {
    for (const line of lines) addTo(this.bySubject, subjectOf(line), line);
  }

  /** The IRI as the document writes it, under either scheme, if it describes it. */
  described(iri: string): string | undefined {
    const forms = [iri, keyOf(iri), iri.replace(/^http:/, "https:")];
    // An address has lost the characters that an IRI may keep.
    const decoded = forms.map((form) => form.replace(/(%[89a-f][\da-f])+/gi, decodedIfPossible));
    return [...forms, ...decoded].find((form) => this.bySubject.has(`<${form}>`));
  }

  topicsOf(page: string): string[] {
    return (this.bySubject.get(`<${this.described(page)}>`) ?? [])
      .map(toTriple)
      .filter(([, predicate, object]) => TOPICS.has(predicate) && isIri(object) && this.bySubject.has(object))
      .map(([, , object]) => iriOf(object));
  }

  /** The entities that a document at this address is about. */
  entitiesAt(url: string): string[] {
    const address = withoutFragment(url);
    const topics = this.topicsOf(address);
    if (topics.length > 0) return topics;
    const thing = address.replace(EXTENSION, "");
    return [this.described(thing) ?? this.described(address) ?? [], this.fragmentsOf(address, thing)].flat();
  }

  fragmentsOf(...addresses: string[]): string[] {
    const starts = addresses.map((address) => `${keyOf(withoutFragment(address))}#`);
    const subjects = [...this.bySubject.keys()].filter(isIri).map(iriOf);
    return subjects.filter((iri) => starts.some((start) => keyOf(iri).startsWith(start)));
  }

  /** An entity's triples, and those of the blank nodes under it. */
  linesOf(iri: string): string[] {
    const reached = new Set([`<${iri}>`]);
    const found: string[] = [];
    for (const term of reached) {
      for (const line of this.bySubject.get(term) ?? []) {
        found.push(line);
        if (isNode(objectOf(line))) reached.add(objectOf(line));
      }
    }
    return found;
  }

  /** These entities with their labels, by IRI. */
  own(entities: string[]): Map<string, string[]> {
    const labels = entities.flatMap((iri) => labelsOf(this.linesOf(iri), this.lexicon));
    const all = [...entities, ...labels.filter((iri) => this.bySubject.has(`<${iri}>`))];
    return new Map(all.map((iri) => [iri, this.linesOf(iri)]));
  }

  factsOf(iri: string): Facts {
    return factsOf(this.entity(iri), this.lexicon, FALLBACK_GENID_BASE);
  }

  /** Whether this is the record of `other`, which says something of `iri` on the side. */
  isRecordOf(other: string, iri: string): boolean {
    return this.linesOf(other).length > this.linesOf(iri).length && hasHeading(this.factsOf(other).headings);
  }

  /** Whether `iri` is no more than named, beside a fuller entity of its kind. */
  isStubBeside(other: string, iri: string): boolean {
    const { classes } = this.factsOf(iri);
    const isAlike = this.factsOf(other).classes.some((each) => classes.includes(each));
    return isAlike && isBare(this.entity(iri), this.lexicon) && this.isRecordOf(other, iri);
  }

  /** Every IRI that it describes or links to. */
  links(): string[] {
    const terms = new Set([...this.bySubject.keys(), ...this.lines.map(objectOf)]);
    return [...terms].filter((term) => isIri(term) && !isNode(term)).map(iriOf);
  }

  private entity(iri: string): Entity {
    return { iri, description: this.linesOf(iri).join("\n") };
  }
}

function decodedIfPossible(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}
