import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer, get, type IncomingMessage } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { bookmarkAt } from "../../src/subscriptions/delivery/bookmark.js";
import { newWebhookSecret } from "../../src/subscriptions/delivery/channels/webhook.js";
import { viewsOfList } from "../../src/subscriptions/delivery/feed.js";
import { subscribe } from "../../src/subscriptions/delivery/subscriptions.js";
import { entryOf } from "../../src/subscriptions/matching/entries.js";
import { createList } from "../../src/subscriptions/lists/lists.js";
import { MAIN, serve } from "../support/command.js";
import { createDatabase } from "../support/database.js";
import { NAMESPACE, writeDump } from "./generate.js";
import { peakMegabytes, printComparison, printWithin, runNode, timed } from "./measure.js";
import type { Setting } from "./publishing.js";
import { indexed, request } from "./serving.js";

const [LISTS, WATCHED, LISTENERS, EDITS] = [1000, 20, 1000, 100];
const QUIET_MS = 700;

/** A fifth of `--entities`, with no list and with a thousand that each have a webhook; then a thousand listeners. */
export async function delivery({ entities: all, runs, folder }: Setting) {
  const entities = all / 5;
  let [received, lastReceived] = [0, 0];
  const receiver = createServer((request, response) => {
    [received, lastReceived] = [received + 1, performance.now()];
    request.resume().on("end", () => response.end());
  });
  await once(receiver.listen(0, "127.0.0.1"), "listening");
  const address = `http://127.0.0.1:${(receiver.address() as AddressInfo).port}/`;
  const dumps = [join(folder, "first.nt"), join(folder, "second.nt")];
  for (const [index, path] of dumps.entries()) await writeDump(path, { entities, changed: index / 100 });
  const sites = [await site(dumps[0], entities, 0, address), await site(dumps[0], entities, LISTS, address)];

  const untilQuiet = async () => {
    do await setTimeout(QUIET_MS);
    while (performance.now() - lastReceived < QUIET_MS);
  };
  const compare = async (work: string, task: (site: Site, run: number) => Promise<unknown>) => {
    const times: number[][] = [[], []];
    for (let run = 0; run < runs; run++) {
      await untilQuiet();
      const before = received;
      for (const [index, site] of sites.entries()) {
        await indexed(sites[0].url);
        times[index].push(await timed(() => task(site, run)));
      }
      for (const end = performance.now() + 30_000; received === before; await setTimeout(100))
        if (performance.now() > end) throw new Error("No webhook arrived.");
    }
    await untilQuiet();
    const [[limits, values], megabytes] = [times, peakMegabytes(sites[1].pid)];
    printComparison({ work, unit: "ms", values, limit: "with no list", limits, atMost: 1.1, megabytes });
  };
  try {
    await compare(`A dump with 1% changed, ${LISTS} lists`, async (site, run) =>
      site.write("POST", "releases?format=ntriples", await readFile(dumps[(run + 1) % 2])),
    );
    await compare(`${EDITS} renames in a row, ${LISTS} lists`, async (site, run) => {
      for (let count = 0; count < EDITS; count++) await site.rename(count * 7, `Edit ${run}`);
    });
    await listening(sites[0], runs);
  } finally {
    for (const { stop } of sites) await stop();
    receiver.close();
  }
}

async function listening({ url, rename, pid }: Site, runs: number) {
  const streams: IncomingMessage[] = [];
  for (let count = 0; count < LISTENERS; count++)
    streams.push((await once(get(`${url}/events`), "response"))[0].resume());
  await setTimeout(1000);
  const times = [];
  for (let run = 0; run < runs; run++) {
    const arrivals = streams.map(async (stream) => {
      while (!String(await once(stream, "data")).includes("data: "));
    });
    times.push(await timed(() => Promise.all([rename(1, `Heard ${run}`), ...arrivals])));
  }
  printWithin(`A change to ${LISTENERS} event listeners`, times, 1000, peakMegabytes(pid));
  for (const stream of streams) stream.destroy();
}

type Site = Awaited<ReturnType<typeof site>>;

async function site(dump: string, entities: number, lists: number, address: string) {
  const database = await createDatabase();
  await runNode([MAIN, "publish", "bench", dump], database.env);
  const token = (await runNode([MAIN, "token", "create", "bench"], database.env)).stdout.trim();
  const log = { store: await database.open(), clock: () => new Date(), report: console.error };
  for (let count = 0; count < lists; count++) {
    // Like a real catalog, each has a heading that matches nothing.
    const iris = Array.from({ length: WATCHED }, (_, index) => `${NAMESPACE}s${(count * 31 + index * 997) % entities}`);
    const entries = [...iris, `Local heading ${count}`].map((text) => entryOf(text));
    const { list } = await createList(log, { entries, datasets: ["bench"] });
    const bookmark = await bookmarkAt(await viewsOfList(log, list));
    await subscribe(log, { channel: "webhook", address, secret: newWebhookSecret(), listId: list.id, bookmark }, true);
  }
  await log.store.close();
  const server = await serve(database.env, ["--allow-private-callbacks"]);
  const url = `${server.url}/datasets/bench`;
  await indexed(url);
  const headers = { authorization: `Bearer ${token}`, "content-type": "text/turtle" };
  const write = (method: string, path: string, body: string | Buffer) =>
    request(`${url}/${path}`, { method, headers, body });
  const rename = (number: number, label: string) =>
    write(
      "PUT",
      `entity?iri=${NAMESPACE}s${number}`,
      `<> <http://www.w3.org/2004/02/skos/core#prefLabel> "${label} ${number}"@en .`,
    );
  return { url, write, rename, pid: server.pid, stop: () => server.stop().then(database.drop) };
}
