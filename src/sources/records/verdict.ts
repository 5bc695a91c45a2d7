import { chunks } from "../../base/collections.js";
import { replacedEntities } from "../../log/intake/partial.js";
import type { Context, Proposal, Statement, Statements } from "../../log/publish/proposal.js";
import { currentByKey, currentOf } from "../../log/read/head.js";
import { Origins } from "../../rdf/blank/origins.js";
import { linesOf } from "../../rdf/description.js";
import type { FollowedRecord } from "../../store/schema/records.js";
import { isRemoval } from "./queue.js";
import type { Finding } from "./record.js";
import { labelsOf } from "./record-document.js";

/** What one fetch comes to. */
export interface Verdict {
  /** As it is to be stored once the rest is published. */
  record: FollowedRecord;
  /** Lines by entity. */
  described: Map<string, string[]>;
  removed: string[];
  statements: Statements;
  successors: string[];
}

export function nothingNew(record: FollowedRecord): Verdict {
  return { record, described: new Map(), removed: [], statements: new Map(), successors: [] };
}

/** Weighs what was found at a record's address against what the feed said of it. */
export function judge(record: FollowedRecord, finding: Finding): Verdict {
  const { word } = record;
  const settled = { ...record, due: false, word: null, failures: 0, missing: false };
  if (finding.is === "unchanged") return nothingNew(settled);
  const told: Statement = { occurred: word?.occurred, actor: word?.actor };
  const named = word?.successors ?? [];
  const held = record.copy?.entities ?? (record.isDocument || record.sitemap ? [] : [record.iri]);
  const removal = (removed: string[], successors: string[]): Pick<Verdict, "removed" | "statements"> => ({
    removed,
    statements: new Map(removed.map((iri) => [iri, successors.length > 0 ? { ...told, successors } : told])),
  });

  if (finding.is !== "described") {
    const isSure = finding.is === "gone" || record.missing || isRemoval(word?.type) || named.length > 0;
    if (!isSure) return nothingNew({ ...record, missing: true, failures: 0 });
    const gone = { ...settled, copy: null, missing: true };
    return { ...nothingNew(gone), ...removal(held, named), successors: named };
  }

  const { document, copy, movedTo } = finding;
  const facts = copy.entities.map((iri) => document.factsOf(iri));
  const stated = facts.flatMap(({ successors }) => successors);
  const isRetired = facts.some(({ retired }) => retired);
  if (movedTo) {
    // From now on the successor has a record of its own.
    const moved = { ...settled, copy: { ...copy, entities: [] } };
    const described = document.own(copy.entities);
    return { record: moved, described, ...removal(held, [movedTo]), successors: [movedTo, ...stated] };
  }
  // The Getty and the Library of Congress announce a deprecation as a removal, and go on serving the record.
  if (isRemoval(word?.type) && !isRetired) {
    const removed = [...new Set([...held, ...copy.entities])];
    return { ...nothingNew({ ...settled, copy: null }), ...removal(removed, named), successors: named };
  }

  const dropped = record.copy?.entities.filter((iri) => !copy.entities.includes(iri)) ?? [];
  const isRenamed = record.copy?.entities.length === 1 && copy.entities.length === 1;
  const { removed, statements } = removal(dropped, isRenamed ? copy.entities : []);
  const successors = stated.length > 0 ? stated : named;
  const retires = word?.type === "Deprecate" || named.length > 0;
  const statement: Statement = retires ? { ...told, standing: { status: "deprecated", successors } } : told;
  for (const iri of word ? copy.entities : []) statements.set(iri, statement);
  return { record: { ...settled, copy }, described: document.own(copy.entities), removed, statements, successors };
}

export async function proposeVerdicts(context: Context, verdicts: Verdict[]): Promise<Proposal> {
  // Two records may give one entity, whose blank nodes must not be doubled.
  const described = new Map(verdicts.flatMap((verdict) => [...verdict.described]));
  const statements = new Map(verdicts.flatMap((verdict) => [...verdict.statements]));
  const removed = verdicts.flatMap((verdict) => verdict.removed);
  const lines = [...described.values()];
  const origins = new Origins();
  if (!context.dataset.settings.genidBase) lines.forEach((some) => origins.add(some));
  const genidBase = context.dataset.settings.genidBase ?? origins.genidBase();
  const orphans = await orphanedLabels(context, described, removed);
  const batches = [...chunks(lines, 100)].map((some) => some.flat());
  return {
    entities: replacedEntities({ ...context, genidBase }, { lines: batches, removed: [...removed, ...orphans] }),
    complete: false,
    genidBase,
    statements: () => statements,
  };
}

/** A label entity goes when the last record that links to it lets go. */
async function orphanedLabels(
  context: Context,
  described: Map<string, string[]>,
  removed: string[],
): Promise<string[]> {
  const { lexicon } = context;
  const stored = await currentOf(context, [...described.keys(), ...removed]);
  const orphans = new Set([...stored.values()].flatMap(({ description }) => labelsOf(linesOf(description), lexicon)));
  if (orphans.size === 0) return [];
  for (const lines of described.values()) for (const iri of labelsOf(lines, lexicon)) orphans.delete(iri);
  for (const { iri, description } of await currentByKey(context, "link", orphans))
    if (!stored.has(iri)) for (const label of labelsOf(linesOf(description), lexicon)) orphans.delete(label);
  return [...orphans];
}
