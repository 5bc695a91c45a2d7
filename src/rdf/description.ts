import { linesIn } from "../base/lines.js";

/** An entity's canonical lines, sorted, without duplicates, joined by line feeds. Empty once the entity is gone. */
export type Description = string;

export interface Entity {
  iri: string;
  description: Description;
  /** Of all that the description is made from. While it stays the same, the description is not looked at. */
  inputHash?: string | null;
}

/** An entity's canonical lines as they came: in UTF-8, each with its line feed, unsorted and perhaps repeated. */
export interface RawEntity {
  iri: string;
  bytes: Buffer;
}

export interface Delta {
  removed: string[];
  added: string[];
}

/** Sorts `lines` in place. */
export function toDescription(lines: string[]): Description {
  return lines
    .sort()
    .filter((line, index) => line !== lines[index - 1])
    .join("\n");
}

export function toEntity(entity: Entity | RawEntity): Entity {
  return "bytes" in entity ? { iri: entity.iri, description: toDescription(linesIn(entity.bytes)) } : entity;
}

/** With a line feed after each line. */
export function toDocument(description: Description): string {
  return description && `${description}\n`;
}

export function descriptionIn(document: Buffer): Description {
  return document.toString("utf8", 0, document.length - 1);
}

export function linesOf(description: Description): string[] {
  return description ? description.split("\n") : [];
}

export function deltaBetween(before: Description, after: Description): Delta {
  const [old, current] = [linesOf(before), linesOf(after)];
  if (!before || !after) return { removed: old, added: current };
  const [inOld, inCurrent] = [new Set(old), new Set(current)];
  return { removed: old.filter((line) => !inCurrent.has(line)), added: current.filter((line) => !inOld.has(line)) };
}

/** Deltas of different entities as one. */
export function combined(deltas: Delta[]): Delta {
  return { removed: deltas.flatMap(({ removed }) => removed), added: deltas.flatMap(({ added }) => added) };
}

/** What successive exact deltas come to: a line that is added and removed again, or the reverse, cancels out. */
export function netDelta(deltas: Iterable<Delta>): Delta {
  const [removed, added] = [new Set<string>(), new Set<string>()];
  for (const delta of deltas) {
    for (const line of delta.removed) if (!added.delete(line)) removed.add(line);
    for (const line of delta.added) if (!removed.delete(line)) added.add(line);
  }
  return { removed: [...removed], added: [...added] };
}
