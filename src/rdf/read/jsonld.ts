import { chunks } from "../../base/collections.js";
import { limits } from "../../base/limits.js";
import { LineFactory } from "./factory.js";
import { excerpt, problemAt, tooLong } from "./failure.js";
import { isJson, parseJson } from "./json.js";
import { createExpander } from "./jsonld-expand.js";
import { triplesOf } from "./jsonld-triples.js";
import type { ReadOptions } from "./options.js";
import type { Source } from "./source.js";
import { splitLines } from "./split.js";

interface Document {
  text: string;
  /** Its line, where the file has one document per line. */
  line?: number;
}

const NODES_AT_ONCE = 500;

/** Reads JSON-LD, whole or line by line. */
export async function* readJsonLd(source: Source, options: ReadOptions): AsyncGenerator<string[]> {
  const factory = new LineFactory(options);
  const ignoredKeys = new Set<string>();
  const expand = createExpander(options, ignoredKeys);
  let found = false;
  for await (const { text, line } of documentsOf(source, options)) {
    const document = parseJson(text, source.name, line ?? 1);
    factory.startDocument(line ?? 0);
    for (const part of inParts(document)) {
      let triples: string[];
      try {
        triples = triplesOf(await expand(part), factory);
      } catch (error) {
        throw problemAt(source.name, line, error);
      }
      found ||= triples.length > 0;
      yield triples;
    }
  }
  for (const key of ignoredKeys) (options.tally.ignoredKeys ??= new Set()).add(key);
  if (!found && ignoredKeys.size > 0) {
    const keys = excerpt([...ignoredKeys].join(", "));
    throw problemAt(source.name, undefined, `This JSON holds no triples: no @context defines its keys (${keys}).`);
  }
}

/** Expansion takes many times a document's size, so a plain list of nodes is expanded a part at a time. */
function inParts(document: unknown): unknown[] {
  if (Array.isArray(document)) return [...chunks(document, NODES_AT_ONCE)];
  const { "@graph": nodes, "@context": context, ...rest } = (document ?? {}) as Record<string, unknown>;
  if (!Array.isArray(nodes) || nodes.length <= NODES_AT_ONCE || Object.keys(rest).length > 0) return [document];
  return [...chunks(nodes, NODES_AT_ONCE)].map((some) => ({ "@context": context ?? null, "@graph": some }));
}

/** A file whose first line is a whole document has one per line, whatever its name: bulk downloads are made so. */
async function* documentsOf(source: Source, { syntax }: ReadOptions): AsyncGenerator<Document> {
  let byLine = syntax === "ndjsonld" ? true : undefined;
  let whole = "";
  for await (const { first, lines } of splitLines(source, byLine ? limits.lineLength : limits.documentLength)) {
    if (byLine === undefined) {
      const opening = lines.find((line) => line.trim());
      if (opening) byLine = isJson(opening);
    }
    if (byLine) {
      for (const [index, text] of lines.entries()) if (text.trim()) yield { text, line: first + index };
    } else {
      whole += `${lines.join("\n")}\n`;
      if (whole.length > limits.documentLength) {
        throw problemAt(source.name, first, tooLong("The document", limits.documentLength));
      }
    }
  }
  if (byLine === false) yield { text: whole };
}
