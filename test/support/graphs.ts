import { createHash } from "node:crypto";
import { createRequire } from "node:module";
import * as fc from "fast-check";

/* Random graphs, and ways to judge them that share no code with the product. */

export const GENID = "https://example.org/.well-known/genid/";
export const NAMES = ["a", "a-b", "b", "c", "d", "é"].map((name) => `https://example.org/${name}`);
export const LABEL = "<http://www.w3.org/2004/02/skos/core#prefLabel>";
export const PREDICATES = ["<https://example.org/p>", "<https://example.org/q>"] as const;
const RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#";

const AWKWARD = [
  '""',
  '"Milk"@en',
  '"ミルク 🥛"@ja',
  '"e\u0301"',
  '"\u00e9"',
  '" two  spaces . "',
  String.raw`"tab\t line\n return\r \"quote\" back\\slash \\N \\u0041"`,
  String.raw`"nul \u0000 del \u007F"`,
  '"separators \u2028 \u0085"',
  `"_:b0 <${GENID}0> ."`,
  '"01"^^<http://www.w3.org/2001/XMLSchema#integer>',
];

export const name = fc.constantFrom(...NAMES);
const subject = name.map((iri) => `<${iri}>`);
const predicate = fc.constantFrom(...PREDICATES);
const literal = fc.constantFrom(...AWKWARD);
// Few values, so that look-alikes are common.
const value = fc.constantFrom('"1"', '"2"');
const node = fc.nat(5).map((number) => `_:n${number}`);

function line(...terms: fc.Arbitrary<string>[]) {
  return fc.tuple(...terms).map((triple) => [`${triple.join(" ")} .`]);
}

/** Lists, twins and rings, which chance alone seldom makes. `_:@` starts a label that is the piece's own. */
function shape(owner: fc.Arbitrary<string | undefined>) {
  const sized = fc.tuple(owner, predicate, fc.array(value, { minLength: 1, maxLength: 3 }), fc.nat(3));
  return sized.map(([root, link, values, kind]) => {
    const cells = values.flatMap((item, index) => {
      const [cell, isLast] = [`_:@${index}`, index === values.length - 1];
      const next = `_:@${isLast ? 0 : index + 1}`;
      return [
        [`${cell} <${RDF}first> ${item}`, `${cell} <${RDF}rest> ${isLast ? `<${RDF}nil>` : next}`],
        [`${cell} ${link} ${next}`],
        [`${cell} ${link} "1"`, ...(root ? [`${root} ${link} ${cell}`] : [])],
        [`${cell} ${link} ${cell}x`, `${cell}x ${link} ${item}`, ...(root ? [`${root} ${link} ${cell}`] : [])],
      ][kind]!;
    });
    return [...cells, ...(root ? [`${root} ${link} _:@0`] : [])].map((triple) => `${triple} .`);
  });
}

function joined(pieces: string[][]) {
  return [...new Set(pieces.flatMap((piece, index) => piece.map((each) => each.replaceAll("_:@", `_:s${index}_`))))];
}

const retirement = fc.constantFrom(
  '<http://www.w3.org/2002/07/owl#deprecated> "true"^^<http://www.w3.org/2001/XMLSchema#boolean>',
  ...NAMES.slice(0, 2).map((iri) => `<http://purl.org/dc/terms/isReplacedBy> <${iri}>`),
);

/** Canonical lines, with trees, lists, twins, cycles, and shared and parentless nodes. */
export const graph = fc
  .array(
    fc.oneof(
      line(subject, fc.constant(LABEL), literal),
      line(subject, predicate, fc.oneof(subject, literal)),
      line(subject, retirement),
      { weight: 3, arbitrary: line(subject, predicate, node) },
      { weight: 3, arbitrary: line(node, predicate, fc.oneof(node, node, value, subject)) },
      { weight: 2, arbitrary: shape(fc.option(subject, { nil: undefined, freq: 3 })) },
    ),
    { minLength: 4, maxLength: 22, size: "max" },
  )
  .map((pieces) => joined([[`<${NAMES[0]}> ${LABEL} "A" .`], ...pieces]));

/** The lines of one entity. */
export function description(iri: string) {
  const own = fc.constant(`<${iri}>`);
  const piece = fc.oneof(line(own, fc.constant(LABEL), literal), line(own, predicate, subject), shape(own));
  return fc.array(piece, { minLength: 1, maxLength: 3 }).map(joined);
}

export function termsOf(each: string) {
  return /^(\S+) (\S+) (.*) \.$/s.exec(each)!.slice(1) as [string, string, string];
}

export function isNode(term: string) {
  return term.startsWith("_:") || term.startsWith(`<${GENID}`);
}

/** The same graph in another order, with other blank node labels and some lines twice. */
export function disguised(lines: string[], seed: number) {
  const mixed = (text: string) => sha256(`${seed} ${text}`);
  const relabel = (term: string) => (isNode(term) ? `_:x${mixed(term).slice(0, 12)}` : term);
  const copy = lines.map((each) => `${termsOf(each).map(relabel).join(" ")} .`);
  return [...copy.sort((a, b) => mixed(a).localeCompare(mixed(b))), ...copy.slice(0, 2)];
}

/** The blank nodes among the terms, and all that those reach. */
export function reached(terms: string[], lines: string[]) {
  const found = new Set(terms.filter(isNode));
  const triples = lines.map(termsOf);
  for (const each of found) for (const [from, , to] of triples) if (from === each && isNode(to)) found.add(to);
  return found;
}

/** Takes out the chosen lines, and the blank nodes that hung from them alone. */
export function pruned(lines: string[], isCut: (terms: string[]) => boolean) {
  const objects = (some: string[]) => some.map((each) => termsOf(each)[2]);
  const kept = lines.filter((each) => !isCut(termsOf(each)));
  const below = reached(objects(lines.filter((each) => isCut(termsOf(each)))), kept);
  const held = reached(objects(kept.filter((each) => !below.has(termsOf(each)[0]))), kept);
  return kept.filter((each) => !below.has(termsOf(each)[0]) || held.has(termsOf(each)[0]));
}

const canonizer = createRequire(import.meta.url)("rdf-canonize");

/** Equal for two graphs exactly when they are isomorphic, with skolem IRIs taken as blank nodes. */
export function canonicalForm(lines: Iterable<string>): string {
  const term = (text: string) =>
    isNode(text) ? { termType: "BlankNode", value: `b${sha256(text)}` } : { termType: "NamedNode", value: text };
  const quads = [...new Set(lines)].map((each) => {
    const [subject, predicate, object] = termsOf(each).map(term);
    return { subject, predicate, object, graph: { termType: "DefaultGraph", value: "" } };
  });
  const options = { algorithm: "RDFC-1.0", maxDeepIterations: Infinity };
  return canonizer._canonizeSync(quads, options).replace(/\\u00(3C|3E)/g, "");
}

export function sha256(data: string | Uint8Array) {
  return createHash("sha256").update(data).digest("hex");
}

export function linesIn(text: string) {
  return text.split("\n").filter(Boolean);
}
