import { and, eq, sql } from "drizzle-orm";
import type { Detail } from "../../authority/detail.js";
import type { View } from "../../log/datasets.js";
import { among } from "../../store/conditions.js";
import { activities } from "../../store/schema/log.js";
import { withFacet } from "../lists/scope.js";
import type { State } from "../lists/states.js";
import type { NetChange } from "./net-change.js";

function brings({ headings, oldHeadings }: Detail, heading: string | undefined): boolean {
  return !!oldHeadings && Object.values(headings).includes(heading!) && !Object.values(oldHeadings).includes(heading!);
}

/** The release that dates each change. A renaming keeps its own, though a translation or a note came later. */
export async function releasesOf(view: View, found: { state: State; change?: NetChange }[]): Promise<number[]> {
  const isEarlier = ({ state, change }: (typeof found)[number]): boolean =>
    change?.change === "Renamed" && !brings(state.detail, change.newHeading);
  const iris = found.filter(isEarlier).map(({ state }) => state.iri);
  if (iris.length === 0) return found.map(({ state }) => state.release);
  const { datasetId, iri, sequence, release, detail } = activities;
  const rows = await view.db
    .select({ iri, sequence, release, detail })
    .from(activities)
    .where(and(eq(datasetId, view.dataset.id), among(iri, iris), withFacet(view, sql`renamed`)))
    .orderBy(sequence);
  const renamings = Map.groupBy(rows, (row) => row.iri);
  return found.map((each) => {
    const { state, change } = each;
    const own = isEarlier(each) ? (renamings.get(state.iri) ?? []) : [];
    return (own.findLast((row) => row.sequence <= state.sequence && brings(row.detail, change!.newHeading)) ?? state)
      .release;
  });
}
