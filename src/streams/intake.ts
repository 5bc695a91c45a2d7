import { randomUUID } from "node:crypto";
import { addTo } from "../base/collections.js";
import { limits } from "../base/limits.js";
import { Problem } from "../base/problem.js";
import { parsePeriod } from "../base/time.js";
import { figure } from "../base/wording.js";
import { named } from "../rdf/namespaces.js";
import { refuseIgnoredKeys } from "../rdf/read/failure.js";
import { readLines, type ReadOptions, type ReadTally } from "../rdf/read/index.js";
import { sourceOf } from "../rdf/read/source.js";
import { isBlank, isLiteral, literalOf, objectOf, subjectOf, toLine, toTriple } from "../rdf/terms.js";
import { GENERATED_AT, withTerms } from "./element.js";

/** A graph as it was sent. In its lines, `<>` is the notification itself. */
export interface Posted {
  time?: Date;
  lines: string[];
  about: string[];
}

const SELF = "<>";

/** Each named graph of a document or, if it has none, the document itself. */
export async function readPosted(
  text: string,
  container: string,
  options: Pick<ReadOptions, "syntax" | "loadContext">,
): Promise<Posted[]> {
  // LDN 3.3.1: the empty relative IRI is the notification, which has no address yet.
  const base = container + randomUUID();
  const relative = (term: string): string =>
    term.startsWith(base, 1) && /[>#]/.test(term[base.length + 1]!) ? `<${term.slice(base.length + 1)}` : term;
  const graphs = new Map<string, string[]>();
  const outside: string[] = [];
  const onQuad = (line: string, graph?: string): void => {
    const own = line.includes(base) ? withTerms(line, relative) : line;
    if (graph) addTo(graphs, relative(graph), own);
    else outside.push(own);
  };
  const tally: ReadTally = { encodedIris: 0, droppedGraphNames: 0 };
  for await (const _ of readLines(sourceOf("The request body", text), { ...options, base, scope: "b", tally, onQuad }));

  refuseIgnoredKeys(tally);
  if (graphs.size > limits.postedGraphs)
    throw new Problem(`The request body is past the limit of ${figure(limits.postedGraphs)} graphs.`, 413);
  if (graphs.size > 0) return namedGraphs(graphs, outside);
  if (outside.every(isTime)) throw new Problem("The request body holds no graph with triples.", 422);
  const stamps = new Set(outside.filter((line) => isTime(line) && subjectOf(line) === SELF));
  return [{ time: timeOf([...stamps]), lines: outside.filter((line) => !stamps.has(line)), about: [] }];
}

function namedGraphs(graphs: Map<string, string[]>, outside: string[]): Posted[] {
  const said = Map.groupBy(outside, subjectOf);
  const stray = [...said].find(
    ([subject, lines]) => !graphs.has(subject) && (graphs.size > 1 || lines.some(isTime)),
  )?.[0];
  if (stray) throw new Problem(`Outside its graphs the body describes ${stray}, which names none of them.`, 422);

  return [...graphs].map(([name, all]) => {
    // Some senders put the time inside the graph.
    const isStamp = (line: string): boolean => isTime(line) && subjectOf(line) === name;
    const about = graphs.size > 1 ? (said.get(name) ?? []) : outside;
    const isNamed = name !== SELF && !isBlank(name);
    const own = (line: string): string => (isNamed ? line : withTerms(line, (term) => (term === name ? SELF : term)));
    const lines = all.filter((line) => !isStamp(line));
    if (lines.length === 0) throw new Problem(`The graph ${name} holds nothing but its time.`, 422);
    return {
      time: timeOf([...about, ...all].filter(isStamp)),
      lines: lines.map(own),
      about: about
        .filter((line) => !isStamp(line))
        .map(own)
        .concat(isNamed ? toLine(SELF, named("owl:sameAs"), name) : []),
    };
  });
}

function isTime(line: string): boolean {
  return toTriple(line)[1] === GENERATED_AT;
}

function timeOf(stamps: string[]): Date | undefined {
  const times = stamps
    .map(objectOf)
    .map((term) => parsePeriod(isLiteral(term) ? literalOf(term).value : term, "prov:generatedAtTime").start);
  if (new Set(times.map(Number)).size > 1)
    throw new Problem(`The graph ${subjectOf(stamps[0]!)} has more than one prov:generatedAtTime.`, 422);
  return times[0];
}
