import { headingOf, type Headings } from "../authority/headings.js";
import { namesSuccessors } from "../authority/standing.js";
import { Problem } from "../base/problem.js";
import type { Addresses } from "../formats/addresses.js";
import { summarise } from "../formats/summary.js";
import { about, dateTime, integer, link, text } from "../formats/syntax/statements.js";
import type { View } from "../log/datasets.js";
import { Workspace } from "../log/edit/workspace.js";
import type { Context, Proposal } from "../log/publish/proposal.js";
import type { Activity } from "../log/read/activities.js";
import type { Filter } from "../log/read/filter.js";
import { readHistory } from "../log/read/history.js";
import { isNode } from "../rdf/blank/skolem.js";
import { named } from "../rdf/namespaces.js";
import { excerpt } from "../rdf/read/failure.js";
import { RELATIVE } from "../rdf/read/options.js";
import { iriOf, literalTerm, objectOf, subjectOf, toTriple } from "../rdf/terms.js";
import { type Element, elementIri, type Feed } from "./element.js";
import type { Posted } from "./intake.js";

const CHANGE = named("tracings:Change");

/** A dataset's stream: the log, read as every feed reads it. */
export function changeFeed(view: View, filter: Filter, addresses: Addresses): Feed {
  return {
    id: view.dataset.id,
    after: filter.after,
    until: filter.until,
    async read(span, limit, newestFirst) {
      const activities = await readHistory(view, { ...filter, ...span }, { limit, newestFirst, deltas: "all" });
      return (newestFirst ? activities.reverse() : activities).map((activity) => toElement(activity, addresses));
    },
  };
}

/** The graph asserts the added triples, so that a plain pattern matches what is new. Removed ones are only quoted. */
export function toElement(activity: Activity, addresses: Addresses): Element {
  const { sequence, published, facet, detail } = activity;
  const { added, removed } = activity.delta!;
  const iri = elementIri(addresses.to("stream"), sequence);
  const labels = (headings: Headings = {}): string[] =>
    Object.entries(headings).map(([language, heading]) => literalTerm(heading, language));
  // ActivityStreams lacks these two types.
  const vocabulary = facet.type === "Merge" || facet.type === "Split" ? "tracings" : "as";
  const own = about(iri, {
    "rdf:type": [CHANGE, facet.type === "Deprecate" ? named("emm:Deprecate") : named(`${vocabulary}:${facet.type}`)],
    "rdfs:seeAlso": link(addresses.activity(sequence)),
    "as:object": link(activity.iri),
    "as:published": dateTime(published),
    "as:target": namesSuccessors(facet.type) ? detail.successors?.map((to) => link(to.iri)) : [],
    "rdfs:label": text(summarise(activity)),
    "tracings:sequence": integer(sequence),
    "tracings:status": text(facet.status),
    "tracings:classes": facet.classes.map(link),
    "tracings:heading": text(headingOf(detail.headings)),
    "tracings:oldHeadings": labels(detail.oldHeadings),
    "tracings:newHeadings": labels(detail.oldHeadings && detail.headings),
    "tracings:occurred": detail.occurred ? dateTime(new Date(detail.occurred)) : undefined,
  });
  const quoted = removed.flatMap((line, index) => {
    const [statement, [subject, predicate, object]] = [`${iri}#removed-${index + 1}`, toTriple(line)];
    return [
      ...about(iri, { "tracings:removed": link(statement) }),
      ...about(statement, { "rdf:subject": subject, "rdf:predicate": predicate, "rdf:object": object }),
    ];
  });
  return { iri, sequence, time: published, lines: own.concat(quoted, added), about: [] };
}

/** A posted graph is the new description of each of its subjects. */
export async function proposeGraph(context: Context, posted: Posted[]): Promise<Proposal> {
  const { lines, about: outside, time } = posted[0]!;
  if (posted.length > 1) throw refusal(`A dataset takes one graph at a time, and this body has ${posted.length}.`);
  if (lines.some((line) => objectOf(line) === CHANGE))
    throw refusal(
      "This graph reports a change. Post the whole new description of each entity, or use `tracings harvest`.",
    );
  if (lines.some((line) => toTriple(line).some((term) => /^<[>#]/.test(term))))
    throw refusal("The graph speaks of itself, by a relative IRI. Give each entity its absolute IRI.");
  const relative = lines.flatMap(toTriple).find((term) => term.endsWith(">") && term.includes(`<${RELATIVE}`));
  if (relative) throw refusal(`${excerpt(relative.replace(RELATIVE, ""))} has a relative IRI. Write it in full.`);
  // What is said of the graph, such as who sent it, is no part of the change.
  const ofGraph = new Set(["<>", ...outside.map(objectOf)]);
  const outsider = outside.map(subjectOf).find((subject) => !ofGraph.has(subject));
  if (outsider) throw refusal(`${excerpt(outsider)} is described outside the graph. Move its triples into it.`);

  const bySubject = Map.groupBy(lines, subjectOf);
  const entities = [...bySubject.keys()].filter((subject) => !isNode(subject, context.genidBase));
  if (entities.length === 0) throw refusal("The graph describes only blank nodes. Give each entity its IRI.");
  const workspace = new Workspace(context);
  await workspace.load(entities.map(iriOf));
  for (const subject of entities) {
    workspace.write(iriOf(subject), bySubject.get(subject)!);
    workspace.state(iriOf(subject), { occurred: time?.toISOString() });
  }
  return workspace.propose(lines.filter((line) => isNode(subjectOf(line), context.genidBase)));
}

function refusal(cause: string): Problem {
  return new Problem(`${cause} Nothing was published.`, 422);
}
