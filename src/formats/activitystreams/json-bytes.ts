const [QUOTE, BACKSLASH, LINE_FEED, LETTER_N] = [0x22, 0x5c, 0x0a, 0x6e];

/**
 * JSON in UTF-8, piece by piece. A page as one string would be escaped, flattened, measured and encoded,
 * and those four passes take longer than all else that goes into it.
 */
export class JsonBytes {
  private buffer: Buffer;
  private length = 0;

  constructor(expectedLength: number) {
    this.buffer = Buffer.allocUnsafe(expectedLength);
  }

  get bytes(): Buffer {
    return this.buffer.subarray(0, this.length);
  }

  addBytes(bytes: Uint8Array): void {
    this.reserve(bytes.length).set(bytes, this.length);
    this.length += bytes.length;
  }

  addJson(json: string): void {
    this.length += this.reserve(json.length * 3).write(json, this.length);
  }

  /** What `JSON.stringify` would put between the quotes. */
  addText(text: string): void {
    const buffer = this.reserve(text.length * 3);
    let at = this.length;
    for (let index = 0; index < text.length; index++) {
      const code = text.charCodeAt(index);
      if (code >= 0x20 && code < 0x80) {
        if (code === QUOTE || code === BACKSLASH) buffer[at++] = BACKSLASH;
        buffer[at++] = code;
      } else if (code === LINE_FEED) {
        buffer[at++] = BACKSLASH;
        buffer[at++] = LETTER_N;
      } else if (code < 0x20 || (code >= 0xd800 && code < 0xe000)) {
        return this.addJson(JSON.stringify(text).slice(1, -1));
      } else if (code < 0x800) {
        buffer[at++] = 0xc0 | (code >> 6);
        buffer[at++] = 0x80 | (code & 0x3f);
      } else {
        buffer[at++] = 0xe0 | (code >> 12);
        buffer[at++] = 0x80 | ((code >> 6) & 0x3f);
        buffer[at++] = 0x80 | (code & 0x3f);
      }
    }
    this.length = at;
  }

  private reserve(more: number): Buffer {
    if (this.length + more > this.buffer.length) {
      const larger = Buffer.allocUnsafe(2 * (this.length + more));
      this.buffer.copy(larger, 0, 0, this.length);
      this.buffer = larger;
    }
    return this.buffer;
  }
}
