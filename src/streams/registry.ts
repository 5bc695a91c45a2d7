import { eq, type SQL, sql } from "drizzle-orm";
import { DAY } from "../base/duration.js";
import { Problem } from "../base/problem.js";
import { someOf } from "../base/wording.js";
import { DATASET_NAME } from "../log/datasets.js";
import { type Plan, type Stream, streamQueries, streams } from "../store/schema/streams.js";
import type { Database, Store } from "../store/store.js";

/** A stream, with the plan of the query that fills it if there is one. */
export interface Registered extends Stream {
  plan: Plan | null;
  failure: string | null;
}

/** The datasets that a request's token is for, or the operator, who may do anything. */
export type Holder = string[] | "owner";

export type Timing = Pick<Stream, "keep" | "lateness">;

/** The topic of the signal that a query has come or gone. */
export const QUERIES_TOPIC = "queries";

export function streamTopic(name: string): string {
  return `stream ${name}`;
}

export function streamIri(baseUrl: string, name: string): string {
  return `${baseUrl}/streams/${name}`;
}

export async function listStreams(db: Database, where?: SQL): Promise<Registered[]> {
  const rows = await db
    .select({ stream: streams, plan: streamQueries.plan, failure: streamQueries.failure })
    .from(streams)
    .leftJoin(streamQueries, eq(streamQueries.id, streams.id))
    .where(where)
    .orderBy(streams.name);
  return rows.map(({ stream, ...query }) => ({ ...stream, ...query }));
}

export async function findStream(db: Database, name: string): Promise<Registered | undefined> {
  return DATASET_NAME.test(name) ? (await listStreams(db, eq(streams.name, name)))[0] : undefined;
}

export async function requireStream(db: Database, name: string): Promise<Registered> {
  const stream = await findStream(db, name);
  if (!stream) throw new Problem(`There is no stream named “${name}”.`, 404);
  return stream;
}

export function checkWriter({ name, writers }: Stream, holder: Holder): void {
  if (holder === "owner" || (writers.length > 0 && writers.every((dataset) => holder.includes(dataset)))) return;
  const needed = writers.length > 0 ? `a token for ${someOf(writers)}` : "the operator";
  throw new Problem(`The stream “${name}” belongs to ${needed}.`, 403);
}

/** Streams and queries come and go one at a time, so that none is left reading a stream that is gone. */
export function asRegistrar<T>(store: Store, work: (db: Database) => Promise<T>): Promise<T> {
  return store.locked("streams", (session) => session.atomically(({ db }) => work(db)));
}

function checked(timing: Timing): Timing {
  if (timing.keep < 1000) throw new Problem("keep: a stream keeps its elements for a second at least.");
  return timing;
}

export async function createStream(db: Database, name: string, holder: Holder, timing: Timing): Promise<Stream> {
  if (!DATASET_NAME.test(name))
    throw new Problem(
      `“${name}” cannot name a stream. Use up to 63 lower-case letters, digits, dots, hyphens and underscores.`,
    );
  const values = { name, writers: holder === "owner" ? [] : holder, ...checked(timing) };
  const [stream] = await db.insert(streams).values(values).onConflictDoNothing().returning();
  if (!stream) throw new Problem(`There is a stream named “${name}” already.`, 409);
  return stream;
}

const DEFAULT_TIMING: Timing = { keep: 7 * DAY, lateness: 1000 };

/** Makes a free-standing stream, or changes its timing. Says whether it is new. */
export function putStream(store: Store, name: string, holder: Holder, given: Partial<Timing>): Promise<boolean> {
  return asRegistrar(store, async (db) => {
    const stream = await findStream(db, name);
    const before = stream ?? DEFAULT_TIMING;
    const timing = { keep: given.keep ?? before.keep, lateness: given.lateness ?? before.lateness };
    if (!stream) return !!(await createStream(db, name, holder, timing));
    checkWriter(stream, holder);
    if (stream.plan) throw new Problem(`The stream “${name}” holds the results of a query.`, 409);
    await db.update(streams).set(checked(timing)).where(eq(streams.id, stream.id));
    return false;
  });
}

/** Removes a stream with its elements, and the query that fills it. */
export async function removeStream(store: Store, name: string, holder: Holder): Promise<void> {
  await asRegistrar(store, async (db) => {
    const stream = await requireStream(db, name);
    checkWriter(stream, holder);
    const readers = (await listStreams(db, sql`${streamQueries.plan} is not null and ${streamQueries.failure} is null`))
      .filter(({ plan }) => plan!.windows.some(({ source }) => source.kind === "stream" && source.id === stream.id))
      .map((reader) => reader.name);
    if (readers.length > 0) throw new Problem(`First remove the queries that read “${name}”: ${someOf(readers)}.`, 409);
    await db.delete(streams).where(eq(streams.id, stream.id));
  });
  await Promise.all([QUERIES_TOPIC, streamTopic(name)].map((topic) => store.signals.send(topic)));
}
