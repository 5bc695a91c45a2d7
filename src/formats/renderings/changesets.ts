import type { Activity } from "../../log/read/activities.js";
import type { Delta } from "../../rdf/description.js";
import { named } from "../../rdf/namespaces.js";
import { iriTerm, toLine, toTriple } from "../../rdf/terms.js";
import type { Addresses } from "../addresses.js";
import { summarise } from "../summary.js";
import { about, dateTime, integer, link, text } from "../syntax/statements.js";

const [CHANGE_SET, STATEMENT] = [named("cs:ChangeSet"), named("rdf:Statement")];
const [TYPE, SUBJECT, PREDICATE, OBJECT] = [
  named("rdf:type"),
  named("rdf:subject"),
  named("rdf:predicate"),
  named("rdf:object"),
];

/** An activity, read with its delta, as a Talis Changeset. `creator` stands in where it names no actor. */
export function toChangeset(activity: Activity, addresses: Addresses, creator: string): string[] {
  const { sequence, previous, detail, delta } = activity;
  const idOf = (number: number): string => `${addresses.activity(number)}/changeset`;
  const id = idOf(sequence);
  return about(id, {
    "rdf:type": CHANGE_SET,
    "cs:subjectOfChange": link(activity.iri),
    "cs:createdDate": dateTime(activity.published),
    "cs:creatorName": text(detail.actor || creator),
    "cs:changeReason": text(detail.reason || summarise(activity)),
    "cs:precedingChangeSet": previous === null ? undefined : link(idOf(previous)),
    "tracings:sequence": integer(sequence),
  }).concat(reified(id, delta!));
}

/** The removals and additions of the changeset `id`. */
export function reified(id: string, { removed, added }: Delta): string[] {
  const start = iriTerm(id).slice(0, -1) + (id.includes("#") ? "-" : "#");
  const statements: string[] = [];
  const reify = (lines: string[], side: string): string[] =>
    lines.map((line, index) => {
      const [node, [subject, predicate, object]] = [`${start}${side}${index + 1}>`, toTriple(line)];
      statements.push(
        toLine(node, TYPE, STATEMENT),
        toLine(node, SUBJECT, subject),
        toLine(node, PREDICATE, predicate),
        toLine(node, OBJECT, object),
      );
      return node;
    });
  return about(id, { "cs:removal": reify(removed, "removal"), "cs:addition": reify(added, "addition") }).concat(
    statements,
  );
}
