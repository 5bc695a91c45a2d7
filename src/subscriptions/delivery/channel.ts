import type { Journal } from "../../base/journal.js";
import type { Log } from "../../log/datasets.js";
import type { Outbound } from "../../net/client.js";
import type { Message, Subscription } from "../../store/schema/delivery.js";
import type { Bookmark } from "./bookmark.js";
import type { Mailer } from "./mailer.js";
import type { Subject } from "./subject.js";

/** All that delivery is given. */
export interface Post extends Log {
  baseUrl: string;
  outbound: Outbound;
  /** If given, every callback goes this way. */
  callbacks?: Outbound;
  journal?: Journal;
  stopping: AbortSignal;
  mailer?: Mailer;
  /** Answers a GET of one of the service's own addresses. */
  get(url: string): Promise<Response>;
}

/** What follows a subscriber's bookmark. There is no message if nothing in it is for them. */
export interface Composed {
  bookmark: Bookmark;
  revision?: number;
  message?: Message;
  /** Another message may follow at once. */
  more?: boolean;
}

/** One way to reach subscribers. Order, retries and state are the queue's business. Attempts fail with a `Failure`. */
export interface Channel {
  /** A retry sends the same message under the same id. Otherwise it sends a newer one that covers it. */
  repeatsExactly: boolean;
  /** Asks an address whether it wants deliveries. True if it agreed there and then. */
  ask(post: Post, subscription: Subscription): Promise<boolean>;
  compose(post: Post, subscription: Subscription, subject: Subject): Promise<Composed>;
  send(post: Post, subscription: Subscription, message: Message): Promise<void>;
}

export function linksOf(
  baseUrl: string,
  subscription: Subscription,
): Record<"self" | "confirm" | "unsubscribe", string> {
  return {
    self: `${baseUrl}/subscriptions/${subscription.key}`,
    confirm: `${baseUrl}/confirm/${subscription.confirmKey}`,
    unsubscribe: `${baseUrl}/unsubscribe/${subscription.unsubscribeKey}`,
  };
}
