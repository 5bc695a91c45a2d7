import { pipeline } from "node:stream";
import { createGunzip } from "node:zlib";
import { giveWay } from "../../base/giving-way.js";
import { limits } from "../../base/limits.js";
import { messageOf, Problem } from "../../base/problem.js";
import { figure } from "../../base/wording.js";
import { problemAt } from "./failure.js";

export interface Source {
  name: string;
  bytes: AsyncIterable<Uint8Array>;
}

/** The source's bytes, gunzipped when they start with gzip's magic number. */
export async function* plainBytes(source: Source): AsyncGenerator<Uint8Array> {
  try {
    yield* gunzipped(source.bytes);
  } catch (error) {
    throw problemAt(source.name, undefined, explained(error));
  }
}

/** Gives what is to be decoded of each piece of a source. */
export type Sieve = (piece: Uint8Array) => Uint8Array;

/** The source as UTF-8 text, without a byte-order mark. */
export async function* textOf(source: Source, sieve?: Sieve): AsyncGenerator<string> {
  const decoder = new TextDecoder("utf-8", { fatal: true });
  let line = 1;
  let chunk: Uint8Array = new Uint8Array();
  try {
    for await (const piece of gunzipped(source.bytes)) {
      chunk = sieve?.(piece) ?? piece;
      const text = decoder.decode(chunk, { stream: true });
      line += countLineEnds(text);
      if (text) yield text;
    }
    chunk = new Uint8Array();
    decoder.decode();
  } catch (error) {
    if (codeOf(error) !== "ERR_ENCODING_INVALID_ENCODED_DATA") throw problemAt(source.name, line, explained(error));
    throw problemAt(source.name, line + linesBeforeBadByte(chunk), "The text is not valid UTF-8. Save it as UTF-8.");
  }
}

export function countLineEnds(text: string): number {
  let count = 0;
  for (let at = text.indexOf("\n"); at >= 0; at = text.indexOf("\n", at + 1)) count++;
  return count;
}

async function* gunzipped(bytes: AsyncIterable<Uint8Array>): AsyncGenerator<Uint8Array> {
  const rest = (async function* () {
    yield* bytes;
  })();
  try {
    let head = Buffer.alloc(0);
    while (head.length < 2) {
      const next = await rest.next();
      if (next.done) break;
      head = Buffer.concat([head, next.value]);
    }
    const all = (async function* () {
      if (head.length > 0) yield head;
      for await (const piece of rest) {
        await giveWay();
        yield piece;
      }
    })();
    if (head[0] !== 0x1f || head[1] !== 0x8b) return yield* all;
    let size = 0;
    // A failure anywhere in the pipeline surfaces in the iteration, so its callback has nothing to do.
    for await (const chunk of pipeline(all, createGunzip({ chunkSize: 65_536 }), () => {}) as AsyncIterable<Buffer>) {
      if ((size += chunk.length) > limits.unpackedBytes)
        throw new Problem(`It is past the limit of ${figure(limits.unpackedBytes)} bytes, unpacked.`, 413);
      yield chunk;
    }
  } finally {
    // Not awaited: the source may be in the middle of a read that never ends.
    rest.return().catch(() => {});
  }
}

function codeOf(error: unknown): string {
  return String((error as { code?: unknown } | undefined)?.code);
}

function explained(error: unknown): unknown {
  if (error instanceof Problem) return error;
  const cause = codeOf(error).startsWith("Z_") ? "The gzip data is cut off or corrupt" : "It cannot be read";
  return `${cause} (${messageOf(error)}).`;
}

function linesBeforeBadByte(chunk: Uint8Array): number {
  // The chunk may start with the tail of a sound character.
  const text = new TextDecoder().decode(chunk).replace(/^\ufffd{1,3}/, "");
  return countLineEnds(text.slice(0, text.indexOf("\ufffd") + 1));
}

export function sourceOf(name: string, text: string): Source {
  async function* bytes(): AsyncGenerator<Uint8Array> {
    yield Buffer.from(text);
  }
  return { name, bytes: bytes() };
}

/** All of a source that has to be held whole, refused past `most` characters. */
export async function wholeText(source: Source, most: number): Promise<string> {
  let text = "";
  for await (const part of textOf(source)) {
    text += part;
    if (text.length > most) throw new Problem(`${source.name} is past the limit of ${figure(most)} characters.`, 413);
  }
  return text;
}

/** The first bytes of a stream, at least `size` if it has so many, and all its bytes again. */
export async function peek(
  bytes: AsyncIterable<Uint8Array>,
  size: number,
): Promise<{ start: Buffer; ended: boolean; bytes: AsyncIterable<Uint8Array> }> {
  const rest = bytes[Symbol.asyncIterator]();
  const chunks: Uint8Array[] = [];
  let ended = false;
  for (let length = 0; length < size && !ended;) {
    const next = await rest.next();
    if (next.done) ended = true;
    else length += chunks[chunks.push(next.value) - 1]!.length;
  }
  async function* all(): AsyncGenerator<Uint8Array> {
    try {
      yield* chunks;
      if (!ended) yield* { [Symbol.asyncIterator]: () => rest };
    } finally {
      await rest.return?.();
    }
  }
  return { start: Buffer.concat(chunks), ended, bytes: all() };
}
