import { addTo } from "../base/collections.js";
import { type Curie, named, namespaces } from "../rdf/namespaces.js";
import { iriTerm, isLiteral, literalOf, literalTerm } from "../rdf/terms.js";
import type { Settings } from "./settings.js";
import { type Mark, vocabularies, type Vocabulary } from "./vocabularies.js";

const ROLES = [
  "headings",
  "labelTexts",
  "labelLinks",
  "retiredHeadings",
  "otherNames",
  "identifiers",
  "successors",
  "candidates",
  "retires",
  "replaces",
] as const satisfies (keyof Vocabulary)[];

export type Role = (typeof ROLES)[number];

export interface Meaning {
  role: Role;
  /** Among predicates that give headings, the lower wins. */
  rank: number;
}

/** A mark of retirement, in terms. */
export interface Retirement {
  predicate: string;
  /** What an edit writes. */
  object: string;
  matches(object: string): boolean;
  successorBy?: string;
}

/** The table of vocabularies, with a dataset's own predicates first, indexed by term. */
export class Lexicon {
  readonly meanings = new Map<string, Meaning>();
  readonly retirements = new Map<string, Retirement[]>();
  readonly ownRetirements: Retirement[];

  constructor(readonly settings: Settings) {
    const own = settings.predicates ?? {};
    for (const role of ROLES) {
      const ownTerms = role in own ? (own[role as "headings"] ?? []).map(iriTerm) : [];
      const terms = [...ownTerms, ...vocabularies.flatMap((vocabulary) => vocabulary[role] ?? []).flatMap(spellings)];
      for (const term of terms) this.meanings.getOrInsert(term, { role, rank: this.meanings.size });
    }
    this.ownRetirements = (own.retired ?? []).map((mark) => {
      const { predicate, value } = typeof mark === "string" ? { predicate: mark, value: "true" } : mark;
      return retirement(iriTerm(predicate), value);
    });
    const known = vocabularies.flatMap((vocabulary) => vocabulary.retired ?? []).map(toRetirement);
    for (const mark of [...this.ownRetirements, ...known]) addTo(this.retirements, mark.predicate, mark);
  }
}

/** The GND's namespaces began with `http:` until 2019. */
export function spellings(curie: Curie): string[] {
  const term = named(curie);
  return /^(gndo|dnbt):/.test(curie) ? [term, term.replace("https:", "http:")] : [term];
}

export function toRetirement({ predicate, value, iri, textStart, successorBy }: Mark): Retirement {
  const mark = retirement(named(predicate), iri ? named(iri).slice(1, -1) : value);
  if (textStart) mark.matches = (object) => object.startsWith(`"${textStart}`);
  return { ...mark, successorBy: successorBy && named(successorBy) };
}

function retirement(predicate: string, value?: string): Retirement {
  if (value === undefined || value === "true" || value === "false") {
    const forms = value === "false" ? ["false", "0"] : ["true", "1"];
    const object = literalTerm(forms[0]!, "", `${namespaces.xsd}boolean`);
    return { predicate, object, matches: (term) => value === undefined || forms.includes(plainText(term)) };
  }
  const [iri, text] = [iriTerm(value), value.toLowerCase()];
  const object = /^(https?|urn):/.test(value) ? iri : literalTerm(value);
  return { predicate, object, matches: (term) => term === iri || plainText(term) === text };
}

function plainText(term: string): string {
  return isLiteral(term) ? literalOf(term).value.trim().toLowerCase() : "";
}
