import { setImmediate } from "node:timers/promises";
import { and, asc, desc, eq, gt, gte, lte, type SQL, sql } from "drizzle-orm";
import { limits } from "../base/limits.js";
import { Problem } from "../base/problem.js";
import type { Log } from "../log/datasets.js";
import { linesOf, toDescription } from "../rdf/description.js";
import { isBlank } from "../rdf/terms.js";
import { type Stream, streamElements as elements, streamQueries, streams } from "../store/schema/streams.js";
import type { Database, Store } from "../store/store.js";
import { type Element, elementIri, type Feed, resolved, type Span, withTerms } from "./element.js";
import type { Posted } from "./intake.js";
import { boundsAt } from "./queries/windows.js";
import { listStreams, type Registered, streamIri, streamTopic } from "./registry.js";
import { solutionLines } from "./solutions.js";

export type StoredElement = typeof elements.$inferSelect;
type Arrival = Pick<StoredElement, "time" | "enters" | "arrived" | "content" | "about">;

/** Gives the last sequence. The stream's row is locked until the commit, so no sequence and no entry comes late. */
export async function appendElements(db: Database, streamId: number, arrivals: Arrival[]): Promise<number> {
  const stream = db.$with("stream").as(
    db
      .update(streams)
      .set({ head: sql`${streams.head} + ${arrivals.length}` })
      .where(eq(streams.id, streamId))
      .returning({ head: streams.head, closed: streams.closed }),
  );
  const rows = JSON.stringify(arrivals.map((arrival, index) => ({ ...arrival, back: arrivals.length - 1 - index })));
  const appended = await db
    .with(stream)
    .insert(elements)
    .select(
      sql`select head - back, time, greatest(enters, closed + 1), arrived, ${streamId}::integer, content, about
        from stream, json_to_recordset(${rows}::text::json)
          as arrival(back bigint, time bigint, enters bigint, arrived bigint, content text, about text)`,
    )
    .returning({ sequence: elements.sequence });
  if (appended.length === 0) throw new Problem("The stream has been removed.", 404);
  return appended.reduce((last, { sequence }) => Math.max(last, sequence), 0);
}

interface Batch {
  arrivals: Arrival[];
  length: number;
  isOpen: boolean;
  last: Promise<number>;
}

const latestBatches = new WeakMap<Store, Map<number, Batch>>();

/** Stores posted graphs, and gives the sequence of the first. Posts that come during one commit share the next. */
export async function receive({ store, clock }: Log, stream: Stream, posted: Posted[]): Promise<number> {
  const now = clock().getTime();
  const arrivals = posted.map((graph) => toArrival(graph, stream, now));
  const batches = latestBatches.getOrInsertComputed(store, () => new Map());
  let batch = batches.get(stream.id);
  if (!batch?.isOpen || batch.length > limits.elementLength) {
    const commit = async (): Promise<number> => {
      next.isOpen = false;
      try {
        const last = await appendElements(store.db, stream.id, next.arrivals);
        await store.signals.send(streamTopic(stream.name));
        return last;
      } finally {
        if (batches.get(stream.id) === next) batches.delete(stream.id);
      }
    };
    const turn: Promise<unknown> = batch?.last ?? setImmediate();
    const next: Batch = { arrivals: [], length: 0, isOpen: true, last: turn.then(commit, commit) };
    batches.set(stream.id, (batch = next));
  }
  const place = batch.arrivals.length;
  batch.arrivals.push(...arrivals);
  for (const { content, about } of arrivals) batch.length += content.length + about.length;
  return (await batch.last) - batch.arrivals.length + 1 + place;
}

function toArrival({ time: stated, lines, about }: Posted, { lateness }: Stream, now: number): Arrival {
  const time = stated?.getTime() ?? now;
  if (time > now + limits.elementLeadMilliseconds)
    throw new Problem(
      `prov:generatedAtTime: ${stated!.toISOString()} is in the future, past the limit of ${limits.elementLeadMilliseconds / 60_000} minutes ahead. Check the sender's clock and time zone.`,
      422,
    );
  // Blank nodes become parts of the element, so that each keeps one name in every window and page.
  const name = (term: string): string => (isBlank(term) ? `<#genid-${term.slice(2)}>` : term);
  const stored = (all: string[]): string =>
    toDescription(all.map((line) => (line.includes("_:") ? withTerms(line, name) : line)));
  return { time, enters: Math.max(time, now - lateness), arrived: now, content: stored(lines), about: stored(about) };
}

/** The first elements in an order, as many as fit a page. */
export function readStored(db: Database, where: SQL, order: SQL[], limit: number): Promise<StoredElement[]> {
  const size = sql`octet_length(content) + octet_length(about)`;
  const by = sql.join(order, sql`, `);
  return db
    .select()
    .from(elements)
    .where(
      sql`(stream_id, sequence) in (select stream_id, sequence from (
        select stream_id, sequence, sum(${size}) over (order by ${by} rows unbounded preceding) - (${size}) as before
        from ${elements} where ${where} order by ${by} limit ${limit}) sized where before < ${limits.elementLength})`,
    )
    .orderBy(...order);
}

export function toElement(row: StoredElement, stream: Registered, baseUrl: string): Element {
  const iri = elementIri(streamIri(baseUrl, stream.name), row.sequence);
  const variables = stream.plan?.variables;
  const lines = variables ? solutionLines(variables, row.content) : linesOf(row.content);
  const [sequence, time] = [row.sequence, new Date(row.time)];
  return { iri, sequence, time, lines: resolved(lines, iri), about: resolved(linesOf(row.about), iri) };
}

/** Both ends are included. */
export interface Times {
  from?: number;
  to?: number;
}

/** The elements in a span that have not faded. */
function kept(stream: Stream, now: Date, { after, until }: Span, { from, to }: Times = {}): SQL {
  return and(
    eq(elements.streamId, stream.id),
    gt(elements.sequence, after),
    lte(elements.sequence, until),
    gt(elements.arrived, now.getTime() - stream.keep),
    from === undefined ? undefined : gte(elements.time, from),
    to === undefined ? undefined : lte(elements.time, to),
  )!;
}

export async function readElement({ store, clock }: Log, stream: Stream, sequence: number): Promise<StoredElement> {
  const { name, head } = stream;
  if (sequence < 1 || sequence > head)
    throw new Problem(`There is no element ${sequence} in “${name}”, whose last is ${head}.`, 404);
  const [row] = await store.db
    .select()
    .from(elements)
    .where(kept(stream, clock(), { after: sequence - 1, until: sequence }));
  if (!row) throw new Problem(`Element ${sequence} of “${name}” has faded.`, 410);
  return row;
}

export function storedFeed(log: Log & { baseUrl: string }, stream: Registered, whole: Span, times?: Times): Feed {
  return {
    id: stream.id,
    ...whole,
    async read(span, limit, newest) {
      const order = (newest ? desc : asc)(elements.sequence);
      const rows = await readStored(log.store.db, kept(stream, log.clock(), span, times), [order], limit);
      return (newest ? rows.reverse() : rows).map((row) => toElement(row, stream, log.baseUrl));
    },
  };
}

/** Deletes what has faded, except what a query that is behind has yet to see. */
export async function deleteFaded({ store: { db }, clock }: Log): Promise<void> {
  const all = await listStreams(db);
  if (all.length === 0) return;
  const { plan, position } = streamQueries;
  const queries = await db
    .select({ plan, position })
    .from(streamQueries)
    .where(sql`failure is null`);
  for (const { id, keep } of all) {
    const needed = queries.flatMap(({ plan, position }) =>
      plan.windows
        .filter(({ source }) => source.kind === "stream" && source.id === id)
        .map((window) => lte(elements.time, boundsAt(window, position).start)),
    );
    await db
      .delete(elements)
      .where(and(eq(elements.streamId, id), lte(elements.arrived, clock().getTime() - keep), ...needed));
  }
}
