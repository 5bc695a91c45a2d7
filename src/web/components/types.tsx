import { LEVELS } from "../../authority/kinds.js";
import { figure } from "../../base/wording.js";
import type { Call } from "../../http/route.js";
import type { View } from "../../log/datasets.js";
import { readReleases } from "../../log/read/releases.js";
import { listPoints } from "../../sources/crawling/points.js";
import type { Operations, TypeCounts } from "../../store/schema/log.js";
import { type Html, useReader } from "../reader.js";
import { classNames, clipped, dayOf } from "../wording.js";
import { Pager, Scroller } from "./blocks.js";

const COLUMNS = 5;
const MOST_TYPES = 30;
const OPERATIONS = { inserted: "added", updated: "changed", deleted: "removed" };

/** A release or a crawl point. */
interface Column {
  number: number;
  date: Date;
  since: number;
  until: number;
  byType: TypeCounts[];
}

export interface TypeGrid {
  /** Newest first. */
  columns: Column[];
  by: "release" | "crawl";
  isCrawled: boolean;
  /** The number of the latest release or crawl point. */
  latest: number;
}

/** By crawl point where the dataset is crawled, unless the request says `by=release`. */
export async function readTypeGrid({ query }: Call, view: View): Promise<TypeGrid> {
  const { db, dataset } = view;
  const before = query.number("before");
  const [lastPoint] = await listPoints(db, dataset.name, 1);
  if (lastPoint && query.search.get("by") !== "release") {
    const columns = (await listPoints(db, dataset.name, COLUMNS, before)).map(
      ({ number, started, counts, ...point }) => {
        return { number, date: started, since: point.before, until: point.sequence, byType: counts.byType };
      },
    );
    return { columns, by: "crawl", isCrawled: true, latest: lastPoint.number };
  }
  const last = Math.max(1, Math.min(dataset.releases, (before ?? Infinity) - 1));
  const releases = await readReleases(view, Math.max(0, last - COLUMNS), Math.min(last, COLUMNS));
  const columns = releases.reverse().map(({ number, published, first, last, counts }) => {
    return { number, date: published, since: first - 1, until: last, byType: counts.byType };
  });
  return { columns, by: "release", isCrawled: !!lastPoint, latest: dataset.releases };
}

/** Each figure leads to the changes that it counts. */
export function TypeTable({ grid: { columns, by, isCrawled, latest } }: { grid: TypeGrid }): Html {
  const { addresses } = useReader();
  const types = typesIn(columns);
  const names = classNames(types.filter((type) => type !== null));
  const [newest, oldest] = [columns[0]?.number ?? 0, columns.at(-1)?.number ?? 0];
  const other = by === "crawl" ? "release" : "crawl";
  return (
    <>
      <h2 id="types">By resource type and {by}</h2>
      <p class="quiet">
        An entity that has several types counts under each. The figures lead to the changes.{" "}
        {types.length > MOST_TYPES && `These are the first ${MOST_TYPES} types. `}
        {isCrawled && <a href={`?by=${other}#types`}>Show by {other}</a>}
      </p>
      <Scroller label="Changes by resource type">
        <table class="types">
          <thead>
            <tr>
              <th>Resource type</th>
              {columns.map(({ number, date }) => (
                <th class="number">
                  {by === "crawl" ? (
                    `Crawl ${figure(number)}`
                  ) : (
                    <a href={addresses.to(`releases/${number}`)}>Release {figure(number)}</a>
                  )}
                  <span class="remarks">{dayOf(date, true)}</span>
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {types.slice(0, MOST_TYPES).map((type) => (
              <tr>
                <th scope="row" title={type ? clipped(type, 300) : undefined}>
                  {type === null ? "No type" : names.get(type)}
                </th>
                {columns.map((column) => (
                  <td class="number">
                    <Cell column={column} type={type} />
                  </td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </Scroller>
      <Pager
        previous={newest < latest && `?by=${by}&before=${newest + COLUMNS + 1}#types`}
        next={oldest > 1 && `?by=${by}&before=${oldest}#types`}
        words={["Newer", "Older"]}
      />
    </>
  );
}

/** Records before the schema and the metadata, and the busiest first. */
function typesIn(columns: Column[]): (string | null)[] {
  const size = ({ entities }: TypeCounts): number => entities.inserted + entities.updated + entities.deleted;
  const rows = columns.flatMap(({ byType }) => byType);
  const rank = ({ level }: TypeCounts): number => (level === "instance" ? -1 : LEVELS.indexOf(level));
  return [...new Set(rows.sort((a, b) => rank(a) - rank(b) || size(b) - size(a)).map((row) => row.class))];
}

function Cell({ column: { since, until, byType }, type }: { column: Column; type: string | null }): Html {
  const rows = byType.filter((row) => row.class === type);
  const figures = Object.entries(OPERATIONS).map(([operation, word]) => {
    const count = rows.reduce((sum, { entities }) => sum + entities[operation as keyof Operations], 0);
    return (
      count > 0 && (
        <span class="remarks">
          {figure(count)} {word}
        </span>
      )
    );
  });
  if (rows.length === 0) return <></>;
  return <a href={useReader().addresses.to("history", { since, until, class: type ?? undefined })}>{figures}</a>;
}
