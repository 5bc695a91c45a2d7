import type { Subscription } from "../../store/schema/delivery.js";
import { placesOf } from "./bookmark.js";
import { linksOf } from "./channel.js";
import { queryOf } from "./subject.js";

export interface DeliveryState {
  channel: Subscription["channel"];
  schedule: Subscription["schedule"];
  state: Subscription["state"] | "failing";
  created: Date;
  expires?: Date;
  lastDelivered?: Date;
  /** The last sequence of each dataset that has been dealt with. */
  through: Record<string, number>;
  nextAttempt?: Date;
  failures?: number;
  failingSince?: Date;
  error?: string;
}

function stateOf(subscription: Subscription): DeliveryState {
  const { channel, schedule, state, created, failures, waiting, due } = subscription;
  return {
    channel,
    schedule,
    state: state === "active" && failures > 0 ? "failing" : state,
    created,
    expires: subscription.expires ?? undefined,
    lastDelivered: subscription.delivered ?? undefined,
    through: Object.fromEntries(
      Array.from(placesOf(subscription.bookmark), ([name, { sequence }]) => [name, sequence]),
    ),
    nextAttempt: waiting && state !== "paused" ? due : undefined,
    failures: failures || undefined,
    failingSince: subscription.failingSince ?? undefined,
    error: subscription.error ?? undefined,
  };
}

/** For whoever asked for the subscription. */
export function ownersState(
  baseUrl: string,
  subscription: Subscription,
): DeliveryState & { id: string; address: string; filter?: string } {
  return {
    id: linksOf(baseUrl, subscription).self,
    address: subscription.address,
    filter: String(new URLSearchParams(queryOf(subscription.wishes))) || undefined,
    ...stateOf(subscription),
  };
}

/** For a dataset's publisher: no mail address, no path of a callback, and nothing of whose list it is. */
export function publishersState(
  subscription: Subscription,
  dataset: string,
): DeliveryState & { number: number; origin?: string; watchlist?: true } {
  const { id, listId, channel, address } = subscription;
  const origin = listId === null && channel !== "email" ? new URL(address).origin : undefined;
  const state = stateOf(subscription);
  const through = { [dataset]: state.through[dataset] ?? 0 };
  return { number: id, origin, watchlist: listId !== null || undefined, ...state, through };
}
