import { hash } from "node:crypto";

export function sha256(text: string): string {
  return hash("sha256", text, "hex");
}

/** 132 bits of SHA-256, or null for no text. */
export function textHash(text: string | Buffer): string | null {
  return text.length > 0 ? hash("sha256", text, "base64").slice(0, 22) : null;
}

/** 32-bit FNV-1a with a final mix. Only for uses where a collision costs time and never correctness. */
export function quickHash(text: string, seed: number): number {
  let state = 0x811c9dc5 ^ seed;
  for (let index = 0; index < text.length; index++) state = Math.imul(state ^ text.charCodeAt(index), 0x01000193);
  state = Math.imul(state ^ (state >>> 16), 0x85ebca6b);
  return state ^ (state >>> 13);
}
