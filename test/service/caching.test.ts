import { beforeAll, expect, test } from "vitest";
import { concepts } from "../support/feeds.js";
import { EX, useService } from "../support/service.js";

const service = useService();
const dataset = () => service.dataset("cached");
const get = (path: string, headers = {}, method = "GET") => dataset().fetch(path, {}, { headers, method });
const entity = `/entity?iri=${EX}c1`;

const IMMUTABLE = [
  "/history/pages/1",
  "/history/pages?type=Create&after=0",
  "/history/pages?since=2024-01-01&until=2030-01-01&after=0",
  "/activities/200",
  "/activities/200/patch",
  "/releases/1",
  "/releases/1/patch",
  "/patch?after=5&until=200",
  "/export?at=200",
  "/export?at=2024-03-01T00:00:00Z",
  "/baselines/200.nt.gz",
  `${entity}&at=200`,
];
const CHANGING = [
  "",
  "/history",
  "/history/pages/2",
  "/history/pages?type=Create&after=100",
  "/history/pages?type=Create&before=201",
  "/recent",
  "/recent/pages",
  "/releases",
  "/releases/pages/1",
  "/baselines",
  "/patch?after=5",
  "/patch?until=2024-12-31",
  "/export",
  "/export?at=2024-03-01",
  entity,
  `${entity}&at=2024-12-31`,
  `/entity/history?iri=${EX}c1`,
  `/entity/timemap?iri=${EX}c1`,
];

beforeAll(() => dataset().publish(concepts(200), { date: "2024-03-01" }));

test.each([...IMMUTABLE, ...CHANGING])("%s has an ETag, answers HEAD, and is open to any origin", async (path) => {
  const response = await get(path, { origin: "https://client.example" });
  const etag = response.headers.get("etag")!;
  expect(response.headers.get("access-control-allow-origin")).toBe("*");
  const lifetime = IMMUTABLE.includes(path) ? "public, max-age=2592000, immutable" : "no-cache";
  expect(response.headers.get("cache-control")).toBe(lifetime);
  const [fresh, head] = [await get(path, { "if-none-match": `"other", W/${etag}` }), await get(path, {}, "HEAD")];
  expect([fresh.status, fresh.headers.get("etag"), await fresh.text()]).toEqual([304, etag, ""]);
  expect([head.status, head.headers.get("etag")]).toEqual([200, etag]);
  // A length is optional there, but a wrong one is not allowed.
  expect(head.headers.get("content-length")).not.toBe("0");
});

test.each(["/history/pages/1", "/export", "/patch"])("%s is compressed only for those who ask", async (path) => {
  const [zipped, plain] = [await get(path), await get(path, { "accept-encoding": "gzip;q=0, identity" })];
  expect([zipped, plain].map(({ headers }) => headers.get("content-encoding"))).toEqual(["gzip", null]);
  expect(zipped.headers.get("vary")).toMatch(/Accept, Accept-Encoding/);
  expect(zipped.headers.get("etag")).not.toBe(plain.headers.get("etag"));
  expect(await zipped.text()).toBe(await plain.text());
});

test.each([
  ["*/*", "application/activity+json"],
  ["application/json", "application/json"],
  [
    "application/json;q=0.5, application/ld+json",
    'application/ld+json; profile="https://www.w3.org/ns/activitystreams"',
  ],
])("Accept: %s gets %s", async (accept, type) => {
  expect((await get("/history", { accept })).headers.get("content-type")).toBe(type);
});

test("a browser may send a token, and read a refusal", async () => {
  const asking = { "access-control-request-method": "PUT", "access-control-request-headers": "authorization" };
  const { headers } = await get(entity, { origin: "https://client.example", ...asking }, "OPTIONS");
  expect(headers.get("access-control-allow-methods")).toContain("PUT");
  expect(headers.get("access-control-allow-headers")).toBe("authorization");
  for (const path of ["/activities/0", "/nothing"])
    expect((await get(path)).headers.get("access-control-allow-origin")).toBe("*");
});

test("a backfill and new settings change all that is not immutable, and nothing that is", async () => {
  const snapshot = (paths: string[]) =>
    Promise.all(
      paths.map(async (path) => {
        const response = await get(path);
        return { path, etag: response.headers.get("etag"), body: await response.text() };
      }),
    );
  const [fixed, changing] = [await snapshot(IMMUTABLE), await snapshot(CHANGING)];
  await dataset().configure({ title: "Another title", language: "de" });
  await dataset().publish(concepts(201, "Renamed"), { date: "2024-03-01T12:00:00Z" });
  expect(await snapshot(IMMUTABLE)).toEqual(fixed);
  const unchanged = (await snapshot(CHANGING)).filter(
    ({ etag, body }, index) => etag === changing[index]!.etag || body === changing[index]!.body,
  );
  expect(unchanged.map(({ path }) => path)).toEqual([]);
});

test("a finished answer is the same again from memory, for each type and encoding, and no other answer is kept", async () => {
  const dataset = service.dataset();
  await dataset.publish(Array.from({ length: 101 }, (_, n) => `:e${n} skos:prefLabel "Entity ${n}" .`).join("\n"));
  const answer = async (path: string, headers: Record<string, string>) => {
    const response = await dataset.fetch(path, {}, { headers });
    return [[...response.headers].filter(([name]) => name !== "date"), await response.text()];
  };
  const wishes = ["application/json", "application/ld+json", "text/html"].flatMap((accept) =>
    ["gzip", "identity"].map((encoding) => ({ accept, "accept-encoding": encoding })),
  );
  const all = () => Promise.all(wishes.map((headers) => answer("/history/pages/1", headers)));
  const [first, open] = [await all(), await answer("/history/pages/2", {})];
  expect(new Set(first.map((each) => JSON.stringify(each))).size).toBe(wishes.length);
  expect(await all()).toEqual(first);
  await dataset.edit({ op: "deprecate", iri: "https://example.org/e1" });
  expect(await answer("/history/pages/2", {})).not.toEqual(open);
});

test("among a crowd of readers, none misses a release that was acknowledged before it asked", async () => {
  const dataset = service.dataset();
  await dataset.publish(concepts(1));
  const state = { acknowledged: 1, writing: true };
  const read = async () => {
    while (state.writing) {
      const { acknowledged } = state;
      expect((await dataset.json("/history/pages/1")).totalItems).toBeGreaterThanOrEqual(acknowledged);
    }
  };
  const write = async () => {
    for (; state.acknowledged < 6; state.acknowledged++) await dataset.edit({ op: "notice", iri: `${EX}c0` });
  };
  await Promise.all([write().finally(() => (state.writing = false)), read(), read(), read()]);
});
