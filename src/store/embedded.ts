import fs from "node:fs";
import { join } from "node:path";
import { PGlite, type Transaction } from "@electric-sql/pglite";
import { PgDialect } from "drizzle-orm/pg-core";
import { PgliteDatabase, PgliteSession } from "drizzle-orm/pglite";
import { migrate } from "drizzle-orm/pglite/migrator";
import { messageOf, Problem } from "../base/problem.js";
import { Turns } from "../base/turns.js";
import type { DirectoryLock } from "./directory-lock.js";
import { Engine, flush } from "./engine.js";
import { checkSchemaVersion, NOT_SET_UP } from "./schema-version.js";
import { Signals } from "./signals.js";
import { embeddedSnapshot, SNAPSHOT_FOLDER } from "./snapshot.js";
import { migrationsFolder, PLANNED_COLUMNS, type Session, type Store } from "./store.js";

/** Of the pinned PGlite, which reads no other version's folder. */
const POSTGRES_MAJOR = "19";

/** Opens PGlite in the locked directory. Closing the store releases the lock. */
export async function openEmbedded(lock: DirectoryLock, { readOnly = false } = {}): Promise<Store> {
  const folder = join(lock.directory, "postgres");
  const client = await migrated(folder, readOnly).catch((error: unknown) => {
    lock.release();
    throw new Problem(`The database in ${lock.directory} cannot be opened: ${messageOf(error)}`, 503);
  });
  const db = databaseOn(client);
  const turns = new Turns();

  // The one connection is held for the writing alone, so readers go on while a release is compared.
  const session: Session = {
    db,
    atomically: (write) =>
      client.transaction((sql) =>
        write({
          db: databaseOn(sql),
          copy: async (target, rows, format = "binary") =>
            void (await sql.query(`copy ${target} from '/dev/blob' (format ${format})`, [], {
              blob: new Blob([rows as Uint8Array<ArrayBuffer>]),
            })),
        }),
      ),
  };

  return {
    db,
    isShared: false,
    signals: new Signals(),
    locked: (name, work) => turns.take(name, () => work(session)),
    snapshot: (queries) => embeddedSnapshot(client, folder, queries),
    // PGlite runs no autovacuum.
    tidy: async () => void (await client.query(`vacuum (analyze) ${PLANNED_COLUMNS}, datasets, names (sequence)`)),
    async close() {
      await client.close();
      lock.release();
    },
  };
}

const dialect = new PgDialect();

/** Drizzle asks a client for nothing but queries and transactions. */
function databaseOn(client: Engine | Transaction): PgliteDatabase {
  return new PgliteDatabase(dialect, new PgliteSession(client as Transaction, dialect, undefined), undefined);
}

async function migrated(folder: string, readOnly: boolean): Promise<Engine> {
  if (!fs.existsSync(folder)) {
    if (readOnly) throw new Error(NOT_SET_UP);
    await initialise(folder);
  }
  const major = fs.readFileSync(join(folder, "PG_VERSION"), "utf8").trim();
  if (major !== POSTGRES_MAJOR) {
    throw new Error(
      `another release of Tracings has made it, with PostgreSQL ${major}. Back it up with that release, and restore it with this one.`,
    );
  }
  // What a backup left when it was killed.
  fs.rmSync(join(folder, SNAPSHOT_FOLDER), { recursive: true, force: true });
  const client = await Engine.start(folder);
  try {
    await checkSchemaVersion(databaseOn(client), readOnly);
    if (!readOnly) await migrate(databaseOn(client), { migrationsFolder });
    return client;
  } catch (error) {
    await client.close();
    throw error;
  }
}

/** Under another name until it is whole, so that a kill cannot leave half a database. */
async function initialise(folder: string): Promise<void> {
  const draft = `${folder}.new`;
  fs.rmSync(draft, { recursive: true, force: true });
  await (await PGlite.create(draft)).close();
  for (const name of fs.readdirSync(draft, { recursive: true, encoding: "utf8" })) flushPath(join(draft, name));
  flushPath(draft);
  fs.renameSync(draft, folder);
  flushPath(join(folder, ".."));
}

function flushPath(path: string): void {
  const file = fs.openSync(path, fs.statSync(path).isDirectory() ? "r" : "r+");
  flush(file);
  fs.closeSync(file);
}
