import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { createToken } from "../../src/store/tokens.js";
import { serve } from "../support/command.js";
import { createDatabase, scratchFolder } from "../support/database.js";
import { hasNginx, printed, SITE, startNginx, unitOptions } from "../support/nginx.js";
import { isInstalled, run } from "../support/tools.js";

test.skipIf(!isInstalled("systemd-analyze"))("systemd finds nothing wrong with the printed unit", async () => {
  const folder = scratchFolder();
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const verify = (unit: string) => {
    writeFileSync(join(folder, "tracings.service"), unit.replace("/usr/local/bin/tracings", process.execPath));
    // With that option, a warning about this unit is a failure.
    return run("systemd-analyze", ["verify", "--recursive-errors=no", join(folder, "tracings.service")]);
  };
  await verify(printed("ini"));
  await expect(verify(printed("ini").replace("PrivateTmp", "PrivateTemp"))).rejects.toThrow("PrivateTemp");
});

describe.skipIf(!hasNginx)("the printed unit's command behind the printed nginx configuration", () => {
  const [ROOT, DATASET] = [`${SITE}/changes`, `${SITE}/changes/datasets/set`];
  const PAGE = `${DATASET}/history/pages/1`;
  const dump = Array.from({ length: 250 }, (_, n) => `<urn:x:${n}> <urn:x:p> "${n}" .\n`);
  let database: Awaited<ReturnType<typeof createDatabase>>;
  let server: Awaited<ReturnType<typeof serve>>;
  let nginx: Awaited<ReturnType<typeof startNginx>>;
  let token: string;

  const json = async (url: string, init = {}) => JSON.parse(await (await nginx.fetch(url, init)).text());
  const publish = (lines: string[], query = "") =>
    nginx.fetch(`${DATASET}/releases?format=ntriples${query}`, {
      method: "POST",
      body: lines.join(""),
      headers: { authorization: `Bearer ${token}` },
    });
  async function get(url: string, headers = {}) {
    const response = await nginx.fetch(url, { headers });
    const body = Buffer.from(await response.arrayBuffer());
    return { status: response.status, cache: response.headers.get("x-cache"), headers: response.headers, body };
  }

  beforeAll(async () => {
    database = await createDatabase();
    const store = await database.open();
    ({ token } = await createToken(store.db, { datasets: ["set"], created: new Date() }));
    await store.close();
    server = await serve(database.env, unitOptions());
    nginx = await startNginx(server.url);
    // It is larger than nginx lets through by default.
    expect((await publish([...dump, "# padding\n".repeat(120_000)])).headers.get("location")).toBe(
      `${DATASET}/releases/1`,
    );
  });
  afterAll(async () => {
    await nginx.stop();
    await server.stop();
    await database.drop();
  });

  test("links, pages, signing in and discovery work under the path", async () => {
    expect((await json(`${DATASET}/history`)).first.id).toBe(PAGE);
    expect((await get(ROOT)).headers.get("location")).toMatch(/\/changes\/$/);
    const html = String((await get(`${ROOT}/`, { accept: "text/html" })).body);
    const links = new Set(Array.from(html.matchAll(/(?:href|src)="(\/[^"]*)"/g), ([, path]) => path));
    expect(links.size).toBeGreaterThan(4);
    for (const path of links)
      expect([path, (await get(SITE + path, { accept: "text/html" })).status]).toEqual([path, 200]);

    const form = { method: "POST", body: new URLSearchParams({ token }), headers: { origin: SITE } };
    const cookie = (await nginx.fetch(`${ROOT}/publishing`, form)).headers.get("set-cookie");
    expect(cookie).toMatch(/Path=\/changes;.*Secure/);
    expect(String((await get(`${SITE}/robots.txt`)).body)).toContain(`Sitemap: ${ROOT}/sitemap.xml`);
    for (const name of ["void", "resourcesync"]) expect((await get(`${SITE}/.well-known/${name}`)).status).toBe(200);
    expect([(await get(`${ROOT}/health`)).status, (await get(`${ROOT}/metrics`)).status]).toEqual([200, 404]);
  });

  test("what changes is never served stale: a poller gets 304 until a release, and a listener gets it live", async () => {
    const [entry, last] = [`${DATASET}/history`, `${DATASET}/history/pages/3`];
    const seen = { "if-none-match": (await get(entry)).headers.get("etag")! };
    expect((await get(entry, seen)).status).toBe(304);
    expect((await json(last)).orderedItems).toHaveLength(50);
    const events = await nginx.fetch(`${DATASET}/events`);
    await publish(['<urn:x:new> <urn:x:p> "new" .\n'], "&partial=true");
    let text = "";
    for await (const chunk of events.body!) if ((text += Buffer.from(chunk)).includes("urn:x:new")) break;
    expect(text).toContain("id: set:251:");
    expect((await get(entry, seen)).status).toBe(200);
    expect((await json(last)).orderedItems).toHaveLength(51);
  });

  test("neither one reader's 304 nor a browser's page is given to another reader", async () => {
    const page = `${DATASET}/history/pages/2`;
    const etag = (await fetch(server.url + page.slice(SITE.length))).headers.get("etag")!;
    expect((await get(page, { "if-none-match": etag })).status).toBe(304);
    expect((await json(page)).orderedItems).toHaveLength(100);
    expect((await get(page, { accept: "text/html" })).headers.get("content-type")).toContain("text/html");
    expect((await json(page)).orderedItems).toHaveLength(100);
  });

  test("with the service stopped, the cache carries finished pages and baselines, and no list", async () => {
    const list = await json(`${ROOT}/watchlists?dataset=set&wanted=Tides`, { method: "POST" });
    expect((await get(list.manage)).status).toBe(200);
    const baseline = (await json(`${DATASET}/history`)).url;
    const finished = [PAGE, `${PAGE}?verbose=true`, `${DATASET}/activities/7/patch`, baseline];
    const first = await Promise.all(finished.map((url) => get(url)));
    expect(first.map(({ cache }) => cache)).toEqual(finished.map(() => "MISS"));
    await server.stop();

    for (const [index, url] of finished.entries())
      expect(await get(url)).toMatchObject({ status: 200, cache: "HIT", body: first[index]!.body });
    const file = first.at(-1)!.body;
    expect(String(gunzipSync(file)).split(/^/m).sort()).toEqual(dump.toSorted());
    expect(await get(baseline, { range: "bytes=100-" })).toMatchObject({ status: 206, body: file.subarray(100) });
    for (const url of [`${DATASET}/history`, list.manage]) expect((await get(url)).status).toBe(502);
    await get(`${ROOT}/health`);
    expect(nginx.logs()).toContain("/changes/datasets/set/history");
    expect(nginx.logs()).not.toContain(list.manage.split("/").at(-1));
  });
});
