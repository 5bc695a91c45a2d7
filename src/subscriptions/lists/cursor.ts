import { Problem } from "../../base/problem.js";
import type { View } from "../../log/datasets.js";

/** How far a list has been read: a sequence for each dataset, by name. For one that is missing, the list's start. */
export type Cursor = Record<string, number>;

/** As `names:99,subjects:120`. */
export function writeCursor(cursor: Cursor): string {
  return Object.entries(cursor)
    .map(([name, sequence]) => `${name}:${sequence}`)
    .join(",");
}

function isCursor(text: string): boolean {
  return /^(?:[a-z0-9][a-z0-9._-]*:\d{1,15}(?:,|$))*$/.test(text);
}

export function readCursor(text: string): Cursor {
  if (!isCursor(text)) throw new Problem(`“${text}” is no cursor. A cursor looks like names:99,subjects:120.`);
  const pairs = text.split(",").filter(Boolean);
  return Object.fromEntries(pairs.map((pair) => [pair.split(":")[0]!, Number(pair.split(":")[1])]));
}

export function sequenceIn(cursor: Cursor | undefined, dataset: string): number | undefined {
  return cursor && Object.hasOwn(cursor, dataset) ? cursor[dataset] : undefined;
}

/** A cursor, or a function that gives the sequence for each dataset. */
export type Bound = Cursor | ((view: View) => Promise<number>);

export function sequenceOf(bound: Bound | undefined, view: View): Promise<number> | number | undefined {
  return typeof bound === "function" ? bound(view) : sequenceIn(bound, view.dataset.name);
}
