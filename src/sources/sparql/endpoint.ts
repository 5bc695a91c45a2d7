import { limits } from "../../base/limits.js";
import { Problem } from "../../base/problem.js";
import { someOf } from "../../base/wording.js";
import { nameOf } from "../../net/answer.js";
import type { Ask, Fetcher } from "../../net/fetcher.js";
import { Refusal, Transient } from "../../net/retry.js";
import { countOf } from "../../net/sparql-pages.js";
import { shallowJson } from "../../rdf/read/nesting.js";
import { wholeText } from "../../rdf/read/source.js";
import type { Solution } from "../../rdf/solutions.js";
import { iriTerm } from "../../rdf/terms.js";

const RESULTS = "application/sparql-results+json";
const LONGEST_URL = 2000;
/** Virtuoso's default graph is the union of all its graphs, and these are its own. */
const VIRTUOSO_GRAPHS =
  /^http:\/\/www\.openlinksw\.com\/|^http:\/\/www\.w3\.org\/(ns\/ldp|2002\/07\/owl)#$|^https?:\/\/[^/]+\/(sparql|DAV\/?)$|^urn:(activitystreams-owl:map|core:services:sparql)$/;

/** One graph at someone else's endpoint. */
export class Endpoint {
  readonly name: string;
  /** The most rows that one answer has held, so a shorter answer is complete. */
  mostRows = 0;
  private isVirtuoso = false;

  constructor(
    private readonly fetcher: Fetcher,
    private readonly url: string,
    private graph?: string,
  ) {
    this.name = nameOf(url);
  }

  /** Keeps a store's own graphs out of the dataset. */
  async chooseGraph(): Promise<void> {
    if (this.graph) return;
    await this.select("?s", "?s ?p ?o", "LIMIT 1");
    if (!this.isVirtuoso) return;
    const names = (await this.select("DISTINCT ?g", "GRAPH ?g { ?s ?p ?o }", "LIMIT 100")).map(({ g }) => g!.value);
    const graphs = names.filter((name) => !VIRTUOSO_GRAPHS.test(name)).sort();
    if (graphs.length !== 1) {
      const choice = graphs.length > 0 ? `Name one with --graph: ${someOf(graphs, 20)}` : "None holds data";
      throw new Problem(`${this.name} mixes its own graphs into the default graph. ${choice}.`, 422);
    }
    this.graph = graphs[0];
  }

  select(projection: string, pattern: string, modifiers = ""): Promise<Solution[]> {
    const from = this.graph ? `FROM ${iriTerm(this.graph)} ` : "";
    const query = `query=${encodeURIComponent(`SELECT ${projection} ${from}WHERE { ${pattern} } ${modifiers}`)}`;
    const address = `${this.url.replace(/#.*/s, "")}${this.url.includes("?") ? "&" : "?"}${query}`;
    const form: Ask = { method: "POST", body: query, headers: { "content-type": "application/x-www-form-urlencoded" } };
    const [url, ask] = address.length > LONGEST_URL ? [this.url, form] : [address, {}];
    return this.fetcher.fetch(url, { ...ask, accept: RESULTS }, async (answer) => {
      this.isVirtuoso = /virtuoso/i.test(answer.headers.get("server") ?? "");
      // Virtuoso answers a query that ran out of time with status 200, and the rows that it had found by then.
      if (answer.headers.has("x-sql-state"))
        throw new Transient(`${this.name} gave only a part of an answer: ${answer.headers.get("x-sql-message")}`);
      const solutions = solutionsIn(await wholeText(answer, limits.fetchedDocumentBytes), this.name);
      this.mostRows = Math.max(this.mostRows, solutions.length);
      return solutions;
    });
  }

  count(pattern: string): Promise<number> {
    return countOf(this, pattern);
  }
}

function solutionsIn(text: string, name: string): Solution[] {
  const noResults = new Refusal(`${name} did not answer a query with SPARQL results in JSON.`);
  if (!/^\s*\{/.test(text)) throw noResults;
  let solutions: unknown;
  try {
    solutions = (shallowJson(text) as { results?: { bindings?: unknown } }).results?.bindings;
  } catch {
    // A server that streams its results can only break off when its time is up.
    throw new Transient(`${name} cut its answer off.`);
  }
  if (!Array.isArray(solutions)) throw noResults;
  return solutions as Solution[];
}
