import { sql } from "drizzle-orm";
import { Problem } from "../base/problem.js";
import { formatVersion, migrations } from "../store/schema-version.js";
import type { Database, Transaction } from "../store/store.js";
import { quoted, type TableShape, tablesOf } from "../store/tables.js";
import { COUNTERS } from "./backup.js";
import { type BackupFile, readThrough, type Section } from "./backup-file.js";

/** Replaces all rows with the file's. An older file goes into the tables of its day, which are then migrated. */
export async function load(transaction: Transaction, file: BackupFile): Promise<void> {
  const { db } = transaction;
  const { version } = file.header;
  const tables = tablesOf(version);
  const ours = quoted(tablesOf(formatVersion()).map(({ name }) => name));
  const steps = migrations().map((migration) => migration.sql);
  await run(db, ["set local statement_timeout = 0", "set local idle_in_transaction_session_timeout = 0"]);
  // Emptied tables keep their grants.
  if (version === formatVersion()) await run(db, [`truncate ${ours} restart identity`]);
  else await run(db, [`drop table ${ours}`, ...steps.slice(0, version).flat()]);

  const keys = await keysOf(db, tables);
  await run(db, keys.map(({ drop }) => drop).reverse());
  // Not `for await`, which would close the file at the first failure.
  for (let piece; !(piece = await file.pieces.next()).done;) {
    try {
      await loadRows(transaction, tables, piece.value.section, piece.value.rows);
    } catch (error) {
      // If the file is damaged, that is the cause to name.
      await readThrough(file);
      throw error;
    }
  }
  await run(db, [...keys.map(({ make }) => make), ...steps.slice(version).flat()]);
}

async function loadRows(transaction: Transaction, tables: TableShape[], section: Section, rows: Buffer): Promise<void> {
  const { table, columns } = section;
  if (table === COUNTERS.table) return setCounters(transaction.db, tables, rows);
  const known = tables.find(({ name }) => name === table)?.columns;
  if (!known || columns.some((column) => !known.includes(column)))
    throw new Problem(`The backup's table “${table}” is not one that its format version has.`);
  await transaction.copy(`"${table}" (${quoted(columns)})`, rows, "text");
}

/** By `alter sequence`, which is undone with its transaction, as `setval` is not. */
async function setCounters(db: Database, tables: TableShape[], rows: Buffer): Promise<void> {
  for (const [, name, value] of rows.toString().matchAll(/^(\w+)\t(\d+)$/gm)) {
    if (tables.some(({ counters }) => counters.includes(name!)))
      await run(db, [`alter sequence "${name}" restart with ${value}`, `select nextval('"${name}"')`]);
  }
}

/** Indexes and keys, foreign ones last. Building them after the load is far quicker, and lets tables come in any order. */
function keysOf(db: Database, tables: TableShape[]): Promise<{ make: string; drop: string }[]> {
  const ours = sql`any(${sql.param(tables.map(({ name }) => name))}::text[]::regclass[])`;
  return db
    .select({ make: sql<string>`make`, drop: sql<string>`undo` })
    .from(
      sql`(
    select format('alter table %s add constraint %I %s', conrelid::regclass, conname, pg_get_constraintdef(oid)) as make,
      format('alter table %s drop constraint %I', conrelid::regclass, conname) as undo, contype = 'f' as is_foreign
    from pg_constraint where conrelid = ${ours} and contype in ('p', 'u', 'f')
    union all
    select pg_get_indexdef(indexrelid), format('drop index %s', indexrelid::regclass), false
    from pg_index where indrelid = ${ours} and not exists (select from pg_constraint where conindid = indexrelid)
  ) keys`,
    )
    .orderBy(sql`is_foreign`);
}

async function run(db: Database, statements: string[]): Promise<void> {
  for (const statement of statements) await db.execute(sql.raw(statement));
}
