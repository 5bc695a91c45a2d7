import { createHash } from "node:crypto";
import { text as consume } from "node:stream/consumers";
import { gunzipSync, gzipSync } from "node:zlib";
import * as fc from "fast-check";
import { afterAll, beforeAll, expect, test, vi } from "vitest";
import { createApp } from "../../../src/http/app.js";
import { backUp } from "../../../src/keeping/backup.js";
import { readThrough } from "../../../src/keeping/backup-file.js";
import { drop } from "../../../src/keeping/drop.js";
import { listDatasets } from "../../../src/log/datasets.js";
import type { Store } from "../../../src/store/store.js";
import { createToken, revokeToken } from "../../../src/store/tokens.js";
import { concepts } from "../../replica/support.js";
import { createDatabase } from "../../support/database.js";
import { backupOf, fileOf, outbound, restoreInto, serving } from "../../support/keeping.js";
import { OWNER, PREFIXES, succeeded } from "../../support/service.js";
import { BASE, graph, StreamClient } from "../../support/streams.js";

let database: Awaited<ReturnType<typeof createDatabase>>;
let store: Store;
beforeAll(async () => void (store = await (database = await createDatabase()).open()));
afterAll(() => store.close().then(database.drop));

const log = () => ({ store, clock: () => new Date(), report: console.error });

/** The id from which a listener would resume, or the refusal. */
async function eventId(url: string, last = "") {
  const response = await fetch(url, { headers: { accept: "text/event-stream", "last-event-id": last } });
  if (!response.ok) return `${response.status} ${await response.text()}`;
  let text = "";
  for await (const chunk of response.body!) if (/id: .*\n/.test((text += Buffer.from(chunk)))) break;
  return /id: (.*)\n/.exec(text)![1];
}

test("a restore uses sequences again but no patch id, refuses lost cursors, and revives no token", async () => {
  const feeds = ["/datasets/log/events", "/datasets/log/stream/output", "/streams/free/output"];
  let server = await serving(store);
  const client = new StreamClient((path, init) => fetch(server.url + path, init));
  const cursors = (last: string[] = []) => Promise.all(feeds.map((path, n) => eventId(server.url + path, last[n])));
  const write = async (count: number) => {
    await server.dataset("log").publish(concepts(count));
    await succeeded(client.write("POST", "/streams/free/input", graph(":a :b :c")));
  };
  await client.create("free");
  await write(2);
  const token = await createToken(store.db, { datasets: ["log"], created: new Date() });
  const [backup, early] = [await backupOf(store), await cursors()];
  await write(3);
  await server.dataset("later").publish(concepts(1));
  await revokeToken(store.db, token.id, new Date());
  const [lost, lostPatch] = [await cursors(), await server.dataset("log").text("/activities/3/patch")];
  await server.close();

  await expect(restoreInto(store, backup, false)).rejects.toThrow(/holds “later” up to sequence 1, “log”.*--overwrite/);
  expect(await restoreInto(store, backup)).toMatchObject({
    datasets: [{ name: "log", head: 2 }],
    lost: [
      { name: "later", head: 1 },
      { name: "log", head: 3 },
    ],
    purge: ["/datasets/later/", "/datasets/log/"],
  });
  server = await serving(store);
  await write(3);
  const [[lostId, ...lostRest], [id, ...rest]] = [
    lostPatch,
    await server.dataset("log").text("/activities/3/patch"),
  ].map((patch) => patch.split("\n"));
  expect([id === lostId, rest]).toEqual([false, lostRest]);
  for (const answer of await cursors(lost)) expect(answer).toMatch(/^409 .*restored from a backup/);
  for (const answer of [...(await cursors(early)), ...(await cursors(await cursors()))])
    expect(answer).not.toMatch(/^4\d\d /);
  expect((await client.write("PUT", "/datasets/log", "{}", "application/json", token.token)).status).toBe(401);

  const beforeDrop = await cursors();
  await drop(log(), "log");
  await write(4);
  expect((await cursors(beforeDrop)).map((answer) => answer.startsWith("409 "))).toEqual([true, true, false]);
});

test("a file that is cut off, changed or something else is refused, and the store stays as it was", async () => {
  const [backup, before] = [await backupOf(store), await listDatasets(store.db)];
  const text = gunzipSync(backup).toString();
  const resealed = (change: (content: string) => string) => {
    const content = change(text.slice(0, text.lastIndexOf('{"sha256"')));
    return `${content}{"sha256":"${createHash("sha256").update(content).digest("hex")}"}\n`;
  };
  const failing: [string, RegExp][] = [
    [text.replace("Concept 1", "Concept 7"), /checksum is wrong/],
    [text.replace("\tlog\t", "\t"), /checksum is wrong/],
    [resealed((content) => content.replace('"table":"datasets"', '"table":"others"')), /table “others” is not one/],
  ];
  for (const [bytes, message] of failing) await expect(restoreInto(store, Buffer.from(bytes))).rejects.toThrow(message);
  expect(await listDatasets(store.db)).toEqual(before);

  const unreadable: [string | Buffer, RegExp][] = [
    [backup.subarray(0, -5), /cut off or damaged/],
    [gzipSync(text.slice(0, text.lastIndexOf('{"table"'))), /ends before its checksum/],
    [text.replaceAll("\n", "\r\n"), /cut off or damaged/],
    [text + text, /goes on after its checksum/],
    [text.replace(/"version":\d+/, '"version":999'), /format version 999.*later release/],
    ["<a> <b> <c> .\n", /not a backup/],
    ["", /not a backup/],
  ];
  for (const [bytes, message] of unreadable)
    await expect(fileOf(Buffer.from(bytes)).then(readThrough)).rejects.toThrow(message);

  const [plain, rows] = [Buffer.from(text), await readThrough(await fileOf(backup))];
  const property = fc.property(fc.nat(plain.length - 1), fc.integer({ min: 200, max: 5000 }), async (at, size) => {
    const changed = Buffer.from(plain).fill(plain[at] ^ 1, at, at + 1);
    expect(await readThrough(await fileOf(plain, size))).toEqual(rows);
    for (const bytes of [plain.subarray(0, at), changed])
      await expect(fileOf(bytes, size).then(readThrough)).rejects.toThrow("backup.gz");
  });
  await fc.assert(property, { seed: 1, numRuns: 30 });
});

test("a backup whose reader stalls holds no writer up, and has none of the later writes", async () => {
  const dataset = (await serving(store)).dataset("stalled");
  const before = (await listDatasets(store.db)).length;
  const snapshot = store.snapshot(["select 1", "select count(*) from datasets"]);
  const textOf = async () => consume((await snapshot.next()).value);
  await textOf();
  await dataset.publish(concepts(1));
  expect(await textOf()).toBe(`${before}\n`);
  await snapshot.return(undefined);

  // One that is given up leaves nothing that would keep the store from closing.
  for await (const _ of backUp(log())) break;
});

test("a drop needs its confirmation, and every server forgets the dataset's finished answers", async () => {
  const [server, other] = [await serving(store), await serving(store, true)];
  const [dataset, elsewhere] = [server.dataset("brief"), other.dataset("brief")];
  await dataset.publish(concepts(101));
  const status = async (at: typeof dataset) => (await at.fetch("/history/pages/1")).status;
  expect([await status(dataset), await status(elsewhere)]).toEqual([200, 200]);

  expect((await dataset.write("DELETE", "", undefined, { confirm: "other" })).status).toBe(409);
  expect((await dataset.write("DELETE", "", undefined, { confirm: "brief", dryRun: true })).status).toBe(200);
  expect((await dataset.json()).head).toBe(101);
  await succeeded(dataset.write("DELETE", "", undefined, { confirm: "brief" }));
  expect(await status(dataset)).toBe(404);
  await vi.waitFor(async () => expect(await status(elsewhere)).toBe(404), 20_000);
  expect((await dataset.write("DELETE", "", undefined, { confirm: "brief" })).status).toBe(404);
  await dataset.publish(concepts(1));
  expect(await dataset.json()).toMatchObject({ head: 1, entities: 1 });
});

test("a download that a drop overtakes fails, rather than ends early", async () => {
  const service = { ...log(), outbound, baseUrl: BASE, ownerSecret: OWNER, stopping: AbortSignal.abort() };
  const app = createApp(service);
  const client = new StreamClient(app.request);
  await succeeded(client.write("POST", "/datasets/going/releases", PREFIXES + concepts(2), "text/turtle"));
  const download = await client.get("/datasets/going/export");
  await drop(log(), "going");
  await expect(download.text()).rejects.toThrow("dropped");
});
