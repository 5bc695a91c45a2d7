import { textHash } from "../../base/hash.js";
import { Description, modifiedOf, type Reference } from "./describe.js";
import { Iris } from "./iris.js";
import { agencyOf } from "./numbers.js";
import type { MarcRecord } from "./record.js";
import type { MarcSettings } from "./settings.js";
import { recordFromText, recordToText } from "./text.js";
import { withholder } from "./withhold.js";

/** Records that come as they did last time are not described again. So raise this with any change to their triples. */
export const MAPPING_VERSION = 1;

/** What a release must know of every record. Most have not changed, and never need their triples. */
export interface Outline {
  iri: string;
  /** 005 as an ISO instant that sorts as text, or "". It is set even where 005 is withheld, to order records by. */
  modified: string;
  /** The `headingKey` of its heading, while it is in use. */
  heading?: string;
  references: Reference[];
  /** One line that holds all that its triples are made from. */
  source: string;
}

/** Maps records to triples under a dataset's settings. */
export class Mapper {
  readonly iris: Iris;
  private readonly withhold: (record: MarcRecord) => MarcRecord;
  private readonly rules: string;

  constructor(private readonly settings: MarcSettings) {
    this.iris = new Iris(settings.templates ?? []);
    this.withhold = withholder(settings.withhold ?? []);
    this.rules = textHash(JSON.stringify([MAPPING_VERSION, settings]))!;
  }

  outline(iri: string, whole: MarcRecord): Outline {
    const [record, agency] = [this.withhold(whole), agencyOf(whole)];
    const { heading, references } = this.describe(iri, record, agency);
    const source = JSON.stringify([this.rules, agency, recordToText(record)]);
    return { iri, modified: modifiedOf(whole), heading, references: [...references.values()], source };
  }

  /** Without those of its references. */
  linesOf({ iri, source }: Pick<Outline, "iri" | "source">): string[] {
    const [, agency, text] = JSON.parse(source) as [string, string, string];
    return this.describe(iri, recordFromText(text), agency).allLines();
  }

  private describe(iri: string, record: MarcRecord, agency: string): Description {
    return new Description(iri, record, this.iris, this.settings.language ?? "", agency);
  }
}
