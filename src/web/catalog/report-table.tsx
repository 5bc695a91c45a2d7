import type { Child } from "hono/jsx";
import type { ChangeName } from "../../subscriptions/reports/net-change.js";
import type { ReportRow } from "../../subscriptions/reports/report.js";
import { Time } from "../components/text.js";
import type { Html } from "../reader.js";
import { markedWords, type Run } from "../statements/words.js";
import { clipped, localName } from "../wording.js";
import { LONGEST, type Names, type Place, Records, Table, Term } from "./names.js";

const MOST_SUCCESSORS = 8;

const HUES: Record<ChangeName, string> = {
  Renamed: "update",
  Moved: "move",
  Merged: "merge",
  Split: "split",
  "Partly merged": "merge",
  "Partly split": "split",
  Deprecated: "deprecate",
  Deleted: "delete",
  Restored: "create",
  "Out of date": "warning",
  Appeared: "create",
  Created: "create",
  Updated: "update",
};

export function placesIn(rows: ReportRow[]): Place[] {
  return rows.flatMap((row) =>
    [row, ...row.successors.slice(0, MOST_SUCCESSORS)].map(({ iri }) => ({ dataset: row.dataset, iri })),
  );
}

export function ReportTable({ rows, names }: { rows: ReportRow[]; names: Names }): Html {
  return (
    <Table columns={["Was", "Is now", "What happened", "Your records"]}>
      {rows.map((row) => (
        <Row row={row} names={names} />
      ))}
    </Table>
  );
}

function marked(runs: Run[] | undefined, Mark: "del" | "ins"): Child {
  return runs?.map(({ text, isChanged }) => (isChanged ? <Mark class={Mark}>{text}</Mark> : text));
}

function Row({ row, names }: { row: ReportRow; names: Names }): Html {
  const { dataset, iri, change, oldHeading, newHeading, successors, note } = row;
  const [before, after] =
    change === "Renamed" && oldHeading && newHeading
      ? markedWords(clipped(oldHeading, LONGEST), clipped(newHeading, LONGEST))
      : [];
  const stays = newHeading !== undefined && (successors.length === 0 || change.startsWith("Partly"));
  const isNew = change === "Appeared" || change === "Created";
  return (
    <tr>
      <td data-label="Was">
        {!isNew && (
          <Term names={names} dataset={dataset} iri={iri} text={oldHeading}>
            {marked(before, "del")}
          </Term>
        )}
      </td>
      <td data-label="Is now">
        {stays && (
          <div>
            <Term names={names} dataset={dataset} iri={iri} text={newHeading}>
              {marked(after, "ins")}
            </Term>
          </div>
        )}
        {successors.slice(0, MOST_SUCCESSORS).map((to) => (
          <div>
            <Term names={names} dataset={dataset} iri={to.iri} text={to.heading} />
            {to.heading === oldHeading && (
              <small class="remarks">New identifier: {clipped(localName(to.iri), 60)}</small>
            )}
          </div>
        ))}
        {successors.length > MOST_SUCCESSORS && <small>The spreadsheet has more.</small>}
        {!stays && successors.length === 0 && <span class="quiet">No replacement</span>}
      </td>
      <td>
        <span class={`badge ${HUES[change]}`}>{change}</span>{" "}
        <small>
          <Time at={row.date} />
        </small>
        {note && <small class="remarks">{clipped(note, 500)}</small>}
      </td>
      <Records records={row.records} />
    </tr>
  );
}
