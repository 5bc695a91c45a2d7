import { problemAt, tooLong } from "./failure.js";
import { type Sieve, type Source, textOf } from "./source.js";

export interface LineBatch {
  /** The number of the first line, from 1. */
  first: number;
  lines: string[];
}

/** The source's lines, whether they end in LF, CRLF or CR. */
export async function* splitLines(source: Source, maxLength: number, sieve?: Sieve): AsyncGenerator<LineBatch> {
  let first = 1;
  let unfinished = "";
  let afterReturn = false;
  for await (const chunk of textOf(source, sieve)) {
    const text: string = afterReturn && chunk[0] === "\n" ? chunk.slice(1) : chunk;
    afterReturn = text.endsWith("\r");
    const lines = text.split(text.includes("\r") ? /\r\n?|\n/ : "\n");
    lines[0] = unfinished + lines[0];
    const long = lines.findIndex((line) => line.length > maxLength);
    if (long >= 0) throw problemAt(source.name, first + long, tooLong("The line", maxLength));
    unfinished = lines.pop()!;
    if (lines.length > 0) yield { first, lines };
    first += lines.length;
  }
  if (unfinished) yield { first, lines: [unfinished] };
}
