import { joined, LINE_FEED } from "./lines.js";

const BLOCK_BYTES = 1 << 22;
const [BLOCK, START, END, EARLIER, PLACE] = [0, 1, 2, 3, 4];
const NONE = -1;

/**
 * Holds chains of lines as UTF-8 outside V8's heap. There they would take up to twice the room, and the collector
 * would copy them around for longer than all the work on them takes.
 */
export class TextHeap {
  bytes = 0;
  private readonly blocks: Buffer[] = [];
  private used = 0;
  private readonly places: number[] = [];

  /** Adds to a chain, or starts one, and gives its new number. Only as bytes do the lines have their last line feed. */
  write(text: string | Buffer, chain = NONE): number {
    const most = typeof text === "string" ? text.length * 3 + 1 : text.length;
    if (this.used + most >= (this.blocks.at(-1)?.length ?? 0)) {
      // Blocks start small, since an edit has a heap of its own.
      this.blocks.push(Buffer.allocUnsafe(Math.max(most, Math.min(4 * this.bytes, BLOCK_BYTES))));
      this.used = 0;
    }
    const block = this.blocks.at(-1)!;
    const length = typeof text === "string" ? block.write(text, this.used) + 1 : text.copy(block, this.used);
    block[this.used + length - 1] = LINE_FEED;
    this.bytes += length;
    return this.places.push(this.blocks.length - 1, this.used, (this.used += length), chain) - PLACE;
  }

  /** The chain's lines, each with its line feed. */
  read(chain: number): Buffer {
    const { blocks, places } = this;
    const pieces: Buffer[] = [];
    for (let at = chain; at !== NONE; at = places[at + EARLIER]!)
      pieces.push(blocks[places[at + BLOCK]!]!.subarray(places[at + START], places[at + END]));
    return joined(pieces.reverse());
  }
}
