import { Spool } from "../base/spool.js";
import type { Delta } from "./description.js";

export const PATCH_TYPE = "application/rdf-patch";
export const SPARQL_UPDATE_TYPE = "application/sparql-update";

export interface PatchHeader {
  id?: string;
  prev?: string;
}

/** A way to write a change: its removed lines come first, then its added lines, each in any number of batches. */
export interface PatchWriter {
  start(header: PatchHeader): string;
  removed(lines: string[]): string;
  added(lines: string[]): string;
  end: string;
}

function rows(code: string, lines: string[]): string {
  return lines.length > 0 ? `${code} ${lines.join(`\n${code} `)}\n` : "";
}

/** Keeps literals intact: SPARQL 1.1 section 19.2 decodes \u escapes before parsing, even after an escaped backslash. */
export function sparqlText(text: string): string {
  return text.replace(/\\\\[uU]?/g, (found) =>
    found.length === 2 ? found : `\\\\\\u00${found.charCodeAt(2).toString(16)}`,
  );
}

function operation(keyword: string, lines: string[]): string {
  return lines.length > 0 ? `${keyword} DATA {\n${sparqlText(lines.join("\n"))}\n} ;\n` : "";
}

export const rdfPatch: PatchWriter = {
  start: ({ id, prev }) => `${id ? `H id <${id}> .\n` : ""}${prev ? `H prev <${prev}> .\n` : ""}TX .\n`,
  removed: (lines) => rows("D", lines),
  added: (lines) => rows("A", lines),
  end: "TC .\n",
};

export const sparqlUpdate: PatchWriter = {
  start: ({ id, prev }) => `${id ? `# id <${id}>\n` : ""}${prev ? `# prev <${prev}>\n` : ""}`,
  removed: (lines) => operation("DELETE", lines),
  added: (lines) => operation("INSERT", lines),
  end: "",
};

export function writePatch(header: PatchHeader, delta: Delta, writer = rdfPatch): string {
  return writer.start(header) + writer.removed(delta.removed) + writer.added(delta.added) + writer.end;
}

/** One patch for many deltas that do not overlap. The added rows wait until the last removed one is out. */
export async function* streamPatch(
  header: PatchHeader,
  deltas: AsyncIterable<Delta>,
  writer: PatchWriter,
): AsyncGenerator<string> {
  const additions = new Spool<string>();
  try {
    let start = writer.start(header);
    for await (const { removed, added } of deltas) {
      if (removed.length > 0) {
        yield start + writer.removed(removed);
        start = "";
      } else {
        // Lets a reader give up while additions are gathered.
        yield "";
      }
      const rows = writer.added(added);
      if (rows) additions.add([rows]);
    }
    yield start;
    for await (const batch of additions.batches()) yield* batch;
    yield writer.end;
  } finally {
    additions.close();
  }
}
