import { counted, figure } from "../../base/wording.js";
import type { PointDocument } from "../../formats/crawls.js";
import type { Operations, Summary } from "../../store/schema/log.js";
import { megabytes } from "./terminal.js";

const MOST_ROWS = 20;

function outcomeOf({ status, counts }: PointDocument): string {
  const activities = Object.entries(counts.activities).map(([type, count]) => `${figure(count)} ${type}`);
  return activities.join(", ") || (status === "unchanged" ? "nothing has changed" : "nothing published");
}

export function pointRow(point: PointDocument): string {
  const { number, started, status, failure } = point;
  return `${String(number).padStart(5)}  ${started}  ${status.padEnd(9)}  ${failure ?? outcomeOf(point)}`;
}

export function describePoint(name: string, point: PointDocument): string {
  const { number, started, status, failure, fetched, counts, notes } = point;
  const details = [
    ...(failure ? [`It failed. ${failure}`] : []),
    `${counted(fetched.requests, "request")} (${figure(fetched.unchanged)} not modified), ${megabytes(fetched.bytes)}`,
    ...summaryTable(counts),
    ...notes,
  ];
  const headline = `Crawl ${number} of ${name}, ${status === "running" ? "running since" : "at"} ${started}: ${outcomeOf(point)}.`;
  return [headline, ...details.map((line) => `  ${line}`)].join("\n");
}

export function summaryTable({ byType }: Summary): string[] {
  if (byType.length === 0) return [];
  const cell = ({ inserted, updated, deleted }: Operations): string =>
    [inserted, updated, deleted].map(figure).join(" / ");
  const rows = [
    ["Inserted / updated / deleted:", "entities", "triples"],
    ...byType
      .slice(0, MOST_ROWS)
      .map((row) => [`${row.level.padEnd(8)}  ${row.class ?? "(no class)"}`, cell(row.entities), cell(row.triples)]),
  ];
  const width = (column: number): number => Math.max(...rows.map((row) => row[column]!.length));
  const lines = rows.map(
    ([type, entities, triples]) =>
      `${type!.padEnd(width(0))}   ${entities!.padStart(width(1))}   ${triples!.padStart(width(2))}`,
  );
  return byType.length > MOST_ROWS ? [...lines, "…; --json lists every class."] : lines;
}
