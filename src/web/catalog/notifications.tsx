import { limits } from "../../base/limits.js";
import { Problem } from "../../base/problem.js";
import type { Call } from "../../http/route.js";
import { loadOrderSchema, retry, subscribeToList, subscriptionsOfList } from "../../http/routes/subscriptions.js";
import type { Schedule, Subscription } from "../../store/schema/delivery.js";
import { ownersState } from "../../subscriptions/delivery/state.js";
import { removeSubscription } from "../../subscriptions/delivery/subscriptions.js";
import { readAddress } from "../../subscriptions/reports/feeds.js";
import { Notice } from "../components/blocks.js";
import { Input, Refusal, Select } from "../components/forms.js";
import { Copyable, Time } from "../components/text.js";
import { fieldsOf } from "../form.js";
import { orRefusal, type Page, seeOther } from "../page.js";
import { type Html, readerOf } from "../reader.js";
import { clipped } from "../wording.js";
import { OnlyManager, type Opened, opened, openedToChange, type Refused, sendListPage } from "./frame.js";

const SCHEDULES: Record<Schedule, string> = {
  immediately: "At once",
  daily: "Daily",
  weekly: "Weekly",
  monthly: "Monthly",
};
const CHANNELS: [string, string][] = [
  ["webhook", "Signed webhook"],
  ["inbox", "Linked Data Notifications inbox"],
];
const STATES = {
  unconfirmed: ["warning", "Not confirmed"],
  active: ["good", "Active"],
  failing: ["bad", "Failing"],
  paused: ["bad", "Paused"],
};

async function notificationsPage(call: Call, at: Opened, refused?: Refused, secret?: string): Promise<Response> {
  const { baseUrl, mailer } = call.service;
  const subscriptions = at.manages ? await subscriptionsOfList(call, at.list) : [];
  const fields = refused?.fields ?? new URLSearchParams();
  const isMail = (fields.get("channel") ?? "email") === "email";
  const [action, address] = [`${at.path}/subscriptions`, fields.get("address") ?? ""];
  const content = (
    <>
      <Refusal problem={refused?.problem} />
      {secret && (
        <Notice tone="warning">
          <p>The webhook is signed with this secret, which is shown only now:</p>
          <Copyable text={secret} />
        </Notice>
      )}
      {subscriptions.some(({ channel, state }) => channel === "email" && state === "unconfirmed") && (
        <Notice>
          <strong>Look in your mail.</strong> Nothing is sent until you follow the link in it, and confirm.{" "}
          {mailer?.kept && <a href={`${readerOf(call).root}/mail`}>Open the demo’s mailbox</a>}
        </Notice>
      )}
      {subscriptions.length > 0 && <h2>Who is told</h2>}
      <ul class="list">
        {subscriptions.map((subscription) => (
          <Subscriber action={action} baseUrl={baseUrl} subscription={subscription} />
        ))}
      </ul>
      <h2>By mail</h2>
      {!at.manages ? (
        <OnlyManager to="ask for mail" />
      ) : !mailer ? (
        <p>This service sends no mail. Use a feed reader, or ask its operator to set mail up.</p>
      ) : (
        <form method="post" action={action}>
          <p>A mail says what changed, and links to the report. When nothing has changed, none is sent.</p>
          <input type="hidden" name="channel" value="email" />
          <div class="fields narrow">
            <Input
              label="Mail address"
              name="address"
              inputmode="email"
              autocomplete="email"
              required
              value={isMail ? address : ""}
            />
            <Select
              label="How often"
              name="schedule"
              options={Object.entries(SCHEDULES)}
              value={fields.get("schedule") ?? "weekly"}
            />
          </div>
          <button class="primary">Send me the confirmation</button>
        </form>
      )}
      <h2>In a feed reader</h2>
      <p>Give it this address. It can only read.</p>
      <Copyable text={`${readAddress(baseUrl, at.list)}/atom`} />
      {at.manages && (
        <details open={!isMail}>
          <summary>For your library system</summary>
          <form method="post" action={action}>
            <div class="fields narrow">
              <Input label="Web address" name="address" type="url" required value={isMail ? "" : address} />
              <Select label="Kind" name="channel" options={CHANNELS} value={isMail ? "" : fields.get("channel")!} />
            </div>
            <button>Ask it to agree</button>
          </form>
        </details>
      )}
    </>
  );
  return sendListPage(call, at, "Notifications", content, refused?.problem);
}

function Subscriber(props: { action: string; baseUrl: string; subscription: Subscription }): Html {
  const { address, schedule, state, lastDelivered, error } = ownersState(props.baseUrl, props.subscription);
  const [tone, name] = STATES[state];
  return (
    <li>
      <form method="post" action={props.action} class="subscriber">
        <span>
          <bdi>{clipped(address, 254)}</bdi> <span class={`badge ${tone}`}>{name}</span>
          <small class="remarks">
            {SCHEDULES[schedule]}. {lastDelivered && ["Last told on ", <Time at={lastDelivered} exact />, ". "]}
            {error}
          </small>
        </span>
        {state !== "active" && (
          <button name="retry" value={props.subscription.id}>
            {state === "unconfirmed" ? "Ask again" : "Try now"}
          </button>
        )}
        <button name="end" value={props.subscription.id}>
          Stop
        </button>
      </form>
    </li>
  );
}

/** Gives the secret of a new webhook. */
async function carryOut(call: Call, { list }: Opened, fields: URLSearchParams): Promise<string | undefined> {
  const id = fields.get("end") ?? fields.get("retry");
  if (id === null) {
    const { data: order, error } = (await loadOrderSchema()).safeParse(Object.fromEntries(fields));
    if (!order) throw new Problem(`That cannot be used: ${error.issues[0]!.message}.`);
    return (await subscribeToList(call, list, order)).secret ?? undefined;
  }
  const subscription = (await subscriptionsOfList(call, list)).find((each) => String(each.id) === id);
  if (!subscription) throw new Problem("That notification has been stopped already.", 404);
  await (fields.has("end") ? removeSubscription(call.service, subscription) : retry(call, subscription));
}

export const notificationPages: Page[] = [
  { path: "/watchlists/:key/subscriptions", handle: async (call) => notificationsPage(call, await opened(call)) },
  {
    method: "post",
    path: "/watchlists/:key/subscriptions",
    async handle(call) {
      const [at, fields] = [await openedToChange(call), await fieldsOf(call, limits.formLength)];
      const outcome = await orRefusal(carryOut(call, at, fields));
      if (outcome instanceof Problem) return notificationsPage(call, at, { problem: outcome, fields });
      return outcome ? notificationsPage(call, at, undefined, outcome) : seeOther(`${at.path}/subscriptions`);
    },
  },
];
