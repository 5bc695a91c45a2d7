import type { ChannelName, Subscription } from "../../store/schema/delivery.js";
import type { Channel, Composed, Post } from "./channel.js";
import { email } from "./channels/email.js";
import { inbox } from "./channels/inbox.js";
import { webhook } from "./channels/webhook.js";
import { websub } from "./channels/websub.js";
import { type Changes, CLAIM_MS, HEALTHY, saveClaimed, UNCLAIMED } from "./queue.js";
import { afterFailure, Failure, nextTurn } from "./retry.js";
import { subjectOf } from "./subject.js";
import { activate, removeSubscription } from "./subscriptions.js";

const CHANNELS: Record<ChannelName, Channel> = { email, webhook, inbox, websub };

/** Runs work on the database when its turn comes. No turn is held while a subscriber takes its time. */
export type InTurn = <T>(work: () => Promise<T>) => Promise<T>;

/** Sends a claimed subscription one message, and records what came of it. */
export async function attempt(post: Post, subscription: Subscription, inTurn: InTurn): Promise<void> {
  const step = subscription.state === "unconfirmed" ? askAddress : deliverNext;
  const outcome = await step(post, subscription, inTurn).catch((error: unknown): Changes => {
    if (post.stopping.aborted) return { waiting: true };
    if (!(error instanceof Failure)) post.report(error);
    const failure =
      error instanceof Failure ? error : new Failure("The service failed. Its log has the cause.", { isOurs: true });
    const { id, channel } = subscription;
    post.journal?.warn({ subscription: id, channel, cause: failure.message }, "delivery failed");
    return afterFailure(subscription, failure, post.clock());
  });
  if (outcome) await inTurn(() => saveClaimed(post, subscription, { ...outcome, ...UNCLAIMED }));
}

async function askAddress(post: Post, subscription: Subscription, inTurn: InTurn): Promise<Changes | undefined> {
  const agreed = await CHANNELS[subscription.channel].ask(post, subscription);
  if (agreed) await inTurn(() => activate(post, subscription));
  else if (subscription.hub) await inTurn(() => removeSubscription(post, subscription));
  else return HEALTHY;
}

async function deliverNext(post: Post, subscription: Subscription, inTurn: InTurn): Promise<Changes | undefined> {
  const next = await inTurn(() => prepare(post, subscription));
  if (!next) return undefined;
  const { bookmark, revision, message, more } = next;
  if (message) await CHANNELS[subscription.channel].send(post, subscription, message);
  const now = post.clock();
  return {
    ...HEALTHY,
    bookmark,
    revision,
    pending: null,
    delivered: message && now,
    due: nextTurn(subscription, now, !!message),
    // A digest looks at each of its times. Were it woken, the first change after a quiet spell would go out at once.
    waiting: more || subscription.schedule !== "immediately" || undefined,
  };
}

/** Nothing, if the claim was lost while the message was made. */
async function prepare(post: Post, subscription: Subscription): Promise<Composed | undefined> {
  post.stopping.throwIfAborted();
  if (subscription.pending) return { ...subscription.pending, more: true };
  const channel = CHANNELS[subscription.channel];
  const subject = await subjectOf(post, subscription);
  const composed = await channel.compose(post, subscription, subject);
  const { bookmark, message } = composed;
  if (message) {
    const pending = channel.repeatsExactly ? { bookmark, message } : null;
    const claimedUntil = new Date(post.clock().getTime() + CLAIM_MS);
    if (!(await saveClaimed(post, subscription, { pending, claimedUntil }))) return undefined;
  }
  return composed;
}
