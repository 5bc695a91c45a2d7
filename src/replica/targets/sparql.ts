import { randomUUID } from "node:crypto";
import { Problem } from "../../base/problem.js";
import { SPARQL_UPDATE_TYPE, sparqlText } from "../../rdf/patch.js";
import { isBlank, literalTerm, subjectOf } from "../../rdf/terms.js";
import { Endpoint, type StoreOptions } from "../stores/endpoint.js";
import { Graph } from "../stores/graph.js";
import { Languages } from "../stores/languages.js";
import { type Change, type Checkpoint, checkpointShape, parseStored, type TripleTarget, underway } from "../target.js";

export interface SparqlOptions extends StoreOptions {
  /** Triples in one request. The default suits Virtuoso. */
  batchSize?: number;
}

const CHECKPOINTS = "<urn:tracings:checkpoints>";
const REVISION = "<urn:tracings:vocab:revision>";
const CHECKPOINT = "<urn:tracings:vocab:checkpoint>";
const DEFAULT_GRAPH = "<urn:tracings:default-graph>";
const LONGEST_BATCH = 1_000_000;
const CLEARED_AT_ONCE = 10_000;

/**
 * A graph of a SPARQL 1.1 store. Each checkpoint gets a new random revision, and every update is conditional on the
 * revision that this client last saw. So a second client, or a request that arrives late, changes nothing.
 */
export class SparqlTarget implements TripleTarget {
  readonly name: string;
  readonly byValue = true;
  private readonly graph: Graph;
  private readonly languages: Languages;
  private readonly updates: Endpoint;
  private readonly subject: string;
  private readonly batchSize: number;
  private revision?: string;

  constructor(address: string, options: SparqlOptions = {}) {
    this.updates = new Endpoint(address.replace(/\/query$/, "/update"), options);
    // Oxigraph and Fuseki have /query beside /update, and RDF4J takes queries at the repository itself.
    const queries = options.queryEndpoint ?? address.replace(/\/update$/, "/query").replace(/\/statements$/, "");
    this.graph = new Graph(queries, options);
    this.languages = new Languages(this.graph, options.onNotice);
    this.subject = this.graph.term ?? DEFAULT_GRAPH;
    if (this.subject === CHECKPOINTS) throw new Problem(`--graph: ${CHECKPOINTS} is where checkpoints are kept.`);
    this.batchSize = options.batchSize ?? 250;
    this.name = `${this.graph.term ? `The graph ${this.graph.term}` : "The default graph"} at ${this.updates.name}`;
  }

  async checkpoint(): Promise<Checkpoint | undefined> {
    const [stored, another] = await this.stored();
    const place = `What ${CHECKPOINTS} says of ${this.subject}`;
    this.revision = stored?.revision;
    // Two are left only where two clients wrote at the same instant, and neither can then be trusted.
    return stored && !another ? parseStored(checkpointShape, stored.json, place) : undefined;
  }

  size(): Promise<number> {
    return this.graph.count();
  }

  lines(sorted = true): AsyncIterable<string[]> {
    return this.graph.lines(sorted);
  }

  async apply(change: Change): Promise<void> {
    await this.store(underway(change));
    if (!this.graph.term) await this.refuseUnionOfGraphs();
    if (change.kind === "replace") await this.clear("?s ?p ?o");
    // The deletions of a small change go with its insertions, so that readers see it whole.
    let waiting = "";
    let hasBlankNodes = false;
    for await (const lines of this.batches(change.removed())) {
      if (waiting) await this.update(waiting);
      hasBlankNodes ||= lines.some(isBlank);
      waiting = change.kind === "mend" ? this.deletionOfSubjects(lines) : this.operation("DELETE", lines);
    }
    for await (const lines of this.batches(change.added())) {
      await this.update([waiting, this.operation("INSERT", lines)].filter(Boolean).join(" ;\n"));
      waiting = "";
    }
    if (waiting) await this.update(waiting);
    if (hasBlankNodes) await this.clear("?s ?p ?o FILTER(isBlank(?s))");
    await this.store(change.to);
  }

  private async *batches(source: AsyncIterable<string[]>): AsyncGenerator<string[]> {
    let [batch, length, sent] = [[] as string[], 0, 0];
    for await (const lines of source) {
      for (const line of await this.languages.forStore(lines)) {
        length += line.length;
        if (batch.push(line) < this.batchSize && length < LONGEST_BATCH) continue;
        yield batch;
        [batch, length] = [[], 0];
        // A client that has lost its place does no harm, but should not go on for hours.
        if (++sent % 100 === 0) await this.requireRevision();
      }
    }
    if (batch.length > 0) yield batch;
  }

  private get guard(): string {
    return `GRAPH ${CHECKPOINTS} { ${this.subject} ${REVISION} ${literalTerm(this.revision!)} }`;
  }

  private operation(keyword: "INSERT" | "DELETE", lines: string[]): string {
    return `${keyword} { ${this.graph.around(lines.join("\n"))} } WHERE { ${this.guard} }`;
  }

  /** By pattern, because a blank node or a rounded number cannot be named in a deletion. */
  private deletionOfSubjects(lines: string[]): string {
    const subjects = [...new Set(lines.filter((line) => !isBlank(line)).map(subjectOf))];
    const triple = this.graph.around("?s ?p ?o");
    return subjects.length > 0
      ? `DELETE { ${triple} } WHERE { VALUES ?s { ${subjects.join(" ")} } ${triple} ${this.guard} }`
      : "";
  }

  private async clear(pattern: string): Promise<void> {
    const some = `{ SELECT ?s ?p ?o WHERE { ${this.graph.around(pattern)} } LIMIT ${CLEARED_AT_ONCE} }`;
    for (let left = await this.graph.count(pattern); left > 0;) {
      for (let done = 0; done < left; done += CLEARED_AT_ONCE)
        await this.update(`DELETE { ${this.graph.around("?s ?p ?o")} } WHERE { ${some} ${this.guard} }`);
      await this.requireRevision();
      const before = left;
      left = await this.graph.count(pattern);
      if (left >= before) throw new Problem(`${this.name} keeps triples that it was told to delete.`, 502);
    }
  }

  /** Some stores show every graph in the default one, where clearing or mending it would reach other people's data. */
  private async refuseUnionOfGraphs(): Promise<void> {
    if ((await this.graph.count(`${this.subject} ${REVISION} ?revision`)) === 0) return;
    await this.update(`DELETE WHERE { GRAPH ${CHECKPOINTS} { ${this.subject} ?p ?o } }`);
    throw new Problem(`${this.name} is the union of all its graphs. Name one with --graph.`);
  }

  /** Replaces the checkpoint, if it is still the one that was read. */
  private async store(checkpoint: Checkpoint): Promise<void> {
    const revision = randomUUID();
    const old = `GRAPH ${CHECKPOINTS} { ${this.subject} ?p ?o }`;
    const values = `${REVISION} "${revision}" ; ${CHECKPOINT} ${literalTerm(JSON.stringify(checkpoint))}`;
    const insert = `INSERT { GRAPH ${CHECKPOINTS} { ${this.subject} ${values} } }`;
    // Virtuoso takes a lone FILTER NOT EXISTS for true, so absence is counted.
    const absent = `{ SELECT (COUNT(*) AS ?n) WHERE { ${old} } } FILTER(?n = 0)`;
    await this.update(
      this.revision ? `DELETE { ${old} } ${insert} WHERE { ${this.guard} ${old} }` : `${insert} WHERE { ${absent} }`,
    );
    this.revision = revision;
    await this.requireRevision();
  }

  private async requireRevision(): Promise<void> {
    const stored = await this.stored();
    if (stored.length === 0)
      throw new Problem(
        `${this.name} shows no checkpoint after one was written. Do its queries and updates reach the same store?`,
        502,
      );
    if (stored.some(({ revision }) => revision !== this.revision))
      throw new Problem(`${this.name} is being written by another client, so this one has stopped.`, 409);
  }

  private async stored(): Promise<{ revision: string; json: string }[]> {
    const pattern = `${this.subject} ${REVISION} ?revision ; ${CHECKPOINT} ?json`;
    const solutions = await this.graph.query(`SELECT ?revision ?json WHERE { GRAPH ${CHECKPOINTS} { ${pattern} } }`);
    return solutions.map(({ revision, json }) => ({ revision: revision!.value, json: json!.value }));
  }

  private async update(text: string): Promise<void> {
    const headers = { "content-type": SPARQL_UPDATE_TYPE, accept: "application/sparql-results+json, */*" };
    await this.updates.post({ headers, body: sparqlText(text) }, (response) => response.text());
  }
}
