/* What is on a list, for its owner. */
import { and, eq, gt, sql } from "drizzle-orm";
import { BETWEEN, type Column } from "../../formats/tables.js";
import { type Candidate, type List, pendingEntries, type Rule, watches } from "../../store/schema/lists.js";
import type { Cursor } from "./cursor.js";
import { nameOf } from "../matching/entries.js";
import { statesAt } from "./states.js";
import { currentParts, type ListLog } from "./upkeep.js";
import { isCandidate, MEMBER, ofList, readPending, watchedIris, watchesOf } from "./watches.js";
import { headingOf } from "../../authority/headings.js";

export interface ListStatus {
  title?: string;
  created: Date;
  markedDone?: Date;
  done: Cursor;
  datasets: { name: string; watched: number; outdated: number; rules: Rule[] }[];
  notFound: number;
  ambiguous: number;
  wanted: number;
}

export async function statusOf(log: ListLog, list: List): Promise<ListStatus> {
  const { db } = log.store;
  const parts = await currentParts(log, list);
  const datasets: ListStatus["datasets"] = [];
  for (const { view, rules, position } of parts) {
    const outdated = await db.$count(watches, and(ofList(list.id, view), gt(watches.outdated, list.doneRevision)));
    datasets.push({ name: view.dataset.name, watched: position.size, outdated, rules });
  }
  const count = (condition: string): ReturnType<typeof sql<number>> =>
    sql<number>`(count(*) filter (where ${sql.raw(condition)}))::integer`;
  const [pending] = await db
    .select({
      notFound: count("wanted is null and candidates is null"),
      ambiguous: count("wanted is null and candidates is not null"),
      wanted: count("wanted is not null"),
    })
    .from(pendingEntries)
    .where(eq(pendingEntries.listId, list.id));
  return {
    title: list.title ?? undefined,
    created: list.created,
    markedDone: list.markedDone ?? undefined,
    done: Object.fromEntries(parts.map(({ view, position }) => [view.dataset.name, position.done])),
    datasets,
    ...pending!,
  };
}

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
