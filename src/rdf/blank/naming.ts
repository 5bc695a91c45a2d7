import { addTo, compareText } from "../../base/collections.js";
import { sha256 } from "../../base/hash.js";
import { iriOf, toLine } from "../terms.js";
import { type BlankGraph, type BlankNode, claim, type End, nameOf, toGraph } from "./graph.js";
import { entityTag } from "./skolem.js";
import { inCanonicalOrder } from "./twins.js";

/** Turns blank nodes into skolem IRIs that follow from their entity and their content. One instance serves one graph. */
export class BlankNodeNamer {
  /** How often each free-standing group has been met, so that equal ones stay apart. */
  private readonly freeStanding = new Map<string, number>();

  constructor(private readonly genidBase: string) {}

  /** Takes all the triples that hang together through blank nodes and their subjects. Gives each with its entity. */
  name(lines: string[]): [entity: string, line: string][] {
    const graph = toGraph(lines, this.genidBase);
    const roots = graph.edges.filter((edge) => typeof edge.subject === "string");
    roots.sort((a, b) => compareText(iriOf(nameOf(a.subject)), iriOf(nameOf(b.subject))));
    for (const { subject, object } of roots) claim(object, nameOf(subject));

    const anchor = roots[0] && nameOf(roots[0].subject);
    const contents = contentHashes(graph.nodes);
    for (const node of graph.nodes) {
      node.look = `${node.owner ?? `beside ${anchor ?? ""}`} ${role(node)} ${contents.get(node) ?? contentOf(node, contents)}`;
    }
    nameByLook(graph.nodes);
    if (!anchor) this.separateFromEquals(graph);
    this.chooseHeads(graph.nodes, contents);

    const tags = new Map<string, string>();
    for (const node of graph.nodes) {
      node.name = this.skolem(
        tags.getOrInsertComputed(node.owner!, () => entityTag(iriOf(node.owner!), this.genidBase)),
        node,
      );
    }
    return graph.edges.map(({ subject, predicate, object }) => [
      iriOf(ownerOf(subject)!),
      toLine(nameOf(subject), predicate, nameOf(object)),
    ]);
  }

  private skolem(tag: string, node: BlankNode): string {
    return `<${this.genidBase}${tag}${node.name.slice(8, 32)}>`;
  }

  private separateFromEquals({ nodes, edges }: BlankGraph): void {
    const lines = edges.map((edge) => toLine(nameOf(edge.subject), edge.predicate, nameOf(edge.object)));
    const form = sha256(lines.sort().join("\n"));
    const earlier = this.freeStanding.get(form) ?? 0;
    this.freeStanding.set(form, earlier + 1);
    // Equal groups share their tags, so that an edit of one finds the others, whose numbering it may change.
    for (const node of nodes)
      node.name = sha256(`${form} ${node.name}`).slice(0, 8) + sha256(`${form} ${earlier} ${node.name}`).slice(8);
  }

  /** What no subject reaches is headed by its parentless nodes or, failing those, by a node on the way into a cycle. */
  private chooseHeads(nodes: BlankNode[], acyclic: Map<End, string>): void {
    const rank = (node: BlankNode): number => (node.incoming.length === 0 ? 0 : acyclic.has(node) ? 2 : 1);
    const unowned = nodes.filter((node) => node.owner === undefined);
    unowned.sort((a, b) => rank(a) - rank(b) || compareText(a.name, b.name));
    for (const node of unowned) claim(node, this.skolem(node.name.slice(0, 8), node));
  }
}

function ownerOf(end: End): string | undefined {
  return typeof end === "string" ? end : end.owner;
}

/** The predicate by which its own entity reaches a node. It keeps equal values of different properties apart. */
function role(node: BlankNode): string {
  const own = node.incoming.filter((edge) => ownerOf(edge.subject) === node.owner);
  return own.map((edge) => edge.predicate).sort()[0] ?? "";
}

function contentOf(node: BlankNode, contents: Map<End, string>): string {
  const rows = node.outgoing.map(({ predicate, object }) => {
    return `${predicate} ${typeof object === "string" ? object : (contents.get(object) ?? "_:")}`;
  });
  return sha256(rows.sort().join("\n"));
}

/** Merkle hashes, leaves first and without recursion, since lists run deep. A node that leads into a cycle gets none. */
function contentHashes(nodes: BlankNode[]): Map<End, string> {
  const contents = new Map<End, string>();
  const waiting = new Map<End, number>(
    nodes.map((node) => [node, node.outgoing.filter((edge) => typeof edge.object !== "string").length]),
  );
  const ready = nodes.filter((node) => waiting.get(node) === 0);
  for (const node of ready) {
    contents.set(node, contentOf(node, contents));
    for (const { subject } of node.incoming) {
      if (typeof subject === "string") continue;
      waiting.set(subject, waiting.get(subject)! - 1);
      if (waiting.get(subject) === 0) ready.push(subject);
    }
  }
  return contents;
}

function nameByLook(nodes: BlankNode[]): void {
  const byLook = new Map<string, BlankNode[]>();
  for (const node of nodes) addTo(byLook, node.look, node);
  const counts = new Map<string, number>();
  const giveName = (node: BlankNode): void => {
    const earlier = counts.get(node.look) ?? 0;
    counts.set(node.look, earlier + 1);
    node.name = sha256(`${node.look} ${earlier}`);
  };
  for (const alike of byLook.values()) if (alike.length === 1) giveName(alike[0]!);
  if (byLook.size < nodes.length) inCanonicalOrder(nodes.filter((node) => node.name === "")).forEach(giveName);
}
