import type { MarcRecord } from "../../authority/marc/record.js";
import { writeBinary } from "../../authority/marc/write.js";
import { chunks } from "../../base/collections.js";
import { Problem } from "../../base/problem.js";
import { type View, viewOf } from "../../log/datasets.js";
import { readHistory } from "../../log/read/history.js";
import { descriptionsAt } from "../../log/read/states.js";
import type { Database } from "../../store/store.js";
import { statesAt } from "../lists/states.js";
import { recordIn } from "../matching/vocabularies.js";
import type { Report } from "./report.js";

/** The authority records of a report's rows and their successors, as they stood at its end, in binary MARC. */
export async function changedAuthorities(db: Database, { rows, until }: Report): Promise<Buffer> {
  const written: Buffer[] = [];
  for (const [name, some] of Map.groupBy(rows, ({ dataset }) => dataset)) {
    const view = await viewOf(db, name);
    // Successors come first, so that a library system has them when it meets the deletion.
    const iris = new Set([...some.flatMap(({ successors }) => successors), ...some].map(({ iri }) => iri));
    for (const batch of chunks([...iris], 1000)) {
      const descriptions = await descriptionsAt(view, batch, until[name]!);
      const states = await statesAt(view, batch, until[name]!);
      for (const { iri, facet, successors } of batch.flatMap((iri) => states.get(iri) ?? [])) {
        const description = descriptions.get(iri);
        const record = description ? recordIn(iri, description) : await lastRecordOf(view, iri, until[name]!);
        if (!record) continue;
        // One that was retired by an edit, or by being left out of a dump, does not say so itself.
        const status = ["d", "x"][successors.length] ?? "s";
        if (facet.status !== "active") record.leader = record.leader.replace(/(?<=^.{5})[^dsxo]/, status);
        written.push(writeBinary(record) ?? tooLong(iri));
      }
    }
  }
  if (rows.length > 0 && written.length === 0)
    throw new Problem("None of the report's headings came from MARC, so there are no authority records to give.", 404);
  return Buffer.concat(written);
}

/** Whether any of a report's datasets came from MARC, judged by its first row. */
export async function hasAuthorities(db: Database, { rows, until }: Report): Promise<boolean> {
  for (const [name, [first]] of Map.groupBy(rows, ({ dataset }) => dataset)) {
    const [view, { iri }] = [await viewOf(db, name), first!];
    const description = (await descriptionsAt(view, [iri], until[name]!)).get(iri);
    if (description ? recordIn(iri, description) : await lastRecordOf(view, iri, until[name]!)) return true;
  }
  return false;
}

async function lastRecordOf(view: View, iri: string, until: number): Promise<MarcRecord | undefined> {
  const history = await readHistory(view, { after: 0, until, iri }, { newestFirst: true, limit: 10, deltas: "all" });
  const removal = history.find(({ delta }) => delta!.removed.length > 0);
  return removal && recordIn(iri, removal.delta!.removed.join("\n"));
}

function tooLong(iri: string): never {
  throw new Problem(`The record of <${iri}> is longer than binary MARC allows. Fetch it by its IRI instead.`, 422);
}
