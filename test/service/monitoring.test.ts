import { sql } from "drizzle-orm";
import { expect, test } from "vitest";
import { createApp } from "../../src/http/app.js";
import { crawlNow } from "../../src/sources/crawling/crawl.js";
import { wakeSubscribers } from "../../src/subscriptions/delivery/wake.js";
import { listen } from "../net/listener.js";
import { onPostgres } from "../support/database.js";
import { concepts, refusal } from "../support/feeds.js";
import { succeeded } from "../support/service.js";
import {
  activitiesIn,
  answering,
  eventually,
  HOUR,
  json,
  order,
  subscriber,
  TOKEN,
  toLoopback,
  useDelivery,
} from "./delivery/support.js";

const service = useDelivery();

/** Another process on the same database, which has done none of the work. */
const another = () => ({
  store: service.store,
  clock: () => service.now!,
  report: console.error,
  baseUrl: service.url,
  outbound: toLoopback(),
  stopping: new AbortController().signal,
});

async function samples(request: Response | Promise<Response> = fetch(`${service.url}/metrics`)) {
  const lines = (await succeeded(Promise.resolve(request))).matchAll(/^tracings_(.*) (\S+)$/gm);
  return Object.fromEntries(Array.from(lines, ([, name, value]) => [name, Number(value)]));
}

test("publish times and crawl failures are the same on a server that did none of the work", async () => {
  let status = 404;
  const source = await listen((request, response) =>
    response.writeHead(request.url === "/a.nt" ? status : 404).end("<urn:x:a> <urn:x:b> <urn:x:c> .\n"),
  );
  const dataset = service.dataset("crawled");
  const definition = { source: `${source.url}a.nt`, kind: "dump", rate: 1000, every: "never" };
  await succeeded(dataset.write("POST", "/crawls", JSON.stringify(definition)));
  await crawlNow(another(), "crawled");
  expect(await samples()).toMatchObject({ 'crawl_consecutive_failures{dataset="crawled"}': 2 });
  status = 200;
  await crawlNow(another(), "crawled");
  await dataset.publish(concepts(300), { allowShrink: true });

  const { releases } = await json(dataset.write("GET", "/audit"));
  expect(releases).toMatchObject([{ by: "crawl" }, { by: "operator" }]);
  const [first, last] = [releases[0].seconds, releases[1].seconds];
  expect(last).toBeGreaterThan(0);
  const elsewhere = await samples(createApp(another()).request("/metrics"));
  expect(elsewhere).toMatchObject({
    database_up: 1,
    'releases_total{dataset="crawled"}': 2,
    'activities_total{dataset="crawled"}': 302,
    'entities{dataset="crawled"}': 300,
    'last_release_timestamp_seconds{dataset="crawled"}': Date.parse(releases[1].published) / 1000,
    'publish_duration_seconds{dataset="crawled",statistic="last"}': last,
    'publish_duration_seconds{dataset="crawled",statistic="max"}': Math.max(first, last),
    'crawls_total{dataset="crawled"}': 3,
    'crawl_failures_total{dataset="crawled"}': 2,
    'crawl_consecutive_failures{dataset="crawled"}': 0,
    'crawl_overdue_seconds{dataset="crawled"}': 0,
  });
  expect(await samples()).toMatchObject(elsewhere);
});

test("delivery lag counts from the release, not from the quiet spell before it, and failing subscribers apart", async () => {
  const dataset = service.dataset();
  await dataset.publish(concepts(1));
  let release = () => {};
  const slow = await subscriber((_, response) => void (release = () => response.end()));
  const failing = await subscriber(answering(500));
  for (const { url } of [slow, failing])
    await json(order(`${dataset.url}/subscriptions`, { channel: "webhook", address: url }, TOKEN));
  await service.pass(HOUR);
  const lags = async () => {
    const all = await samples();
    return ["deliveries_waiting", "delivery_lag_seconds"].flatMap((name) =>
      ["healthy", "failing"].map((state) => all[`${name}{channel="webhook",state="${state}"}`]),
    );
  };
  expect(await lags()).toEqual([0, 0, 0, 0]);

  await dataset.publish(concepts(2));
  await wakeSubscribers(another());
  await eventually(async () => expect([slow.requests.length, ...(await lags())]).toEqual([1, 1, 1, 0, 0]));
  service.now = new Date(+service.now! + 3000);
  expect(await lags()).toEqual([1, 1, 3, 3]);
  release();
  await eventually(async () => expect(await lags()).toEqual([0, 1, 0, 3]));
});

test("the backlog shows how far behind a subscriber is whose messages each come in time", async () => {
  const dataset = service.dataset();
  await dataset.publish(concepts(150));
  let release = () => {};
  const slow = await subscriber((_, response) => void (release = () => response.end()));
  const backlog = async () => (await samples())['delivery_backlog_activities{channel="webhook",state="healthy"}'];
  await json(order(`${dataset.url}/subscriptions?since=0`, { channel: "webhook", address: slow.url }, TOKEN));
  await eventually(() => expect(slow.requests).toHaveLength(1));
  expect(await backlog()).toBe(150);
  release();
  await eventually(() => expect(slow.requests).toHaveLength(2));
  expect(await backlog()).toBe(150 - activitiesIn(slow.requests.slice(0, 1)).length);
  slow.answer = answering(204);
  release();
  await eventually(async () => expect(await backlog()).toBe(0));
});

test("requests are counted by route, so that no address adds a series", async () => {
  const dataset = service.dataset();
  await dataset.publish(concepts(101));
  for (const n of [1, 2, 3]) {
    await dataset.text("/history/pages/1");
    await (await fetch(`${service.url}/watchlists/key${n}`)).text();
    await (await fetch(`${service.url}/no/${n}`, { method: ["GET", "PATCH", "PROPFIND"][n - 1] })).text();
  }
  expect(await samples()).toMatchObject({
    'http_requests_total{method="GET",route="/datasets/:dataset/history/pages/:page",status="200"}': 1,
    'http_requests_total{method="GET",route="memory",status="200"}': 2,
    'http_requests_total{method="GET",route="/watchlists/:key",status="404"}': 3,
    'http_requests_total{method="*",route="/*",status="404"}': 3,
    'http_request_duration_seconds_count{method="GET",route="/watchlists/:key"}': 3,
  });
});

test("health and metrics answer while the database hangs", async () => {
  const health = () => fetch(`${service.url}/health`);
  await service.store.db.transaction(async (db) => {
    await db.execute(sql`lock table datasets`);
    const [response, figures] = await Promise.all([health(), samples()]);
    if (onPostgres) expect(await refusal(Promise.resolve(response))).toMatch(/^503 .*within 2 seconds/);
    else expect(await response.json()).toEqual({ status: "busy" });
    expect(figures.database_up).toBe(onPostgres ? 0 : 1);
    expect(Object.keys(figures).filter((name) => name.includes("dataset="))).toEqual([]);
  });
  expect(await json(health())).toEqual({ status: "ok" });
});
