import { toTriple } from "../terms.js";
import { isNode } from "./skolem.js";

export interface BlankNode {
  outgoing: Edge[];
  incoming: Edge[];
  /** The term of the entity that it belongs to. */
  owner?: string;
  /** What it is named after. Nodes with the same look are twins. */
  look: string;
  /** A hash, and at last the skolem term. Empty until then. */
  name: string;
}

/** A blank node, or any other term. */
export type End = BlankNode | string;

export interface Edge {
  subject: End;
  predicate: string;
  object: End;
}

export interface BlankGraph {
  nodes: BlankNode[];
  edges: Edge[];
}

export function toGraph(lines: Iterable<string>, genidBase: string): BlankGraph {
  const nodes = new Map<string, BlankNode>();
  const end = (term: string): End => {
    if (!isNode(term, genidBase)) return term;
    return nodes.getOrInsertComputed(term, () => ({ outgoing: [], incoming: [], look: "", name: "" }));
  };
  const edges = [...new Set(lines)].map((line) => {
    const [subject, predicate, object] = toTriple(line);
    const edge = { subject: end(subject), predicate, object: end(object) };
    if (typeof edge.subject !== "string") edge.subject.outgoing.push(edge);
    if (typeof edge.object !== "string") edge.object.incoming.push(edge);
    return edge;
  });
  return { nodes: [...nodes.values()], edges };
}

export function nameOf(end: End): string {
  return typeof end === "string" ? end : end.name;
}

/** Gives `start`, and all that it reaches, to `owner`, as far as they have none yet. Returns the nodes it took. */
export function claim(start: End, owner: string): BlankNode[] {
  const taken: BlankNode[] = [];
  const take = (end: End): void => {
    if (typeof end === "string" || end.owner !== undefined) return;
    end.owner = owner;
    taken.push(end);
  };
  take(start);
  for (const node of taken) for (const edge of node.outgoing) take(edge.object);
  return taken;
}
