import type { Reference } from "../../authority/detail.js";
import type { Activity } from "../../log/read/activities.js";
import { formatDigest } from "../../rdf/digest.js";
import { expand } from "../../rdf/namespaces.js";
import { PATCH_TYPE } from "../../rdf/patch.js";
import { iriOf, isIri, literalOf, toTriple } from "../../rdf/terms.js";
import { type Rendering, typeIn } from "../activitystreams/activity.js";
import { summarise } from "../summary.js";
import { escapeMarkup } from "../syntax/markup.js";
import { fitsXml, textElement } from "../syntax/xml.js";
import type { AtomEntry, AtomLink } from "./atom.js";

export const N_TRIPLES = "application/n-triples";

export interface AtomRendering extends Rendering {
  /** Puts the activity's `delta` into the entry. */
  full?: boolean;
  /** The entry stands for all of the entity's activities after this sequence. */
  consolidatedAfter?: number;
}

const REPLACED_BY = expand("dct:isReplacedBy");

/** An activity as an entry. Its id is its patch's, which outlives a change of address and is never used twice. */
export function toAtomEntry(activity: Activity, rendering: AtomRendering): AtomEntry {
  const { addresses, profile, full, consolidatedAfter } = rendering;
  const { sequence, iri, facet, detail, patch } = activity;
  const several = consolidatedAfter !== undefined && (activity.previous ?? 0) > consolidatedAfter;
  const own = addresses.activity(sequence);
  const data = (side: "added" | "removed", present: boolean): AtomLink => ({
    rel: `data-${side}`,
    type: N_TRIPLES,
    href: present ? `${own}/${side}${several ? `?after=${consolidatedAfter}` : ""}` : undefined,
    content: full ? activity.delta![side].map(toStatement).join("") : undefined,
  });
  const digest = consolidatedAfter === undefined ? formatDigest(activity.digest) : undefined;
  return {
    id: several ? `${patch.id}#after-${consolidatedAfter}` : patch.id,
    title: summarise(activity),
    updated: activity.published,
    summary: explain(activity),
    alternate: addresses.entity(iri),
    author: detail.actor,
    categories: [typeIn(profile, activity)],
    links: [
      { rel: "about", href: iri },
      ...(detail.successors ?? []).map(({ iri }) => ({ rel: REPLACED_BY, href: iri })),
      { rel: "related", type: PATCH_TYPE, href: several ? undefined : `${own}/patch` },
      data("removed", activity.removes),
      data("added", activity.adds),
    ],
    extensions:
      textElement("tr:sequence", sequence) + textElement("tr:status", facet.status) + textElement("tr:digest", digest),
  };
}

/** What a person needs beyond the title. */
function explain(activity: Activity): string {
  const { headings, oldHeadings, successors, candidates, changes, reason, inferred } = activity.detail;
  const listed = (references: Reference[]): string =>
    references.map(({ iri, name }) => (name ? `“${name}” (${iri})` : iri)).join(", ");
  const languages = oldHeadings ? Object.keys({ ...oldHeadings, ...headings }) : [];
  const quoted = (heading: string | undefined): string => (heading === undefined ? "none" : `“${heading}”`);
  const renames = languages
    .filter((tag) => oldHeadings![tag] !== headings[tag])
    .map((tag) => `Heading${tag && ` (${tag})`}: ${quoted(oldHeadings![tag])} → ${quoted(headings[tag])}.`);
  const sentences = [
    `${summarise(activity)}.`,
    ...renames,
    successors?.length && `${inferred ? "Inferred successor" : "See"}: ${listed(successors)}.`,
    candidates?.length && `Consider: ${listed(candidates)}.`,
    changes?.length && `Changed: ${changes.join(", ")}.`,
    reason && `Reason: ${reason.replace(/\.$/, "")}.`,
    `IRI: ${activity.iri}`,
  ];
  return sentences.filter(Boolean).join(" ");
}

/** A reified triple in RDF/XML. One that RDF/XML cannot carry is given exactly, as its N-Triples line. */
function toStatement(line: string): string {
  const [subject, predicate, object] = toTriple(line);
  const literal = isIri(object) ? undefined : literalOf(object);
  if (!fitsXml(line) || (literal && (!fitsXml(literal.value) || literal.language.includes("--")))) {
    return textElement("tr:triple", line.replaceAll("\ufffe", "\\uFFFE").replaceAll("\uffff", "\\uFFFF"));
  }
  const resource = (name: string, term: string): string => `<rdf:${name} rdf:resource="${escapeMarkup(iriOf(term))}"/>`;
  const kind = literal?.language
    ? ` xml:lang="${literal.language}"`
    : literal?.datatype && ` rdf:datatype="${escapeMarkup(literal.datatype)}"`;
  const value = literal ? `<rdf:object${kind}>${escapeMarkup(literal.value)}</rdf:object>` : resource("object", object);
  return `<rdf:Statement>${resource("subject", subject)}${resource("predicate", predicate)}${value}</rdf:Statement>\n`;
}
