import { Spool } from "../../base/spool.js";
import type { Proposal } from "../../log/publish/proposal.js";
import { linesUnder } from "../../rdf/blank/reach.js";
import { entityTag, isNode } from "../../rdf/blank/skolem.js";
import { type Entity, linesOf, type RawEntity, toEntity } from "../../rdf/description.js";
import { Dump } from "../../rdf/dump.js";
import { iriOf, objectOf, subjectOf } from "../../rdf/terms.js";

type Entities = Proposal["entities"];

/**
 * The entities that `choose` keeps, with every blank node that they reach. A shared node lies in one entity alone, which
 * may be left out. So those with nodes are named afresh, as if the source held no others.
 */
export async function* withBorrowedNodes(
  all: Entities,
  choose: (entities: Entities) => Entities,
  genidBase: string,
): Entities {
  const [ofNodes, dump] = [new Spool<string>(), new Dump()];
  const hasNodes = (entity: Entity | RawEntity): boolean =>
    ("bytes" in entity ? entity.bytes : entity.description).includes(genidBase);
  const linesIn = (entities: (Entity | RawEntity)[]): string[] =>
    entities.filter(hasNodes).flatMap((entity) => linesOf(toEntity(entity).description));
  async function* noted(): Entities {
    for await (const batch of all) {
      ofNodes.add(linesIn(batch).filter((line) => isNode(subjectOf(line), genidBase)));
      yield batch;
    }
  }
  try {
    const borrowed = new Set<string>();
    for await (const batch of choose(noted())) {
      const [lines, plain] = [linesIn(batch), batch.filter((entity) => !hasNodes(entity))];
      dump.add(lines);
      for (const term of borrowedBy(lines, genidBase)) borrowed.add(term);
      if (plain.length > 0) yield plain;
    }
    dump.add(await linesOfNodes(borrowed, ofNodes, genidBase));
    yield* dump.rawEntities(genidBase);
  } finally {
    ofNodes.close();
    dump.close();
  }
}

function tagOf(term: string, genidBase: string): string {
  return entityTag(iriOf(term), genidBase);
}

function borrowedBy(lines: string[], genidBase: string): string[] {
  return lines.flatMap((line) => {
    const object = objectOf(line);
    return isNode(object, genidBase) && tagOf(object, genidBase) !== tagOf(subjectOf(line), genidBase) ? object : [];
  });
}

/** Only their owners' lines are held in memory. */
async function linesOfNodes(nodes: Set<string>, ofNodes: Spool<string>, genidBase: string): Promise<string[]> {
  const [owners, found] = [new Set<string>(), [] as string[]];
  for (let terms = [...nodes]; ; terms = borrowedBy(found, genidBase)) {
    const tags = new Set(terms.map((term) => tagOf(term, genidBase)).filter((tag) => !owners.has(tag)));
    if (tags.size === 0) return linesUnder(nodes, found, genidBase);
    for (const tag of tags) owners.add(tag);
    for await (const lines of ofNodes.batches())
      for (const line of lines) if (tags.has(tagOf(subjectOf(line), genidBase))) found.push(line);
  }
}
