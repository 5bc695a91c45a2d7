import { Problem } from "../../base/problem.js";
import { escapeMarkup } from "../../formats/syntax/markup.js";
import type { Call } from "../../http/route.js";
import { genidBaseOf, type View } from "../../log/datasets.js";
import type { Activity } from "../../log/read/activities.js";
import { latestActivities } from "../../log/read/latest.js";
import { descriptionsAt } from "../../log/read/states.js";
import { linesOf } from "../../rdf/description.js";
import { iriOf, isIri } from "../../rdf/terms.js";
import type { Known } from "../labels.js";
import { readerOf } from "../reader.js";
import { type Row, rowsOf, type Sides } from "./rows.js";
import { LONGEST_TEXT } from "./words.js";

/** One page of rows. */
export interface Sheet {
  rows: Row[];
  known: Known;
  page: number;
  pages: number;
}

/** Bytes of markup, by a generous estimate, that the rows of one page may take. */
export const ROW_BUDGET = 120_000;

export function weightOf({ predicate, before = "", after = "" }: Row): number {
  const size = (term: string): number =>
    Buffer.byteLength(escapeMarkup(term.slice(0, LONGEST_TEXT))) * (isIri(term) ? 3 : 1);
  return 300 + size(predicate) + size(before) + size(after);
}

/** The entities that rows link to, as they were called after a sequence. */
export function knownIn(view: View, rows: Row[], sequence: number): Promise<Known> {
  const terms = rows.flatMap(({ predicate, before = "", after = "", node }) =>
    node ? predicate : [predicate, before, after],
  );
  return latestActivities(view, [...new Set(terms.filter(isIri))].map(iriOf), sequence);
}

/** The page of a description or comparison that the request asks for. */
export async function sheetOf(call: Call, view: View, sides: Sides, sequence: number): Promise<Sheet> {
  const pages: Row[][] = [[]];
  let weight = 0;
  for (const row of rowsOf(sides, view.dataset, readerOf(call).languages)) {
    if (weight > ROW_BUDGET) {
      pages.push([]);
      weight = 0;
    }
    weight += weightOf(row);
    pages.at(-1)!.push(row);
  }
  const page = call.query.number("page") ?? 1;
  const rows = pages[page - 1];
  if (!rows) throw new Problem(`There is no page ${page}: the last is ${pages.length}.`, 404);
  return { rows, known: await knownIn(view, rows, sequence), page, pages: pages.length };
}

/**
 * The patches of one release, which is published or follows `sequence`. One that touches blank nodes comes with the
 * rest of its description.
 */
export async function sidesOf(
  view: View,
  changes: Pick<Activity, "iri" | "facet" | "delta">[],
  sequence: number,
): Promise<Map<string, Sides>> {
  const genidBase = genidBaseOf(view.dataset);
  const withDelta = changes.flatMap(({ iri, facet, delta }) => (delta ? { iri, facet, ...delta } : []));
  const nested = withDelta.filter(
    ({ facet, removed, added }) =>
      facet.type !== "Create" && [...removed, ...added].some((line) => line.includes(genidBase)),
  );
  const descriptions = await descriptionsAt(
    view,
    nested.map(({ iri }) => iri),
    sequence,
  );
  return new Map(
    withDelta.map(({ iri, removed, added }) => {
      const touched = new Set([...removed, ...added]);
      const kept = linesOf(descriptions.get(iri) ?? "").filter((line) => !touched.has(line));
      return [iri, { iri, before: [...kept, ...removed], after: [...kept, ...added] }];
    }),
  );
}
