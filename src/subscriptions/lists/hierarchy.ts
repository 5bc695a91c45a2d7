import { and, eq, isNull, sql } from "drizzle-orm";
import { chunks } from "../../base/collections.js";
import type { View } from "../../log/datasets.js";
import { type Current, currentByKey, currentOf } from "../../log/read/head.js";
import { linesOf } from "../../rdf/description.js";
import { type Curie, named } from "../../rdf/namespaces.js";
import { iriOf, isIri, toTriple } from "../../rdf/terms.js";
import { among } from "../../store/conditions.js";
import { type Rule, type Watch, watches } from "../../store/schema/lists.js";
import { activities } from "../../store/schema/log.js";
import { inRange, type Range, withFacet } from "./scope.js";
import { MEMBER, newWatch, ofList, saveWatches } from "./watches.js";

/** Each stands for all predicates that start so. */
function starts(...names: Curie[]): (predicate: string) => boolean {
  const terms = names.map((name) => named(name).slice(0, -1));
  return (predicate) => terms.some((term) => predicate.startsWith(term));
}

const leadsUp = starts(
  "skos:broader",
  "rdfs:subClassOf",
  "rdfs:subPropertyOf",
  "madsrdf:hasBroaderAuthority",
  "gndo:broaderTerm",
  "gvp:broader",
  "meshv:broader",
);
const leadsDown = starts("skos:narrower", "madsrdf:hasNarrowerAuthority", "gvp:narrower", "meshv:narrower");

function linksOf({ iri, description }: Current, accept: (predicate: string) => boolean): string[] {
  return linesOf(description)
    .map(toTriple)
    .filter(([subject, predicate, object]) => subject === `<${iri}>` && isIri(object) && accept(predicate))
    .map((triple) => iriOf(triple[2]));
}

/** What stands under the broader terms of some rules today, whichever end states the link. */
export async function membersOf(view: View, rules: Rule[]): Promise<Set<string>> {
  const members = new Set<string>();
  for (const rule of rules) {
    const met = new Set(rule.under === undefined ? [] : [rule.under]);
    for (let level = [...met]; level.length > 0;) {
      const next: string[] = [];
      const meet = (iri: string): void => void (met.has(iri) || (met.add(iri), next.push(iri)));
      for (const some of chunks(level, 1000)) {
        for (const entity of (await currentOf(view, some)).values()) {
          const { iri, facet, detail } = entity;
          const hasClass = !rule.class || [...facet.classes, ...facet.formerClasses].includes(rule.class);
          if (hasClass && iri.startsWith(rule.prefix ?? "")) members.add(iri);
          linksOf(entity, leadsDown).forEach(meet);
          // The broader term itself may have moved.
          if (rule.under === iri || facet.announced === "Move")
            for (const successor of detail.successors ?? []) meet(successor.iri);
        }
        const parents = new Set(some);
        for (const entity of await currentByKey(view, "link", some))
          if (linksOf(entity, leadsUp).some((iri) => parents.has(iri))) meet(entity.iri);
      }
      level = next;
    }
  }
  return members;
}

/** Takes in those that came under a broader term within the range, and lets go of those that left. */
export async function updateMembers(listId: number, view: View, rules: Rule[], range: Range): Promise<Watch[]> {
  if (!rules.some(({ under }) => under !== undefined) || !(await touchesHierarchy(view, range))) return [];
  const { db } = view;
  const current = and(ofList(listId, view), eq(watches.reason, MEMBER), isNull(watches.until));
  const members = await membersOf(view, rules);
  const left = (await db.select({ iri: watches.iri }).from(watches).where(current))
    .map(({ iri }) => iri)
    .filter((iri) => !members.delete(iri));
  if (left.length > 0)
    await db
      .update(watches)
      .set({ until: range.until })
      .where(and(current, among(watches.iri, left)));
  const joined = [...members].map((iri) => newWatch(iri, { reason: MEMBER, since: range.after }));
  await saveWatches(listId, view, joined);
  return joined;
}

async function touchesHierarchy(view: View, range: Range): Promise<boolean> {
  const found = await view.db
    .select({ sequence: activities.sequence })
    .from(activities)
    .where(
      sql`${inRange(view, range)} and (${withFacet(view, sql`type <> 'Update'`)} or ${activities.detail}::text like '%"hierarchy"%')`,
    )
    .limit(1);
  return found.length > 0;
}
