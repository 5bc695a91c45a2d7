import { type SQL, sql } from "drizzle-orm";
import { type MigrationMeta, readMigrationFiles } from "drizzle-orm/migrator";
import { type Database, migrationsFolder } from "./store.js";

/** Where Drizzle notes the migrations that it has run. */
const APPLIED = "drizzle.__drizzle_migrations";

export const NOT_SET_UP =
  "it is not set up for this release, and --read-only changes nothing. Start once without that option.";

export function migrations(): MigrationMeta[] {
  return readMigrationFiles({ migrationsFolder });
}

/** A store's format version is the number of migrations that it has had. This release writes this one. */
export function formatVersion(): number {
  return migrations().length;
}

/** Refuses tables that this release would misread: newer ones, and older ones that it may not migrate. */
export async function checkSchemaVersion(db: Database, readOnly: boolean): Promise<void> {
  const ours = migrations().at(-1)!.folderMillis;
  const hasAny = await valueOf(db, sql`to_regclass(${APPLIED})::text`);
  const theirs = hasAny ? Number(await valueOf(db, sql`select max(created_at) from ${sql.raw(APPLIED)}`)) : 0;
  if (theirs > ours) {
    const version = await valueOf(db, sql`select count(*) from ${sql.raw(APPLIED)}`);
    throw new Error(
      `a newer release of Tracings has migrated it to format version ${version}, and this one reads up to ${formatVersion()}. Use that release, or a later one.`,
    );
  }
  if (theirs < ours && readOnly) throw new Error(NOT_SET_UP);
}

async function valueOf(db: Database, query: SQL): Promise<unknown> {
  return (await db.select({ value: sql`(${query})` }).from(sql`(select) as once`))[0]!.value;
}
