import { counted } from "../../base/wording.js";
import type { Database } from "../../store/store.js";
import type { ListedWatch } from "../../subscriptions/lists/listing.js";
import type { Pending } from "../../subscriptions/lists/waiting.js";
import { isCandidate, MEMBER } from "../../subscriptions/lists/watches.js";
import { nameOf } from "../../subscriptions/matching/entries.js";
import { StandingBadge, Text } from "../components/text.js";
import type { Html } from "../reader.js";
import { clipped, localName } from "../wording.js";
import type { Opened } from "./frame.js";
import { LONGEST, namesOf, Records, Table, Term } from "./names.js";

const MOST_CANDIDATES = 6;

export async function watchTable(db: Database, rows: ListedWatch[]): Promise<Html> {
  const names = await namesOf(db, rows);
  return (
    <Table columns={["Heading", "Remark", "Your records"]}>
      {rows.map((row) => {
        const { dataset, iri, heading, origin, reason, until, wanted, records } = row;
        const facet = names.get(dataset)?.get(iri)?.facet;
        return (
          <tr>
            <td>
              <Term names={names} dataset={dataset} iri={iri} />
            </td>
            <td>
              {facet && facet.status !== "active" && <StandingBadge facet={facet} />}
              {heading !== null && (
                <small class="remarks">
                  You have “<Text>{clipped(heading, LONGEST)}</Text>”
                </small>
              )}
              {origin && <small class="remarks">Takes the place of one that you listed</small>}
              {wanted && <small class="remarks">You asked for it. To hear of its changes, add it below.</small>}
              {isCandidate(row) && <small class="remarks">An ambiguous entry may mean it</small>}
              {reason === MEMBER && (
                <small class="remarks">{until ? "No longer under" : "Under"} your broader term</small>
              )}
            </td>
            <Records records={records} />
          </tr>
        );
      })}
    </Table>
  );
}

function Listed({ entry }: Pick<Pending, "entry">): Html {
  return (
    <td>
      <Text>{clipped(nameOf(entry), LONGEST)}</Text>
      {entry.place && <small class="remarks">{clipped(entry.place, 100)}</small>}
    </td>
  );
}

export function notFoundTable(rows: Pending[]): Html {
  return (
    <Table columns={["You have", "Looked for in", "Your records"]}>
      {rows.map(({ entry }) => (
        <tr>
          <Listed entry={entry} />
          <td data-label="Looked for in">
            <small>{clipped(entry.vocabularies?.join(", ") ?? "All the list’s files", 100) || "No vocabulary"}</small>
          </td>
          <Records records={entry.records} />
        </tr>
      ))}
    </Table>
  );
}

export async function ambiguousTable(db: Database, at: Opened, rows: Pending[]): Promise<Html> {
  const names = await namesOf(
    db,
    rows.flatMap(({ candidates }) => candidates!.slice(0, MOST_CANDIDATES)),
  );
  return (
    <Table columns={["You have", "It may be", "Your records"]}>
      {rows.map(({ id, entry, candidates }) => (
        <tr>
          <Listed entry={entry} />
          <td data-label="It may be">
            <form method="post" action={`${at.path}/choice`}>
              <input type="hidden" name="entry" value={id} />
              {candidates!.slice(0, MOST_CANDIDATES).map(({ dataset, iri, heading }) => (
                <div class="candidate">
                  <span>
                    <Term names={names} dataset={dataset} iri={iri} text={heading} />
                    <small class="remarks">{clipped(localName(iri), 40)}</small>
                  </span>
                  {at.manages && (
                    <button name="iri" value={iri}>
                      Watch this one
                    </button>
                  )}
                </div>
              ))}
            </form>
            {candidates!.length > MOST_CANDIDATES && (
              <small>The CSV has {counted(candidates!.length - MOST_CANDIDATES, "other")}.</small>
            )}
          </td>
          <Records records={entry.records} />
        </tr>
      ))}
    </Table>
  );
}
