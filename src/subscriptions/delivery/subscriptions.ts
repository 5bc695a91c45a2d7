import { randomBytes } from "node:crypto";
import { and, eq, gt, isNull, ne, or, type SQL } from "drizzle-orm";
import { DAY } from "../../base/duration.js";
import { sha256 } from "../../base/hash.js";
import { Problem } from "../../base/problem.js";
import type { Log } from "../../log/datasets.js";
import { type Subscription, subscriptions } from "../../store/schema/delivery.js";
import { type Changes, HEALTHY, QUEUE_TOPIC, UNCLAIMED } from "./queue.js";
import { nextTurn } from "./retry.js";

export type Request = Pick<Subscription, "channel" | "address" | "bookmark"> &
  Partial<Pick<Subscription, "datasetId" | "listId" | "wishes" | "schedule" | "hub" | "secret">>;

export const DAYS_TO_CONFIRM = 7;

function newKey(): string {
  return randomBytes(20).toString("hex");
}

/** Two webhooks to one address stay two: a stranger's request must not replace the secret of a working one. */
function identityOf({ channel, address, hub, datasetId, listId, wishes }: Request): string | undefined {
  if (hub) return sha256(JSON.stringify([address, hub.topic]));
  if (channel === "email") return sha256(JSON.stringify([address.toLowerCase(), datasetId, listId, wishes]));
}

/** Unless `isAgreed`, the address is asked first. What is published meanwhile waits for its answer. */
export async function subscribe({ store, clock }: Log, request: Request, isAgreed = false): Promise<Subscription> {
  const now = clock();
  const [subscription] = await store.db
    .insert(subscriptions)
    .values({
      wishes: {},
      ...request,
      schedule: request.schedule ?? "immediately",
      identity: identityOf(request),
      key: newKey(),
      confirmKey: newKey(),
      unsubscribeKey: newKey(),
      vouched: isAgreed,
      state: isAgreed ? "active" : "unconfirmed",
      created: now,
      expires: isAgreed ? null : new Date(now.getTime() + DAYS_TO_CONFIRM * DAY),
      waiting: true,
      due: now,
    })
    .returning();
  await store.signals.send(QUEUE_TOPIC);
  return subscription!;
}

/** Carries out a request that its address has agreed to. A renewal keeps its place, and the links in earlier mail. */
export async function activate({ store, clock }: Log, request: Subscription): Promise<void> {
  const { id, identity, hub, key, confirmKey, secret, schedule } = request;
  const now = clock();
  const expires = hub?.leaseSeconds ? new Date(now.getTime() + hub.leaseSeconds * 1000) : null;
  const terms = { key, confirmKey, secret, schedule, hub, expires };
  const start = { ...HEALTHY, state: "active", waiting: true, due: nextTurn(request, now, false) } satisfies Changes;
  const itself = and(eq(subscriptions.id, id), eq(subscriptions.state, "unconfirmed"));
  const earlier = and(eq(subscriptions.identity, identity ?? ""), ne(subscriptions.state, "unconfirmed"));
  await store.locked(`subscription ${identity ?? id}`, ({ atomically }) =>
    atomically(async ({ db }) => {
      if (hub?.mode === "unsubscribe") return void (await db.delete(subscriptions).where(or(itself, earlier)));
      if ((await db.$count(subscriptions, earlier)) === 0)
        return void (await db
          .update(subscriptions)
          .set({ ...terms, ...start, ...UNCLAIMED })
          .where(itself));
      const removed = await db.delete(subscriptions).where(itself).returning();
      if (removed.length > 0)
        await db
          .update(subscriptions)
          .set({ ...terms, ...start })
          .where(earlier);
    }),
  );
  await store.signals.send(QUEUE_TOPIC);
}

/** Tries now, from where it stopped: a paused or failing subscription, or the request to an address to agree. */
export async function retrySubscription({ store, clock }: Log, subscription: Subscription): Promise<void> {
  const { id, state, failures } = subscription;
  if (state === "active" && failures === 0) return;
  const resumed = state === "paused" && ({ state: "active", expires: null, ...HEALTHY } as const);
  await store.db
    .update(subscriptions)
    .set({ waiting: true, due: clock(), ...resumed })
    .where(eq(subscriptions.id, id));
  await store.signals.send(QUEUE_TOPIC);
}

export async function removeSubscription({ store }: Log, { id }: Subscription): Promise<void> {
  await store.db.delete(subscriptions).where(eq(subscriptions.id, id));
}

/** Ends a subscription against its subscriber's wish. WebSub 5.2 has the hub say so. */
export async function dismissSubscriber(log: Log, subscription: Subscription): Promise<void> {
  const { channel, address, hub } = subscription;
  await removeSubscription(log, subscription);
  const reason = "The publisher has ended this subscription.";
  if (hub) await subscribe(log, { channel, address, bookmark: "", hub: { topic: hub.topic, mode: "denied", reason } });
}

/** Those that have not expired, oldest first. */
export function findSubscriptions(
  { store, clock }: Log,
  where: SQL | undefined,
  most: number,
): Promise<Subscription[]> {
  return store.db
    .select()
    .from(subscriptions)
    .where(and(where, or(isNull(subscriptions.expires), gt(subscriptions.expires, clock()))))
    .orderBy(subscriptions.id)
    .limit(most);
}

export async function openSubscription(
  log: Log,
  kind: "key" | "confirmKey" | "unsubscribeKey",
  key: string,
): Promise<Subscription> {
  // A hub's challenge is no link: its subscribers speak to the hub.
  const where = and(eq(subscriptions[kind], key), isNull(subscriptions.hub));
  const [subscription] = /^[\da-f]+$/.test(key) ? await findSubscriptions(log, where, 1) : [];
  if (subscription) return subscription;
  throw new Problem(
    `There is no subscription at this address. It has been ended, or was not confirmed within ${DAYS_TO_CONFIRM} days.`,
    404,
  );
}
