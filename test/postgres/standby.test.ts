import { chmodSync, rmSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, test } from "vitest";
import { listen } from "../../src/http/server.js";
import { openPostgres } from "../../src/store/postgres.js";
import { eventually, json, listenTo, toLoopback } from "../service/delivery/support.js";
import { Cluster } from "../soak/cluster.js";
import { serve } from "../support/command.js";
import { scratchFolder } from "../support/database.js";
import { concepts, refusal } from "../support/feeds.js";
import { send } from "../support/lists.js";
import { EX, OWNER, succeeded, TestDataset } from "../support/service.js";

/* `serve --read-only` on a streaming standby, each on a PostgreSQL of this file's own. */

const BASE = "https://changes.example.org";
let [primary, standby]: Cluster[] = [];
let [writer, reader] = ["", ""];
let [written, read]: TestDataset[] = [];
let server: Awaited<ReturnType<typeof serve>>;
let stopWriter: () => Promise<void>;

const caughtUp = (head: number) => eventually(async () => expect(await read.json()).toMatchObject({ head }));

beforeAll(async () => {
  const folder = scratchFolder();
  chmodSync(folder, 0o755);
  primary = new Cluster(join(folder, "primary"), join(folder, "p"));
  await eventually(() => expect(primary.isReady()).toBe(true));
  const store = await openPostgres(primary.url);
  const parts = { store, clock: () => new Date(), report: console.error, outbound: toLoopback(), ownerSecret: OWNER };
  const writing = await listen({ ...parts, baseUrl: BASE }, "127.0.0.1", 0);
  let stopped: Promise<void> | undefined;
  stopWriter = () => (stopped ??= writing.close().then(store.close));
  standby = new Cluster(join(folder, "standby"), join(folder, "s"), primary);
  await eventually(() => expect(standby.isReady()).toBe(true));
  server = await serve({ DATABASE_URL: standby.url }, ["--read-only", "--base-url", BASE]);
  [writer, reader] = [writing.localUrl, server.url];
  [written, read] = [writer, reader].map((url) => new TestDataset(`${url}/datasets/set`));
  // Baselines for the years since are due, which a standby cannot make.
  await written.publish(concepts(150), { date: "2020-06-01" });
  return async () => {
    await Promise.all([server.stop(), stopWriter()]);
    await Promise.all([standby.remove(), primary.remove()]);
    rmSync(folder, { recursive: true });
  };
});

test("a standby is refused without --read-only, by a message that says so", async () => {
  await expect(openPostgres(standby.url)).rejects.toThrow(/standby.*--read-only/);
});

test("every read works there, finished pages are the primary's, and writes are refused", async () => {
  const list = await json(send("POST", `${writer}/watchlists`, `${EX}c1\nConcept 2\n`, { dataset: "set" }));
  await written.publish(concepts(150, "Renamed"));
  await caughtUp(300);
  const { paths } = await json(`${reader}/openapi.json`);
  const values: Record<string, string> = { dataset: "set", key: list.manage.split("/").at(-1), file: "150.nt.gz" };
  let worked = 0;
  for (const path of Object.keys(paths).filter((path) => paths[path].get)) {
    const url = `${reader + path.replace(/\{(\w+)\}/g, (_, name) => values[name] ?? "1")}?iri=${EX}c1&q=Renamed`;
    for (const accept of ["*/*", "text/html"]) {
      const response = await fetch(url, { headers: { accept }, redirect: "manual" });
      await (response.headers.get("content-type") === "text/event-stream" ? response.body!.cancel() : response.text());
      expect(response.status, path).toBeLessThan(500);
      if (response.ok) worked++;
    }
  }
  expect(worked).toBeGreaterThan(80);
  expect(await succeeded(fetch(`${read.url}/report?since=150`, { method: "POST", body: `${EX}c1\n` }))).toContain(
    "Renamed 1",
  );
  for (const path of ["/history/pages/2", "/patch", "/export"])
    expect(await read.text(path)).toBe(await written.text(path));
  expect(await refusal(read.tryPublish(concepts(1)))).toBe("403 This server is read-only.");
});

test("what the primary commits wakes every watcher there, and reaches live listeners", async () => {
  const [store, stop] = [await openPostgres(standby.url, { readOnly: true }), new AbortController()];
  const events = await listenTo(`${read.url}/events`);
  await written.publish(`:new a skos:Concept .`, { partial: true });
  expect(await events.first(1)).toMatchObject([{ type: "Create", sequence: 301 }]);

  // It would not look in by itself within the test's time.
  const turns = store.signals.watch(["any topic"], stop.signal, 3_600_000);
  for (const name of ["a", "b", "c"]) {
    await written.publish(`:${name} a skos:Concept .`, { partial: true });
    expect(await turns.next()).toMatchObject({ done: false });
  }
  stop.abort();
  await turns.next();
  await store.close();
});

test("health tells when the standby has lost its primary, and when it is gone itself", async () => {
  expect(await json(`${reader}/health`)).toEqual({ status: "ok", standby: true });
  await caughtUp(304);
  await stopWriter();
  await primary.remove();
  await eventually(async () => expect(await json(`${reader}/health`)).toEqual({ status: "stale", standby: true }));
  await caughtUp(304);
  await standby.remove();
  expect(await refusal(fetch(`${reader}/health`))).toMatch(/^503 The database/);
  expect(await succeeded(fetch(`${reader}/metrics`))).toContain("tracings_database_up 0");
});
