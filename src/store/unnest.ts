import { getTableColumns, type SQL, sql } from "drizzle-orm";
import type { PgTable } from "drizzle-orm/pg-core";

/* Rows as one array for each column, so that one prepared statement inserts any number of them. */

/** For `insert(table).select(…)`. Its placeholders take what `columnsOf` gives. */
export function unnested(table: PgTable): SQL {
  const columns = Object.entries(getTableColumns(table));
  const names = columns.map(([key]) => `"${key}"`);
  const values = columns.map(([key, column]) => `"${key}"::${column.getSQLType()}`);
  const arrays = columns.map(([key]) => sql`${sql.placeholder(key)}::text[]`);
  return sql`select ${sql.raw(values.join())} from unnest(${sql.join(arrays, sql`, `)}) given (${sql.raw(names.join())})`;
}

export function columnsOf<T extends PgTable>(table: T, rows: T["$inferInsert"][]): Record<string, (string | null)[]> {
  const columns = Object.entries(getTableColumns(table)).map(([key, column]) => {
    const values = rows.map((row) => (row as Record<string, unknown>)[key] ?? column.default ?? null);
    return [key, values.map((value) => (value === null ? null : String(column.mapToDriverValue(value))))];
  });
  return Object.fromEntries(columns) as Record<string, (string | null)[]>;
}
