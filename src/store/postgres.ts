import { pipeline } from "node:stream/promises";
import { PgDialect } from "drizzle-orm/pg-core";
import { drizzle, PostgresJsDatabase, PostgresJsSession } from "drizzle-orm/postgres-js";
import { migrate } from "drizzle-orm/postgres-js/migrator";
import postgres from "postgres";
import { messageOf, Problem } from "../base/problem.js";
import { Turns } from "../base/turns.js";
import { Outage } from "./outages.js";
import { checkSchemaVersion } from "./schema-version.js";
import { Signals } from "./signals.js";
import { postgresSnapshot } from "./snapshot.js";
import { watchReplay } from "./standby.js";
import { migrationsFolder, PLANNED_COLUMNS, type Store, type Transaction } from "./store.js";

/** The driver's own pauses grow to 20 seconds, which would prolong every outage. */
const RECONNECT_SECONDS = 0.25;

export async function openPostgres(
  url: string,
  { readOnly = false, applicationName = "tracings" } = {},
): Promise<Store> {
  // Compiling a plan takes longer than any of our queries runs.
  const connection = { application_name: applicationName, jit: "off" };
  const options = { onnotice: () => {}, backoff: () => RECONNECT_SECONDS, connection };
  // Plans are kept. One that scans a small table would read all that a large release is writing, again for each request.
  const client = postgres(url, { ...options, connection: { ...options.connection, enable_seqscan: "off" } });
  const db = drizzle(client);
  // Locks have their own pool. In a shared one, their holders could take every connection and then wait for one more.
  // Drizzle sets how a client reads and writes dates and JSON.
  const { $client: holders } = drizzle(postgres(url, { ...options, idle_timeout: 60 }));
  const dialect = new PgDialect();
  // Writers wait here first, so that they do not fill the pool while they wait for the database's lock.
  const turns = new Turns();
  const closing = new AbortController();
  let isStandby = false;

  const store: Store = {
    db,
    isShared: true,
    signals: new Signals({
      send: (message) => client.notify("tracings", message),
      listen: async (receive) =>
        isStandby ? void watchReplay(client, closing.signal, receive) : client.listen("tracings", receive),
    }),
    locked: (name, work) =>
      turns.take(name, async () => {
        let hasBegun = false;
        const holding = holders.begin("isolation level read committed", async (sql) => {
          hasBegun = true;
          await sql`select pg_advisory_xact_lock(hashtextextended(${`tracings ${name}`}, 0))`;
          const transaction: Transaction = {
            db: new PostgresJsDatabase(dialect, new PostgresJsSession(sql as never, dialect, undefined), undefined),
            copy: async (target, rows, format = "binary") =>
              pipeline([rows], await sql.unsafe(`copy ${target} from stdin (format ${format})`).writable()),
          };
          return { result: await work({ db: transaction.db, atomically: (write) => write(transaction) }) };
        });
        // The driver passes on a failure to connect as it came from the system, with no sign of whose it is.
        const { result } = await holding.catch((cause: unknown) => {
          throw hasBegun ? cause : new Outage(messageOf(cause), { cause });
        });
        return result;
      }),
    snapshot: (queries) => postgresSnapshot(() => postgres(url, { ...options, max: 1, max_lifetime: null }), queries),
    tidy: async () => void (await client.unsafe(`analyze (skip_locked) ${PLANNED_COLUMNS}`)),
    async close() {
      closing.abort();
      await Promise.all([holders, client].map((pool) => pool.end({ timeout: 5 })));
    },
  };

  try {
    const [server] =
      await client`select current_setting('server_encoding') as encoding, pg_is_in_recovery() as standby`;
    if (server?.encoding !== "UTF8") throw new Error(`its encoding is ${server?.encoding}, and Tracings needs UTF8`);
    isStandby = server.standby;
    if (isStandby && !readOnly) throw new Error("it is a standby, on which only `serve --read-only` runs.");
    await checkSchemaVersion(db, readOnly);
    if (!readOnly) await store.locked("migrations", () => migrate(db, { migrationsFolder }));
    return store;
  } catch (error) {
    await store.close();
    const cause = error instanceof AggregateError ? error.errors[0] : ((error as Error).cause ?? error);
    throw new Problem(`The database at DATABASE_URL cannot be opened: ${messageOf(cause)}`, 503);
  }
}
