import { type Column, type Placeholder, type SQL, sql } from "drizzle-orm";

/** One parameter, however many values there are. */
export function among(column: Column, values: readonly (string | number)[] | Placeholder): SQL {
  return sql`${column} = any(${sql.param(values)})`;
}

/** As a range, which the index can serve. */
export function startsWith(column: Column, prefix: string): SQL {
  return sql`(${column} >= ${prefix} and ${column} < ${`${prefix}\u{10FFFF}`})`;
}
