import { counted, figure } from "../../../base/wording.js";
import type { Message, Subscription } from "../../../store/schema/delivery.js";
import { type Channel, linksOf, type Post } from "../channel.js";
import { subjectOf } from "../subject.js";
import { DAYS_TO_CONFIRM } from "../subscriptions.js";
import { messageId } from "./batches.js";

const LONGEST_TITLE = 80;

/** People's text must not start a line of its own, in a header or in the body. */
function oneLine(text: string): string {
  return text.replace(/[\p{Cc}\p{Zl}\p{Zp}]+/gu, " ");
}

function quoted(title: string): string {
  const characters = [...oneLine(title)];
  return `“${characters.slice(0, LONGEST_TITLE).join("")}${characters.length > LONGEST_TITLE ? "…" : ""}”`;
}

function sendMail(post: Post, subscription: Subscription, { id, subject, body }: Message): Promise<void> {
  const headers = {
    "Message-ID": `<${id}@${new URL(post.baseUrl).hostname}>`,
    "Auto-Submitted": "auto-generated",
    // RFC 8058
    "List-Unsubscribe": `<${linksOf(post.baseUrl, subscription).unsubscribe}>`,
    "List-Unsubscribe-Post": "List-Unsubscribe=One-Click",
  };
  return post.mailer!.send({ to: subscription.address, subject: subject!, text: body, headers });
}

export const email: Channel = {
  repeatsExactly: false,

  async ask(post, subscription) {
    const title = quoted((await subjectOf(post, subscription)).title);
    const { schedule } = subscription;
    const body = `Someone has asked for this address to be told of changes in ${title}, ${schedule === "immediately" ? "as they happen" : schedule}.

To agree, open this link within ${DAYS_TO_CONFIRM} days, and press the button there:
${linksOf(post.baseUrl, subscription).confirm}

If it was not you, do nothing. No changes will be sent.
`;
    const id = messageId(subscription, `request ${post.clock().getTime()}`);
    await sendMail(post, subscription, { id, subject: `Confirm mail about changes in ${title}`, body });
    return false;
  },

  async compose(post, subscription, { title, digest }) {
    const { bookmark, revision, lines, total, links } = await digest(subscription.bookmark);
    if (lines.length === 0) return { bookmark, revision };
    const amount = total === undefined ? `More than ${lines.length} changes` : counted(total, "change");
    const subject = `${amount} in ${quoted(title)}`;
    const rest =
      total === undefined ? ["and more"] : total > lines.length ? [`and ${figure(total - lines.length)} more`] : [];
    const allLinks = { ...links, "To stop these mails": linksOf(post.baseUrl, subscription).unsubscribe };
    const paragraphs = [
      `${subject}:`,
      [...lines, ...rest].map((line) => `- ${oneLine(line)}`).join("\n"),
      ...Object.entries(allLinks).map(([label, url]) => `${label}:\n${url}`),
    ];
    return {
      bookmark,
      revision,
      message: {
        id: messageId(subscription, `${bookmark} ${revision}`),
        subject,
        body: `${paragraphs.join("\n\n")}\n`,
      },
    };
  },

  send: sendMail,
};
