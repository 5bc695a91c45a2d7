import { expand, named } from "../../rdf/namespaces.js";
import { iriTerm, literalTerm, toLine } from "../../rdf/terms.js";
import { headingKey } from "./heading-key.js";
import type { Iris } from "./iris.js";
import { labelOf, noteOf } from "./labels.js";
import {
  equivalent,
  headingTypes,
  matches,
  notes,
  numberTags,
  related,
  type Relation,
  relations,
  replacedBy,
} from "./mapping.js";
import { numbersOf, numberText, parseNumber } from "./numbers.js";
import { controlValue, type Field, isRetired, type MarcRecord, subfieldsOf, valuesIn, valuesOf } from "./record.js";
import { successorsOf } from "./successors.js";
import { marcKey, recordToText } from "./text.js";

/** A heading that a 5XX or 682 refers to without a usable $0. */
export interface Reference {
  /** The `headingKey` of that heading. */
  key: string;
  /** The term to link with once it is resolved. */
  predicate: string;
  /** The whole line to publish when it stays text. */
  otherwise: string;
}

// The terms that every record needs are made once.
const TYPE = named("rdf:type");
const ALT_LABEL = named("skos:altLabel");
const IDENTIFIER = named("dct:identifier");
const CONCEPT = named("skos:Concept");
const MARC = named("tracings:marc");
const MODIFIED = named("dct:modified");
const MODIFIED_BY = named("tracings:modifiedBy");
const PREF_LABEL = named("skos:prefLabel");
const MARC_KEY = named("bflc:marcKey");
const LCCN = named("identifiers:lccn");
const DATE_TIME = expand("xsd:dateTime");

/** 005 as an ISO instant, or "". MARC gives no time zone, so it is taken as UTC. */
export function modifiedOf(record: MarcRecord): string {
  const parts = /^(\d{4})(\d\d)(\d\d)(\d\d)(\d\d)(\d\d)(?:\.(\d{0,3}))?$/.exec(controlValue(record, "005") ?? "");
  if (!parts) return "";
  const [, year, month, day, hour, minute, second, fraction = ""] = parts;
  const instant = `${year}-${month}-${day}T${hour}:${minute}:${second}.${fraction.padEnd(3, "0")}Z`;
  // A day that its month lacks rolls over into the next.
  return new Date(instant).getUTCDate() === Number(day) ? instant : "";
}

export function isHeading({ tag }: Field): boolean {
  return tag[0] === "1" && headingTypes.has(tag.slice(1));
}

function typeOf(heading: Field): string | undefined {
  const isName = heading.tag < "130";
  if (isName && valuesOf(heading, "t").length > 0) return named("madsrdf:NameTitle");
  if (heading.tag === "100" && heading.data[0] === "3") return named("madsrdf:FamilyName");
  return headingTypes.get(heading.tag.slice(1));
}

function relationOf(field: Field): Relation {
  for (const { code, value } of subfieldsOf(field)) {
    if (!"wi4".includes(code)) continue;
    const relation = relations.get(code + (code === "w" ? value.charAt(0) : value.toLowerCase().replace(/ ?:$/, "")));
    if (relation) return relation;
  }
  return related;
}

/** Only these fields can refer to a heading by its text. */
function mayRefer({ tag }: Field): boolean {
  return tag[0] === "5" || tag === "682";
}

/** The triples of one record. Its heading and references are known at once, and the rest only when it is asked for. */
export class Description {
  readonly references = new Map<string, Reference>();
  /** The `headingKey` of its heading, while it is in use. */
  heading?: string;
  private readonly lines = new Set<string>();
  private readonly headingField?: Field;
  private readonly subject: string;

  constructor(
    private readonly iri: string,
    private readonly record: MarcRecord,
    private readonly iris: Iris,
    private readonly language: string,
    /** The agency of the record's bare numbers, known even where 003 and 040 are withheld. */
    private readonly home: string,
  ) {
    this.subject = iriTerm(iri);
    this.headingField = record.fields.find((field) => isHeading(field) && labelOf(field));
    if (this.headingField && !isRetired(record)) this.heading = headingKey(labelOf(this.headingField));
    for (const field of record.fields) if (mayRefer(field)) this.addField(field);
  }

  /** Distinct canonical lines, all with the record's IRI as their subject and without blank nodes. */
  allLines(): string[] {
    this.addAdministration();
    for (const field of this.record.fields) {
      if (field === this.headingField) this.addHeading(field);
      else if (!mayRefer(field)) this.addField(field);
    }
    return [...this.lines];
  }

  private addAdministration(): void {
    const { record } = this;
    this.add(TYPE, CONCEPT);
    this.addText(MARC, recordToText(record));
    if (isRetired(record)) this.add(named("owl:deprecated"), literalTerm("true", "", expand("xsd:boolean")));
    const modified = modifiedOf(record);
    if (modified) this.add(MODIFIED, literalTerm(modified, "", DATE_TIME));
    const agency = valuesIn(record, "040", "d").at(-1) ?? valuesIn(record, "040", "a")[0];
    this.addText(MODIFIED_BY, agency ?? valuesIn(record, "040", "c")[0]);
    const number = controlValue(record, "001");
    if (number) this.addText(IDENTIFIER, numberText(parseNumber(number, controlValue(record, "003") ?? "")));
  }

  private addHeading(field: Field): void {
    this.add(TYPE, typeOf(field));
    this.addText(PREF_LABEL, labelOf(field), this.language);
    this.addText(MARC_KEY, marcKey(field));
  }

  private addField(field: Field): void {
    const { tag } = field;
    const block = headingTypes.has(tag.slice(1)) ? tag[0] : "";
    // A multilingual file may repeat its 1XX, but SKOS allows one preferred label in a language.
    if (block === "1" || block === "4") this.addText(ALT_LABEL, labelOf(field), this.language);
    else if (block === "5") this.addTracing(field);
    else if (block === "7") this.addMapping(field);
    else if (numberTags.has(tag)) this.addNumbers(field);
    const note = notes.get(tag);
    if (note) this.addText(note, noteOf(field));
    // On a record that is still in use, a 682 only gives notice.
    if (tag === "682" && isRetired(this.record)) this.addSuccessors(field);
  }

  private addTracing(field: Field): void {
    // GND keeps dates, which are no headings, in 548.
    if (field.tag === "548" && valuesOf(field, "4")[0]?.startsWith("dat")) return;
    const target = this.iriOf(valuesOf(field, "0"), this.home);
    if (target) this.addLink(relationOf(field).link, target);
    else this.addReference(relationOf(field), labelOf(field));
  }

  private addMapping(field: Field): void {
    // A bare number here belongs to the other vocabulary.
    const target = this.iriOf(valuesOf(field, "0"), valuesOf(field, "2")[0] ?? "?");
    const match = valuesOf(field, "4").flatMap((code) => matches.get(code) ?? [])[0];
    if (target) this.addLink(match ?? equivalent.link, target);
    // 78X give the record's own heading in the form of a subdivision.
    else if (field.tag < "780") this.addText(equivalent.text, labelOf(field));
  }

  private addSuccessors(field: Field): void {
    const { iris, headings } = successorsOf(field, (number) => this.iriOf([number], this.home));
    for (const iri of iris) this.addLink(replacedBy.link, iri);
    for (const heading of headings) this.addReference(replacedBy, heading);
  }

  private addNumbers(field: Field): void {
    for (const number of numbersOf(field, "a")) {
      if (field.tag === "010") this.addText(LCCN, number.id);
      else if (number.agency === "uri")
        this.addLink(named("skos:exactMatch"), this.iris.ofNumbers([number], this.home));
      else this.addText(IDENTIFIER, numberText(number));
    }
    for (const number of numbersOf(field, "z")) {
      this.addText(named("tracings:cancelledNumber"), numberText(number));
      this.addLink(named("tracings:cancels"), this.iris.ofNumbers([number], this.home));
    }
  }

  private iriOf(numbers: string[], agency: string): string | undefined {
    const parsed = numbers.map((number) => parseNumber(number, agency));
    return this.iris.ofNumbers(parsed, this.home);
  }

  private addReference({ link, text }: Relation, heading: string): void {
    if (!heading) return;
    const otherwise = toLine(this.subject, text, literalTerm(heading, this.language));
    this.references.set(otherwise, { key: headingKey(heading), predicate: link, otherwise });
  }

  private addLink(predicate: string, iri: string | undefined): void {
    if (iri && iri !== this.iri) this.add(predicate, iriTerm(iri));
  }

  private addText(predicate: string, text: string | undefined, language = ""): void {
    if (text) this.add(predicate, literalTerm(text, language));
  }

  private add(predicate: string, object: string | undefined): void {
    if (object) this.lines.add(toLine(this.subject, predicate, object));
  }
}
