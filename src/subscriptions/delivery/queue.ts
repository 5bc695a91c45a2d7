import { and, eq, gt, inArray, isNull, lte, notInArray, or, type SQL, sql } from "drizzle-orm";
import type { PgUpdateSetSource } from "drizzle-orm/pg-core";
import { CLOCK_SKEW } from "../../base/duration.js";
import type { Log } from "../../log/datasets.js";
import { type ChannelName, type Subscription, subscriptions, wakeCursors } from "../../store/schema/delivery.js";
import { LONGEST_RETRY, LONGEST_WAITS } from "./retry.js";

export type Changes = PgUpdateSetSource<typeof subscriptions>;

/** The topic of the signal that there is work in the queue. */
export const QUEUE_TOPIC = "delivery";
/** Longer than any attempt takes. */
export const CLAIM_MS = 90_000;
export const UNCLAIMED = { claim: null, claimedUntil: null };
export const HEALTHY = { failures: 0, failingSince: null, error: null };

/**
 * Takes the subscriptions that have been due longest. One attempt at a time holds a subscription, which keeps its
 * messages in order. `waiting` is cleared before the log is read, so a release during the attempt sets it again.
 */
export function claimDue(
  { store: { db }, clock }: Log,
  { channels, besides, most }: { channels: ChannelName[]; besides: number[]; most: number },
): Promise<Subscription[]> {
  const { id, claim, claimedUntil, waiting, due, expires, state, channel, failures, schedule } = subscriptions;
  const now = clock();
  // Nothing is meant to hold these back, so neither may a clock that has stepped back.
  const isPrompt = sql`(${failures} = 0 and ${schedule} = 'immediately' and ${channel} <> 'email')`;
  const chosen = db
    .select({ id })
    .from(subscriptions)
    .where(
      and(
        sql`(${waiting} or ${claim} is not null)`,
        or(and(isNull(claim), or(lte(due, now), isPrompt, isStranded(now))), lte(claimedUntil, now)),
        or(isNull(expires), gt(expires, now)),
        notInArray(state, ["paused"]),
        inArray(channel, channels),
        sql`${id} <> all(${sql.param(besides)}::bigint[])`,
      ),
    )
    .orderBy(due)
    .limit(most)
    .for("update", { skipLocked: true });
  return db
    .update(subscriptions)
    .set({ waiting: false, claim: sql`gen_random_uuid()`, claimedUntil: new Date(now.getTime() + CLAIM_MS) })
    .where(sql`${id} = any(array(${chosen}))`)
    .returning();
}

/** Its turn was set by a clock that has stepped back since, and might not come for years. */
function isStranded(now: Date): SQL | undefined {
  const { due, failures, failingSince, schedule, state } = subscriptions;
  const beyond = (wait: number): Date => new Date(now.getTime() + wait + CLOCK_SKEW);
  const waits = Object.entries(LONGEST_WAITS).map(([name, wait]) =>
    and(sql`${schedule} = ${name}`, gt(due, beyond(wait))),
  );
  return or(
    gt(failingSince, beyond(0)),
    and(gt(failures, 0), gt(due, beyond(LONGEST_RETRY))),
    and(eq(failures, 0), or(and(eq(state, "unconfirmed"), gt(due, beyond(0))), ...waits)),
  );
}

/** False if the subscription has been removed or taken over meanwhile. */
export async function saveClaimed({ store }: Log, { id, claim }: Subscription, changes: Changes): Promise<boolean> {
  const saved = await store.db
    .update(subscriptions)
    .set(changes)
    .where(and(eq(subscriptions.id, id), eq(subscriptions.claim, claim!)))
    .returning({ id: subscriptions.id });
  return saved.length > 0;
}

export async function tidyQueue({ store, clock }: Log): Promise<void> {
  await store.db.delete(subscriptions).where(lte(subscriptions.expires, clock()));
  // A dead server's claim must end, even if the clock has stepped back since it was made.
  const claimedUntil = new Date(clock().getTime() + CLAIM_MS + CLOCK_SKEW);
  await store.db.update(subscriptions).set({ claimedUntil }).where(gt(subscriptions.claimedUntil, claimedUntil));
  // Each attempt leaves dead rows, and the embedded database runs no autovacuum.
  await store.db.execute(sql`vacuum (skip_locked) ${subscriptions}, ${wakeCursors}`);
}
