import { equal } from "node:assert/strict";
import { gunzipSync } from "node:zlib";
import { linesIn, sha256 } from "./graphs.js";

/** A strict reader of patches that shares no code with the product. */
export class Replica {
  private readonly triples = new Set<string>();
  private sum = 0n;
  /** Of the last patch. */
  id?: string;

  constructor(lines: string[] = []) {
    for (const line of lines) this.add(line);
  }

  static async from(baseline: { url: string; sha256: string }) {
    const bytes = new Uint8Array(await (await fetch(baseline.url)).arrayBuffer());
    equal(sha256(bytes), baseline.sha256);
    return new Replica(linesIn(gunzipSync(bytes).toString()));
  }

  get lines() {
    return [...this.triples].sort();
  }

  get digest() {
    return BigInt.asUintN(64, this.sum).toString(16).padStart(16, "0");
  }

  apply(patch: string) {
    const form = /^(?:H id <(.+)> \.\n)?(?:H prev <(.+)> \.\n)?TX \.\n((?:D [^\n]+\n)*)((?:A [^\n]+\n)*)TC \.\n$/;
    const [whole, id, prev, removed = "", added = ""] = form.exec(patch) ?? [];
    if (!whole) throw new Error(`Not a patch:\n${patch}`);
    if (id && this.id) equal(prev, this.id);
    this.id = id ?? this.id;
    for (const row of linesIn(removed)) this.remove(row.slice(2));
    for (const row of linesIn(added)) this.add(row.slice(2));
    return this;
  }

  private add(line: string) {
    if (this.triples.has(line)) throw new Error(`There already: ${line}`);
    this.triples.add(line);
    this.sum += share(line);
  }

  private remove(line: string) {
    if (!this.triples.delete(line)) throw new Error(`Not there: ${line}`);
    this.sum -= share(line);
  }
}

function share(line: string) {
  return BigInt(`0x${sha256(line).slice(0, 16)}`);
}
