import type { Hash } from "node:crypto";
import type { Settings } from "../../authority/settings.js";
import { Problem } from "../../base/problem.js";
import { Spool } from "../../base/spool.js";
import type { Entity } from "../../rdf/description.js";
import { Dump } from "../../rdf/dump.js";
import type { Context, Proposal, Statements } from "../publish/proposal.js";
import { currentByKey, currentOf, listedOf } from "../read/head.js";
import { DumpReader, type IntakeNotes, type ReaderOptions } from "./dump-reader.js";
import type { Upload } from "./formats.js";
import type { StoredRecords } from "./marc-records.js";
import { replacedEntities } from "./partial.js";
import { allBut, findStubs } from "./stubs.js";
import { findIdentifiers } from "./successors.js";
import { checkWithheld, withheldBy } from "./withhold.js";

export interface IntakeOptions extends ReaderOptions {
  partial?: boolean;
  /** Publishes only these, as a partial release. */
  entities?: string[];
  allowOlder?: boolean;
  /** Fed with all that is read, where a retry must be recognised. */
  fingerprint?: Hash;
}

/** Takes in a dump and proposes it. Reading needs no lock, so a slow upload holds up no other writer. */
export class Intake {
  successorTable?: { name: string; text: string };
  private readonly reader: DumpReader;
  private readonly lines: Dump | Spool<string>;

  constructor(
    private readonly settings: Settings,
    private readonly options: IntakeOptions,
  ) {
    const lines = (this.lines = options.partial || options.entities?.length ? new Spool<string>() : new Dump());
    const withheld = withheldBy(settings);
    this.reader = new DumpReader(
      settings,
      options,
      (batch) => (lines instanceof Dump ? lines.add(batch, withheld) : lines.add(batch)),
      lines instanceof Dump && !withheld ? (run) => lines.addRun(run) : undefined,
    );
  }

  get notes(): IntakeNotes {
    return this.reader.notes;
  }

  read(upload: Upload): Promise<number> {
    return this.reader.read({ ...upload, bytes: this.fingerprinted(upload.bytes) });
  }

  fingerprint(): string {
    return this.options.fingerprint?.update(this.successorTable?.text ?? "").digest("hex") ?? "";
  }

  async propose(context: Context): Promise<Proposal> {
    const { notes, reader, lines } = this;
    checkWithheld(this.settings, context.dataset.settings);
    const [firstBad] = notes.badRecords;
    if (reader.kinds.size === 0 && (lines instanceof Spool || firstBad)) {
      throw new Problem(
        `The input ${firstBad ? `has no readable record. ${firstBad.message}` : "is empty."} Nothing was published.`,
        422,
      );
    }
    const skipped = new Set(notes.badRecords.map(({ iri }) => iri));
    // A skipped record that cannot be identified might be any of the missing ones.
    const spared = (iri: string): boolean => skipped.has(undefined) || skipped.has(iri);
    if (lines instanceof Dump && reader.pages.incomplete && context.dataset.entities > 0)
      throw new Problem(
        `${reader.pages.incomplete} is a page of a longer list, whose other records would be deleted. Give all its pages together, or use --partial.`,
        422,
      );
    const onlyMarc = lines instanceof Dump && !reader.kinds.has("rdf") && !withheldBy(context.dataset.settings);
    const stored: StoredRecords = {
      lexicon: context.lexicon,
      versionsOf: async (hashes) => (this.options.allowOlder ? [] : otherVersions(context, hashes)),
      withHeadings: (keys) => currentByKey(context, "heading", keys),
      stays: (iri) => lines instanceof Spool || spared(iri),
    };
    const records = await reader.finish(stored, onlyMarc);
    for (const iri of notes.olderRecords) skipped.add(iri);

    const genidBase = context.dataset.settings.genidBase ?? reader.origins.genidBase();
    const statements = (known: () => AsyncIterable<string[]>): Promise<Statements> => this.statedSuccessors(known);
    if (lines instanceof Dump) {
      return {
        entities: records ?? lines.rawEntities(genidBase),
        complete: true,
        spared: skipped.size > 0 ? spared : undefined,
        genidBase,
        statements,
      };
    }
    const named = { ...context, genidBase };
    const leftOut = await this.leftOut(named, lines);
    notes.leftOut = [...leftOut];
    const chosen = this.options.entities?.length ? this.options.entities : undefined;
    return {
      entities: replacedEntities(named, { lines: lines.batches(), leftOut, chosen }),
      complete: false,
      genidBase,
      statements,
    };
  }

  close(): void {
    this.lines.close();
    this.reader.close();
  }

  private async *fingerprinted(bytes: AsyncIterable<Uint8Array>): AsyncGenerator<Uint8Array> {
    for await (const chunk of bytes) {
      this.options.fingerprint?.update(chunk);
      yield chunk;
    }
  }

  private async leftOut(context: Context, lines: Spool<string>): Promise<Set<string>> {
    const { entities } = this.options;
    if (entities?.length) return allBut(entities, lines, context.genidBase);
    return this.reader.kinds.has("rdf") ? findStubs(context, lines) : new Set();
  }

  private async statedSuccessors(known: () => AsyncIterable<string[]>): Promise<Statements> {
    if (!this.successorTable) return new Map();
    const { readSuccessorTable } = await import("../../authority/successor-table/index.js");
    const table = await readSuccessorTable(this.successorTable, (identifiers) => findIdentifiers(identifiers, known()));
    this.notes.unknownInTable = table.unknown;
    return new Map([...table.successors].map(([iri, successors]) => [iri, { successors }]));
  }
}

async function otherVersions(context: Context, hashes: Map<string, string>): Promise<Entity[]> {
  const listed = await listedOf(context, [...hashes.keys()]);
  const others = listed.filter(({ iri, inputHash }) => !inputHash?.startsWith(hashes.get(iri)!)).map(({ iri }) => iri);
  return [...(await currentOf(context, others)).values()];
}
