import { Problem } from "../../base/problem.js";
import type { Subscription } from "../../store/schema/delivery.js";
import { linksOf } from "../../subscriptions/delivery/channel.js";
import { type Mail, mailAsText } from "../../subscriptions/delivery/mailer.js";
import { subjectOf } from "../../subscriptions/delivery/subject.js";
import { activate, openSubscription, removeSubscription } from "../../subscriptions/delivery/subscriptions.js";
import { wantsPage } from "../../web/page.js";
import { type Consent, sendConsentPage } from "../../web/pages/consent.js";
import { postOf } from "../post.js";
import { sendJson, sendText } from "../reply.js";
import type { Call, Route } from "../route.js";

const headers = { "cache-control": "no-store" };

function sendConsent(call: Call, consent: Consent): Response {
  return wantsPage(call) ? sendConsentPage(call, consent) : sendJson(call, consent, { headers });
}

async function opened(
  call: Call,
  kind: "confirmKey" | "unsubscribeKey",
): Promise<[Subscription, changes: string, url: string]> {
  const subscription = await openSubscription(call.service, kind, call.path.key!);
  const { title, url } = await subjectOf(postOf(call.service), subscription);
  return [subscription, `changes in “${title}”`, url];
}

async function confirm(call: Call): Promise<Response> {
  const [subscription, changes, about] = await opened(call, "confirmKey");
  const { address, state, schedule } = subscription;
  const when = schedule === "immediately" ? "as they happen" : schedule;
  if (state === "unconfirmed" && call.http.req.method !== "POST") {
    const text = `Shall ${address} be told of ${changes}, ${when}?`;
    return sendConsent(call, { title: "Confirm the subscription", text, button: "Confirm" });
  }
  if (state === "unconfirmed") await activate(call.service, subscription);
  // A renewal has gone into the earlier subscription.
  const [current] = await opened(call, "confirmKey");
  const { unsubscribe } = linksOf(call.service.baseUrl, current);
  return sendConsent(call, {
    title: "Confirmed",
    text: `${address} will be told of ${changes}, ${when}.`,
    unsubscribe,
    about,
  });
}

/** RFC 8058: a mail program posts here with no cookie, and follows no redirect. */
async function unsubscribe(call: Call): Promise<Response> {
  const [subscription, changes] = await opened(call, "unsubscribeKey");
  if (call.http.req.method !== "POST")
    return sendConsent(call, { title: "Unsubscribe", text: `Stop being told of ${changes}?`, button: "Unsubscribe" });
  await removeSubscription(call.service, subscription);
  return sendConsent(call, { title: "Unsubscribed", text: `You will no longer be told of ${changes}.` });
}

export function keptMail(call: Call): Mail[] {
  const kept = call.service.mailer?.kept;
  if (!kept) throw new Problem("Only the demo shows its mail.", 404);
  return kept;
}

function sendMail(call: Call): Response {
  const text =
    keptMail(call)
      .map(mailAsText)
      .join(`\n${"-".repeat(72)}\n`) || "The demo has sent no mail yet.\n";
  return sendText(call, "text/plain", text, { headers });
}

const gives = ["application/json", "text/html"];

export const consentRoutes: Route[] = [
  { method: "get", path: "/confirm/:key", summary: "Ask whether to agree to a subscription", gives, handle: confirm },
  {
    method: "post",
    path: "/confirm/:key",
    summary: "Agree to a subscription",
    writes: true,
    anyQuery: true,
    gives,
    handle: confirm,
  },
  { method: "get", path: "/unsubscribe/:key", summary: "Ask whether to unsubscribe", gives, handle: unsubscribe },
  {
    method: "post",
    path: "/unsubscribe/:key",
    summary: "Unsubscribe",
    writes: true,
    anyQuery: true,
    gives,
    handle: unsubscribe,
  },
  { method: "get", path: "/mail", summary: "The demo's mail, newest first", gives: ["text/plain"], handle: sendMail },
];
