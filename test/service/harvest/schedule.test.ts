import { readdirSync, readFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, afterEach, beforeAll, expect, test, vi } from "vitest";
import { listen, type Listening } from "../../../src/http/server.js";
import { createOutbound } from "../../../src/net/client.js";
import { crawlDefinitions, SOURCE_KINDS } from "../../../src/store/schema/crawls.js";
import type { Store } from "../../../src/store/store.js";
import { createDatabase, onPostgres } from "../../support/database.js";
import { OWNER, succeeded, TestDataset } from "../../support/service.js";
import { crawl, file, startSite, status, subjectsOf, turtle } from "./site.js";

const HOUR = 3_600_000;
const START = Date.parse("2026-03-01T00:00:00Z");
let [now, count] = [START, 0];
let database: Awaited<ReturnType<typeof createDatabase>>;
let stores: Store[];
const servers = new Set<Listening>();
const failures: unknown[] = [];

beforeAll(async () => {
  database = await createDatabase();
  stores = onPostgres ? [await database.open(), await database.open()] : [await database.open()];
});
afterEach(async () => {
  await stopAll();
  await stores[0]!.db.delete(crawlDefinitions);
  [now, count] = [START, count + 1];
  expect(failures).toEqual([]);
});
afterAll(() => Promise.all(stores.map((store) => store.close())).then(database.drop));

async function serve({ store = stores[0]!, allowPrivate = false } = {}) {
  const server = await listen(
    {
      store,
      clock: () => new Date(now),
      report: (error) => failures.push(error),
      outbound: createOutbound({ allowPrivate, resolve: async () => ["127.0.0.1"] }),
      manners: { rate: 1000, retries: 0 },
      ownerSecret: OWNER,
    },
    "127.0.0.1",
    0,
  );
  servers.add(server);
  return new TestDataset(`${server.baseUrl}/datasets/set-${count}`);
}

async function stopAll() {
  await Promise.all([...servers].map((server) => server.close()));
  servers.clear();
}

const define = (dataset: TestDataset, source: string, more = {}) =>
  succeeded(dataset.write("PUT", "/harvest", JSON.stringify({ source, allowPrivate: true, ...more })));
const stored = async (dataset: TestDataset) => JSON.parse(await succeeded(dataset.write("GET", "/harvest")));

/** Waits until the points are these, oldest first, and the next crawl is due so many hours after the start. */
function settled(dataset: TestDataset, statuses: string[], hours: number | null) {
  return vi.waitFor(
    async () => {
      const { points } = await dataset.json("/crawls");
      expect(points.map((point: { status: string }) => point.status).reverse()).toEqual(statuses);
      expect((await stored(dataset)).due).toBe(hours === null ? null : new Date(START + hours * HOUR).toISOString());
    },
    { timeout: 20_000 },
  );
}

async function partsOnDisk() {
  const [row] = await stores[0]!.db.select().from(crawlDefinitions);
  const folder = join(tmpdir(), (row!.progress!.load as { scratch: string }).scratch);
  return readdirSync(folder).map((name) => readFileSync(join(folder, name), "utf8"));
}

async function pass(hours: number) {
  now += hours * HOUR;
  await stores[0]!.signals.send("crawls");
}

test("a crawl runs once among several servers, and once for all that was missed while they were off", async () => {
  const site = await startSite({ "/a.ttl": turtle("a") });
  let [dataset] = [await serve(), await serve({ store: stores.at(-1) })];
  await define(dataset, `${site.url}/a.ttl`, { every: "6h" });
  await settled(dataset, ["changed"], 6);
  await pass(6);
  await settled(dataset, ["changed", "unchanged"], 12);

  await stopAll();
  site.pages["/a.ttl"] = turtle("a", "b");
  await pass(94);
  [dataset] = await Promise.all([serve(), serve({ store: stores.at(-1) })]);
  await settled(dataset, ["changed", "unchanged", "changed"], 106);
  expect(await subjectsOf(dataset)).toEqual(["a", "b"]);
});

test("a failure is tried again sooner than the interval, but never before Retry-After", async () => {
  const [dataset, site] = [await serve(), await startSite({ "/a.ttl": status(500) })];
  await define(dataset, `${site.url}/a.ttl`, { every: "weekly" });
  await settled(dataset, ["failed"], 5 / 60);
  await pass(1);
  await settled(dataset, ["failed", "failed"], 1 + 10 / 60);
  site.pages["/a.ttl"] = status(429, { "retry-after": "7200" });
  await pass(1);
  await settled(dataset, ["failed", "failed", "failed"], 4);
});

test("after the clock has stepped back by a year, crawls go on at their interval", async () => {
  const [dataset, site] = [await serve(), await startSite({ "/a.ttl": turtle("a") })];
  await pass(8760);
  await define(dataset, `${site.url}/a.ttl`, { every: "6h" });
  await settled(dataset, ["changed"], 8766);
  await pass(-8760);
  await settled(dataset, ["changed", "unchanged"], 6);
});

test("a server that stops in a download goes on from there when it is back", async () => {
  const dump = turtle("a", "b");
  const site = await startSite({ "/a.ttl": file(dump, {}, 100, false) });
  await define(await serve(), `${site.url}/a.ttl`, { parts: [`${site.url}/b.ttl`], every: "never" });
  await vi.waitFor(async () => expect(await partsOnDisk()).toContain(dump.slice(0, 100)), { timeout: 20_000 });
  await stopAll();
  Object.assign(site.pages, { "/a.ttl": dump, "/b.ttl": turtle("c") });
  const dataset = await serve();
  await settled(dataset, ["failed", "changed"], null);
  expect(site.log).toContain("206 /a.ttl");
  expect(await subjectsOf(dataset)).toEqual(["a", "b", "c"]);
});

test("a new definition ends the crawl of the old one, and without one nothing is crawled", async () => {
  const site = await startSite({ "/slow.ttl": () => {}, "/a.ttl": turtle("a") });
  const dataset = await serve();
  await define(dataset, `${site.url}/slow.ttl`);
  await vi.waitFor(() => expect(site.requests).toHaveLength(2), { timeout: 20_000 });
  await define(dataset, `${site.url}/a.ttl`);
  await settled(dataset, ["failed", "changed"], 24);
  expect((await dataset.write("POST", "/crawls", undefined, {}, { prefer: "respond-async" })).status).toBe(202);
  await settled(dataset, ["failed", "changed", "unchanged"], 24);
  await succeeded(dataset.write("DELETE", "/harvest"));
  expect((await dataset.write("POST", "/crawls")).status).toBe(404);
  expect((await dataset.json("/crawls")).points).toHaveLength(3);
  expect(await dataset.text("/void")).toContain(`A copy of ${site.url}/a.ttl`);
});

test("a token holder reaches a private address only if the operator allows it", async () => {
  const site = await startSite({ "/a.ttl": turtle("a") });
  const [dataset, source] = [await serve(), `${site.url}/a.ttl`];
  const tokens = new TestDataset(new URL(dataset.url).origin);
  const { token } = JSON.parse(
    await succeeded(tokens.write("POST", "/tokens", JSON.stringify({ datasets: [`set-${count}`] }))),
  );
  const asHolder = async (at: TestDataset, method: string, path: string, definition?: object, query = {}) =>
    JSON.parse(
      await (
        await at.write(method, path, definition && JSON.stringify(definition), query, {
          authorization: `Bearer ${token}`,
        })
      ).text(),
    );

  for (const address of [source, source.replace("127.0.0.1", "intranet.test")]) {
    const definition = { source: address, allowPrivate: true };
    expect((await asHolder(dataset, "POST", "/crawls", definition)).failure).toMatch(/private.*--allow-private/);
    expect((await asHolder(dataset, "PUT", "/harvest", definition, { dryRun: true })).detail).toMatch(/private/);
  }
  for (const kind of SOURCE_KINDS.filter((each) => each !== "preset"))
    expect((await asHolder(dataset, "POST", "/crawls", { source, kind })).status, kind).toBe("failed");
  expect((await asHolder(dataset, "PUT", "/harvest", { source, maxBytes: 1e12 })).status).toBe(403);
  expect((await crawl(dataset, source, { allowPrivate: false })).failure).toMatch(/private/);
  expect(site.requests).toEqual([]);

  await crawl(dataset, source);
  expect((await asHolder(dataset, "POST", "/crawls")).status).toBe("unchanged");
  const asked = site.requests.length;
  expect(
    (await asHolder(dataset, "POST", "/crawls", { source: `${site.url}/b.ttl`, allowPrivate: true })).failure,
  ).toMatch(/private/);
  expect(site.requests).toHaveLength(asked);
  expect((await asHolder(await serve({ allowPrivate: true }), "POST", "/crawls", { source })).failure).toBeUndefined();
  expect((await dataset.fetch("/harvest")).status).toBe(401);
});

test.each([
  [{ source: "example.org/dump.nt" }, /source: must start with http/],
  [{ source: "https://me:secret@source.test/" }, /no user name/],
  [{ source: "https://source.test/", every: "often" }, /--every: “often”/],
  [{ source: "https://source.test/", every: "5ms" }, /less than a second/],
  [{ source: "https://source.test/", classes: [] }, /classes: must not be empty/],
  [{ source: "https://source.test/", contact: "a\r\nb: c" }, /contact/],
  [{ source: "https://source.test/", evry: "1d" }, /evry/],
])("a faulty definition is refused, and not stored: %o", async (definition, cause) => {
  const dataset = await serve();
  expect(await (await dataset.write("PUT", "/harvest", JSON.stringify(definition))).json()).toMatchObject({
    status: 400,
    detail: expect.stringMatching(cause),
  });
  expect((await dataset.write("GET", "/harvest")).status).toBe(404);
});
