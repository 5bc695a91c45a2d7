import { randomUUID } from "node:crypto";
import { closeSync, openSync, read, unlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { deserialize, serialize } from "node:v8";
import { giveWay } from "./giving-way.js";
import { joined } from "./lines.js";

const readAt = promisify(read);

/** Bytes that one grouper keeps in memory before it turns to disk. */
export const MEMORY_BUDGET = 200_000_000;

/** The descriptor of a new file. Without a name, it goes with the process, however that ends. */
export function temporaryFile(): number {
  const path = join(tmpdir(), `tracings-${randomUUID()}`);
  const file = openSync(path, "wx+", 0o600);
  unlinkSync(path);
  return file;
}

/** A list of batches that can be read many times. They are kept serialised, and past the budget in a temporary file. */
export class Spool<T> {
  private held: Buffer[] = [];
  private file?: number;
  private readonly offsets = [0];

  constructor(private readonly budget = MEMORY_BUDGET / 8) {}

  get length(): number {
    return this.offsets.length - 1;
  }

  add(batch: T[]): void {
    if (batch.length === 0) return;
    const bytes = serialize(batch);
    const size = this.offsets.at(-1)! + bytes.length;
    this.held.push(bytes);
    this.offsets.push(size);
    if (size > this.budget) this.spill();
  }

  async *batches(start = 0, end = this.length): AsyncGenerator<T[]> {
    for (let index = start; index < end; index++) {
      await giveWay();
      yield deserialize(this.held[index] ?? (await this.load(index))) as T[];
    }
  }

  close(): void {
    if (this.file !== undefined) closeSync(this.file);
    this.file = undefined;
    this.held = [];
  }

  private spill(): void {
    this.file ??= temporaryFile();
    for (const bytes of this.held.splice(0)) writeFileSync(this.file, bytes);
  }

  private async load(index: number): Promise<Buffer> {
    const bytes = Buffer.allocUnsafe(this.offsets[index + 1]! - this.offsets[index]!);
    await readAt(this.file!, bytes, 0, bytes.length, this.offsets[index]!);
    return bytes;
  }
}

/** A batch of items with their bytes. One buffer is far quicker to store than many. */
interface Packed<T> {
  items: T[];
  lengths: number[];
  bytes: Buffer;
}

/** A spool for items that each come with some bytes. */
export class TextSpool<T> {
  private readonly spool: Spool<Packed<T>>;

  constructor(budget?: number) {
    this.spool = new Spool(budget);
  }

  get length(): number {
    return this.spool.length;
  }

  add(batch: [T, Buffer][]): void {
    if (batch.length === 0) return;
    const pieces = batch.map(([, bytes]) => bytes);
    const [items, lengths] = [batch.map(([item]) => item), pieces.map(({ length }) => length)];
    this.spool.add([{ items, lengths, bytes: joined(pieces) }]);
  }

  async *batches(start?: number, end?: number): AsyncGenerator<[T, Buffer][]> {
    for await (const [packed] of this.spool.batches(start, end)) {
      const { items, lengths, bytes } = packed!;
      let at = 0;
      yield items.map((item, index) => [item, bytes.subarray(at, (at += lengths[index]!))]);
    }
  }

  close(): void {
    this.spool.close();
  }
}
