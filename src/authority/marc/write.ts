/* ISO 2709, as MARC 21 uses it. A field has at most 9,999 bytes and a record 99,999: past that, nothing is given. */
import type { MarcRecord } from "./record.js";

function digits(number: number, width: number): string {
  return String(number).padStart(width, "0");
}

/** In UTF-8. */
export function writeBinary({ leader, fields }: MarcRecord): Buffer | undefined {
  let [directory, size] = ["", 0];
  for (const { tag, data } of fields) {
    const length = Buffer.byteLength(data) + 1;
    if (length > 9999) return undefined;
    directory += tag + digits(length, 4) + digits(size, 5);
    size += length;
  }
  const base = 25 + directory.length;
  if (base + size + 1 > 99_999) return undefined;
  const head = `${digits(base + size + 1, 5)}${leader.slice(5, 9)}a22${digits(base, 5)}${leader.slice(17)}`;
  return Buffer.from(`${head}${directory}\x1e${fields.map(({ data }) => `${data}\x1e`).join("")}\x1d`);
}

/** A sound record with new data in some fields, by their position. Apart from those, only lengths and addresses change. */
export function replaceFields(record: Buffer, replacements: Map<number, Buffer>): Buffer | undefined {
  const numberAt = (bytes: Buffer, at: number, width: number): number =>
    Number(bytes.toString("latin1", at, at + width));
  const base = numberAt(record, 12, 5);
  let bytes = record;
  for (const [position, data] of replacements) {
    const entry = 24 + 12 * position;
    const [length, start] = [numberAt(bytes, entry + 3, 4), numberAt(bytes, entry + 7, 5)];
    const field = Buffer.concat([data, Buffer.from("\x1e")]);
    bytes = Buffer.concat([bytes.subarray(0, base + start), field, bytes.subarray(base + start + length)]);
    if (field.length > 9999 || bytes.length > 99_999) return undefined;
    bytes.write(digits(bytes.length, 5));
    bytes.write(digits(field.length, 4), entry + 3);
    for (let other = 24; other < base - 1; other += 12) {
      const address = numberAt(bytes, other + 7, 5);
      if (address > start) bytes.write(digits(address + field.length - length, 5), other + 7);
    }
  }
  return bytes;
}
