import { createHmac, randomBytes } from "node:crypto";
import type { Message, Subscription } from "../../../store/schema/delivery.js";
import { type Channel, linksOf, type Post } from "../channel.js";
import { subjectOf } from "../subject.js";
import { composeBatch, messageId } from "./batches.js";
import { callBack } from "./callback.js";

const PREFIX = "whsec_";

export function newWebhookSecret(): string {
  return PREFIX + randomBytes(32).toString("base64");
}

/** Standard Webhooks: the key is the secret's decoded bytes, and the time is that of the attempt. */
function signedPost(post: Post, subscription: Subscription, { id, body }: Message): Promise<string> {
  const timestamp = String(Math.floor(post.clock().getTime() / 1000));
  const key = Buffer.from(subscription.secret!.slice(PREFIX.length), "base64");
  const signature = createHmac("sha256", key).update(`${id}.${timestamp}.${body}`).digest("base64");
  const headers = {
    "content-type": "application/json",
    "webhook-id": id,
    "webhook-timestamp": timestamp,
    "webhook-signature": `v1,${signature}`,
  };
  return callBack(post, subscription, { method: "POST", headers, body });
}

export const webhook: Channel = {
  repeatsExactly: true,

  async ask(post, subscription) {
    const { confirm } = linksOf(post.baseUrl, subscription);
    const { publicUrl } = await subjectOf(post, subscription);
    const challenge = subscription.confirmKey;
    const data = { source: publicUrl, challenge, confirm };
    const body = JSON.stringify({ type: "subscription.requested", timestamp: subscription.created, data });
    const answer = await signedPost(post, subscription, { id: messageId(subscription, "request"), body });
    return answer.trim() === challenge;
  },

  compose: (post, subscription, subject) =>
    composeBatch(subscription, subject, (activities) => ({
      type: "activities.published",
      timestamp: post.clock(),
      data: { source: subject.url, unsubscribe: linksOf(post.baseUrl, subscription).unsubscribe, activities },
    })),

  send: async (post, subscription, message) => void (await signedPost(post, subscription, message)),
};
