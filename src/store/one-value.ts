import { type SQL, sql } from "drizzle-orm";
import type { Database } from "./store.js";

/** Many small rows as one JSON value, which costs a fraction of what the rows do. */
export async function asOneValue<T>(db: Database, item: SQL, from: SQL): Promise<T[]> {
  const [row] = await db.select({ all: sql<T[] | null>`json_agg(${item})` }).from(from);
  return row!.all ?? [];
}
