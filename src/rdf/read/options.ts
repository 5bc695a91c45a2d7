import type { Run } from "./canonical.js";
import type { Syntax } from "./syntaxes.js";

export interface ReadOptions {
  syntax: Syntax;
  base?: string;
  /** Keeps this file's blank nodes apart from other files' of the same dump; a short alphanumeric string. */
  scope: string;
  loadContext: (url: string) => Promise<unknown>;
  tally: ReadTally;
  /** For a reader to whom graphs matter: hears of each triple with the term that names its graph. */
  onQuad?: (line: string, graph?: string) => void;
  /** For a reader that can use bytes: takes the lines that need no work, which are then not yielded. */
  onRun?: (run: Run) => void;
}

export interface ReadTally {
  /** IRIs that were percent-encoded, each counted once per file. */
  encodedIris: number;
  /** Triples that had a graph name. */
  droppedGraphNames: number;
  /** JSON-LD keys and types that the context does not define, and that therefore gave no triples. Set when there are any. */
  ignoredKeys?: Set<string>;
}

/** A base that gives a relative IRI away, for a document that may name itself by one but not its data. */
export const RELATIVE = "https://relative.invalid/";

/** For text that stands alone: it has no base, needs no context, and nobody asks what was tidied in it. */
export function bareOptions(syntax: "ntriples" | "turtle"): ReadOptions {
  const loadContext = (): Promise<never> => Promise.reject(new Error("Only JSON-LD has contexts."));
  return { syntax, scope: "b", loadContext, tally: { encodedIris: 0, droppedGraphNames: 0 } };
}
