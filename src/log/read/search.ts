import { type SQL, sql } from "drizzle-orm";
import { prepared, type Query } from "../../store/prepared.js";
import type { View } from "../datasets.js";
import type { Database } from "../../store/store.js";

export const DATASET = sql.placeholder("dataset");

/** A query for sequences of the `DATASET`. */
export interface Search {
  query(): SQL;
  /** Of its other placeholders. */
  values: object;
  /** Searches of one shape have one text, which is built and planned once. Absent where the best plan depends on the values. */
  shape?: string;
}

/** A statement around any search. */
export function searching<Result>(
  build: (db: Database, sequences: SQL) => Query<Result>,
): (view: View, search: Search) => Promise<Result> {
  const queries = new Map<string, SQL>();
  const statement = prepared(build);
  return ({ db, dataset }, { query, values, shape }) => {
    const all = { ...values, dataset: dataset.id };
    if (shape === undefined) return build(db, query()).execute(all);
    return statement(
      db,
      queries.getOrInsertComputed(shape, () => query()),
    ).execute(all);
  };
}
