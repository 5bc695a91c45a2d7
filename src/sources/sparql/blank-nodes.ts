import { limits } from "../../base/limits.js";
import { Problem } from "../../base/problem.js";
import { PAGE_ROWS } from "../../net/sparql-pages.js";
import { lineOf, TRIPLE } from "../../rdf/solutions.js";
import type { Endpoint } from "./endpoint.js";

export const WITH_BLANKS = "?s ?p ?o FILTER(isBlank(?s) || isBlank(?o))";

const REST = "<http://www.w3.org/1999/02/22-rdf-syntax-ns#rest>";
/** What blank nodes hang from: IRIs, and blank nodes that nothing links to. */
const ROOTS =
  "{ ?r ?a ?b FILTER(isIRI(?r) && isBlank(?b)) } UNION { ?r ?a ?b FILTER(isBlank(?r)) FILTER NOT EXISTS { ?c ?d ?r } }";

/**
 * A label need only hold within one answer. Stores that number the nodes of each answer afresh give two nodes the same
 * label when each comes alone.
 */
export async function keepsLabels(endpoint: Endpoint): Promise<boolean> {
  const nodes = "{ ?b ?p ?o } UNION { ?s ?p ?b } FILTER(isBlank(?b))";
  const labels = async (modifiers: string): Promise<(string | undefined)[]> =>
    (await endpoint.select("DISTINCT ?b", nodes, modifiers)).map(({ b }) => b?.value);
  const [both, [second]] = [await labels("LIMIT 2"), await labels("LIMIT 1 OFFSET 1")];
  return both.length < 2 || both[1] === second;
}

/** For a store whose labels hold within one answer only: each root comes in one answer, with all that hangs from it. */
export async function* rootByRoot(endpoint: Endpoint, total: number): AsyncGenerator<string[]> {
  const whole = (why: string): Problem =>
    new Problem(`The blank nodes at ${endpoint.name} cannot be fetched whole: ${why}. Harvest a dump instead.`, 422);
  const all = total <= PAGE_ROWS ? await endpoint.select(TRIPLE, WITH_BLANKS) : [];
  if (all.length === total) return yield all.map((solution) => lineOf(solution));

  const roots = await endpoint.count(`SELECT DISTINCT ?r WHERE { ${ROOTS} }`);
  let depth = 1;
  while (
    (await endpoint.select("?s", `{ SELECT DISTINCT ?r WHERE { ${ROOTS} } } ${below(depth + 1)}`, "LIMIT 1")).length > 0
  ) {
    if (++depth > limits.sparqlBlankDepth)
      throw whole(`they form a cycle, or lie more than ${limits.sparqlBlankDepth} deep`);
  }
  let rows = 0;
  let size = Math.max(1, Math.floor(((all.length || PAGE_ROWS) * roots) / total / 2));
  for (let offset = 0; offset < roots;) {
    const some = `{ SELECT DISTINCT ?r WHERE { ${ROOTS} } ORDER BY ?r LIMIT ${size} OFFSET ${offset} }`;
    const own = `{ ${some} ?r ?p ?o FILTER(isBlank(?r) || isBlank(?o)) BIND(?r AS ?s) }`;
    const levels = Array.from({ length: depth }, (_, level) => `{ ${some} ${below(level + 1)} }`);
    const pattern = `SELECT DISTINCT ?s ?p ?o WHERE { ${[own, ...levels].join(" UNION ")} }`;
    const known = endpoint.mostRows;
    const page = await endpoint.select(TRIPLE, `{ ${pattern} }`);
    if (page.length >= known && page.length < (await endpoint.count(pattern))) {
      if (size === 1) throw whole("one entity has more of them than an answer may hold");
      size = Math.ceil(size / 2);
      continue;
    }
    yield page.map((solution) => lineOf(solution, `${offset}_`));
    rows += page.length;
    offset += size;
  }
  if (rows !== total) throw whole("they are shared among entities, or the data changed meanwhile");
}

/** The triples of the blank nodes so many links below `?r`. The cells of a list count as one link. */
function below(links: number): string {
  const steps = Array.from({ length: links }, (_, step) => {
    const [from, to] = [step === 0 ? "?r" : `?n${step}`, step === links - 1 ? "?s" : `?n${step + 1}`];
    const isNoRest = step > 0 ? ` && ?l${step} != ${REST}` : "";
    return `${from} ?l${step} ?h${step} . ?h${step} ${REST}* ${to} . FILTER(isBlank(?h${step}) && isBlank(${to})${isNoRest})`;
  });
  return `${steps.join(" ")} ?s ?p ?o`;
}
