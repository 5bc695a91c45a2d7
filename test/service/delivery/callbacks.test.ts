import { Webhook } from "standardwebhooks";
import { describe, expect, test } from "vitest";
import { brief } from "../../support/events.js";
import { succeeded, type TestDataset } from "../../support/service.js";
import {
  activitiesIn,
  answering,
  concepts,
  DAY,
  eventually,
  HOUR,
  json,
  numbered,
  order,
  subscriber,
  TOKEN,
  useDelivery,
} from "./support.js";

const service = useDelivery();

async function started(turtle = concepts({ a: "A" })) {
  const dataset = service.dataset();
  await dataset.publish(turtle);
  return dataset;
}

function hook(dataset: TestDataset, address: string, query = "", headers: object = TOKEN) {
  return json(order(`${dataset.url}/subscriptions${query}`, { channel: "webhook", address }, headers));
}

describe("webhooks", () => {
  // First, while the service's clock is within the verifier's five minutes.
  test("pass the standard's verifier, stay under 20 kB, and bring every change in order", async () => {
    const [dataset, callback] = [await started(), await subscriber()];
    const { secret, id } = await hook(dataset, callback.url);
    await dataset.publish(concepts({ a: "Çà" }) + numbered(120, "Näme"));
    await eventually(() => expect(activitiesIn(callback.taken)).toHaveLength(121));
    expect(activitiesIn(callback.taken)).toEqual(await dataset.walk("/history", { since: 1 }));
    for (const { body, headers } of callback.taken) {
      expect(new Webhook(secret).verify(body, headers as never)).toMatchObject({ type: "activities.published" });
      expect(Buffer.byteLength(body)).toBeLessThan(20_000);
    }
    expect(new Set(callback.taken.map(({ headers }) => headers["webhook-id"])).size).toBe(callback.taken.length);
    await service.settled();
    const state = await json(id);
    expect([state.state, Object.values(state.through), state.secret]).toEqual(["active", [122], undefined]);
  });

  test("go out at once when the clock has stepped back", async () => {
    const [dataset, callback] = [await started(), await subscriber()];
    await hook(dataset, callback.url);
    await service.pass(-3_600_000);
    await dataset.publish(concepts({ a: "B" }));
    await eventually(() => expect(activitiesIn(callback.taken)).toHaveLength(1));
    await service.pass(3_600_000);
  });

  test("are tried again, and back off as before, when the clock has stepped back", async () => {
    const [dataset, callback] = [await started(), await subscriber(answering(500))];
    const { id } = await hook(dataset, callback.url, "?since=0");
    await service.pass(-HOUR);
    await eventually(async () => expect((await json(id)).failures).toBe(2));
    await service.pass(1000);
    expect(callback.requests).toHaveLength(2);
    callback.answer = answering(204);
    await service.pass(HOUR - 1000);
    expect(callback.taken).toHaveLength(1);
  });

  test("take the feed filters and since, and are silent where nothing matches", async () => {
    const [dataset, callback] = [await started(), await subscriber()];
    await dataset.publish(concepts({ a: "A2" }));
    await hook(dataset, callback.url, "?since=0&change=heading");
    await dataset.publish(concepts({ a: "A2", b: "B" }));
    await service.settled();
    expect(activitiesIn(callback.requests).map(brief)).toEqual(["Update a"]);
    expect(callback.requests).toHaveLength(1);
  });

  test("without a token for the dataset, an address gets nothing until it agrees", async () => {
    const dataset = await started();
    const echoing = await subscriber(({ body }, response) => response.end(JSON.parse(body).data.challenge));
    const [mirror, silent] = [await subscriber(({ body }, response) => response.end(body)), await subscriber()];
    const { token } = await json(order(`${service.url}/tokens`, { datasets: ["another"] }, TOKEN));
    await hook(dataset, echoing.url, "", {});
    await hook(dataset, mirror.url, "", { authorization: `Bearer ${token}` });
    const asked = await hook(dataset, silent.url, "", {});
    await dataset.publish(concepts({ a: "A2" }));
    await service.pass(DAY);
    expect([echoing, mirror, silent].map(({ requests }) => activitiesIn(requests).length)).toEqual([1, 0, 0]);
    expect(silent.requests).toHaveLength(1);

    const { confirm, challenge } = JSON.parse(silent.requests[0]!.body).data;
    expect(JSON.stringify([asked, await json(asked.id)])).not.toContain(challenge);
    await succeeded(fetch(confirm, { method: "POST" }));
    await service.settled();
    expect(activitiesIn(silent.requests).map(brief)).toEqual(["Update a"]);
  });

  test("an address that does not answer the request is asked three times, and forgotten after a week", async () => {
    const [dataset, callback] = [await started(), await subscriber(answering(404))];
    const { id } = await hook(dataset, callback.url, "", {});
    for (let day = 1; day <= 7; day++) await service.pass(DAY);
    expect([callback.requests.length, (await fetch(id)).status]).toEqual([3, 404]);
  });

  test("a retry repeats the message under its id, backs off, and heeds Retry-After", async () => {
    const [dataset, callback] = [await started(), await subscriber(answering(500))];
    const { id } = await hook(dataset, callback.url, "?since=0");
    await service.settled();
    await dataset.publish(concepts({ a: "A2" }));
    await service.pass(1000);
    expect(callback.requests).toHaveLength(1);
    expect(await json(id)).toMatchObject({ state: "failing", failures: 1, error: "The address answered 500." });

    callback.answer = answering(429, { "retry-after": "7200" });
    await service.pass(10_000);
    await service.pass(HOUR);
    expect(callback.requests).toHaveLength(2);
    callback.answer = answering(204);
    await service.pass(HOUR);
    const [first, ...later] = callback.requests.map(({ headers, body }) => [headers["webhook-id"], body]);
    expect(later.slice(0, 2)).toEqual([first, first]);
    expect(activitiesIn(callback.taken).map(brief)).toEqual(["Create a", "Update a"]);
    expect((await json(id)).error).toBeUndefined();
  });

  test("a week of failures, or a 410, pauses a subscription, which then resumes where it was", async () => {
    const [dataset, down, gone] = [await started(), await subscriber(answering(503)), await subscriber(answering(410))];
    const ids = [(await hook(dataset, down.url, "?since=0")).id, (await hook(dataset, gone.url, "?since=0")).id];
    const states = () => Promise.all(ids.map(async (id) => (await json(id)).state));
    await service.pass(6 * DAY);
    expect(await states()).toEqual(["failing", "paused"]);
    await service.pass(DAY);
    await dataset.publish(concepts({ a: "A2" }));
    await service.pass(30 * DAY);
    expect([await states(), down.requests.length, gone.requests.length]).toEqual([["paused", "paused"], 3, 1]);
    down.answer = gone.answer = answering(200);
    for (const id of ids) await succeeded(fetch(`${id}/retry`, { method: "POST" }));
    await service.settled();
    for (const { taken } of [down, gone]) expect(activitiesIn(taken).map(brief)).toEqual(["Create a", "Update a"]);
  });

  test("subscribers that hang delay neither a publisher nor anyone else", async () => {
    const [dataset, hanging, well] = [await started(), await subscriber(() => {}), await subscriber()];
    const ids = [];
    for (let count = 0; count < 30; count++) ids.push((await hook(dataset, hanging.url, "?since=0")).id);
    await eventually(() => expect(hanging.requests).toHaveLength(30));
    await hook(dataset, well.url);
    await dataset.publish(concepts({ a: "A2" }));
    await eventually(() => expect(well.taken).toHaveLength(1));
    expect((await json(ids[0])).failures).toBeUndefined();
    for (const id of ids) await succeeded(fetch(id, { method: "DELETE" }));
  });

  test("no redirect is followed, and the publisher sees failures without secrets", async () => {
    const [dataset, target] = [await started(), await subscriber()];
    const redirecting = await subscriber(answering(307, { location: target.url }));
    const cutting = await subscriber((_, response) => response.destroy());
    const made = [];
    for (const { url } of [redirecting, cutting]) made.push(await hook(dataset, url, "?since=0"));
    await hook(dataset, target.url);
    await service.settled();
    expect(target.requests).toEqual([]);
    expect((await dataset.fetch("/subscriptions")).status).toBe(401);
    const listed = await json(dataset.fetch("/subscriptions", { failing: true }, { headers: TOKEN }));
    expect(listed.subscriptions).toMatchObject([
      { origin: new URL(redirecting.url).origin, error: "The address answered 307. Redirects are not followed." },
      { state: "failing", error: expect.stringContaining("The connection failed") },
    ]);
    expect(JSON.stringify(listed)).not.toMatch(/secret-path|whsec_|[\da-f]{40}/);
    for (const { number } of listed.subscriptions) await succeeded(dataset.write("DELETE", `/subscriptions/${number}`));
    for (const { id } of made) expect((await fetch(id)).status).toBe(404);
  });

  test.each([
    [{ channel: "webhook", address: "ftp://example.org/" }, "http or https"],
    [{ channel: "webhook", address: "https://name:word@example.org/" }, "user name or password"],
    [{ channel: "webhook", address: "https://example.org/", secret: "whsec_c2hvcnQ=" }, "24 to 64 bytes"],
    [{ channel: "inbox", address: "https://example.org/\0" }, "http or https"],
    [{ channel: "pigeon", address: "https://example.org/" }, "channel"],
    [{ channel: "email", address: "name@example.org" }, "SMTP_URL"],
  ])("%j is refused", async (body, cause) => {
    const response = await order(`${(await started()).url}/subscriptions`, body, TOKEN);
    expect((await response.json()).detail).toContain(cause);
  });
});

test("an inbox gets an offer and, once that is taken, JSON-LD notifications that hold no secret", async () => {
  const [dataset, inbox] = [await started(), await subscriber(answering(201))];
  await json(order(`${dataset.url}/subscriptions?since=0`, { channel: "inbox", address: inbox.url }));
  await service.settled();
  const offer = JSON.parse(inbox.requests[0]!.body);
  expect([inbox.requests.length, offer.type, offer.object]).toEqual([1, "Offer", dataset.url]);
  await succeeded(fetch(offer.url, { method: "POST" }));
  await service.settled();
  const { headers, body } = inbox.requests[1]!;
  expect(headers["content-type"]).toMatch(/^application\/ld\+json/);
  const page = await dataset.json("/history/pages/1");
  expect(JSON.parse(body)).toMatchObject({
    "@context": page["@context"],
    type: "Announce",
    origin: dataset.url,
    object: { orderedItems: page.orderedItems },
  });
  expect(body).not.toMatch(/[\da-f]{40}/);
});
