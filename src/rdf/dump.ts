import { addTo } from "../base/collections.js";
import { Grouper } from "../base/grouper.js";
import { limits } from "../base/limits.js";
import { Problem } from "../base/problem.js";
import { MEMORY_BUDGET, Spool } from "../base/spool.js";
import { DisjointSets } from "./blank/disjoint-sets.js";
import { BlankNodeNamer } from "./blank/naming.js";
import { withoutOrphans } from "./blank/reach.js";
import { isNode } from "./blank/skolem.js";
import { type Entity, type RawEntity, toEntity } from "./description.js";
import { entityGuard } from "./entity-size.js";
import { iriOf, subjectOf, toTriple } from "./terms.js";

const MAY_HOLD_NODE = /_:|\/\.well-known\/genid\//;
const CUT = "-";

/** Gathers canonical lines, in any order and in bounded memory, into entities whose blank nodes are named. */
export class Dump {
  private readonly bySubject: Grouper;
  /** Lines that wait until `genidBase` is known and every blank node has been seen. */
  private readonly waiting: Spool<string>;

  constructor(private readonly budget = MEMORY_BUDGET) {
    this.bySubject = new Grouper(budget, entityGuard());
    this.waiting = new Spool(budget / 8);
  }

  /** A line that `omit` picks is left out, together with the blank nodes that hang from it alone. */
  add(lines: string[], omit?: (line: string) => boolean): void {
    const waiting: string[] = [];
    for (const line of lines) {
      const omitted = omit?.(line);
      if (MAY_HOLD_NODE.test(line)) {
        waiting.push(omitted ? CUT + line : line);
      } else if (!omitted) {
        this.bySubject.add(line.slice(1, line.indexOf(">")), line);
      }
    }
    this.waiting.add(waiting);
  }

  /** Lines of one subject that hold no blank node, named or not. */
  addRun({ iri, bytes }: RawEntity): void {
    this.bySubject.addBytes(iri, bytes);
  }

  /** In IRI order. It can be read once. */
  async *entities(genidBase: string): AsyncGenerator<Entity[]> {
    for await (const batch of this.rawEntities(genidBase)) yield batch.map(toEntity);
  }

  /** The same, for a reader that can tell from the bytes that it has no use for most of them. */
  async *rawEntities(genidBase: string): AsyncGenerator<RawEntity[]> {
    if (this.waiting.length > 0) await this.nameBlankNodes(genidBase);
    for await (const groups of this.bySubject.rawGroups())
      yield groups.map(([iri, bytes]) => ({ iri: checkedIri(iri), bytes }));
    this.close();
  }

  close(): void {
    this.bySubject.close();
    this.waiting.close();
  }

  private async nameBlankNodes(genidBase: string): Promise<void> {
    const connected = new Grouper(this.budget / 2, entityGuard());
    try {
      await this.gatherConnected(connected, genidBase);
      const namer = new BlankNodeNamer(genidBase);
      for await (const groups of connected.groups()) {
        for (const [, lines] of groups) {
          for (const part of afterCutting(lines, genidBase))
            for (const [iri, line] of namer.name(part)) this.bySubject.add(iri, line);
        }
      }
    } finally {
      connected.close();
    }
  }

  private async gatherConnected(connected: Grouper, genidBase: string): Promise<void> {
    const sets = new DisjointSets();
    for await (const lines of this.waiting.batches()) {
      for (const line of lines) {
        const [subject, , object] = toTriple(uncut(line));
        if (isNode(object, genidBase)) sets.join(subject, object);
      }
    }
    for await (const lines of this.waiting.batches()) {
      for (const line of lines) {
        const [subject, , object] = toTriple(uncut(line));
        if (isNode(subject, genidBase) || isNode(object, genidBase)) connected.add(String(sets.setOf(subject)), line);
        else if (!isCut(line)) this.bySubject.add(iriOf(subject), line);
      }
    }
    this.waiting.close();
  }
}

/** What is left of connected lines, in the parts that still hang together. Omitted lines must not shape any name. */
function afterCutting(lines: string[], genidBase: string): Iterable<string[]> {
  const cut = lines.filter(isCut).map(uncut);
  if (cut.length === 0) return [lines];
  const kept = withoutOrphans(
    lines.filter((line) => !isCut(line)),
    cut,
    genidBase,
  );
  const sets = new DisjointSets();
  for (const [subject, , object] of kept.map(toTriple)) if (isNode(object, genidBase)) sets.join(subject, object);
  const parts = new Map<number, string[]>();
  for (const line of kept) addTo(parts, sets.setOf(subjectOf(line)), line);
  return parts.values();
}

function isCut(line: string): boolean {
  return line[0] === CUT;
}

function uncut(line: string): string {
  return isCut(line) ? line.slice(1) : line;
}

export function checkedIri(iri: string): string {
  if (iri.length * 3 <= limits.entityIriBytes || Buffer.byteLength(iri) <= limits.entityIriBytes) return iri;
  throw new Problem(
    `The subject <${iri.slice(0, 80)}…> is past the limit of ${limits.entityIriBytes} bytes for an entity's IRI.`,
    413,
  );
}
