import { counted } from "../../base/wording.js";
import { dismiss, subscribersOf } from "../../http/routes/subscriptions.js";
import type { publishersState } from "../../subscriptions/delivery/state.js";
import { mostWanted } from "../../subscriptions/lists/wanted.js";
import { Empty, Pager } from "../components/blocks.js";
import { Time } from "../components/text.js";
import { type Page, seeOther } from "../page.js";
import type { Html } from "../reader.js";
import { clipped } from "../wording.js";
import { Name } from "./changes.js";
import { type Desk, deskPages } from "./desk.js";

const MOST_WANTED = 100;

const CHANNELS: Record<string, string> = { email: "Mail", webhook: "Webhook", websub: "WebSub", inbox: "Inbox" };

async function subscribersPage(desk: Desk): Promise<Response> {
  const { call, dataset } = desk;
  const { subscribers, after } = dataset.id ? await subscribersOf(call, true) : { subscribers: [] };
  const wanted = dataset.id ? await mostWanted(call.service, await call.view(), MOST_WANTED) : [];
  return desk.send(
    "Subscribers",
    "Subscribers",
    <>
      <p class="lead">Who is not getting your changes, and what catalogers are waiting for.</p>
      <div class="halves">
        <div>
          <h2>Failing deliveries</h2>
          {subscribers.length === 0 && <Empty title="No delivery is failing.">There is nothing to do.</Empty>}
          <ul class="list">
            {subscribers.map((subscriber) => (
              <Failing desk={desk} subscriber={subscriber} />
            ))}
          </ul>
          <Pager next={after !== undefined && desk.to(`/subscribers?after=${after}`)} />
        </div>
        <div>
          <h2>Most wanted headings</h2>
          {wanted.length === 0 ? (
            <Empty title="No heading is wanted.">Catalogers can ask for one from their watch lists.</Empty>
          ) : (
            <p class="quiet">Publish one, and those who asked for it are told.</p>
          )}
          <ul class="list">
            {wanted.map(({ wanted, lists }) => (
              <li class="row apart">
                <Name text={wanted} /> <span class="quiet">{counted(lists, "list")}</span>
              </li>
            ))}
          </ul>
        </div>
      </div>
    </>,
  );
}

function Failing({ desk, subscriber }: { desk: Desk; subscriber: ReturnType<typeof publishersState> }): Html {
  const { number, channel, origin, watchlist, state, failures = 0, failingSince, nextAttempt, error } = subscriber;
  return (
    <li class="row apart">
      <div>
        <span class={`badge ${state === "failing" ? "warning" : "bad"}`}>
          {state[0]!.toUpperCase() + state.slice(1)}
        </span>{" "}
        {CHANNELS[channel]}{" "}
        {origin && (
          <>
            to <code>{origin}</code>
          </>
        )}{" "}
        {watchlist && "for a watch list"}
        <small class="remarks">{clipped(error ?? "", 500)}</small>
        <small class="remarks">
          {counted(failures, "failure")}
          {failingSince && [" since ", <Time at={failingSince} exact />]}.
          {nextAttempt && [" Next try: ", <Time at={nextAttempt} exact />, "."]}
        </small>
      </div>
      {!watchlist && (
        <form method="post" action={desk.to(`/subscribers/${number}`)}>
          <button aria-label={`End subscription ${number}`}>End subscription</button>
        </form>
      )}
    </li>
  );
}

export const subscriberPages: Page[] = [
  ...deskPages("/subscribers", "manage", { get: subscribersPage }),
  ...deskPages("/subscribers/:number", "manage", {
    post: (desk) => dismiss(desk.call).then(() => seeOther(desk.to("/subscribers"))),
  }),
];
