import type { Activity } from "../../log/read/activities.js";
import { named } from "../../rdf/namespaces.js";
import { about, dateTime, link, text } from "../syntax/statements.js";

/** The first few `LEVELS` of a time in UTC. None is all of time. */
export type Stretch = string[];

export const LEVELS = ["year", "month", "day", "hour", "minute", "second"];

const [COLLECTION, UPDATE, DELETION] = [
  named("update:UpdateCollection"),
  named("update:Update"),
  named("update:Deletion"),
];

export function stretchAt(instant: Date, depth: number): Stretch {
  return instant.toISOString().split(/\D/, depth);
}

/** Its first instant, and the first after it. */
export function boundsOf(stretch: Stretch): [start: Date, end: Date] {
  const instant = ([year = 0, month = 1, day = 1, hour = 0, minute = 0, second = 0]: number[]): Date =>
    new Date(Date.UTC(year, month - 1, day, hour, minute, second));
  const parts = stretch.map(Number);
  return [instant(parts), instant(parts.with(-1, parts.at(-1)! + 1))];
}

export function toCollections(children: string[]): string[] {
  return children.flatMap((child) => about(child, { "rdf:type": COLLECTION }));
}

export function toUpdate({ sequence, iri, published, facet, detail }: Activity, collection: string): string[] {
  return about(`${collection}#${sequence}`, {
    // A deletion is an update too, for readers that know only the latter.
    "rdf:type": [UPDATE, facet.status === "deleted" ? DELETION : undefined],
    "update:updatedResource": link(iri),
    "update:updatedAt": dateTime(published),
    "update:updatedBy": text(detail.actor),
  });
}
