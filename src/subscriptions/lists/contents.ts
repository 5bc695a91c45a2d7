/* All that is on a list, as a table. */
import { headingOf } from "../../authority/headings.js";
import { BETWEEN, type Column } from "../../formats/syntax/tables.js";
import type { Candidate, List } from "../../store/schema/lists.js";
import { nameOf } from "../matching/entries.js";
import { statesAt } from "./states.js";
import { currentParts, type ListLog } from "./upkeep.js";
import { readPending } from "./waiting.js";
import { isCandidate, MEMBER, watchedIris, watchesOf } from "./watches.js";

export interface ListedEntry {
  state: "not found" | "ambiguous" | "wanted" | "watched" | "out of date" | "successor" | "narrower";
  /** The catalog's text, where that is not the heading. */
  entry?: string;
  heading?: string;
  iri?: string;
  dataset?: string;
  records: string[];
  place?: string;
  vocabularies?: string[];
  candidates?: Candidate[];
}

export const ENTRY_COLUMNS: Column<ListedEntry>[] = [
  ["State", 14, (row) => row.state],
  ["Entry", 40, (row) => row.entry],
  ["Heading", 40, (row) => row.heading],
  ["IRI", 50, (row) => row.iri],
  ["Dataset", 16, (row) => row.dataset],
  ["Records", 24, (row) => row.records.join(BETWEEN)],
  ["Place", 16, (row) => row.place],
  ["Vocabularies", 16, (row) => row.vocabularies?.join(BETWEEN)],
  ["Candidates", 50, (row) => row.candidates?.map(({ iri }) => iri).join(BETWEEN)],
];

/** First those that wait for a match, and then those that are watched. */
export async function* entriesOf(log: ListLog, list: List): AsyncGenerator<ListedEntry[]> {
  const parts = await currentParts(log, list);
  for await (const batch of readPending(log.store.db, list.id)) {
    yield batch.map(({ entry, candidates }) => {
      const { wanted, records, place, vocabularies } = entry;
      const state = wanted ? "wanted" : candidates ? "ambiguous" : "not found";
      return { state, entry: nameOf(entry), records, place, vocabularies, candidates: candidates ?? undefined };
    });
  }
  for (const { view } of parts) {
    for await (const iris of watchedIris(list.id, view)) {
      const states = await statesAt(view, iris, view.dataset.head);
      const rows = (await watchesOf(list.id, view, iris)).filter(
        (row) => row.until === null && !isCandidate(row) && states.has(row.iri),
      );
      yield rows.map(({ iri, origin, reason, heading, records }) => {
        const state = states.get(iri);
        const isOutdated = heading !== null || state?.facet.announced;
        return {
          state: isOutdated ? "out of date" : origin ? "successor" : reason === MEMBER ? "narrower" : "watched",
          entry: heading ?? undefined,
          heading: state && headingOf(state.detail.headings),
          iri,
          dataset: view.dataset.name,
          records,
        };
      });
    }
  }
}
