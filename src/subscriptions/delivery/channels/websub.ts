import { createHmac } from "node:crypto";
import type { Subscription } from "../../../store/schema/delivery.js";
import type { Channel } from "../channel.js";
import { Failure } from "../retry.js";
import { callBack } from "./callback.js";

export function hubLinks(baseUrl: string, topic: string): string {
  return `<${baseUrl}/hub>; rel="hub", <${new URL(topic).href}>; rel="self"`;
}

/** WebSub 5.1.1: the callback's own query stays as it is, and ours follows it. */
function withQuery(subscription: Subscription, query: Record<string, string>): Subscription {
  const url = new URL(subscription.address);
  url.search += `${url.search ? "&" : ""}${new URLSearchParams(query)}`;
  return { ...subscription, address: url.href };
}

export const websub: Channel = {
  repeatsExactly: false,

  /** WebSub 5.2 and 5.3: a denial, or the verification of intent. */
  async ask(post, subscription) {
    const { topic, mode, leaseSeconds, reason } = subscription.hub!;
    const challenge = subscription.confirmKey;
    const details: Record<string, string> = reason ? { "hub.reason": reason } : { "hub.challenge": challenge };
    if (mode === "subscribe") details["hub.lease_seconds"] = String(leaseSeconds);
    const answer = await callBack(post, withQuery(subscription, { "hub.mode": mode, "hub.topic": topic, ...details }));
    return mode !== "denied" && answer === challenge;
  },

  /** WebSub 7: the topic's full content, as a GET gives it. It is read after the bookmark, so it is never the older. */
  async compose(post, { hub, bookmark: before }, { digest }) {
    const { bookmark, lines } = await digest(before);
    if (lines.length === 0) return { bookmark };
    const response = await post.get(hub!.topic);
    if (!response.ok) throw new Failure(`The topic answered ${response.status}.`);
    return {
      bookmark,
      message: { id: bookmark, type: response.headers.get("content-type")!, body: await response.text() },
    };
  },

  async send(post, subscription, { type, body }) {
    const { hub, secret } = subscription;
    const headers: Record<string, string> = { "content-type": type!, link: hubLinks(post.baseUrl, hub!.topic) };
    if (secret) headers["x-hub-signature"] = `sha256=${createHmac("sha256", secret).update(body).digest("hex")}`;
    await callBack(post, subscription, { method: "POST", headers, body });
  },
};
