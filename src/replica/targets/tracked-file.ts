import { createReadStream, createWriteStream, existsSync, realpathSync, statSync } from "node:fs";
import { chmod, rm } from "node:fs/promises";
import { dirname } from "node:path";
import { pipeline } from "node:stream/promises";
import { crc32 } from "node:zlib";
import { z } from "zod";
import { countLines, wholeLines } from "../../base/lines.js";
import { move } from "../../base/move.js";
import { Problem } from "../../base/problem.js";
import { type Checkpoint, checkpointShape } from "../target.js";
import { lockBeside, readJson, writeJson } from "./durable.js";

const recordShape = checkpointShape.extend({ format: z.string(), crc32: z.number() });
const CHUNK = { highWaterMark: 1 << 18 };

/**
 * A file with its checkpoint beside it. Both are replaced in this order: write the draft, write the next checkpoint,
 * rename the draft, rename the checkpoint. So the next checkpoint is the true one exactly when there is no draft.
 */
export abstract class TrackedFile {
  protected readonly path: string;
  private readonly draft: string;
  private readonly record: string;
  private readonly nextRecord: string;

  constructor(
    readonly name: string,
    private readonly format: string,
    /** What to do about a file that someone else has changed. */
    private readonly remedy: string,
  ) {
    const found = statSync(name, { throwIfNoEntry: false });
    if (found && !found.isFile()) throw new Problem(`${name} is not a regular file.`);
    if (!existsSync(dirname(name))) throw new Problem(`There is no folder ${dirname(name)}.`);
    // A link stays a link.
    this.path = found ? realpathSync(name) : name;
    this.draft = `${this.path}.tracings-draft`;
    this.record = `${this.path}.checkpoint.json`;
    this.nextRecord = `${this.record}.next`;
  }

  async lock(): Promise<() => void> {
    const unlock = lockBeside(this.record, this.name);
    try {
      await this.settle();
    } catch (error) {
      unlock();
      throw error;
    }
    return unlock;
  }

  async checkpoint(): Promise<Checkpoint | undefined> {
    const record = await this.readRecord();
    return record && checkpointShape.parse(record);
  }

  /** Its lines. */
  async size(): Promise<number> {
    let count = 0;
    for await (const piece of wholeLines(this.bytes())) count += countLines(piece) || 1;
    return count;
  }

  async isAltered(): Promise<boolean> {
    let sum = 0;
    for await (const chunk of this.bytes()) sum = crc32(chunk, sum);
    return sum !== (await this.readRecord())?.crc32;
  }

  protected async *bytes(): AsyncGenerator<Buffer> {
    if (existsSync(this.path)) yield* createReadStream(this.path, CHUNK);
  }

  /** Fails at the end if they are not the bytes that were written, which is before anything is replaced. */
  protected async *unalteredBytes(): AsyncGenerator<Buffer> {
    let sum = 0;
    for await (const chunk of this.bytes()) {
      sum = crc32(chunk, sum);
      yield chunk;
    }
    if (sum !== (await this.readRecord())?.crc32) throw this.altered();
  }

  protected altered(): Problem {
    return new Problem(`${this.name} was changed after the last sync, so it was left alone. ${this.remedy}`, 409);
  }

  protected async replace(content: AsyncIterable<string | Buffer>, checkpoint: Checkpoint): Promise<void> {
    let sum = 0;
    async function* summed(): AsyncGenerator<Buffer> {
      for await (const piece of content) {
        const bytes = typeof piece === "string" ? Buffer.from(piece) : piece;
        if (bytes.length > 0) sum = crc32(bytes, sum);
        yield bytes;
      }
    }
    try {
      const mode = statSync(this.path, { throwIfNoEntry: false })?.mode;
      await pipeline(summed(), createWriteStream(this.draft, { flush: true, mode, highWaterMark: 1 << 22 }));
      if (mode !== undefined) await chmod(this.draft, mode);
      await writeJson(this.nextRecord, { ...checkpoint, format: this.format, crc32: sum });
      await move(this.draft, this.path);
    } finally {
      await this.settle();
    }
  }

  /** Completes a replacement whose file is in place, and takes back any other. */
  private async settle(): Promise<void> {
    if (existsSync(this.draft)) {
      await rm(this.nextRecord, { force: true });
      await rm(this.draft);
    } else if (existsSync(this.nextRecord)) await move(this.nextRecord, this.record);
  }

  /** A checkpoint without its file, or for another kind of file, says nothing. */
  private async readRecord(): Promise<z.infer<typeof recordShape> | undefined> {
    if (!existsSync(this.path)) return undefined;
    const next = await readJson(this.nextRecord, recordShape);
    const record = next && !existsSync(this.draft) ? next : await readJson(this.record, recordShape);
    return record?.format === this.format ? record : undefined;
  }
}
