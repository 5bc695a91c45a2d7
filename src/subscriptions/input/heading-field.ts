/* The controlled headings of a MARC 21 bibliographic record. */
import { labelOf } from "../../authority/marc/labels.js";
import { DELIMITER, type Field, type MarcRecord, type Subfield } from "../../authority/marc/record.js";
import { limits } from "../../base/limits.js";
import type { View } from "../../log/datasets.js";
import type { Entry } from "../matching/entries.js";
import { cleanIdentifier } from "../matching/identifiers.js";

export interface HeadingField {
  tag: string;
  indicators: string;
  /** All of them, exactly as they stand. */
  subfields: Subfield[];
  /** For each of the entry's texts, the positions of the subfields that make it. */
  extents: number[][];
  entry: Entry;
}

/** Fields whose text is a whole heading. */
const HEADINGS = /^(?:[178](?:00|10|11|30)|6(?:00|10|11|30|47|48|50|51|55|56|57)|751)$/;
/** Fields that count only by their identifiers. The heading of a 240 starts in another field. */
const LINKED = /^(?:240|257|33[678]|34\d|370|38\d|65[48]|662|688|720|75[248])$/;
/** By the second indicator of a subject field. */
const THESAURI: Record<string, string> = { 0: "lcsh", 1: "lcshac", 2: "mesh", 3: "nal", 5: "cash", 6: "rvm" };

export function mayBeControlled({ tag, data }: Field): boolean {
  return HEADINGS.test(tag) || (LINKED.test(tag) && hasIdentifier(data));
}

export function hasIdentifier(data: string): boolean {
  return /\x1f[01]/.test(data);
}

export function rawSubfields(data: string): Subfield[] {
  return data
    .split(DELIMITER)
    .slice(1)
    .map((text) => ({ code: text.charAt(0), value: text.slice(1) }));
}

export function joinSubfields(indicators: string, subfields: Subfield[]): string {
  return indicators + subfields.map(({ code, value }) => DELIMITER + code + value).join("");
}

export function relatorCode(tag: string): string {
  return tag.endsWith("11") ? "j" : "e";
}

/** Outside subject fields, $v is a volume, $x an ISSN and $y a provenance. $h is a medium and $u an affiliation. */
function isOfHeading(tag: string, { code, value }: Subfield): boolean {
  if (code < "a" || code > "z" || !value.trim() || code === relatorCode(tag) || "hiuw".includes(code)) return false;
  return tag[0] === "6" || code < "v";
}

export function vocabulariesNamed({ tag, data }: Field): string[] {
  // A code may have an edition or language after a slash, and a closing period.
  const source = /\x1f2\s*([\w-]+(?:\.[\w-]+)*)/.exec(data)?.[1]!.toLowerCase();
  if (tag[0] !== "6") return [source || "naf"];
  const thesaurus = THESAURI[data.charAt(1)];
  // LC's subject headings take in its names.
  if (thesaurus === "lcsh" && /^6(?:00|10|11|30|51)/.test(tag)) return ["lcsh", "naf"];
  return thesaurus ? [thesaurus] : source ? [source] : [];
}

/** The 880 that gives a field in another script. */
export function otherScriptOf({ fields }: MarcRecord, { tag, data }: Field): Field | undefined {
  const link = /\x1f6880-(\d+)/.exec(data)?.[1];
  return link ? fields.find((each) => each.tag === "880" && each.data.includes(`\x1f6${tag}-${link}`)) : undefined;
}

/** Nothing, if the field has neither an identifier nor a text in a named vocabulary. */
export function headingFieldOf(field: Field, readable = true): HeadingField | undefined {
  const { tag, data } = field;
  const subfields = rawSubfields(data);
  if (data.includes("\0")) return undefined;
  const ids = subfields.filter(({ code }) => code === "0" || code === "1").map(({ value }) => cleanIdentifier(value));
  const vocabularies = vocabulariesNamed(field);
  const own =
    readable && HEADINGS.test(tag) ? subfields.flatMap((subfield, at) => (isOfHeading(tag, subfield) ? at : [])) : [];
  // A string can be cut before a subdivision, and before the title of a work.
  const cuts = own.flatMap((at, index) => (index > 0 && "tvxyz".includes(subfields[at]!.code) ? index : []));
  const extents =
    own.length === 0
      ? []
      : [
          own,
          ...cuts
            .slice(0, limits.headingParts)
            .reverse()
            .map((cut) => own.slice(0, cut)),
        ];
  const texts = extents.map((extent) =>
    labelOf({
      tag,
      data: joinSubfields(
        "  ",
        extent.map((at) => subfields[at]!),
      ),
    }).normalize(),
  );
  if (!ids.some(Boolean) && (texts.length === 0 || vocabularies.length === 0)) return undefined;
  const entry = { ids: ids.filter(Boolean), texts, vocabularies, kind: tag.slice(1), records: [] };
  return { tag, indicators: data.slice(0, 2), subfields, extents, entry };
}

/** A user may say which codes the datasets stand for. A dataset's name is always one of its codes. */
export function withVocabularies(entry: Entry, codes: string[] | undefined, views: View[]): Entry {
  const { vocabularies } = entry;
  if (!codes?.some((code) => vocabularies?.includes(code.toLowerCase()))) return entry;
  return { ...entry, vocabularies: [...vocabularies!, ...views.map(({ dataset }) => dataset.name)] };
}
