import { eq } from "drizzle-orm";
import { expect, test } from "vitest";
import { subscriptions } from "../../../src/store/schema/delivery.js";
import { keepingMailer } from "../../../src/subscriptions/delivery/mailer.js";
import { brief } from "../../support/events.js";
import { EX, succeeded, type TestDataset } from "../../support/service.js";
import {
  activitiesIn,
  answering,
  concepts,
  DAY,
  eventually,
  json,
  listenTo,
  order,
  subscriber,
  TOKEN,
  useDelivery,
} from "./support.js";

const mailer = keepingMailer(() => {});
const service = useDelivery({ mailer });

function listOf(datasets: TestDataset[], names: string[], wanted: string[] = []) {
  const entries = names.map((name) => EX + name);
  const list = { title: "Ours", entries, wanted, datasets: datasets.map(({ url }) => url.split("/").at(-1)) };
  return json(order(`${service.url}/watchlists`, list, { "content-type": "application/json" }));
}

async function started(labels: Record<string, string> = { a: "A", b: "B", c: "C" }) {
  const dataset = service.dataset();
  await dataset.publish(concepts(labels));
  return dataset;
}

const rename = (dataset: TestDataset, labels: Record<string, string>) =>
  dataset.publish(concepts(labels), { partial: true });

test("events and webhooks bring a list's changes from all its datasets, and follow a merge", async () => {
  const [one, two, callback] = [await started(), await started({ x: "X", y: "Y" }), await subscriber()];
  const { manage, read } = await listOf([one, two], ["a", "x"]);
  const listener = await listenTo(`${read}/events`);
  await json(order(`${manage}/subscriptions`, { channel: "webhook", address: callback.url }, TOKEN));
  const steps = [
    () => rename(one, { a: "A2", c: "C2" }),
    () => rename(two, { x: "X2", y: "Y2" }),
    () => one.edit({ op: "merge", iri: `${EX}a`, target: `${EX}b` }),
    () => rename(one, { b: "B2" }),
  ];
  for (const step of steps) await step().then(() => service.pass(1000));
  const expected = ["Update a", "Update x", "Merge a → b (deprecated)", "Update b"];
  expect((await listener.first(4)).map(brief)).toEqual(expected);
  expect(activitiesIn(callback.taken).map(brief)).toEqual(expected);
  expect((await (await listenTo(`${read}/events`, listener.ids[1])).first(2)).map(brief)).toEqual(expected.slice(2));
});

test("a list's mail tells the net change, links to the report, and keeps the managing key to itself", async () => {
  const dataset = await started();
  const { manage, read } = await listOf([dataset], ["a", "b"]);
  await json(order(`${manage}/subscriptions`, { channel: "email", address: "cataloger@example.org" }));
  await service.settled();
  await succeeded(fetch(/http\S+confirm\S+/.exec(mailer.kept!.pop()!.text)![0], { method: "POST" }));

  await rename(dataset, { a: "A2", c: "C2" });
  await rename(dataset, { a: "A" });
  await service.pass(DAY);
  expect(mailer.kept).toEqual([]);

  await rename(dataset, { a: "A3" });
  await dataset.edit({ op: "deprecate", iri: `${EX}b` });
  await service.pass(DAY);
  await service.pass(DAY);
  expect(mailer.kept).toMatchObject([{ subject: "2 changes in “Ours”" }]);
  const { text } = mailer.kept!.pop()!;
  expect(text).toContain("- Deprecated: “B” (needs review)\n- Renamed: “A” → “A3”");
  const [report, workbook] = text.match(/http\S+report\S+/g)!;
  expect([report!.startsWith(read), (await fetch(workbook!)).status]).toEqual([true, 200]);
  expect(await succeeded(fetch(report!))).toContain("A3");
  expect(text).not.toContain(manage);
});

test("an entry that is out of date when it is first matched is mailed, once", async () => {
  const dataset = await started();
  await rename(dataset, { a: "A2" });
  const { manage } = await listOf([dataset], ["never1", "never2"]);
  await json(
    order(`${manage}/subscriptions`, { channel: "email", address: "new@example.org", schedule: "immediately" }),
  );
  await service.settled();
  await succeeded(fetch(/http\S+confirm\S+/.exec(mailer.kept!.pop()!.text)![0], { method: "POST" }));
  await service.settled();

  await json(order(`${manage}/entries`, { entries: ["A", "Felines"] }, { "content-type": "application/json" }));
  await service.pass(DAY);
  expect(mailer.kept!.splice(0)).toMatchObject([{ text: expect.stringContaining("- Renamed: “A” → “A2”\n") }]);
  await dataset.publish(':cats a skos:Concept; skos:prefLabel "Cats"; skos:altLabel "Felines" .', { partial: true });
  await service.pass(DAY);
  await service.pass(DAY);
  expect(mailer.kept).toMatchObject([{ subject: "1 change in “Ours”" }]);
  const { rows } = await json(/http\S+report\S+/.exec(mailer.kept!.pop()!.text)![0]);
  expect(rows).toMatchObject([{ change: "Out of date", oldHeading: "Felines", newHeading: "Cats" }]);
  await succeeded(fetch(manage, { method: "DELETE" }));
});

test("a wanted heading is told to its asker alone, once", async () => {
  const [dataset, asker, other] = [await started(), await subscriber(), await subscriber()];
  const lists = [await listOf([dataset], [], ["Solarpunk"]), await listOf([dataset], ["a"])];
  for (const [index, { url }] of [asker, other].entries())
    await json(order(`${lists[index]!.manage}/subscriptions`, { channel: "webhook", address: url }, TOKEN));
  for (const s of ["Solarpunk", "Solarpunk fiction"]) await rename(dataset, { s }).then(service.settled);
  expect([activitiesIn(asker.taken), other.requests]).toMatchObject([[{ type: "Create", wanted: "Solarpunk" }], []]);
});

test("a list that another server is reading is looked at again after any release", async () => {
  const [dataset, { url }] = [await started(), await subscriber()];
  const { manage } = await listOf([dataset], ["a"]);
  await json(order(`${manage}/subscriptions`, { channel: "webhook", address: url }, TOKEN));
  await service.settled();
  const [{ db }, ours] = [service.store, eq(subscriptions.address, url)];
  const claimedUntil = new Date(service.now!.getTime() + DAY);
  await db.update(subscriptions).set({ claim: crypto.randomUUID(), claimedUntil }).where(ours);
  await rename(dataset, { b: "B2" });
  await eventually(async () =>
    expect(await db.select().from(subscriptions).where(ours)).toMatchObject([{ waiting: true }]),
  );
  await succeeded(fetch(manage, { method: "DELETE" }));
});

test("the owner sees the state, the publisher sees no address, and deleting the list ends delivery", async () => {
  const [dataset, callback] = [await started(), await subscriber(answering(500))];
  const { manage, read } = await listOf([dataset], ["a"]);
  const body = { channel: "webhook", address: callback.url };
  expect([(await order(`${read}/subscriptions`, body)).status, (await fetch(`${read}/subscriptions`)).status]).toEqual([
    403, 403,
  ]);
  const { id } = await json(order(`${manage}/subscriptions`, body, TOKEN));
  await rename(dataset, { a: "A2" });
  await service.settled();
  const failing = { state: "failing", error: "The address answered 500.", nextAttempt: expect.any(String) };
  expect((await json(`${manage}/subscriptions`)).subscriptions).toMatchObject([
    { id, address: callback.url, ...failing },
  ]);
  const listed = await json(dataset.fetch("/subscriptions", { failing: true }, { headers: TOKEN }));
  expect(listed.subscriptions).toMatchObject([{ watchlist: true, ...failing }]);
  expect(JSON.stringify(listed)).not.toMatch(/127\.0|Ours|[\da-f]{40}/);
  expect((await dataset.write("DELETE", `/subscriptions/${listed.subscriptions[0].number}`)).status).toBe(404);
  await succeeded(fetch(manage, { method: "DELETE" }));
  await service.pass(DAY);
  expect([(await fetch(id)).status, callback.requests.length]).toEqual([404, 1]);
});
