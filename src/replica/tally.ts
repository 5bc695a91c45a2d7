import { detached } from "../base/collections.js";
import { limits } from "../base/limits.js";
import { isNode } from "../rdf/blank/skolem.js";
import { iriOf, subjectOf } from "../rdf/terms.js";
import { HeldLines } from "./rows.js";

export interface EntityDifference {
  iri: string;
  /** Triples that the replica lacks, and that it should not have. */
  missing: number;
  extra: number;
}

export interface Comparison {
  /** Triples in the replica. */
  triples: number;
  /** Entities that differ. */
  differing: number;
  missing: number;
  extra: number;
  /** Of the extra triples, those about blank nodes. They count for no entity. */
  aboutBlankNodes: number;
  /** The first of the entities that differ. */
  entities: EntityDifference[];
}

export function isEqual({ missing, extra }: Comparison): boolean {
  return missing + extra === 0;
}

/** Counts the differences between a replica and its source, and collects the rows that mend them. */
export class Tally {
  readonly comparison: Comparison = {
    triples: 0,
    differing: 0,
    missing: 0,
    extra: 0,
    aboutBlankNodes: 0,
    entities: [],
  };
  readonly removed = new HeldLines();
  readonly added = new HeldLines();

  constructor(
    private readonly genidBase: string,
    /** Equal for lines that count as the same triple. */
    private readonly keyOf: (line: string) => string,
  ) {}

  /** The source has skolem IRIs in their place. */
  dropBlankNodes(lines: string[]): void {
    this.removed.add(lines);
    this.comparison.aboutBlankNodes += lines.length;
    this.comparison.extra += lines.length;
  }

  /** Takes the lines of one tag from both sides. They are nearly always those of one entity. */
  compare(replica: string[], source: string[]): void {
    const [missing, extra] = [this.without(source, replica), this.without(replica, source)];
    if (missing.length + extra.length === 0) return;
    const touched = new Set([...missing, ...extra].map(subjectOf));
    this.removed.add([...new Set(replica)].filter((line) => touched.has(subjectOf(line))));
    this.added.add(source.filter((line) => touched.has(subjectOf(line))));

    const subjects = [...source, ...replica].map(subjectOf);
    const owner = subjects.find((subject) => !isNode(subject, this.genidBase)) ?? subjects[0]!;
    const entityOf = (line: string): string => iriOf(isNode(line, this.genidBase) ? owner : subjectOf(line));
    const [lacks, has] = [Map.groupBy(missing, entityOf), Map.groupBy(extra, entityOf)];
    for (const iri of new Set([...lacks.keys(), ...has.keys()]))
      this.count({ iri: detached(iri), missing: lacks.get(iri)?.length ?? 0, extra: has.get(iri)?.length ?? 0 });
  }

  private without(lines: string[], others: string[]): string[] {
    const keys = new Set(others.map(this.keyOf));
    return lines.filter((line) => !keys.has(this.keyOf(line)));
  }

  private count(entity: EntityDifference): void {
    this.comparison.missing += entity.missing;
    this.comparison.extra += entity.extra;
    if (++this.comparison.differing <= limits.namedDifferences) this.comparison.entities.push(entity);
  }
}
