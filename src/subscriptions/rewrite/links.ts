/* Repoints RDF links whose targets have moved or were merged. */
import { chunks } from "../../base/collections.js";
import type { View } from "../../log/datasets.js";
import { rdfPatch, sparqlText } from "../../rdf/patch.js";
import { inGraph, iriOf, iriTerm, isBlank, isIri, toLine, toTriple } from "../../rdf/terms.js";
import type { Links, Statement } from "../input/links.js";
import type { Matcher } from "../matching/match.js";
import { doubtAbout, standingsOf } from "./judge.js";
import type { Review, Rewrite } from "./result.js";

export async function rewriteLinks(
  links: Links,
  matcher: Matcher,
  views: View[],
  result: Rewrite,
  asSparql: boolean,
): Promise<void> {
  const { counts } = result;
  const view = matcher.views[0]!;
  const successors = new Map<string, string>();
  const targets = [...links.byTarget.keys()].map((iri) => ({ ids: [iri], texts: [], records: [] }));
  for await (const outcomes of matcher.all(targets)) {
    const retired = outcomes.flatMap(({ matches }) => matches.filter(({ settled }) => !settled));
    const standings = await standingsOf(
      view,
      views,
      retired.map(({ iri }) => iri),
    );
    for (const { entry, matches } of outcomes) {
      const uses = links.byTarget.get(entry.ids[0]!)!;
      counts.headings += uses.length;
      if (matches.length > 0) counts.matched += uses.length;
      const standing = matches[0] && standings.get(matches[0].iri);
      if (standing?.way.plain) successors.set(entry.ids[0]!, standing.way.ends[0]!.iri);
      else if (standing) result.review(uses.map((use) => ({ ...doubtAbout(standing), ...placeOf(use) })));
    }
  }

  const statementsTo = (iris: Iterable<string>): Map<string, Statement> =>
    new Map(
      [...iris].flatMap((iri) => links.byTarget.get(iri) ?? []).map((statement) => [rowOf(statement), statement]),
    );
  const repoint = ({ line, graph }: Statement): Statement => {
    const [subject, ...rest] = toTriple(line);
    const [predicate, object] = rest.map((term) =>
      isIri(term) && successors.has(iriOf(term)) ? iriTerm(successors.get(iriOf(term))!) : term,
    );
    return { line: toLine(subject, predicate!, object!), graph };
  };
  const stale = Map.groupBy(statementsTo(successors.keys()).values(), hasBlankNode);
  const [removed, unnamed] = [stale.get(false) ?? [], stale.get(true) ?? []];
  const present = statementsTo(new Set(successors.values()));
  const added = new Map(removed.map(repoint).map((statement) => [rowOf(statement), statement]));
  for (const row of present.keys()) added.delete(row);
  counts.changed = removed.length + (asSparql ? unnamed.length : 0);

  if (asSparql) {
    writeData(result, "DELETE", removed);
    writeData(result, "INSERT", [...added.values()]);
    result.write([...new Set(unnamed.map((statement) => replacement(statement, repoint(statement))))]);
    return;
  }
  [result.start, result.end] = [rdfPatch.start({}), rdfPatch.end];
  for (const some of chunks(removed, 2000)) result.write([rdfPatch.removed(some.map(rowOf))]);
  for (const some of chunks([...added.keys()], 2000)) result.write([rdfPatch.added(some)]);
  const reason = "A patch cannot name a blank node. SPARQL Update can repoint this link.";
  result.review(
    unnamed.map((statement) => {
      const iri = toTriple(statement.line)
        .slice(1)
        .map(iriOf)
        .findLast((each) => successors.has(each))!;
      return { ...placeOf(statement), reason, iri, candidates: [{ iri: successors.get(iri)! }] };
    }),
  );
}

function placeOf({ line }: Statement): Pick<Review, "record" | "field"> {
  const [subject, predicate] = toTriple(line);
  return { record: isIri(subject) ? iriOf(subject) : "a blank node", field: iriOf(predicate) };
}

function rowOf({ line, graph }: Statement): string {
  return inGraph(line, graph);
}

function hasBlankNode({ line, graph = "" }: Statement): boolean {
  return [...toTriple(line), graph].some(isBlank);
}

function pattern({ line, graph }: Statement): string {
  return sparqlText(graph ? `GRAPH ${graph} { ${line} }` : line);
}

function writeData(result: Rewrite, keyword: string, statements: Statement[]): void {
  for (const some of chunks(statements, 2000))
    result.write([`${keyword} DATA {\n${some.map(pattern).join("\n")}\n} ;\n`]);
}

/** A blank node can only be reached by matching it. */
function replacement(old: Statement, current: Statement): string {
  const [before, after] = [old, current].map(({ line, graph }) => {
    const [subject, predicate, object] = toTriple(line);
    const open = toLine(isBlank(subject) ? "?s" : subject, predicate, isBlank(object) ? "?o" : object);
    return pattern({ line: open, graph: graph && isBlank(graph) ? "?g" : graph });
  });
  return `DELETE { ${before} } INSERT { ${after} } WHERE { ${before} } ;\n`;
}
