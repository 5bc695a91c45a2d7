import { Spool } from "../../base/spool.js";
import { BETWEEN, type Column } from "../../formats/syntax/tables.js";
import type { Doubt } from "./judge.js";

/** Something that a person has to look at. */
export interface Review extends Doubt {
  /** The local record's number, or the subject that makes a link. */
  record?: string;
  place?: string;
  /** The field, or the predicate. */
  field?: string;
}

export const REVIEW_COLUMNS: Column<Review>[] = [
  ["Record", 24, (row) => row.record],
  ["Field", 60, (row) => row.field],
  ["Reason", 60, (row) => row.reason],
  ["Candidates", 40, (row) => row.candidates.map(({ iri, heading }) => heading ?? iri).join(BETWEEN)],
  ["IRI", 50, (row) => row.iri],
  ["Candidate IRIs", 50, (row) => row.candidates.map(({ iri }) => iri).join(BETWEEN)],
  ["Place", 16, (row) => row.place],
];

/** The outcome of a rewrite. It waits on disk until the input has been read to its end. Close it after use. */
export class Rewrite {
  /** For RDF, `records` counts nothing, and `headings` are links. */
  readonly counts = { records: 0, changedRecords: 0, headings: 0, matched: 0, changed: 0, review: 0 };
  readonly reviews = new Spool<Review>();
  /** Of the output. */
  type = "";
  extension = "";
  /** What stands before and after the pieces. */
  start = "";
  end = "";
  private readonly pieces = new Spool<Uint8Array | string>();

  write(pieces: (Uint8Array | string)[]): void {
    this.pieces.add(pieces);
  }

  review(rows: Review[]): void {
    this.counts.review += rows.length;
    this.reviews.add(rows);
  }

  async *output(): AsyncGenerator<Uint8Array> {
    yield Buffer.from(this.start);
    for await (const batch of this.pieces.batches())
      yield Buffer.concat(batch.map((piece) => (typeof piece === "string" ? Buffer.from(piece) : piece)));
    yield Buffer.from(this.end);
  }

  close(): void {
    this.pieces.close();
    this.reviews.close();
  }
}
