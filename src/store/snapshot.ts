import { createReadStream } from "node:fs";
import { mkdir, mkdtemp, rm } from "node:fs/promises";
import { basename, join } from "node:path";
import { setImmediate } from "node:timers/promises";
import type { Sql } from "postgres";
import type { Engine } from "./engine.js";

/** For each query in turn, its rows in COPY's text format. Read one to its end before asking for the next. */
export type Snapshot = AsyncGenerator<AsyncIterable<Buffer>>;

/** In the embedded database's own folder, which is all of the disk that it can see. */
export const SNAPSHOT_FOLDER = "snapshots";

/** The same text from any server, however it is set up, and all the time that it takes. */
const SETTINGS = `set local timezone = 'UTC'; set local datestyle = 'ISO'; set local bytea_output = 'hex';
  set local statement_timeout = 0; set local idle_in_transaction_session_timeout = 0`;

/** `connect` gives a client with one connection, which is closed afterwards. */
export async function* postgresSnapshot(connect: () => Sql, queries: string[]): Snapshot {
  const sql = connect();
  try {
    await sql.unsafe(`begin isolation level repeatable read, read only; ${SETTINGS}`);
    for (const query of queries) yield await sql.unsafe(`copy (${query}) to stdout`).readable();
    // This fails outside a transaction, as it is if the driver has had to connect again.
    await sql.unsafe("savepoint whole");
  } finally {
    await sql.end({ timeout: 0 });
  }
}

/** The rows go to files first, so the one connection is held at the disk's pace, and not at the reader's. */
export async function* embeddedSnapshot(client: Engine, folder: string, queries: string[]): Snapshot {
  await mkdir(join(folder, SNAPSHOT_FOLDER), { recursive: true, mode: 0o700 });
  const own = await mkdtemp(join(folder, SNAPSHOT_FOLDER, "rows-"));
  try {
    await client.transaction(async (sql) => {
      await sql.exec(SETTINGS);
      const inside = `/pglite/data/${SNAPSHOT_FOLDER}/${basename(own)}`;
      for (const [index, query] of queries.entries()) {
        await sql.exec(`copy (${query}) to '${inside}/${index}'`);
        await setImmediate();
      }
    });
    for (const index of queries.keys()) yield createReadStream(join(own, String(index)), { highWaterMark: 1 << 20 });
  } finally {
    await rm(own, { recursive: true, force: true });
  }
}
