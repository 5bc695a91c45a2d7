import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";
import { setTimeout } from "node:timers/promises";
import { type Client, Unanswered } from "./client.js";
import type { Activity } from "./ledger.js";

const LOOK_MS = 150;
const PAGE = 100;

/** Follows one dataset from its start, and must meet every sequence in order. */
export class Reader {
  last = 0;

  constructor(
    readonly way: "byPages" | "byTime" | "byEvents" | "byWebhook",
    readonly dataset: string,
    private readonly client: Client,
  ) {}

  follow(stop: AbortSignal) {
    return this[this.way](stop);
  }

  /** No server may answer with a head before one that any client has been told of. */
  private byPages(stop: AbortSignal) {
    const { client, dataset } = this;
    const { ledger } = client;
    return client.keepAt(stop, async () => {
      const known = ledger.heads.get(dataset) ?? 0;
      const { head, digest } = await client.json(`/datasets/${dataset}`);
      if (head < known) ledger.violate(2, `The head of ${dataset} was ${head}, after ${known} was known.`);
      ledger.sawHead(dataset, head);
      if (head > 0) ledger.sawState(dataset, digest);
      while (this.last < head) {
        const path = `/datasets/${dataset}/history/pages/${Math.floor(this.last / PAGE) + 1}`;
        const page = await client.json(path);
        if (page.next) ledger.sawPublished(path, JSON.stringify(page));
        for (const activity of page.orderedItems) this.take(activity, true);
        if (page.next || this.last >= head) continue;
        ledger.violate(2, `${path} ended at ${this.last}, after the head was ${head}.`);
        break;
      }
      await setTimeout(LOOK_MS);
    });
  }

  private byTime(stop: AbortSignal) {
    let since = "2000-01-01";
    return this.client.keepAt(stop, async () => {
      for (const activity of await this.client.walk(`/datasets/${this.dataset}/history?since=${since}`)) {
        this.take(activity);
        since = activity.published;
      }
      await setTimeout(LOOK_MS);
    });
  }

  private byEvents(stop: AbortSignal) {
    const { client } = this;
    let headers = {};
    return client.keepAt(stop, async () => {
      const path = `/datasets/${this.dataset}/events?since=0`;
      const response = await client.open(path, { headers, signal: AbortSignal.any([stop]) });
      if (!response.ok) throw new Error(`${path}: ${await response.text()}`);
      const stream = response.body!.pipeThrough(new TextDecoderStream()).getReader();
      for (let rest = ""; ;) {
        const { value } = await client.orUnanswered(path, stream.read());
        if (value === undefined) throw new Unanswered();
        const frames = (rest + value).split("\n\n");
        rest = frames.pop()!;
        for (const frame of frames) {
          const [data, id] = [/^data: (.*)/m.exec(frame)?.[1], /^id: (.*)/m.exec(frame)?.[1]];
          if (data) this.take(JSON.parse(data));
          if (id) headers = { "last-event-id": id };
        }
      }
    });
  }

  /** Delivery is at least once, so a message may come again. */
  private async byWebhook(stop: AbortSignal) {
    const receiver = createServer(async (request, response) => {
      const message = (await json(request).catch(() => {})) as { data: { activities: Activity[] } } | undefined;
      for (const activity of message?.data.activities ?? []) this.take(activity, true);
      response.end();
    });
    await once(receiver.listen(0, "127.0.0.1"), "listening");
    try {
      const address = `http://127.0.0.1:${(receiver.address() as AddressInfo).port}/`;
      await this.client.json(`/datasets/${this.dataset}/subscriptions?since=0`, {
        method: "POST",
        headers: this.client.bearer,
        body: JSON.stringify({ channel: "webhook", address }),
      });
      if (!stop.aborted) await once(stop, "abort");
    } finally {
      receiver.close().closeAllConnections();
    }
  }

  private take(activity: Activity, mayRepeat = false) {
    const { ledger } = this.client;
    const { sequence } = activity;
    ledger.sawActivity(this.dataset, activity);
    if (mayRepeat && sequence <= this.last) return;
    if (sequence !== this.last + 1)
      ledger.violate(2, `Following ${this.dataset} ${this.way}, ${sequence} came after ${this.last}.`);
    ledger.count("activities followed by readers");
    this.last = sequence;
  }
}
