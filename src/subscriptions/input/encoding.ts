/* Catalogs still come in MARC-8. A text that is decoded wrongly only matches nothing, so they are read where authority files are not. */
import { isAscii, isUtf8 } from "node:buffer";
import { fromMarc8, toMarc8 } from "../../authority/marc/marc8.js";
import { DELIMITER, type Field, type Reading } from "../../authority/marc/record.js";

/** Many a record says MARC-8 and is in UTF-8. */
function isMarc8({ bytes, record }: Reading): boolean {
  return !!bytes && record.leader[9] === " " && (isAscii(bytes) || !isUtf8(bytes) || bytes.includes(0x1b));
}

/** One character for each byte. */
function rawField(bytes: Buffer, position: number): string {
  const number = (at: number, digits: number): number => Number(bytes.toString("latin1", at, at + digits));
  const start = number(12, 5) + number(24 + 12 * position + 7, 5);
  return bytes.toString("latin1", start, bytes.indexOf(0x1e, start));
}

export function decoded(reading: Reading): Reading {
  const { record, bytes, flaw } = reading;
  if (!flaw || !isMarc8(reading)) return reading;
  const fields = record.fields.map(({ tag }, position) => ({ tag, data: fromMarc8(rawField(bytes!, position)) }));
  return { ...reading, record: { ...record, fields } };
}

/** A field with bad bytes, or in MARC-8 of another script, spoils no other. */
export function isReadable({ flaw }: Reading, { data }: Field): boolean {
  return !flaw || !/[\x1b\ufffd]/.test(data);
}

/** New data for a field, in the record's own encoding if that can carry it. Subfields that stay keep their bytes. */
export function encoded(reading: Reading, position: number, data: string): Buffer | undefined {
  const inMarc8 = isMarc8(reading);
  if (!inMarc8 && !reading.flaw) return Buffer.from(data);
  const raw = rawField(reading.bytes!, position).split(DELIMITER);
  const kept = new Map(reading.record.fields[position]!.data.split(DELIMITER).map((text, index) => [text, raw[index]]));
  const subfields = data
    .split(DELIMITER)
    .map((text) => kept.get(text) ?? (inMarc8 ? toMarc8(text) : Buffer.from(text).toString("latin1")));
  return subfields.includes(undefined) ? undefined : Buffer.from(subfields.join(DELIMITER), "latin1");
}
