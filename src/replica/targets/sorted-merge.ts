import { LINE_FEED, linesIn, wholeLines } from "../../base/lines.js";
import { linesOf } from "../../rdf/description.js";

/**
 * Applies sorted rows to a sorted document, in one pass. A piece of the document that no row falls into is passed on
 * without being decoded, so a small patch costs little more than copying the file.
 */
export async function* patched(
  document: AsyncIterable<Buffer | string>,
  removedText: AsyncGenerator<string>,
  addedText: AsyncGenerator<string>,
  mismatch: () => Error,
): AsyncGenerator<Buffer | string> {
  const [removed, added] = [new Queue(removedText), new Queue(addedText)];
  try {
    for await (const piece of wholeLines(asBytes(document))) {
      const last = piece.toString("utf8", piece.lastIndexOf(LINE_FEED, -2) + 1, piece.length - 1);
      if (!(await removed.reaches(last)) && !(await added.reaches(last))) {
        yield piece;
        continue;
      }
      let kept = linesIn(piece);
      while (await removed.reaches(last)) {
        const gone = removed.take(last);
        let found = 0;
        kept = kept.filter((line) => line !== gone[found] || !++found);
        if (found < gone.length) throw mismatch();
      }
      while (await added.reaches(last)) {
        const lines = added.take(last);
        // The sort finds two ordered runs, and only merges them.
        yield textOf(
          kept
            .splice(0, countUpTo(kept, lines.at(-1)!))
            .concat(lines)
            .sort(),
        );
      }
      if (kept.length > 0) yield textOf(kept);
    }
    if (await removed.reaches()) throw mismatch();
    while (await added.reaches()) yield textOf(added.take());
  } finally {
    await Promise.all([removedText.return(undefined), addedText.return(undefined)]);
  }
}

/** Sorted lines, taken from the front up to a bound, or without one. */
class Queue {
  private lines: string[] = [];

  constructor(private readonly texts: AsyncGenerator<string>) {}

  async reaches(bound?: string): Promise<boolean> {
    while (this.lines.length === 0) {
      const { done, value } = await this.texts.next();
      if (done) return false;
      this.lines = linesOf(value.slice(0, -1));
    }
    return bound === undefined || this.lines[0]! <= bound;
  }

  take(bound?: string): string[] {
    return this.lines.splice(0, bound === undefined ? Infinity : countUpTo(this.lines, bound));
  }
}

function countUpTo(sorted: string[], bound: string): number {
  let [low, high] = [0, sorted.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (sorted[middle]! <= bound) low = middle + 1;
    else high = middle;
  }
  return low;
}

async function* asBytes(chunks: AsyncIterable<Buffer | string>): AsyncGenerator<Buffer> {
  for await (const chunk of chunks) yield typeof chunk === "string" ? Buffer.from(chunk) : chunk;
}

function textOf(lines: string[]): string {
  return `${lines.join("\n")}\n`;
}
