import { Grouper } from "../../base/grouper.js";
import { chunks } from "../../base/collections.js";
import { isNode } from "../../rdf/blank/skolem.js";
import { deltaBetween, linesOf } from "../../rdf/description.js";
import { named } from "../../rdf/namespaces.js";
import { iriOf, isIri, objectOf } from "../../rdf/terms.js";
import type { Counted } from "../counts.js";
import { genidBaseOf, type View } from "../datasets.js";
import { walkHistory } from "./history.js";
import type { Range } from "./net-patch.js";
import { descriptionsAt } from "./states.js";

export interface EntityDifference extends Counted {
  iri: string;
}

const TYPE = named("rdf:type");

/** The entities that differ between two states, in IRI order. Either state may be the later one. */
export async function* differencesBetween(view: View, { after, until }: Range): AsyncGenerator<EntityDifference[]> {
  const genidBase = genidBaseOf(view.dataset);
  const touched = new Grouper();
  try {
    const range = { after: Math.min(after, until), until: Math.max(after, until) };
    for await (const batch of walkHistory(view, range)) {
      for (const { iri } of batch) touched.add(iri, "+");
      // Lets a reader give up.
      yield [];
    }
    for await (const groups of touched.groups()) {
      for (const iris of chunks(
        groups.map(([iri]) => iri),
        500,
      )) {
        const [olds, news] = [await descriptionsAt(view, iris, after), await descriptionsAt(view, iris, until)];
        yield iris.flatMap((iri) => {
          const [was, is] = [olds.get(iri) ?? "", news.get(iri) ?? ""];
          if (was === is) return [];
          const types = linesOf(is || was)
            .filter((line) => line.startsWith(`<${iri}> ${TYPE} `))
            .map(objectOf);
          const classes = types.filter((term) => isIri(term) && !isNode(term, genidBase)).map(iriOf);
          return { iri, classes, existed: !!was, exists: !!is, delta: deltaBetween(was, is) };
        });
      }
    }
  } finally {
    touched.close();
  }
}
