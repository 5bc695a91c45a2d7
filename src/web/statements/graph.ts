import { type ChangeKind, kindOfPredicate } from "../../authority/kinds.js";
import type { Lexicon } from "../../authority/lexicon.js";
import { addTo, compareText } from "../../base/collections.js";
import { isNode } from "../../rdf/blank/skolem.js";
import { named } from "../../rdf/namespaces.js";
import { literalOf, literalTerm, objectOf, subjectOf, toLine, toTriple } from "../../rdf/terms.js";

/** Objects by subject and predicate. Below a list or a MARC record, a "predicate" is a position or a tag. */
export type Graph = Map<string, Map<string, string[]>>;

const [FIRST, REST, NIL, TYPE] = [named("rdf:first"), named("rdf:rest"), named("rdf:nil"), named("rdf:type")];
const MARC = named("tracings:marc");
const LIST_ITEM = "Item";

export function graphOf(lines: string[], root: string): Graph {
  const graph: Graph = new Map();
  const add = (subject: string, predicate: string, object: string): void => {
    addTo(
      graph.getOrInsertComputed(subject, () => new Map()),
      predicate,
      object,
    );
  };
  for (const [subject, predicate, object] of lines.map(toTriple)) {
    if (predicate !== MARC || object[0] !== '"') add(subject, predicate, object);
    else {
      const record = `_:${object}`;
      add(subject, predicate, record);
      const [leader = "", ...fields] = literalOf(object).value.split("\n");
      add(record, "000", literalTerm(leader));
      for (const field of fields) add(record, field.slice(0, 3), literalTerm(readable(field)));
    }
  }
  flattenLists(graph, root);
  return graph;
}

/** The old lines, with another name for each node that leads to a change. On the way into a cycle, it keeps its own. */
export function withChangedNodesApart(before: string[], after: string[], root: string, genidBase: string): string[] {
  const isInner = (term: string): boolean => term !== root && isNode(term, genidBase);
  const [was, is] = [new Set(before), new Set(after)];
  const differing = [...before.filter((line) => !is.has(line)), ...after.filter((line) => !was.has(line))];
  const changed = new Set(differing.map(subjectOf).filter(isInner));
  const incoming = Map.groupBy(before, objectOf);
  for (const node of changed) {
    for (const parent of incoming.get(node)?.map(subjectOf) ?? []) if (isInner(parent)) changed.add(parent);
  }
  const renamed = (term: string): string => (changed.has(term) ? `_:${term}` : term);
  return before
    .map(toTriple)
    .map(([subject, predicate, object]) => toLine(renamed(subject), predicate, renamed(object)));
}

/** A field's content as catalogers write it: `#0 $a Milk $x Analysis`. */
function readable(field: string): string {
  if (field.startsWith("00")) return field.slice(3);
  return field.slice(3, 5).replaceAll(" ", "#") + field.slice(5).replace(/\$(.)/g, " $$$1 ");
}

/** Gives the head of each well-formed list all its items, in order. */
function flattenLists(graph: Graph, root: string): void {
  const isCell = (node: string): boolean => {
    const properties = graph.get(node);
    return node !== root && properties?.size === 2 && [FIRST, REST].every((key) => properties.get(key)?.length === 1);
  };
  const rest = (cell: string): string => graph.get(cell)!.get(REST)![0]!;
  const cells = new Set([...graph.keys()].filter(isCell));
  const tails = new Set([...cells].map(rest));
  for (const head of [...cells].filter((cell) => !tails.has(cell))) {
    const items: string[] = [];
    let cell = head;
    // Each cell is taken once, so a cycle or a shared tail ends the walk.
    for (; cells.delete(cell); cell = rest(cell)) items.push(graph.get(cell)!.get(FIRST)![0]!);
    if (cell === NIL) graph.set(head, new Map(items.map((item, index) => [`${LIST_ITEM} ${index + 1}`, [item]])));
  }
}

const ORDER: ChangeKind[] = [
  "heading",
  "status",
  "variants",
  "hierarchy",
  "notes",
  "mappings",
  "other",
  "administrative",
];

/** As an authority record reads: the heading, its references, notes, and administration last. */
export function inReadingOrder(predicates: Iterable<string>, lexicon: Lexicon): string[] {
  const rank = (predicate: string): number => {
    if (predicate[0] !== "<") return Number(predicate.replace(LIST_ITEM, "")) || 0;
    if (predicate === MARC) return ORDER.length;
    if (predicate === TYPE) return ORDER.indexOf("other") - 0.5;
    const role = lexicon.meanings.get(predicate)?.role;
    if (!role || role === "identifiers") return ORDER.indexOf(kindOfPredicate(predicate));
    return /head|label/i.test(role) ? 0 : role === "otherNames" ? 0.5 : ORDER.indexOf("status");
  };
  const ranked = [...new Set(predicates)].map((predicate) => ({ predicate, rank: rank(predicate) }));
  return ranked
    .sort((a, b) => a.rank - b.rank || compareText(a.predicate, b.predicate))
    .map(({ predicate }) => predicate);
}
