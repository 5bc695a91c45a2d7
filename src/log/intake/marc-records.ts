import { factsOf, provenanceOf } from "../../authority/facts.js";
import type { Lexicon } from "../../authority/lexicon.js";
import { headingKey } from "../../authority/marc/heading-key.js";
import type { Reference } from "../../authority/marc/describe.js";
import { Mapper, type Outline } from "../../authority/marc/mapper.js";
import type { MarcSettings } from "../../authority/marc/settings.js";
import { addTo, chunks } from "../../base/collections.js";
import { Grouper } from "../../base/grouper.js";
import { textHash } from "../../base/hash.js";
import { MEMORY_BUDGET } from "../../base/spool.js";
import { FALLBACK_GENID_BASE } from "../../rdf/blank/skolem.js";
import { type Description, type Entity, toDescription } from "../../rdf/description.js";
import { checkedIri } from "../../rdf/dump.js";
import { iriTerm, toLine } from "../../rdf/terms.js";

/** The records that the dataset has already. */
export interface StoredRecords {
  lexicon: Lexicon;
  /** The versions that records must not be older than, unless their input hash starts with the one given by IRI. */
  versionsOf(hashes: Map<string, string>): Promise<Entity[]>;
  /** Those that may have a heading with one of these keys. */
  withHeadings(keys: Iterable<string>): Promise<Entity[]>;
  /** Whether one that is missing from the input remains in the dataset. */
  stays(iri: string): boolean;
}

/** By heading key, the entities in use that will have that heading after the release. */
type Bearers = Map<string, string[]>;

/** A version of a record as one line. Its fields hold no tab. */
type Row = [modified: string, hash: string, first: string, second: string];

/** The MARC records of one release: one version of each, with references by heading turned into links. */
export class MarcRecords {
  /** Records that were passed over because the dataset has a later version. */
  readonly older = new Set<string>();
  repeats = 0;
  readonly mapper: Mapper;
  /** Rows with the references and the source. */
  private readonly versions = new Grouper();
  /** Rows with the heading, which is all that the survey needs. */
  private readonly summaries = new Grouper(MEMORY_BUDGET / 4);
  private readonly referred = new Set<string>();

  constructor(settings: MarcSettings) {
    this.mapper = new Mapper(settings);
  }

  add(records: Outline[]): void {
    for (const { iri, modified, heading = "", references, source } of records) {
      const version = `${modified}\t${textHash(source)}`;
      this.summaries.add(iri, `${version}\t${heading}`);
      this.versions.add(iri, `${version}\t${JSON.stringify(references)}\t${source}`);
      for (const { key } of references) this.referred.add(key);
    }
  }

  /** Finds the older records. Gives the others in IRI order, to be read once. */
  async settle(stored?: StoredRecords): Promise<AsyncIterable<Entity[]>> {
    return this.linked(await this.survey(stored));
  }

  close(): void {
    this.versions.close();
    this.summaries.close();
  }

  private async *linked(bearers: Bearers): AsyncGenerator<Entity[]> {
    for await (const groups of this.versions.groups()) {
      yield groups
        .filter(([iri]) => !this.older.has(iri))
        .map(([iri, rows]) => {
          const [, hash, references, source] = latestOf(rows);
          const links = (JSON.parse(references) as Reference[]).map(({ key, predicate, otherwise }) => {
            const others = bearers.get(key)?.filter((other) => other !== iri) ?? [];
            return others.length === 1 ? toLine(iriTerm(iri), predicate, iriTerm(others[0]!)) : otherwise;
          });
          const lines = (): string[] => [...this.mapper.linesOf({ iri, source }), ...links];
          return new LinkedRecord(checkedIri(iri), hash + (textHash(links.join("\n")) ?? ""), lines);
        });
    }
    this.close();
  }

  private async survey(stored?: StoredRecords): Promise<Bearers> {
    const bearers: Bearers = new Map();
    const namesakes = new Map((await stored?.withHeadings(this.referred))?.map((entity) => [entity.iri, entity]));
    for await (const groups of this.summaries.groups()) {
      const latest = groups.map(([iri, rows]) => [iri, latestOf(rows)] as const);
      this.repeats += groups.reduce((sum, [, rows]) => sum + rows.length - 1, 0);
      const lastModified = new Map<string, string | undefined>();
      for (const some of chunks(latest, 1000)) {
        for (const entity of (await stored?.versionsOf(new Map(some.map(([iri, [, hash]]) => [iri, hash])))) ?? [])
          lastModified.set(entity.iri, provenanceOf(entity)?.occurred);
      }
      for (const [iri, [modified, , heading]] of latest) {
        if (modified && modified < (lastModified.get(iri) ?? "")) this.older.add(iri);
        if (this.older.has(iri)) continue;
        namesakes.delete(iri);
        if (this.referred.has(heading)) addTo(bearers, heading, iri);
      }
    }
    for (const entity of namesakes.values()) {
      if (!stored || !(this.older.has(entity.iri) || stored.stays(entity.iri))) continue;
      const { retired, headings } = factsOf(entity, stored.lexicon, FALLBACK_GENID_BASE);
      for (const key of new Set(retired ? [] : Object.values(headings).map(headingKey)))
        addTo(bearers, key, entity.iri);
    }
    return bearers;
  }
}

/** It is described only when somebody looks. */
class LinkedRecord implements Entity {
  private described?: Description;

  constructor(
    readonly iri: string,
    readonly inputHash: string,
    private readonly lines: () => string[],
  ) {}

  get description(): Description {
    return (this.described ??= toDescription(this.lines()));
  }
}

/** Of equal dates, the last in the input wins. */
function latestOf(rows: string[]): Row {
  return rows.map((row) => row.split("\t") as Row).reduce((latest, row) => (row[0] >= latest[0] ? row : latest));
}
