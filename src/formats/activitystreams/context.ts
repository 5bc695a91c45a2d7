import { namespaces } from "../../rdf/namespaces.js";

export const ACTIVITY_STREAMS = "https://www.w3.org/ns/activitystreams";

const TERMS: [definition: object | undefined, terms: string][] = [
  [
    undefined,
    "Merge Split Dataset Release Baseline Resolution sequence release status partial inferred notice changes level reason digest entities triples head sha256 bytes number firstSequence lastSequence message datasets records wanted",
  ],
  [{ "@type": "@id" }, "useInstead candidates classes formerClasses changesSince history patch leadsTo deadEnds steps"],
  [{ "@type": `${namespaces.xsd}dateTime` }, "occurred"],
  [{ "@container": "@language" }, "oldHeadings newHeadings"],
  [{ "@type": "@json" }, "settings links counts"],
];

const own = Object.fromEntries(
  TERMS.flatMap(([definition, terms]) =>
    terms.split(" ").map((term) => [term, definition ? { "@id": `tr:${term}`, ...definition } : `tr:${term}`]),
  ),
);

/** EMM 1.0 wants an extension's context ahead of the two standard ones. */
const CONTEXT = [
  { "@version": 1.1, tr: namespaces.tracings, ...own },
  ACTIVITY_STREAMS,
  "https://emm-spec.org/1.0/context.json",
];

export function withContext(document: object): object {
  return { "@context": CONTEXT, ...document };
}
