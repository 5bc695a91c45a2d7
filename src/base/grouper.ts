import { compareText, detached } from "./collections.js";
import { giveWay } from "./giving-way.js";
import { joined, linesIn } from "./lines.js";
import { MEMORY_BUDGET, TextSpool } from "./spool.js";
import { TextHeap } from "./text-heap.js";

export type Group = [key: string, lines: string[]];
/** The lines as UTF-8, each with its line feed. */
export type RawGroup = [key: string, bytes: Buffer];

const BATCH_BYTES = 500_000;
const RUN_BATCH_BYTES = 200_000;
/** About what the index takes for one stretch of lines. */
const ENTRY_BYTES = 60;
const LARGE_PIECE = 100_000;
const LONGEST_STRETCH = 1000;
/** A run leaves memory this many times faster than new lines come, so the process never stops for a whole one. */
const SPILL_PACE = 16;

/** Gathers lines by key, in bounded memory, and gives the groups back in key order: an external merge sort. */
export class Grouper {
  private heap = new TextHeap();
  private chains = new Map<string, number>();
  private entries = 0;
  /** The latest lines, which share a key. */
  private key = "";
  private stretch: string[] = [];
  private readonly disk = new TextSpool<string>(0);
  private readonly runEnds: number[] = [];
  /** The run on its way to disk, and how many of its bytes are overdue. */
  private leaving?: Iterator<RawGroup[]>;
  private overdue = 0;

  /** `shrink` sees each large piece of a group as it leaves memory, and gives what is to be kept of it. */
  constructor(
    private readonly budget = MEMORY_BUDGET,
    private readonly shrink?: (key: string, piece: Buffer) => Buffer,
  ) {}

  /** A line holds no line feed. */
  add(key: string, line: string): void {
    if (key !== this.key || this.stretch.length === LONGEST_STRETCH) this.startStretch(key);
    this.stretch.push(line);
  }

  /** Lines in UTF-8, each with its line feed. */
  addBytes(key: string, bytes: Buffer): void {
    this.startStretch(key);
    this.store(key, bytes);
  }

  /** Within a group, lines keep the order in which they came. */
  async *groups(): AsyncGenerator<Group[]> {
    for await (const batch of this.rawGroups()) yield batch.map(([key, bytes]) => [key, linesIn(bytes)]);
  }

  async *rawGroups(): AsyncGenerator<RawGroup[]> {
    this.startStretch("");
    while (this.spillSome()) await giveWay();
    if (this.runEnds.length > 0) {
      this.startSpill();
      while (this.spillSome()) await giveWay();
      return yield* merged(this.runEnds.map((end, index) => this.disk.batches(this.runEnds[index - 1] ?? 0, end)));
    }
    for (const batch of this.sorted(this.heap, this.chains, BATCH_BYTES)) {
      await giveWay();
      yield batch;
    }
  }

  close(): void {
    this.clear();
    this.leaving = undefined;
    this.disk.close();
  }

  private startStretch(next: string): void {
    const { key, stretch } = this;
    this.key = next;
    if (stretch.length === 0) return;
    this.stretch = [];
    this.store(key, stretch.join("\n"));
  }

  private store(key: string, text: string | Buffer): void {
    const chain = this.chains.get(key);
    this.chains.set(chain === undefined ? detached(key) : key, this.heap.write(text, chain));
    if (this.leaving) this.overdue += (text.length + ENTRY_BYTES) * SPILL_PACE;
    while (this.overdue > 0 && this.spillSome()) this.overdue -= RUN_BATCH_BYTES;
    if (this.heap.bytes + ++this.entries * ENTRY_BYTES > this.budget) this.startSpill();
  }

  private *sorted(heap: TextHeap, chains: Map<string, number>, batchBytes: number): Generator<RawGroup[]> {
    let batch: RawGroup[] = [];
    let size = 0;
    for (const key of [...chains.keys()].sort()) {
      const piece = heap.read(chains.get(key)!);
      const bytes = this.shrink && piece.length > LARGE_PIECE ? this.shrink(key, piece) : piece;
      batch.push([key, bytes]);
      if ((size += bytes.length) < batchBytes) continue;
      yield batch;
      [batch, size] = [[], 0];
    }
    if (batch.length > 0) yield batch;
  }

  private startSpill(): void {
    while (this.spillSome());
    this.leaving = this.sorted(this.heap, this.chains, RUN_BATCH_BYTES);
    this.overdue = 0;
    this.clear();
  }

  /** Says whether there was anything left to write. */
  private spillSome(): boolean {
    const next = this.leaving?.next();
    if (!next) return false;
    if (next.done) {
      this.runEnds.push(this.disk.length);
      this.leaving = undefined;
    } else this.disk.add(next.value);
    return !next.done;
  }

  private clear(): void {
    [this.heap, this.chains, this.entries] = [new TextHeap(), new Map(), 0];
  }
}

async function* merged(sources: AsyncGenerator<RawGroup[]>[]): AsyncGenerator<RawGroup[]> {
  let runs = sources.map((source) => ({ source, buffer: [] as RawGroup[] }));
  let groups: [key: string, pieces: Buffer[]][] = [];
  let size = 0;
  const take = (): RawGroup[] => groups.map(([key, pieces]) => [key, joined(pieces)]);
  for (;;) {
    for (const run of runs) if (run.buffer.length === 0) run.buffer = (await run.source.next()).value ?? [];
    runs = runs.filter((run) => run.buffer.length > 0);
    if (runs.length === 0) break;
    // No run has a key up to this one left on disk, so those groups are whole.
    const bound = runs.map((run) => run.buffer.at(-1)![0]).reduce((a, b) => (a < b ? a : b));
    const ready = runs.flatMap(({ buffer }) => {
      const beyond = buffer.findIndex(([key]) => key > bound);
      return buffer.splice(0, beyond < 0 ? buffer.length : beyond);
    });
    for (const [key, bytes] of ready.sort((a, b) => compareText(a[0], b[0]))) {
      if (groups.at(-1)?.[0] !== key) {
        if (size >= BATCH_BYTES) {
          yield take();
          [groups, size] = [[], 0];
        }
        groups.push([key, []]);
      }
      groups.at(-1)![1].push(bytes);
      size += bytes.length;
    }
  }
  if (groups.length > 0) yield take();
}
