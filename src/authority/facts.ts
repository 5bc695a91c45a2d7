import { addTo } from "../base/collections.js";
import { type Entity, linesOf } from "../rdf/description.js";
import { named, namespaces } from "../rdf/namespaces.js";
import { encodeIri, iriOf, isIri, isLiteral, literalOf, objectOf, toTriple, type Triple } from "../rdf/terms.js";
import { addHeading, hasHeading, type Headings } from "./headings.js";
import type { Lexicon, Meaning, Role } from "./lexicon.js";

/** What an entity's own description says of it. */
export interface Facts {
  classes: string[];
  headings: Headings;
  /** Label entities that hold further headings. */
  labels: string[];
  /** What to call it if it has no heading at all. */
  otherNames: Headings;
  /** It holds another entity's heading. */
  isLabel: boolean;
  identifiers: string[];
  retired: boolean;
  successors: string[];
  candidates: string[];
  retires: string[];
  replaces: string[];
  /** Present for a MARC record. */
  marc?: Provenance;
}

export interface Provenance {
  occurred?: string;
  actor?: string;
}

const MODIFIED = named("dct:modified");
const MODIFIED_BY = named("tracings:modifiedBy");
const TYPE = named("rdf:type");
const MARC = named("tracings:marc");

export function factsOf({ iri, description }: Entity, lexicon: Lexicon, genidBase: string): Facts {
  const subject = `<${iri}>`;
  const triples = linesOf(description).map(toTriple);
  const own = triples.filter((triple) => triple[0] === subject);
  const stated: (Meaning & { object: string })[] = [];
  const classes: string[] = [];
  const successors: string[] = [];
  let retired = false;
  for (const [, predicate, object] of own) {
    if (predicate === TYPE && isIri(object) && !object.startsWith(genidBase, 1)) classes.push(iriOf(object));
    const meaning = lexicon.meanings.get(predicate);
    if (meaning) stated.push({ role: meaning.role, rank: meaning.rank, object });
    const mark = lexicon.retirements.get(predicate)?.find((retirement) => retirement.matches(object));
    if (mark) retired = true;
    if (mark?.successorBy) for (const term of objectsOf(own, mark.successorBy)) successors.push(term);
  }
  stated.sort((a, b) => a.rank - b.rank);
  const byRole = new Map<Role, string[]>();
  for (const { role, object } of stated) addTo(byRole, role, object);
  const objects = (role: Role): string[] => byRole.get(role) ?? [];
  const references = (terms: string[]): string[] => referencesIn(terms, iri, genidBase);

  const labelLinks = objects("labelLinks");
  const labelTexts = objects("labelTexts");
  const linked = labelLinks.length === 0 ? undefined : new Set(labelLinks);
  const inlineLabels = !linked
    ? []
    : triples.filter(([node, predicate]) => linked.has(node) && lexicon.meanings.get(predicate)?.role === "labelTexts");
  const headings = toHeadings([...objects("headings"), ...labelTexts, ...inlineLabels.map((triple) => triple[2])]);
  return {
    classes,
    headings,
    labels: references(labelLinks),
    otherNames: hasHeading(headings)
      ? {}
      : toHeadings([...(retired ? objects("retiredHeadings") : []), ...objects("otherNames")]),
    isLabel: labelTexts.length > 0,
    identifiers: objects("identifiers").map((term) => (isLiteral(term) ? literalOf(term).value : iriOf(term))),
    retired,
    successors: references([...objects("successors"), ...successors]),
    candidates: references(objects("candidates")),
    retires: references(objects("retires")),
    replaces: references(objects("replaces")),
    marc: own.some((triple) => triple[1] === MARC) ? provenanceOf({ iri, description }) : undefined,
  };
}

function objectsOf(triples: Triple[], predicate: string): string[] {
  return triples.filter((triple) => triple[1] === predicate).map((triple) => triple[2]);
}

function toHeadings(terms: string[]): Headings {
  const headings: Headings = {};
  for (const term of terms) if (isLiteral(term)) addHeading(headings, term);
  return headings;
}

/** The other entities that terms name. The GND writes IRIs as text, and OBO as text such as `GO:0005575`. */
function referencesIn(terms: string[], self: string, genidBase: string): string[] {
  if (terms.length === 0) return terms;
  const iris = terms.flatMap((term) => {
    if (isIri(term)) return iriOf(term);
    const text = literalOf(term).value.trim();
    if (/^(https?:\/\/|urn:)\S+$/.test(text)) return encodeIri(text);
    return self.startsWith(namespaces.obo) && /^\w+[:_]\w+$/.test(text) ? namespaces.obo + text.replace(":", "_") : [];
  });
  return [...new Set(iris)].filter((iri) => iri !== self && !iri.startsWith(genidBase));
}

/** When and by whom a MARC record was last changed. Other sources' dates are too often stale to pass on. */
export function provenanceOf({ iri, description }: Entity): Provenance | undefined {
  const valueOf = (predicate: string): string | undefined => {
    const start = description.indexOf(`<${iri}> ${predicate} "`);
    const end = description.indexOf("\n", start);
    return start < 0 ? undefined : literalOf(objectOf(description.slice(start, end < 0 ? undefined : end))).value;
  };
  if (!description.includes(`<${iri}> ${MARC} `)) return undefined;
  const time = Date.parse(valueOf(MODIFIED)?.replace(/(T[\d:.]+)$/, "$1Z") ?? "");
  return { occurred: Number.isNaN(time) ? undefined : new Date(time).toISOString(), actor: valueOf(MODIFIED_BY) };
}
