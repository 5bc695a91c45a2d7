import { randomBytes } from "node:crypto";
import { desc } from "drizzle-orm";
import { erasures } from "./schema/erasures.js";
import type { Database, Store } from "./store.js";

type Erasure = typeof erasures.$inferSelect;

/** An erasure as one log or stream has met it: all above `kept` was lost. */
export interface Cut {
  mark: string;
  kept: number;
}

export const ERASURE_TOPIC = "erasure";

/** For a standby database, which passes no signals on. */
const LOOK_IN_MS = 2000;

export async function recordErasure(db: Database, erasure: Omit<Erasure, "number" | "mark">): Promise<void> {
  await db.insert(erasures).values({ ...erasure, mark: randomBytes(4).toString("hex") });
}

/** Those that concern one log or stream, oldest first. */
export async function erasuresOf(db: Database, topic: string): Promise<Cut[]> {
  return (await db.select().from(erasures).orderBy(erasures.number))
    .filter(({ kind, kept }) => kind === "restore" || topic in kept)
    .map(({ mark, kept }) => ({ mark, kept: kept[topic] ?? 0 }));
}

/** Calls `forget` after each erasure, whichever process made it, until `stop`. */
export async function followErasures({ db, signals }: Store, stop: AbortSignal, forget: () => void): Promise<void> {
  let known: string | undefined;
  for await (const _ of signals.watch([ERASURE_TOPIC], stop, LOOK_IN_MS)) {
    // While the database is away, nothing is erased in it.
    const [latest] = await db
      .select({ mark: erasures.mark })
      .from(erasures)
      .orderBy(desc(erasures.number))
      .limit(1)
      .catch(() => [{ mark: known }]);
    if (latest?.mark !== known) forget();
    known = latest?.mark;
  }
}
