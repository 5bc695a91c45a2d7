import { type Level, levelOf, LEVELS } from "../authority/kinds.js";
import type { ActivityType } from "../authority/standing.js";
import { compareText } from "../base/collections.js";
import { limits } from "../base/limits.js";
import { isNode } from "../rdf/blank/skolem.js";
import type { Delta } from "../rdf/description.js";
import { toTriple } from "../rdf/terms.js";
import type { ChangeCounts, Operations, ReleaseCounts, Summary, TypeCounts } from "../store/schema/log.js";

/** What happened to one entity's description. */
export interface Counted {
  classes: string[];
  existed: boolean;
  exists: boolean;
  delta: Delta;
}

const OPERATIONS = ["inserted", "updated", "deleted"] as const;

/** Counts insertions, updates and deletions, by level and by class. An entity counts under each of its classes. */
export class Summariser {
  private readonly byLevel = noSummary().byLevel;
  private readonly byType = new Map<string, TypeCounts>();

  count({ classes, existed, exists, delta }: Counted, genidBase: string): ChangeCounts | undefined {
    if (delta.added.length + delta.removed.length === 0) return undefined;
    const entities = { inserted: Number(!existed), updated: Number(existed && exists), deleted: Number(!exists) };
    const counts = { entities, triples: operationsOf(delta, genidBase) };
    const level = levelOf(classes);
    add(this.byLevel[level], counts);
    for (const each of classes.length > 0 ? classes : [null]) add(this.rowOf(level, each), counts);
    return counts;
  }

  include({ byLevel, byType }: Summary): this {
    for (const level of LEVELS) add(this.byLevel[level], byLevel[level]);
    for (const row of byType) add(this.rowOf(row.level, row.class), row);
    return this;
  }

  /** Within a level, the classes with the most changes come first. */
  summary(): Summary {
    const size = ({ entities }: TypeCounts): number => entities.inserted + entities.updated + entities.deleted;
    const rows = [...this.byType.values()].sort(
      (a, b) => size(b) - size(a) || compareText(a.class ?? "", b.class ?? ""),
    );
    const byType = LEVELS.flatMap((level) => rows.filter((row) => row.level === level).slice(0, limits.countedClasses));
    return { byLevel: this.byLevel, byType };
  }

  private rowOf(level: Level, type: string | null): TypeCounts {
    const key = `${level} ${type}`;
    let row = this.byType.get(key);
    if (!row) this.byType.set(key, (row = { level, class: type, ...noChanges() }));
    return row;
  }
}

/**
 * A removed and an added triple with the same subject and predicate are one update. A blank node is renamed by any
 * change under it, so its name is left out of the comparison.
 */
function operationsOf({ removed, added }: Delta, genidBase: string): Operations {
  if (removed.length === 0 || added.length === 0)
    return { inserted: added.length, updated: 0, deleted: removed.length };
  const nameless = (term: string): string => (isNode(term, genidBase) ? "_" : term);
  const surplus = new Map<string, Map<string, number>>();
  for (const [lines, step] of [
    [removed, -1],
    [added, 1],
  ] as const) {
    for (const [subject, predicate, object] of lines.map(toTriple)) {
      const key = nameless(subject) + predicate;
      const values = surplus.getOrInsertComputed(key, () => new Map());
      values.set(nameless(object), (values.get(nameless(object)) ?? 0) + step);
    }
  }
  const operations = none();
  for (const values of surplus.values()) {
    let [came, went] = [0, 0];
    for (const count of values.values()) {
      if (count > 0) came += count;
      else went -= count;
    }
    const updated = Math.min(came, went);
    operations.inserted += came - updated;
    operations.updated += updated;
    operations.deleted += went - updated;
  }
  return operations;
}

function add(total: ChangeCounts, more: ChangeCounts): void {
  for (const operation of OPERATIONS) {
    total.entities[operation] += more.entities[operation];
    total.triples[operation] += more.triples[operation];
  }
}

function none(): Operations {
  return { inserted: 0, updated: 0, deleted: 0 };
}

function noChanges(): ChangeCounts {
  return { entities: none(), triples: none() };
}

function noSummary(): Summary {
  return { byLevel: { metadata: noChanges(), schema: noChanges(), instance: noChanges() }, byType: [] };
}

export function noCounts(): ReleaseCounts {
  return { activities: {}, created: 0, changed: 0, deleted: 0, triplesAdded: 0, triplesRemoved: 0, ...noSummary() };
}

/** The counts of two releases together. */
export function addCounts(first: ReleaseCounts, second: ReleaseCounts): ReleaseCounts {
  const sum = {
    ...first,
    activities: { ...first.activities },
    ...new Summariser().include(first).include(second).summary(),
  };
  for (const key of ["created", "changed", "deleted", "triplesAdded", "triplesRemoved"] as const)
    sum[key] += second[key];
  for (const [type, count] of Object.entries(second.activities) as [ActivityType, number][])
    sum.activities[type] = (sum.activities[type] ?? 0) + count;
  return sum;
}
