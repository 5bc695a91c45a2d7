import { BETWEEN, type Column } from "../../formats/syntax/tables.js";
import type { ReportRow } from "./report.js";

const ACTIONS = { safe: "Safe to apply", review: "Needs a person", none: "None" };

export const REPORT_COLUMNS: Column<ReportRow>[] = [
  ["Old heading", 40, (row) => row.oldHeading],
  ["New heading", 40, (row) => row.newHeading],
  ["Change", 14, (row) => row.change],
  ["Action", 16, (row) => ACTIONS[row.action]],
  ["Date", 12, (row) => row.date.toISOString().slice(0, 10)],
  ["Records", 24, (row) => row.records.join(BETWEEN)],
  ["Successors", 40, (row) => row.successors.map(({ iri, heading }) => heading ?? iri).join(BETWEEN)],
  ["Note", 50, (row) => row.note],
  ["IRI", 50, (row) => row.iri],
  ["Successor IRIs", 50, (row) => row.successors.map(({ iri }) => iri).join(BETWEEN)],
  ["Listed as", 50, (row) => row.listedAs.join(BETWEEN)],
  ["Dataset", 16, (row) => row.dataset],
];
