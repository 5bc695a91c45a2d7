import { hash } from "node:crypto";
import { LINE_FEED } from "../base/lines.js";

/** The sum, modulo 2^64, of the first 8 bytes of each line's SHA-256. */
export function digestOf(lines: Iterable<string>): bigint {
  return digestOfText(Buffer.from([...lines, ""].join("\n")));
}

/** The same for lines in UTF-8, each with its line feed. */
export function digestOfText(text: Buffer): bigint {
  let high = 0;
  let low = 0;
  for (let start = 0, end; (end = text.indexOf(LINE_FEED, start)) >= 0; start = end + 1) {
    const bytes = hash("sha256", text.subarray(start, end), "binary");
    low += word(bytes, 4);
    high = (high + word(bytes, 0) + (low > 0xffffffff ? 1 : 0)) >>> 0;
    low >>>= 0;
  }
  return (BigInt(high) << 32n) | BigInt(low);
}

function word(bytes: string, at: number): number {
  const tail = (bytes.charCodeAt(at + 1) << 16) | (bytes.charCodeAt(at + 2) << 8) | bytes.charCodeAt(at + 3);
  return bytes.charCodeAt(at) * 0x1000000 + tail;
}

/** 16 hex digits. Sums and differences of digests may be passed as they are. */
export function formatDigest(digest: bigint): string {
  return BigInt.asUintN(64, digest).toString(16).padStart(16, "0");
}

export function parseDigest(text: string): bigint {
  return BigInt(`0x${text}`);
}
