import { createRequire } from "node:module";
import { compareText } from "../../base/collections.js";
import { sha256 } from "../../base/hash.js";
import { limits } from "../../base/limits.js";
import { Problem } from "../../base/problem.js";
import { figure } from "../../base/wording.js";
import { type BlankNode, type Edge, type End, nameOf } from "./graph.js";

interface Cluster {
  /** Equal for two clusters only if they can swap places. */
  form: string;
  order: BlankNode[];
}

/** Puts the nodes that are still unnamed in an order that depends on the graph alone, never on labels or line order. */
export function inCanonicalOrder(twins: BlankNode[]): BlankNode[] {
  const seen = new Set<BlankNode>();
  const clusters: Cluster[] = [];
  for (const twin of twins) {
    if (seen.has(twin)) continue;
    const members = new Set([twin]);
    for (const node of members) {
      seen.add(node);
      for (const { subject } of node.incoming) if (isTwin(subject)) members.add(subject);
      for (const { object } of node.outgoing) if (isTwin(object)) members.add(object);
    }
    clusters.push(asTree([...members]) ?? asTangle([...members]));
  }
  return clusters.sort((a, b) => compareText(a.form, b.form)).flatMap((cluster) => cluster.order);
}

function isTwin(end: End): end is BlankNode {
  return typeof end !== "string" && end.name === "";
}

function asTree(members: BlankNode[]): Cluster | undefined {
  const parentCounts = members.map((node) => node.incoming.filter((edge) => isTwin(edge.subject)).length);
  const root = members[parentCounts.indexOf(0)];
  if (!root || parentCounts.some((count) => count > 1)) return undefined;

  const forms = new Map<End, string>();
  const formOf = (edge: Edge): string => `${edge.predicate} ${forms.get(edge.object) ?? nameOf(edge.object)}`;
  const topDown = (): BlankNode[] => {
    const order = [root];
    for (const node of order) {
      const edges = node.outgoing.toSorted((a, b) => compareText(formOf(a), formOf(b)));
      for (const { object } of edges) if (isTwin(object)) order.push(object);
    }
    return order;
  };
  for (const node of topDown().reverse()) {
    const incoming = node.incoming.map((edge) => `^${edge.predicate} ${nameOf(edge.subject)}`);
    forms.set(node, sha256([node.look, ...incoming, ...node.outgoing.map(formOf)].sort().join("\n")));
  }
  return { form: forms.get(root)!, order: topDown() };
}

interface Canonizer {
  _canonizeSync(quads: object[], options: object): string;
}

/** Twins that form cycles or share children need RDF Dataset Canonicalization. They are rare, so it loads late. */
function asTangle(members: BlankNode[]): Cluster {
  const labels = new Map<End, string>(members.map((node, index) => [node, `b${index}`]));
  const term = (end: End): object =>
    labels.has(end)
      ? { termType: "BlankNode", value: labels.get(end) }
      : { termType: "NamedNode", value: sha256(nameOf(end)) };
  const edges = new Set(
    members.flatMap((node) => [
      ...node.incoming,
      ...node.outgoing,
      { subject: node, predicate: "look", object: node.look },
    ]),
  );
  const graph = { termType: "DefaultGraph", value: "" };
  const quads = [...edges].map((edge) => ({
    subject: term(edge.subject),
    predicate: term(edge.predicate),
    object: term(edge.object),
    graph,
  }));
  const canonicalIdMap = new Map<string, string>();
  const options = {
    algorithm: "RDFC-1.0",
    canonicalIdMap,
    maxDeepIterations: limits.blankNodeSteps,
    timeout: limits.blankNodeMilliseconds,
  };
  const canonizer = createRequire(import.meta.url)("rdf-canonize") as Canonizer;
  try {
    const form = canonizer._canonizeSync(quads, options);
    const idOf = (node: BlankNode): string => canonicalIdMap.get(labels.get(node)!)!;
    return { form, order: members.sort((a, b) => compareText(idOf(a), idOf(b))) };
  } catch {
    const place = members[0]!.owner ?? "no subject";
    throw new Problem(
      `${members.length} look-alike blank nodes under ${place} are linked past the limit of blank node complexity, which is ${figure(limits.blankNodeSteps)} steps or ${limits.blankNodeMilliseconds / 1000} s. Give some of them IRIs.`,
      413,
    );
  }
}
