/* The forms in which catalogers hold identifiers. They are matched generously, and no published IRI is rewritten. */
import type { Iris } from "../../authority/marc/iris.js";
import { normaliseLccn, parseNumber } from "../../authority/marc/numbers.js";
import { IRI } from "../../authority/successor-table/cells.js";

const WEB = /^https?:\/\//i;
const LCCN = /^(?:n[bors]?|s[hj]|gf|mp|dg) *(?:\d{8,10}|\d{2,4}-\d{1,6}) *(?:\/.*)?$/i;
/** `(DE-588)118540238`, but not a heading such as `(Re)presentation`. */
const NUMBER = /^\([A-Za-z][\w:/-]{1,15}\) ?(?:[A-Za-z]{1,3} {1,2})?(?=\S*\d)[\w./-]+$/;
const WITHOUT_SCHEME = /^(?:[a-z\d-]+\.)+[a-z]{2,}\/(?=\S*\d)\S+$/i;
const PAGE_ENDING = /(?:\.(?:html?|rdf|json|jsonld|nt|ttl)|\/about(?:\/html)?|\/)$/i;
/** Other addresses of the Library of Congress for one record, and for the thing that it describes. */
const LC_ALIAS = /^https?:\/\/(?:lccn\.loc\.gov|id\.loc\.gov\/(?:authorities|rwo\/agents))\/([a-z]+\d+)(?:#\w+)?$/i;
/** Bibliographic records pad FAST's numbers, which FAST's own IRIs do not. */
const FAST_PADDING = /(?<=^https?:\/\/id\.worldcat\.org\/fast\/)(?:fst)?0*/i;

export function cleanIdentifier(text: string): string {
  return text
    .replace(/[\u200b-\u200f\ufeff]/g, "")
    .replace(/\s+/g, " ")
    .trim()
    .replace(/^\((?:uri|url)\) ?/i, "")
    .replace(/^<([^<>]*)>$/, "$1");
}

/** Whether a text cannot be a heading. */
export function isIdentifier(text: string): boolean {
  return IRI.test(text) || LCCN.test(text) || NUMBER.test(text) || WITHOUT_SCHEME.test(text);
}

/** The IRIs that an identifier may stand for, likeliest first. `iris` knows the dataset's templates. */
export function spellingsOf(id: string, iris: Iris): string[] {
  const address = WITHOUT_SCHEME.test(id) ? `https://${id}` : id;
  if (!WEB.test(address)) {
    const iri = IRI.test(id) ? id : iris.ofNumbers([parseNumber(id, LCCN.test(id) ? "DLC" : "")], "");
    return iri ? withBothSchemes(iri) : [];
  }
  const plain = address.replace(/[.,;]$/, "").replace(PAGE_ENDING, "");
  const lccn = LC_ALIAS.exec(plain)?.[1];
  const usual = lccn ? spellingsOf(lccn, iris) : withBothSchemes(plain.replace(FAST_PADDING, ""));
  return [...new Set([...withBothSchemes(address), ...usual])];
}

function withBothSchemes(iri: string): string[] {
  if (iri.startsWith("http:")) return [iri, `https${iri.slice(4)}`];
  return iri.startsWith("https:") ? [iri, `http${iri.slice(5)}`] : [iri];
}

/** Equal for spellings that differ in scheme, letter case, spaces, Unicode form or percent-encoding. */
export function comparable(id: string): string {
  if (LCCN.test(id.replace(/^\(DLC\) ?/i, ""))) return normaliseLccn(id.replace(/^\(DLC\)/i, ""));
  const decoded = id.replace(/(?:%[\da-f]{2})+/gi, (bytes) => Buffer.from(bytes.replaceAll("%", ""), "hex").toString());
  return decoded.replace(WEB, "").replace(PAGE_ENDING, "").replaceAll(" ", "").toLowerCase().normalize();
}

/** The number at the end of any form of an identifier, without letters or zeros before it. */
export function numberIn(id: string): string {
  return comparable(id)
    .replace(/^.*[/#:)]/s, "")
    .replace(/^[a-z]*0*(?=\d)/, "");
}
