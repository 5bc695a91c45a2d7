import { randomUUID } from "node:crypto";
import { LRUCache } from "lru-cache";
import type { JsonBytes } from "./json-bytes.js";

/** At most 30 members, always in one order, each always a string, always a number or always neither, if not undefined. */
type Values = Record<string, unknown>;

/** The fixed bytes of a document, and which value goes between each two. */
interface Stencil {
  pieces: Uint8Array[];
  holes: number[];
}

/** Stands for a value while a stencil is cut. No text of a layout can hold it by chance or on purpose. */
const MARK = randomUUID();
const HOLE = new RegExp(`("?)${MARK}(\\d+)${MARK}\\1`, "g");

/**
 * Writes what `JSON.stringify(layout(values))` gives, several times faster: the layout runs once for each set of
 * members that are defined. So it may place values, also within strings, and ask whether they are there, but no more.
 */
export class Stencils<V extends Values> {
  private readonly cut = new LRUCache<number, Stencil>({ max: 200 });

  constructor(private readonly layout: (values: V) => object) {}

  write(values: V, out: JsonBytes): void {
    const list = Object.values(values);
    let present = 0;
    for (let index = 0; index < list.length; index++) if (list[index] !== undefined) present |= 1 << index;
    let stencil = this.cut.get(present);
    if (!stencil) this.cut.set(present, (stencil = this.cutFor(values)));
    const { pieces, holes } = stencil;
    for (let index = 0; index < holes.length; index++) {
      out.addBytes(pieces[index]!);
      const value = list[holes[index]!];
      if (typeof value === "object") out.addJson(JSON.stringify(value));
      else out.addText(String(value));
    }
    out.addBytes(pieces[holes.length]!);
  }

  private cutFor(values: V): Stencil {
    const entries = Object.entries(values);
    const marks = entries.map(([name, value], index) => [name, value === undefined ? value : MARK + index + MARK]);
    const parts = JSON.stringify(this.layout(Object.fromEntries(marks) as V))
      .replace(HOLE, (marked, _, index: number) =>
        typeof entries[index]![1] === "string" ? marked : MARK + index + MARK,
      )
      .split(MARK);
    return {
      pieces: parts.filter((_, index) => index % 2 === 0).map((part) => new TextEncoder().encode(part)),
      holes: parts.filter((_, index) => index % 2 === 1).map(Number),
    };
  }
}
