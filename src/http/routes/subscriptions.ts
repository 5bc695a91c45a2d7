import { and, eq, gt, inArray, or } from "drizzle-orm";
import { limits } from "../../base/limits.js";
import { Problem } from "../../base/problem.js";
import { PAGE_SIZE } from "../../log/read/history.js";
import { wholeText } from "../../rdf/read/source.js";
import { type Subscription, subscriptions } from "../../store/schema/delivery.js";
import { type List, positions } from "../../store/schema/lists.js";
import { bookmarkAt } from "../../subscriptions/delivery/bookmark.js";
import { newWebhookSecret } from "../../subscriptions/delivery/channels/webhook.js";
import type { Order } from "../../subscriptions/delivery/order.js";
import { ownersState, publishersState } from "../../subscriptions/delivery/state.js";
import {
  dismissSubscriber,
  findSubscriptions,
  openSubscription,
  removeSubscription,
  type Request,
  retrySubscription,
  subscribe,
} from "../../subscriptions/delivery/subscriptions.js";
import { currentParts } from "../../subscriptions/lists/upkeep.js";
import { holdsScope } from "../access.js";
import { bodyOf, parseJson } from "../body.js";
import { limitRate } from "../rate.js";
import { sendJson } from "../reply.js";
import type { Call, LazySchema, Route } from "../route.js";
import { selectionOf } from "../selection.js";
import { listWishesOf, sinceOf, wishesOf } from "./events.js";
import { boundOf, managedList, secretly } from "./list-calls.js";

export const loadOrderSchema: LazySchema<Order> = async () =>
  (await import("../../subscriptions/delivery/order.js")).orderSchema;

const PRIVATE = secretly({ "cache-control": "no-store" });

/** Limits how often an address that has agreed to nothing is written to: by one client, and by all together. */
export async function limitAsking(
  call: Call,
  { channel, address }: Pick<Request, "channel" | "address">,
): Promise<void> {
  if (channel === "email") {
    await limitRate(call, "mailsPerHour");
    const mailbox = address.toLowerCase().replace(/\+[^@]*/, "");
    await limitRate(call, "mailsToAddressInTenHours", mailbox);
  } else {
    await limitRate(call, "callbacksPerHour");
    await limitRate(call, "callbacksToHostPerHour", new URL(address).hostname);
  }
}

/** A token for all the datasets vouches for a callback. Nothing vouches for a mail address. */
async function placeOrder(
  call: Call,
  order: Order,
  to: Omit<Request, keyof Order>,
  datasets: string[],
): Promise<Subscription> {
  if (order.channel === "email" && !call.service.mailer)
    throw new Problem("This service sends no mail, since its operator has not set SMTP_URL.", 422);
  const isAgreed =
    order.channel !== "email" && (await holdsScope(call, datasets.length > 0 ? "manage" : "operate", datasets));
  await limitAsking(call, order);
  const secret = order.channel === "webhook" ? (order.secret ?? newWebhookSecret()) : undefined;
  return subscribe(call.service, { ...order, ...to, secret }, isAgreed);
}

/** To the dataset of the call, with the filters in its query. */
export async function subscribeToDataset(call: Call, order: Order): Promise<Subscription> {
  const { view } = await selectionOf(call);
  const { id, name } = view.dataset;
  const bookmark = await bookmarkAt([view], sinceOf(call));
  return placeOrder(call, order, { datasetId: id, wishes: wishesOf(call), bookmark }, [name]);
}

/** From now on, or from the call's `since`. The caller has checked the list's managing key. */
export async function subscribeToList(call: Call, list: List, order: Order): Promise<Subscription> {
  if ((await subscriptionsOfList(call, list)).length >= limits.subscriptionsPerList)
    throw new Problem(`The list is at the limit of ${limits.subscriptionsPerList} subscriptions. End one first.`, 409);
  const views = (await currentParts(call.service, list)).map(({ view }) => view);
  const to = { listId: list.id, wishes: listWishesOf(call), bookmark: await bookmarkAt(views, boundOf(call, "since")) };
  const names = views.map(({ dataset }) => dataset.name);
  return placeOrder(call, order, to, names);
}

export function subscriptionsOfList({ service }: Call, list: List): Promise<Subscription[]> {
  return findSubscriptions(service, eq(subscriptions.listId, list.id), limits.subscriptionsPerList);
}

export async function retry(call: Call, subscription: Subscription): Promise<void> {
  if (subscription.state === "unconfirmed") await limitAsking(call, subscription);
  else await limitRate(call, "retriesPerHour");
  await retrySubscription(call.service, subscription);
}

/** The only answer that holds a webhook's secret. */
function sendCreated(call: Call, subscription: Subscription): Response {
  const state = ownersState(call.service.baseUrl, subscription);
  const document = { ...state, secret: subscription.secret ?? undefined };
  return sendJson(call, document, { status: 201, headers: { location: state.id } });
}

async function orderOf(call: Call): Promise<Order> {
  return parseJson(await wholeText(bodyOf(call), limits.subscribingLength), await loadOrderSchema());
}

function ownSubscription(call: Call): Promise<Subscription> {
  return openSubscription(call.service, "key", call.path.key!);
}

/** A page of those who follow the call's dataset, directly or by a list, and where the next page starts. */
export async function subscribersOf(
  call: Call,
  failing: boolean,
): Promise<{ subscribers: ReturnType<typeof publishersState>[]; after?: number }> {
  const { db, dataset } = await call.view();
  const watching = db.select({ id: positions.listId }).from(positions).where(eq(positions.datasetId, dataset.id));
  const where = and(
    or(eq(subscriptions.datasetId, dataset.id), inArray(subscriptions.listId, watching)),
    failing ? gt(subscriptions.failures, 0) : undefined,
    gt(subscriptions.id, call.query.number("after") ?? 0),
  );
  const found = await findSubscriptions(call.service, where, PAGE_SIZE + 1);
  const after = found.length > PAGE_SIZE ? found[PAGE_SIZE - 1]!.id : undefined;
  return { subscribers: found.slice(0, PAGE_SIZE).map((each) => publishersState(each, dataset.name)), after };
}

async function allSubscribers(call: Call): Promise<Response> {
  const failing = call.query.flag("failing");
  const { subscribers, after } = await subscribersOf(call, failing);
  const next = after && call.addresses.to("subscriptions", { failing: failing ? "true" : undefined, after });
  return sendJson(call, { subscriptions: subscribers, next }, PRIVATE);
}

export async function dismiss(call: Call): Promise<void> {
  const [{ dataset }, number] = [await call.view(), call.pathNumber("number")];
  const where = and(eq(subscriptions.datasetId, dataset.id), eq(subscriptions.id, number));
  const [subscription] = await findSubscriptions(call.service, where, 1);
  if (!subscription) throw new Problem(`“${dataset.name}” has no subscriber ${number} of its own.`, 404);
  await dismissSubscriber(call.service, subscription);
}

const takes = { "application/json": loadOrderSchema };

export const subscriptionRoutes: Route[] = [
  {
    method: "post",
    path: "/datasets/:dataset/subscriptions",
    summary: "Have a dataset's changes sent by mail, by webhook or to an inbox",
    writes: true,
    query: ["since", "type", "class", "prefix", "change", "profile", "verbose"],
    takes,
    handle: async (call) => sendCreated(call, await subscribeToDataset(call, await orderOf(call))),
  },
  {
    method: "get",
    path: "/datasets/:dataset/subscriptions",
    summary: "How deliveries of a dataset's changes are going",
    access: "manage",
    query: ["failing", "after"],
    handle: allSubscribers,
  },
  {
    method: "delete",
    path: "/datasets/:dataset/subscriptions/:number",
    summary: "End a subscription to the dataset",
    access: "manage",
    async handle(call) {
      await dismiss(call);
      return sendJson(call, { ended: true });
    },
  },
  {
    method: "post",
    path: "/watchlists/:key/subscriptions",
    summary: "Have a list's changes sent by mail, by webhook or to an inbox",
    writes: true,
    query: ["since", "all", "verbose"],
    takes,
    handle: async (call) =>
      sendCreated(call, await subscribeToList(call, await managedList(call), await orderOf(call))),
  },
  {
    method: "get",
    path: "/watchlists/:key/subscriptions",
    summary: "How deliveries of a list's changes are going",
    async handle(call) {
      const found = await subscriptionsOfList(call, await managedList(call));
      return sendJson(call, { subscriptions: found.map((each) => ownersState(call.service.baseUrl, each)) }, PRIVATE);
    },
  },
  {
    method: "get",
    path: "/subscriptions/:key",
    summary: "How a subscription's deliveries are going",
    handle: async (call) => sendJson(call, ownersState(call.service.baseUrl, await ownSubscription(call)), PRIVATE),
  },
  {
    method: "post",
    path: "/subscriptions/:key/retry",
    summary: "Try a failing, paused or unconfirmed subscription now",
    writes: true,
    async handle(call) {
      await retry(call, await ownSubscription(call));
      return sendJson(call, ownersState(call.service.baseUrl, await ownSubscription(call)), { status: 202 });
    },
  },
  {
    method: "delete",
    path: "/subscriptions/:key",
    summary: "End a subscription",
    writes: true,
    async handle(call) {
      await removeSubscription(call.service, await ownSubscription(call));
      return sendJson(call, { ended: true });
    },
  },
];
