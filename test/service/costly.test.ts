import { once } from "node:events";
import { get, type IncomingMessage } from "node:http";
import { afterEach, beforeAll, expect, onTestFinished, test, vi } from "vitest";
import { limits } from "../../src/base/limits.js";
import { start } from "../support/command.js";
import { EX, OWNER, type TestDataset, useService } from "../support/service.js";

const service = useService({ proxies: 1 });
const stated = { ...limits };
let large: TestDataset;
let small: TestDataset;

beforeAll(async () => {
  [large, small] = [service.dataset(), service.dataset("small")];
  // More than the system's buffers take, so a client that does not read keeps the server waiting.
  await large.publish(Array.from({ length: 12 }, (_, n) => `:c${n} :text "${"a".repeat(1e6)}" .`).join("\n"));
  await small.publish(':milk skos:prefLabel "Milk" .');
});
afterEach(() => void Object.assign(limits, stated));

const from = (client: number) => ({ "x-forwarded-for": `192.0.2.${client}` });
const ask = (client: number, path: string) => small.fetch(path, {}, { headers: from(client) });

async function unreadExport(client: number) {
  const request = get(`${large.url}/export`, { headers: from(client), agent: false }).on("error", () => {});
  onTestFinished(() => void request.destroy());
  const [response] = (await once(request, "response")) as [IncomingMessage];
  expect(response.statusCode).toBe(200);
  return response.on("error", () => {});
}

test("while downloads fill their places, more are told when to come back, and all else is served", async () => {
  const [first] = [await unreadExport(1), await unreadExport(1), await unreadExport(2)];
  Object.assign(limits, { queueSeconds: 0.05 });
  const [greedy, other] = [await ask(1, "/export"), await ask(3, "/difference")];
  expect([greedy.status, greedy.headers.get("retry-after")]).toEqual([429, "1"]);
  expect([other.status, other.headers.get("retry-after")]).toEqual([503, "1"]);
  expect(await other.json()).toMatchObject({ detail: expect.stringContaining("downloads are at the limit of 3") });

  for (const path of [
    "/history",
    "/recent",
    "/patch?after=0",
    "/search?q=milk",
    `/entity?iri=${EX}milk&at=1`,
    "/buckets",
  ])
    expect((await ask(1, path)).status, path).toBe(200);
  expect((await small.fetch("/export", {}, { headers: { authorization: `Bearer ${OWNER}` } })).status).toBe(200);

  // The command waits as it is told, and gets the place of a reader that vanishes.
  const command = start(["export", "small", "--server", service.url], { TRACINGS_TOKEN: "" });
  const [notice] = await once(command.stderr, "data");
  expect(String(notice)).toMatch(/at the limit of 3 at once.*Trying again in 1\.0 s/);
  first.destroy();
  const [[output], [code]] = await Promise.all([once(command.stdout, "data"), once(command, "close")]);
  expect([code, String(output)]).toEqual([0, expect.stringContaining('"Milk"')]);
});

test("a reader that stops reading loses its connection and its place, and a quiet listener keeps its own", async () => {
  Object.assign(limits, { costly: 1, queueSeconds: 60 });
  const events = (await ask(3, "/events")).body!.pipeThrough(new TextDecoderStream()).getReader();
  const stalled = await unreadExport(1);
  Object.assign(limits, { stallSeconds: 1 });
  expect(await (await ask(2, "/export")).text()).toContain('"Milk"');
  await vi.waitUntil(() => stalled.resume().destroyed, 60_000);
  expect(stalled.complete).toBe(false);

  await small.publish(':milk skos:prefLabel "Milk" . :cheese skos:prefLabel "Cheese" .');
  while (!(await events.read()).value!.includes("Cheese"));
  await events.cancel();
});
