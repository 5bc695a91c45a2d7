import { Problem } from "../../base/problem.js";
import { Refusal } from "../../net/retry.js";
import { countOf, pagesOf } from "../../net/sparql-pages.js";
import { excerpt } from "../../rdf/read/failure.js";
import { lineOf, type Solution } from "../../rdf/solutions.js";
import { encodeIri, iriTerm, isAbsoluteIri, XSD_STRING } from "../../rdf/terms.js";
import { Endpoint, type StoreOptions } from "./endpoint.js";
import { withSourceLanguage } from "./languages.js";

/** One graph of a store, as far as queries reach. */
export class Graph {
  /** The graph's name as a term. Undefined for the default graph. */
  readonly term?: string;
  private readonly endpoint: Endpoint;

  constructor(queryEndpoint: string, options: StoreOptions) {
    const { graph } = options;
    if (graph !== undefined && (!isAbsoluteIri(graph) || encodeIri(graph) !== graph))
      throw new Problem(`--graph: “${excerpt(graph)}” is not an absolute IRI.`);
    this.term = graph && iriTerm(graph);
    this.endpoint = new Endpoint(queryEndpoint, options);
  }

  /** A pattern or a template, placed in this graph. */
  around(triples: string): string {
    return this.term ? `GRAPH ${this.term} { ${triples} }` : triples;
  }

  get name(): string {
    return this.endpoint.name;
  }

  select(projection: string, pattern: string, modifiers = ""): Promise<Solution[]> {
    return this.query(`SELECT ${projection} WHERE { ${this.around(pattern)} } ${modifiers}`);
  }

  query(query: string): Promise<Solution[]> {
    const headers = { "content-type": "application/x-www-form-urlencoded", accept: "application/sparql-results+json" };
    return this.endpoint.post({ headers, body: `query=${encodeURIComponent(query)}` }, async (response) => {
      const text = await response.text();
      const isJson = response.headers.get("content-type")?.includes("json");
      const solutions = isJson && (JSON.parse(text) as { results?: { bindings?: Solution[] } }).results?.bindings;
      if (Array.isArray(solutions)) return solutions;
      throw new Refusal(
        `${this.endpoint.name} does not answer SPARQL queries. Name the right address with --query-endpoint.`,
      );
    });
  }

  count(pattern = "?s ?p ?o"): Promise<number> {
    return countOf(this, pattern);
  }

  async *lines(sorted: boolean): AsyncGenerator<string[]> {
    const typedStrings = await this.keepsTypedStringsApart();
    const toLine = (solution: Solution): string => withSourceLanguage(lineOf(solution, "", typedStrings));
    yield* pagesOf(this, "?s ?p ?o", { total: await this.count(), rows: 0, sorted }, toLine);
  }

  /** Where `"a"` and `"a"^^xsd:string` are two terms, no patch would ever delete the second, so it must show as wrong. */
  private async keepsTypedStringsApart(): Promise<boolean> {
    const [solution] = await this.query(`SELECT ("a" AS ?plain) (STRDT("a", <${XSD_STRING}>) AS ?typed) WHERE {}`);
    return solution?.plain?.datatype !== solution?.typed?.datatype;
  }
}
