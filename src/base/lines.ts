/* Lines as bytes. */

export const LINE_FEED = 10;

/** The same bytes, in pieces that each end with a line feed. Only the last may lack it. */
export async function* wholeLines(chunks: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  const held: Buffer[] = [];
  for await (const chunk of chunks) {
    const end = chunk.lastIndexOf(LINE_FEED) + 1;
    if (end > 0) yield joined([...held.splice(0), chunk.subarray(0, end)]);
    if (end < chunk.length) held.push(chunk.subarray(end));
  }
  if (held.length > 0) yield joined(held);
}

export function countLines(bytes: Buffer): number {
  let count = 0;
  for (let at = -1; (at = bytes.indexOf(LINE_FEED, at + 1)) >= 0;) count++;
  return count;
}

export function joined(pieces: Buffer[]): Buffer {
  return pieces.length === 1 ? pieces[0]! : Buffer.concat(pieces);
}

export function linesIn(bytes: Buffer): string[] {
  return bytes.toString("utf8", 0, bytes.length - 1).split("\n");
}
