import { createHash } from "node:crypto";
import { gunzipSync } from "node:zlib";
import { gt } from "drizzle-orm";
import { beforeEach, expect, test } from "vitest";
import { baselineParts } from "../../src/store/schema/log.js";
import { concepts, getJson, pagesOf, refusal } from "../support/feeds.js";
import { type TestDataset, useService } from "../support/service.js";

const service = useService();
beforeEach(() => void (service.now = new Date("2023-06-01")));

const bytesOf = async (response: Response) => Buffer.from(await response.arrayBuffer());

async function listed(dataset: TestDataset) {
  const { orderedItems } = await dataset.json("/baselines");
  return orderedItems.map(({ name, sequence }: Record<string, string>) => `${name} at ${sequence}`);
}

test("each 1 January has a baseline, through backfills and as the clock moves", async () => {
  const dataset = service.dataset();
  await dataset.publish(concepts(1), { date: "2020-05-01" });
  expect(await listed(dataset)).toEqual(["First release at 1", "2021 at 1", "2022 at 1", "2023 at 1"]);
  await dataset.publish(concepts(2), { date: "2021-12-31T23:59:59.999Z" });
  await dataset.publish(concepts(3), { date: "2022-01-01T00:00:00.001Z" });
  await dataset.publish(concepts(4));
  expect(await listed(dataset)).toEqual(["First release at 1", "2021 at 1", "2022 at 2", "2023 at 3"]);
  service.now = new Date("2025-01-01");
  expect((await listed(dataset)).slice(4)).toEqual(["2024 at 4", "2025 at 4"]);
});

test("a baseline is the export at its sequence, and leads to the changes since", async () => {
  const dataset = service.dataset();
  await dataset.publish(concepts(2), { date: "2022-05-01" });
  await dataset.publish(concepts(3), { date: "2022-06-01" });
  await dataset.publish(concepts(5));
  const baseline = (await dataset.json("/baselines")).orderedItems.at(-1);
  const entry = await dataset.json("/history", { since: "baseline" });
  const file = await bytesOf(await fetch(baseline.url));
  expect(baseline).toMatchObject({
    published: "2023-01-01T00:00:00.000Z",
    sequence: 3,
    triples: 6,
    digest: (await dataset.json("/releases/2")).digest,
    sha256: createHash("sha256").update(file).digest("hex"),
  });
  expect(gunzipSync(file).toString()).toBe(await dataset.text("/export", { at: 3 }));
  expect(entry).toMatchObject({ id: baseline.changesSince.id, url: baseline.url });
  const [page] = await pagesOf(await getJson(baseline.changesSince.id));
  expect(page.orderedItems).toMatchObject([{ sequence: 4 }, { sequence: 5 }]);
});

test("one can be asked for, once there is a release", async () => {
  const dataset = service.dataset();
  await dataset.configure({});
  expect(await refusal(dataset.write("POST", "/baselines"))).toMatch(/^409 .*no release yet/);
  await dataset.publish(concepts(1));
  await dataset.publish(concepts(2));
  await dataset.write("POST", "/baselines");
  const again = await dataset.write("POST", "/baselines");
  expect(again.headers.get("location")).toBe(`${dataset.url}/baselines/2.nt.gz`);
  expect(await listed(dataset)).toEqual(["First release at 1", "Release 2 at 2"]);
});

test("a download can be resumed, across the parts that it is stored in", async () => {
  const dataset = service.dataset();
  const noise = (n: number) => createHash("shake256", { outputLength: 15_000 }).update(`${n}`).digest("base64");
  await dataset.publish(Array.from({ length: 100 }, (_, n) => `:n${n} :noise "${noise(n)}".`).join("\n"));
  const get = (headers = {}) => dataset.fetch("/baselines/100.nt.gz", {}, { headers });
  const first = await get();
  const [whole, etag] = [await bytesOf(first), first.headers.get("etag")];
  const size = whole.length;
  expect(size).toBeGreaterThan(1_200_000);
  expect(await service.store.db.$count(baselineParts, gt(baselineParts.end, 100_000))).toBe(2);
  for (const [range, start, end] of [
    ["0-0", 0, 1],
    ["1000000-1100000", 1_000_000, 1_100_001],
    ["1100000-", 1_100_000, size],
    ["-10", size - 10, size],
    ["5-99999999", 5, size],
  ] as const) {
    const part = await get({ range: `bytes=${range}`, "if-range": etag });
    expect([part.status, part.headers.get("content-range")]).toEqual([206, `bytes ${start}-${end - 1}/${size}`]);
    expect((await bytesOf(part)).equals(whole.subarray(start, end))).toBe(true);
  }
  expect(await refusal(get({ range: `bytes=${size}-` }))).toMatch(/^416 /);
  expect(await bytesOf(await get({ range: "bytes=0-0", "if-range": '"another"' }))).toHaveLength(size);
  expect((await get({ "if-none-match": etag })).status).toBe(304);
});
