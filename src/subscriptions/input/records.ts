import { readBinary } from "../../authority/marc/binary.js";
import { controlValue, type MarcRecord, type Reading, valuesIn } from "../../authority/marc/record.js";
import { readXml } from "../../authority/marc/xml.js";
import { Problem } from "../../base/problem.js";
import { type Source, textOf } from "../../rdf/read/source.js";
import { decoded, isReadable } from "./encoding.js";
import { headingFieldOf, mayBeControlled, withVocabularies } from "./heading-field.js";
import type { InputOptions } from "./index.js";
import type { Input } from "./input.js";

/** Gives a record's local number, from 001 or from a field such as `907$a`. */
export function numberReader(field = "001"): (record: MarcRecord) => string | undefined {
  const [, tag, code = "a"] = /^(\d{3}) *[$|‡]? *([a-z\d])?$/i.exec(field.trim()) ?? [];
  if (!tag) throw new Problem(`--records: “${field}” is no MARC field. Write it like 001, 035$a or 907a.`);
  return (record) => (tag < "010" ? controlValue(record, tag) : valuesIn(record, tag, code.toLowerCase())[0]);
}

function readingsOf(source: Source, kind: "marc" | "marcxml"): AsyncGenerator<Reading[]> {
  return kind === "marc" ? readBinary(source.bytes) : readXml(textOf(source), source.name);
}

export function isBroken({ flaw, bytes }: Reading): boolean {
  return !!flaw && !bytes;
}

export async function readRecords(
  source: Source,
  kind: "marc" | "marcxml",
  input: Input,
  prefix: string,
  options: InputOptions,
): Promise<void> {
  const { records: field, vocabularies, matcher } = options;
  const numberOf = numberReader(field);
  let [position, numbered] = [0, 0];
  for await (const readings of readingsOf(source, kind)) {
    for (const reading of readings.map(decoded)) {
      const { record, flaw } = reading;
      const number = numberOf(record) ?? reading.number;
      const place = `${prefix}record ${++position}`;
      const called = number ? `${place} (${number})` : place;
      if (number) numbered++;
      if (isBroken(reading)) {
        input.skip(`${called}: ${flaw}.`);
      } else if (record.leader[6] === "z") {
        input.skip(`${called} is an authority record. A list is made from bibliographic records.`);
      } else {
        const fields = record.fields.filter(mayBeControlled);
        for (const each of fields) {
          const entry = headingFieldOf(each, isReadable(reading, each))?.entry;
          if (entry)
            input.entries.add({
              ...withVocabularies(entry, vocabularies, matcher?.views ?? []),
              records: [number?.replaceAll("\0", "") ?? place],
              place,
            });
        }
        if (fields.some((each) => !isReadable(reading, each)))
          input.skip(`${called}: the text of some headings, since ${flaw}.`);
      }
    }
  }
  if (field && position > 0 && numbered === 0)
    throw new Problem(`--records: no record of ${source.name} has a ${field}.`);
}
