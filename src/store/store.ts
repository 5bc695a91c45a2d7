import { fileURLToPath } from "node:url";
import type { PgDatabase, PgQueryResultHKT } from "drizzle-orm/pg-core";
import type { Signals } from "./signals.js";
import type { Snapshot } from "./snapshot.js";

export type Database = PgDatabase<PgQueryResultHKT>;

export interface Transaction {
  db: Database;
  /** Runs `COPY target FROM` over rows in one of PostgreSQL's formats, by default the binary one. */
  copy(target: string, rows: Uint8Array, format?: "binary" | "text"): Promise<void>;
}

/** The database as the holder of a lock sees it. */
export interface Session {
  db: Database;
  /** What `work` writes is kept whole or not at all, and is on disk by the time the lock is given up. */
  atomically<T>(work: (transaction: Transaction) => Promise<T>): Promise<T>;
}

/** PostgreSQL or the embedded database. */
export interface Store {
  db: Database;
  signals: Signals;
  /** Other processes may have it open too. */
  isShared: boolean;
  /** Runs `work` while nobody else, in any process, holds the lock of that name. It must take no other lock. */
  locked<T>(name: string, work: (session: Session) => Promise<T>): Promise<T>;
  /** Runs the queries as of one moment. A slow reader holds no writer up. */
  snapshot(queries: string[]): Snapshot;
  /** Brings the planner's statistics up to date, and does what else this database leaves undone. */
  tidy(): Promise<void>;
  close(): Promise<void>;
}

/** The same path from `src` and from `dist`. */
export const migrationsFolder = fileURLToPath(new URL("../../src/store/migrations", import.meta.url));

/** Only the columns that queries select by: statistics on the text would take far longer. */
export const PLANNED_COLUMNS =
  "activities (dataset_id, sequence, previous, facet, iri), entities (dataset_id, sequence, facet, iri, keys), releases (dataset_id, number, published), facets (dataset_id, id)";
