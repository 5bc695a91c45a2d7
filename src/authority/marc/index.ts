import { plainBytes, type Source, textOf } from "../../rdf/read/source.js";
import { readBinary } from "./binary.js";
import { isHeading } from "./describe.js";
import { labelOf } from "./labels.js";
import type { Mapper, Outline } from "./mapper.js";
import { agencyOf } from "./numbers.js";
import type { Pages } from "./pages.js";
import { controlValue, isRetired, type MarcRecord, valuesIn } from "./record.js";
import { readXml } from "./xml.js";

export interface BadRecord {
  /** Counted from 1 in the file. */
  position: number;
  number?: string;
  /** Absent when it cannot be told what was lost. */
  iri?: string;
  /** Names the file, position, number and cause. */
  message: string;
}

/** Reads MARC 21 authority records in batches. A bad record is skipped unless `onBadRecord` throws. */
export async function* readMarc(
  source: Source,
  syntax: "marc" | "marcxml",
  mapper: Mapper,
  onBadRecord: (bad: BadRecord) => void,
  pages?: Pages,
): AsyncGenerator<Outline[]> {
  const batches = syntax === "marc" ? readBinary(plainBytes(source)) : readXml(textOf(source), source.name, pages);
  let position = 0;
  for await (const readings of batches) {
    const outlines: Outline[] = [];
    for (const { record, flaw, ...reading } of readings) {
      position++;
      const iri = mapper.iris.ofRecord(record);
      const cause = flaw ?? unfitness(record);
      if (iri && !cause) {
        outlines.push(mapper.outline(iri, record));
        continue;
      }
      const number = reading.number ?? controlValue(record, "001") ?? valuesIn(record, "010", "a")[0];
      const place = `${source.name}, record ${position}${number ? ` (${number})` : ""}`;
      onBadRecord({ position, number, iri, message: `${place}: ${cause ?? lackOfIri(record)}.` });
    }
    if (outlines.length > 0) yield outlines;
  }
}

/** Why a sound record cannot be published. */
function unfitness(record: MarcRecord): string | undefined {
  if (record.leader[6] !== "z") return `it is not an authority record: leader/06 is "${record.leader[6]}", not "z"`;
  const hasHeading = record.fields.some((field) => isHeading(field) && labelOf(field));
  return hasHeading || isRetired(record) ? undefined : "it has no heading (1XX)";
}

function lackOfIri(record: MarcRecord): string {
  const agency = agencyOf(record) || undefined;
  const example = JSON.stringify({ agency, template: "https://example.org/authorities/{id}" });
  return controlValue(record, "001")
    ? `no IRI can be made from its numbers. Add a template such as ${example} to the setting marc.templates`
    : "it has no control number (001), and the setting marc.templates makes no IRI from another number";
}
