import { ACTIVITY_STREAMS, withContext } from "../../../formats/activitystreams/context.js";
import { escapeMarkup } from "../../../formats/syntax/markup.js";
import type { Subscription } from "../../../store/schema/delivery.js";
import { type Channel, linksOf, type Post } from "../channel.js";
import { subjectOf } from "../subject.js";
import { composeBatch } from "./batches.js";
import { callBack } from "./callback.js";

async function notify(post: Post, subscription: Subscription, body: string): Promise<void> {
  const headers = { "content-type": `application/ld+json; profile="${ACTIVITY_STREAMS}"` };
  await callBack(post, subscription, { method: "POST", headers, body });
}

/** Linked Data Notifications. Others may be able to read an inbox, so what it gets names no secret but the offer's. */
export const inbox: Channel = {
  repeatsExactly: true,

  async ask(post, subscription) {
    const { title, publicUrl } = await subjectOf(post, subscription);
    const offer = {
      type: "Offer",
      actor: post.baseUrl,
      object: publicUrl,
      summary: escapeMarkup(`To get changes in “${title}” in this inbox, send a POST to the url.`),
      url: linksOf(post.baseUrl, subscription).confirm,
    };
    await notify(post, subscription, JSON.stringify(withContext(offer)));
    return false;
  },

  compose: (post, subscription, subject) =>
    composeBatch(subscription, subject, (orderedItems, id) =>
      withContext({
        id: `urn:tracings:message:${id}`,
        type: "Announce",
        actor: post.baseUrl,
        origin: subject.publicUrl,
        published: post.clock(),
        summary: escapeMarkup(`Changes in “${subject.title}”`),
        object: { type: "OrderedCollection", totalItems: orderedItems.length, orderedItems },
      }),
    ),

  send: (post, subscription, { body }) => notify(post, subscription, body),
};
