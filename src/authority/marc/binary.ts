/* ISO 2709, as MARC 21 uses it. Every length and address is checked, since a wrong one garbles text silently. */
import { isAscii, isUtf8 } from "node:buffer";
import { controlValue, type Field, flawOf, NO_RECORD, type Reading } from "./record.js";
import { withReferencesDecoded } from "./marc8.js";

const RECORD_END = 0x1d;
const FIELD_END = 0x1e;
const ESCAPE = 0x1b;
const LEADER_LENGTH = 24;
const ENTRY_LENGTH = 12;
/** A record has at most 99,999 bytes. Waiting for ten times as many keeps memory bounded on a file that is not MARC. */
const MOST_PENDING = 1_000_000;
const LEADER = /\d{5}[a-z]{2}[ -~]{3}22\d{5}[ -~]{3}45[ -~]{2}/g;
/** Line ends, padding, DOS's end-of-file mark and the bytes of a byte-order mark. No record begins with one. */
const FILLER = new Set([0x0a, 0x0d, 0x20, 0x09, 0x00, 0x1a, 0xef, 0xbb, 0xbf]);
const NO_LEADER = "it does not begin with a leader, so this may not be binary MARC";

export async function* readBinary(chunks: AsyncIterable<Uint8Array>): AsyncGenerator<Reading[]> {
  let pending: Buffer = Buffer.alloc(0);
  let skipping = false;
  for await (const chunk of chunks) {
    const bytes = Buffer.concat([pending, chunk]);
    const readings: Reading[] = [];
    let start = 0;
    for (let end; (end = bytes.indexOf(RECORD_END, start) + 1); start = end) {
      if (!skipping) readings.push(...readStretch(withoutFiller(bytes.subarray(start, end))));
      skipping = false;
    }
    pending = withoutFiller(bytes.subarray(start));
    if (!skipping && pending.length > MOST_PENDING) {
      readings.push({ record: NO_RECORD, flaw: "it has no record terminator, so this may not be binary MARC" });
      skipping = true;
    }
    if (skipping) pending = Buffer.alloc(0);
    yield readings;
  }
  if (pending.length === 0) return;
  // Other records may be lost with its end, so it must not pass for the loss of one known record.
  const flaw = /^\d+$/.test(pending.toString("latin1", 0, 5)) ? "the file ends in the middle of it" : NO_LEADER;
  yield [{ record: NO_RECORD, number: salvage(pending).number, flaw }];
}

function withoutFiller(bytes: Buffer): Buffer {
  const start = bytes.findIndex((byte) => !FILLER.has(byte));
  return bytes.subarray(start < 0 ? bytes.length : start);
}

/** Reads the bytes up to a terminator: one record, or several where damage took the terminators between them. */
function readStretch(bytes: Buffer): Reading[] {
  if (bytes.length === 1) return [];
  const whole = readRecord(bytes);
  if (!whole.flaw) return [whole];
  const starts = new Set([0, ...Array.from(bytes.toString("latin1").matchAll(LEADER), ({ index }) => index)]);
  return [...starts].map((start, index, all) => readRecord(bytes.subarray(start, all[index + 1])));
}

function readRecord(bytes: Buffer): Reading {
  const fields = fieldsByDirectory(bytes);
  if (typeof fields === "string") return { ...salvage(bytes), flaw: fields };
  const record = { leader: bytes.toString("latin1", 0, LEADER_LENGTH), fields };
  if (record.leader[9] === " ") for (const field of fields) field.data = withReferencesDecoded(field.data);
  const flaw = flawOf(record);
  return flaw ? { record, flaw } : { record, bytes, flaw: encodingFlaw(bytes, record.leader.charAt(9)) };
}

/** The fields, or what is wrong with the record's structure. */
function fieldsByDirectory(bytes: Buffer): Field[] | string {
  const length = numberAt(bytes, 0, 5);
  const base = numberAt(bytes, 12, 5);
  if (Number.isNaN(length + base)) return NO_LEADER;
  if (length !== bytes.length) return `its leader gives a length of ${length} bytes, but it has ${bytes.length}`;
  if (bytes.at(-1) !== RECORD_END) return "it has no record terminator";
  if (bytes[base - 1] !== FIELD_END || (base - 1 - LEADER_LENGTH) % ENTRY_LENGTH !== 0) {
    return "its directory does not end at the address that its leader gives";
  }
  const directory = bytes.toString("latin1", 0, base);
  const fields: Field[] = [];
  let unread = length - base - 1;
  for (let entry = LEADER_LENGTH; entry < base - 1; entry += ENTRY_LENGTH) {
    const tag = directory.slice(entry, entry + 3);
    const size = numberAt(bytes, entry + 3, 4);
    const start = base + numberAt(bytes, entry + 7, 5);
    const end = start + size - 1;
    if (bytes[start - 1] !== FIELD_END || bytes.indexOf(FIELD_END, start) !== end) {
      return `field ${JSON.stringify(tag).slice(1, -1)} is not where the directory says`;
    }
    fields.push({ tag, data: bytes.toString("utf8", start, end) });
    unread -= size;
  }
  return unread === 0 ? fields : "its directory does not account for all of its data";
}

function numberAt(bytes: Buffer, start: number, digits: number): number {
  let number = 0;
  for (let at = start; at < start + digits; at++) {
    const digit = (bytes[at] ?? 0) - 0x30;
    number = digit >= 0 && digit <= 9 ? number * 10 + digit : NaN;
  }
  return number;
}

/** Pairs the directory's entries with the fields in order, trusting no address, to tell which record it was. */
function salvage(bytes: Buffer): Reading {
  const [head = "", ...data] = bytes.toString("utf8").split("\x1e").slice(0, -1);
  if (head.length < LEADER_LENGTH || (head.length - LEADER_LENGTH) % ENTRY_LENGTH !== 0) return { record: NO_RECORD };
  const entries = head.slice(LEADER_LENGTH).match(/.{12}/gs) ?? [];
  const fields = entries.map((entry, index) => ({ tag: entry.slice(0, 3), data: data[index] ?? "" }));
  const record = { leader: head.slice(0, LEADER_LENGTH), fields };
  // A number that lost a digit would name another record, and this one would then count as deleted.
  const hasSoundNumbers = fields.every(
    ({ tag, data }, index) => tag > "040" || Buffer.byteLength(data) + 1 === Number(entries[index]?.slice(3, 7)),
  );
  return { record: hasSoundNumbers ? record : NO_RECORD, number: controlValue(record, "001") };
}

function encodingFlaw(bytes: Buffer, scheme: string): string | undefined {
  if (scheme === "a") return isUtf8(bytes) ? undefined : "its leader says UTF-8, but its text is not valid UTF-8";
  // An escape switches MARC-8 to another script, whose bytes may look like ASCII.
  const switches = bytes.includes(ESCAPE);
  if (isAscii(bytes) && !switches) return undefined;
  return isUtf8(bytes) && !switches
    ? "its leader says MARC-8, but its text looks like UTF-8. If it is, correct the leaders with " +
        "`yaz-marcdump -o marc -l 9=97 IN.mrc > OUT.mrc`"
    : "it is in MARC-8, which is read only where it is plain ASCII. Convert the file with " +
        "`yaz-marcdump -f MARC-8 -t UTF-8 -o marc -l 9=97 IN.mrc > OUT.mrc`";
}
