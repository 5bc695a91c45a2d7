import { chunks, detached } from "../../base/collections.js";
import { Grouper } from "../../base/grouper.js";
import { Spool } from "../../base/spool.js";
import { DisjointSets } from "../../rdf/blank/disjoint-sets.js";
import { linesUnder, withoutOrphans } from "../../rdf/blank/reach.js";
import { isNode } from "../../rdf/blank/skolem.js";
import type { Entity } from "../../rdf/description.js";
import { Dump } from "../../rdf/dump.js";
import { iriOf, iriTerm, isIri, objectOf, subjectOf, toTriple } from "../../rdf/terms.js";
import type { Context } from "../publish/proposal.js";
import { StoredNodes } from "./stored-nodes.js";
import { withheldBy } from "./withhold.js";

export interface Replacement {
  lines: AsyncIterable<string[]> | Iterable<string[]>;
  /** Entities of the lines that are to be ignored, with their blank nodes. */
  leftOut?: Set<string>;
  /** If given, blank nodes count only where they hang from a subject that is not left out, or from one of these. */
  chosen?: string[];
  /** Entities that go, unless the lines describe them. */
  removed?: Iterable<string>;
  /** Entities that are known to be stored without blank nodes. */
  nodeless?: Set<string>;
}

/**
 * The entities that result when some are replaced. Those that share blank nodes with them are named afresh too, since
 * a shared node passes to the next entity when its owner lets go.
 */
export async function* replacedEntities(context: Context, replacement: Replacement): AsyncGenerator<Entity[]> {
  const { genidBase } = context;
  const withheld = withheldBy(context.dataset.settings);
  const [dump, withNodes, wanted] = [new Dump(), new Spool<string>(), new Spool<string>()];
  try {
    const replaced = new Set(replacement.removed);
    const take = (lines: string[]): void => {
      for (const subject of lines.map(subjectOf))
        if (isIri(subject) && !replaced.has(iriOf(subject))) replaced.add(detached(iriOf(subject)));
      dump.add(lines, withheld);
    };
    for await (const lines of replacement.lines) {
      const [plain, others]: [string[], string[]] = [[], []];
      for (const line of lines) {
        const [subject, , object] = toTriple(line);
        if (isNode(subject, genidBase) || isNode(object, genidBase)) others.push(line);
        else if (!replacement.leftOut?.has(iriOf(subject))) plain.push(line);
      }
      take(plain);
      withNodes.add(others);
    }
    for await (const lines of wantedLines(withNodes, replacement, genidBase)) {
      take(lines);
      wanted.add(lines);
    }

    const stored = await StoredNodes.around(context, wanted, replaced, replacement.nodeless);
    if (stored.hasParentless) {
      // A stored parentless node that the input repeats came with an earlier copy of it, and must not stay beside it.
      if (!stored.inputNamesNodes) for (const iri of await headsOf(wanted, [], context)) replaced.add(iri);
      // One that is cut loose may now equal another, and they must stay two.
      await stored.include(await headsOf(wanted, await stored.carriedLines(), context));
    }
    dump.add(await stored.carriedLines());

    // A subject may be left with nothing, when all that is said of it is withheld.
    const gone = new Set([...replaced, ...stored.entities]);
    for await (const batch of dump.entities(genidBase)) {
      for (const { iri } of batch) gone.delete(iri);
      yield batch;
    }
    for (const some of chunks([...gone], 10_000)) yield some.map((iri) => ({ iri, description: "" }));
  } finally {
    for (const each of [dump, withNodes, wanted]) each.close();
  }
}

/** The lines with blank nodes, less what is left out. Each batch holds all the lines that hang together with its own. */
async function* wantedLines(
  lines: Spool<string>,
  replacement: Replacement,
  genidBase: string,
): AsyncGenerator<string[]> {
  const { leftOut, chosen } = replacement;
  if (!leftOut?.size && !chosen) return yield* lines.batches();
  const isCut = (line: string): boolean => !!leftOut?.has(iriOf(subjectOf(line)));
  const [sets, connected] = [new DisjointSets(), new Grouper()];
  try {
    for await (const batch of lines.batches())
      for (const [subject, , object] of batch.map(toTriple)) if (isNode(object, genidBase)) sets.join(subject, object);
    for await (const batch of lines.batches())
      for (const line of batch) connected.add(String(sets.setOf(subjectOf(line))), line);
    for await (const groups of connected.groups()) {
      const all = groups.flatMap(([, lines]) => lines);
      const kept = all.filter((line) => !isCut(line));
      const roots = kept.filter((line) => !isNode(subjectOf(line), genidBase));
      yield chosen
        ? roots.concat(linesUnder([...roots.map(objectOf), ...chosen.map(iriTerm)], kept, genidBase))
        : withoutOrphans(kept, all.filter(isCut), genidBase);
    }
  } finally {
    connected.close();
  }
}

/** The names of the blank nodes that would head entities, if these lines were all. */
async function headsOf(lines: Spool<string>, more: string[], { genidBase, dataset }: Context): Promise<string[]> {
  const heads: string[] = [];
  const [alone, withheld] = [new Dump(), withheldBy(dataset.settings)];
  try {
    for await (const batch of lines.batches()) alone.add(batch, withheld);
    alone.add(more, withheld);
    for await (const batch of alone.entities(genidBase))
      for (const { iri } of batch) if (iri.startsWith(genidBase)) heads.push(iri);
    return heads;
  } finally {
    alone.close();
  }
}
