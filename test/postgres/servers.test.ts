import { once } from "node:events";
import { request } from "node:http";
import { json as jsonOf } from "node:stream/consumers";
import { readMigrationFiles } from "drizzle-orm/migrator";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { listen } from "../../src/http/server.js";
import { createOutbound } from "../../src/net/client.js";
import { migrationsFolder, type Store } from "../../src/store/store.js";
import { activitiesIn, eventually, json, listenTo, order, subscriber } from "../service/delivery/support.js";
import { serve, tracings } from "../support/command.js";
import { createDatabase } from "../support/database.js";
import { LABEL } from "../support/graphs.js";
import { Replica } from "../support/replica.js";
import { EX, OWNER, succeeded, TestDataset } from "../support/service.js";

/* Two processes on one PostgreSQL. That a crawl runs once among them is in service/harvest/schedule.test.ts. */

const DATASETS = ["writers", "cached", "baselines", "drained"];

let database: Awaited<ReturnType<typeof createDatabase>>;
let servers: Awaited<ReturnType<typeof serve>>[];
let bearer: { authorization: string };

beforeAll(async () => {
  database = await createDatabase();
  servers = await Promise.all([0, 1].map(() => serve(database.env, ["--allow-private"])));
  bearer = { authorization: `Bearer ${(await command("token", "create", ...DATASETS)).token}` };
});
afterAll(() => Promise.all(servers.map((server) => server.stop("SIGKILL"))).then(database.drop));

const command = async (...args: string[]) => JSON.parse((await tracings([...args, "--json"], database.env)).stdout);
const onEach = (name: string) => servers.map(({ url }) => new TestDataset(`${url}/datasets/${name}`));
const line = (name: string, label: string) => `<${EX}${name}> ${LABEL} "${label}" .\n`;
const sequencesOf = (activities: { sequence: number }[]) => activities.map(({ sequence }) => sequence);

function put(dataset: TestDataset, name: string, label: string, headers = bearer) {
  return dataset.write("PUT", "/entity", line(name, label), { iri: EX + name, format: "ntriples" }, headers);
}

async function opened(scratch: typeof database, count: number) {
  const stores = await Promise.all(Array.from({ length: count }, () => scratch.open()));
  for (const store of stores) onTestFinished(store.close);
  return stores;
}

test("those that start together migrate once", async () => {
  const fresh = await createDatabase();
  onTestFinished(fresh.drop);
  const applied = async ({ db }: Store) => db.execute("select hash from drizzle.__drizzle_migrations order by id");
  const each = readMigrationFiles({ migrationsFolder }).map(({ hash }) => ({ hash }));
  // Processes start a little apart, and these at the very same moment.
  for (const [store] of [await opened(database, 1), await opened(fresh, 4)])
    expect([...((await applied(store!)) as object[])]).toEqual(each);
});

test("with eight writers, a reader that alternates, listeners on both and a webhook get every activity once, in order", async () => {
  const [WRITERS, EACH] = [8, 12];
  const datasets = onEach("writers");
  await succeeded(datasets[0]!.write("PUT", "", "{}", {}, bearer));
  const listeners = await Promise.all(datasets.map(({ url }) => listenTo(`${url}/events`)));
  const callback = await subscriber();
  await json(order(`${datasets[1]!.url}/subscriptions`, { channel: "webhook", address: callback.url }, bearer));

  const acknowledged = new Map<number, string>();
  const write = async (writer: number) => {
    const [dataset, other] = [datasets[writer % 2]!, datasets[1 - (writer % 2)]!];
    for (let turn = 0; turn < EACH; turn++) {
      // All writers contend for the same few entities, by edits and by partial dumps.
      const [name, label] = [`e${(writer + turn) % 5}`, `${writer} ${turn}`];
      const { head } = await json(
        turn % 4 > 0
          ? put(dataset, name, label)
          : dataset.write("POST", "/releases", line(name, label), { format: "ntriples", partial: true }, bearer),
      );
      acknowledged.set(head, label);
      expect((await other.json()).head).toBeGreaterThanOrEqual(head);
    }
  };
  let isWriting = true;
  const writing = Promise.all(Array.from({ length: WRITERS }, (_, writer) => write(writer)));

  const replica = new Replica();
  const read = new Map<number, string>();
  const follow = async () => {
    for (let turn = 0, isLast = false; !isLast; turn++) {
      isLast = !isWriting;
      for (const activity of await datasets[turn % 2]!.walk("/history", { since: read.size, verbose: true })) {
        expect(activity.sequence).toBe(read.size + 1);
        expect(replica.apply(activity.instrument.content).digest).toBe(activity.digest);
        read.set(activity.sequence, activity.object.name);
      }
    }
  };
  await Promise.all([writing.finally(() => (isWriting = false)), follow()]);

  expect([read.size, read]).toEqual([WRITERS * EACH, acknowledged]);
  const all = [...read.keys()];
  for (const listener of listeners) expect(sequencesOf(await listener.first(all.length))).toEqual(all);
  await eventually(() => expect(sequencesOf(activitiesIn(callback.taken))).toEqual(all));
});

test("no server answers from before another's release, or takes a token that was revoked", async () => {
  const [writing, reading] = onEach("cached") as [TestDataset, TestDataset];
  const { id, token } = await command("token", "create", "cached");
  const doomed = { authorization: `Bearer ${token}` };
  const paths = ["", "/history", "/history/pages/1", "/recent", "/releases", "/patch", "/export", "/atom"];
  const tags = () =>
    Promise.all(
      [...paths, `/entity?iri=${EX}a`].map(async (path) => {
        const response = await reading.fetch(path);
        await succeeded(Promise.resolve(response));
        return [path, response.headers.get("etag")!] as const;
      }),
    );
  await succeeded(put(reading, "a", "0", doomed));
  for (let turn = 1; turn <= 2; turn++) {
    const before = [...(await tags()), ...(await tags())];
    await succeeded(put(writing, "a", `${turn}`, doomed));
    for (const [path, tag] of await tags()) expect(before).not.toContainEqual([path, tag]);
  }

  await command("token", "revoke", id);
  for (const dataset of [writing, reading]) expect((await put(dataset, "a", "Late", doomed)).status).toBe(401);
});

test("each server sends every baseline, and a year's is made once", async () => {
  const datasets = onEach("baselines");
  const dump = (index: number, label: string, query = {}) =>
    succeeded(datasets[index]!.write("POST", "/releases", line("a", label), { format: "ntriples", ...query }, bearer));
  await dump(0, "First");
  await dump(1, "Asked for");
  await Promise.all(datasets.map((dataset) => succeeded(dataset.write("POST", "/baselines", "", {}, bearer))));
  await dump(0, "Yearly");

  // Two more servers start together in the next year. Making a file twice would fail on its key.
  const failures: unknown[] = [];
  const nextYear = new Date(Date.UTC(new Date().getUTCFullYear() + 1, 0, 2));
  const parts = { clock: () => nextYear, outbound: createOutbound(), report: (error) => failures.push(error) };
  const later = await Promise.all(
    (await opened(database, 2)).map((store) => listen({ ...parts, store, ownerSecret: OWNER }, "127.0.0.1", 0)),
  );
  const listed = async () => (await json(`${later[0]!.baseUrl}/datasets/baselines/baselines`)).orderedItems;
  const baselines = await eventually(async () => {
    expect((await listed()).map(({ reason }) => reason)).toEqual(["first", "requested", "yearly"]);
    return listed();
  }).finally(() => Promise.all(later.map((server) => server.close())));
  expect(failures).toEqual([]);

  for (const [index, label] of ["First", "Asked for", "Yearly"].entries()) {
    const { url, sha256 } = baselines[index];
    for (const server of servers) {
      const replica = await Replica.from({ url: server.url + new URL(url).pathname, sha256 });
      expect(replica.lines).toEqual([line("a", label).trim()]);
    }
  }
});

test("on SIGTERM a server finishes its requests and ends its streams, and a listener goes on at the other", async () => {
  const [leaving, staying] = onEach("drained") as [TestDataset, TestDataset];
  await succeeded(put(leaving, "a", "Before"));
  const events = (await leaving.fetch("/events")).text();
  const headers = { ...bearer, expect: "100-continue" };
  const upload = request(`${leaving.url}/releases?format=ntriples`, { method: "POST", headers });
  await once(upload, "continue");
  upload.write(line("a", "During"));

  const stopped = servers[0]!.stop("SIGTERM");
  // A stream that was cut, and not ended, would fail here.
  const [, lastId] = /^id: (.+)\n\n$/m.exec(await events)!;
  await eventually(() => expect(leaving.fetch("")).rejects.toThrow());
  const [response] = await once(upload.end(line("b", "During")), "response");
  expect([response.statusCode, await jsonOf(response)]).toMatchObject([201, { release: 2, head: 3 }]);
  await stopped;
  expect(servers[0]!.exitCode()).toBe(0);

  const listener = await listenTo(`${staying.url}/events`, lastId);
  expect(sequencesOf(await listener.first(2))).toEqual([2, 3]);
});
