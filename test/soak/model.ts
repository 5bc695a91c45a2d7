import { LABEL } from "../support/graphs.js";
import type { Chance } from "./chance.js";

/* What a write means, said without the product's code. */

export const NAMESPACE = "https://example.org/";
export const VALUE = `<${NAMESPACE}value>`;

/** The new lines of some entities, and none for one that goes. In a complete change, all the others go too. */
export interface Change {
  entities: Map<string, string[]>;
  isComplete: boolean;
}

/** A blank node's label is its value, which no other node has. So the model needs no naming of its own. */
export function describe(name: string, label: string, chance: Chance): [string, string[]] {
  const [iri, node] = [NAMESPACE + name, `${name}v${chance.below(3)}`];
  const note = [`<${iri}> <${NAMESPACE}note> _:${node} .`, `_:${node} ${VALUE} "${node}" .`];
  return [iri, [`<${iri}> ${LABEL} "${label}"@en .`, ...(chance.oneIn(2) ? note : [])]];
}

/** As N-Triples, in any order and with other labels for the blank nodes each time. */
export function textOf(descriptions: Iterable<string[]>, chance: Chance) {
  const lines = chance.shuffled([...descriptions].flat());
  return `${lines.join("\n")}\n`.replaceAll("_:", `_:b${chance.below(1e6)}`);
}

export class Model {
  readonly entities = new Map<string, string[]>();

  /** Gives the rows that the change's patch must have, by entity. */
  apply({ entities, isComplete }: Change) {
    const rows = new Map<string, string[]>();
    for (const iri of new Set([...entities.keys(), ...(isComplete ? this.entities.keys() : [])])) {
      const [before = [], after = []] = [this.entities.get(iri), entities.get(iri)];
      const own = [
        ...before.filter((line) => !after.includes(line)).map((line) => `D ${line}`),
        ...after.filter((line) => !before.includes(line)).map((line) => `A ${line}`),
      ];
      if (own.length > 0) rows.set(iri, own.sort());
      this.entities.set(iri, after);
    }
    return rows;
  }
}
