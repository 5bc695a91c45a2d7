import { randomUUID } from "node:crypto";
import { and, eq, isNull, lt, or, sql } from "drizzle-orm";
import { pause } from "../../base/pause.js";
import { type Plan, streamQueries as queries } from "../../store/schema/streams.js";
import { QUERIES_TOPIC } from "../registry.js";
import { deleteFaded } from "../stored.js";
import { Engine, QueryFailure } from "./engine.js";
import { type Site, topicOf } from "./sources.js";
import { advance } from "./steps.js";

type Server = Site & { stopping: AbortSignal };

const LOOK_IN_MS = 5000;
const LEASE = sql`now() + interval '15 seconds'`;
const FADING_MS = 60_000;
/** The shortest and the longest wait for a step that is near. */
const [SOONEST_MS, NAP_MS] = [25, 500];

export async function fadeElements(server: Server): Promise<void> {
  for await (const _ of server.store.signals.watch([], server.stopping, FADING_MS)) await deleteFaded(server);
}

/** Runs the queries that no other server runs. A lease only saves work: a step is committed once in any case. */
export async function runQueries(server: Server): Promise<void> {
  const { db, signals } = server.store;
  const [runner, engine] = [randomUUID(), new Engine()];
  const running = new Map<number, { stop: AbortController; ended: Promise<unknown> }>();
  const isFree = or(eq(queries.runner, runner), isNull(queries.runner), lt(queries.leased, sql`now()`));
  try {
    for await (const _ of signals.watch([QUERIES_TOPIC], server.stopping, LOOK_IN_MS)) {
      const leased = await db
        .update(queries)
        .set({ runner, leased: LEASE })
        .where(and(isNull(queries.failure), isFree))
        .returning({ id: queries.id, plan: queries.plan });
      for (const [id, { stop }] of running) if (!leased.some((query) => query.id === id)) stop.abort();
      for (const { id, plan } of leased.filter(({ id }) => !running.has(id))) {
        const stop = new AbortController();
        const ended = follow(server, engine, id, plan, stop.signal)
          .catch((error) => stop.signal.aborted || server.report(error))
          .finally(() => running.delete(id));
        running.set(id, { stop, ended });
      }
    }
  } finally {
    for (const { stop } of running.values()) stop.abort();
    engine.stop();
    await Promise.all([...running.values()].map(({ ended }) => ended));
    engine.stop();
    await db.update(queries).set({ runner: null }).where(eq(queries.runner, runner));
  }
}

async function follow(site: Site, engine: Engine, id: number, plan: Plan, stop: AbortSignal): Promise<void> {
  const topics = plan.windows.map(({ source }) => topicOf(source));
  try {
    for await (const _ of site.store.signals.watch(topics, stop, LOOK_IN_MS)) {
      while (!stop.aborted) {
        const wait = (await advance(site, engine, id, stop)) - site.clock().getTime();
        // Resting after a distant step too keeps a busy stream's signals from turning this loop without pause.
        await pause(Math.min(Math.max(wait, SOONEST_MS), NAP_MS), stop);
        if (wait > LOOK_IN_MS) break;
      }
    }
  } catch (error) {
    if (!(error instanceof QueryFailure)) throw error;
    const failure = `Stopped at ${site.clock().toISOString()}. ${error.message}.`;
    await site.store.db.update(queries).set({ failure, result: "" }).where(eq(queries.id, id));
  } finally {
    await engine.forget(id);
  }
}
