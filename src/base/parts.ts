/** What a file is cut into for the database: large enough that a statement for each costs little. */
export const PART_BYTES = 1_000_000;

/** The same bytes in parts of at least `PART_BYTES`, however small they came. Only the last may be shorter. */
export async function* inParts(chunks: AsyncIterable<Uint8Array>): AsyncGenerator<Buffer> {
  const held: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of chunks) {
    held.push(chunk);
    if ((size += chunk.length) < PART_BYTES) continue;
    yield Buffer.concat(held.splice(0));
    size = 0;
  }
  if (size > 0) yield Buffer.concat(held);
}
