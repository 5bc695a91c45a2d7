import { Grouper } from "../base/grouper.js";
import { toDescription } from "./description.js";
import { subjectOf } from "./terms.js";

/** Canonical lines as one sorted N-Triples document, in bounded memory. */
export async function* sortedDocument(batches: AsyncIterable<string[]>, budget?: number): AsyncGenerator<string> {
  const grouper = new Grouper(budget);
  try {
    for await (const lines of batches) {
      for (const line of lines) grouper.add(subjectOf(line), line);
      // Lets a reader give up before the sort is done.
      yield "";
    }
    for await (const groups of grouper.groups()) yield groups.map(([, lines]) => `${toDescription(lines)}\n`).join("");
  } finally {
    grouper.close();
  }
}
