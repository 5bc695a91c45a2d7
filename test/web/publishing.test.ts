import { gzipSync } from "node:zlib";
import type { Page } from "playwright-core";
import { describe, expect, test, vi } from "vitest";
import { limits } from "../../src/base/limits.js";
import { listen as serve } from "../../src/http/server.js";
import type { ServiceParts } from "../../src/http/service.js";
import { createOutbound } from "../../src/net/client.js";
import { uploadParts } from "../../src/store/schema/previews.js";
import { createToken, revokeToken } from "../../src/store/tokens.js";
import { listen } from "../net/listener.js";
import { hasChromium, useBrowser, violationsOn } from "../support/browser.js";
import { EX, PREFIXES, succeeded, useService } from "../support/service.js";
import { isFullSize } from "../support/shared.js";

const MARKUP = "<img src=x onerror=alert(1)> & more";
const concept = (id: string, heading: string, more = "") =>
  `:${id} a skos:Concept ; skos:prefLabel "${heading}"@en ${more} .\n`;
const described = (series: string) =>
  concept(`${series}1`, "Butter", '; skos:scopeNote "Churned until the fat separates"@en') +
  concept(`${series}2`, "Cheese", '; skos:scopeNote "Curds that are pressed and ripened"@en') +
  concept(`${series}3`, "Cream");
const STAYING = concept("milk", "Milk") + concept("cow", "Cow milk") + concept("odd", MARKUP, "; skos:related :cow");
const OLD = STAYING + described("a");
const NEW = STAYING + described("b") + concept("b4", "Cream");

const outbound = createOutbound({ allowAddresses: ["127.0.0.1"] });
const service = useService({ outbound, manners: { rate: 1000, backoff: 1, retries: 0 } });
const tokenFor = (name: string) =>
  createToken(service.store.db, { label: MARKUP, datasets: [name], created: new Date() });

describe.skipIf(!hasChromium)("in Chromium", () => {
  const open = useBrowser();
  const press = (page: Page, name: string | RegExp) => page.getByRole("button", { name }).first().click();
  const follow = (page: Page, name: string | RegExp) => page.getByRole("link", { name, exact: true }).first().click();
  const sees = (page: Page, text: string | RegExp) => page.getByText(text).first().waitFor();

  async function signIn(page: Page, name: string) {
    await page.goto(`${service.url}/publishing/${name}`);
    await page.getByLabel("Token").fill(` ${(await tokenFor(name)).token} `);
    await press(page, "Sign in");
    await sees(page, "Upload a dump");
  }

  async function upload(page: Page, name: string, turtle: string) {
    const buffer = gzipSync(PREFIXES + turtle);
    await page.locator("[name=file]").setInputFiles({ name, buffer, mimeType: "application/gzip" });
    await press(page, "Upload and preview");
  }

  test.each(isFullSize ? [true, false] : [false])(
    "a publisher's journey, with JavaScript: %s",
    async (javaScriptEnabled) => {
      const [page, name] = [await open({ javaScriptEnabled }), `dairy-${javaScriptEnabled}`];
      const dataset = service.dataset(name);
      const reaches = async (text: string | RegExp) => {
        await sees(page, text);
        if (javaScriptEnabled) expect(await violationsOn(page), page.url()).toEqual([]);
      };
      const desk = (path = "") => page.goto(`${service.url}/publishing/${name}${path}`);
      await page.goto(service.url);
      await follow(page, "Publish");
      await page.getByLabel("Token").fill("wrong");
      await press(page, "Sign in");
      await reaches("The token is unknown");
      await signIn(page, name);
      await follow(page, "Publish");
      await reaches(MARKUP);
      await follow(page, name);

      await page.getByLabel("Message").fill(MARKUP);
      await upload(page, "broken.ttl.gz", ":a :b");
      await reaches(/broken.ttl.gz.*line/);
      expect(await page.getByLabel("Message").inputValue()).toBe(MARKUP);
      await upload(page, `${MARKUP}.ttl.gz`, OLD);
      await sees(page, `${MARKUP}.ttl.gz`);
      expect((await dataset.fetch("")).status).toBe(404);
      await reaches("Cow milk New");
      await press(page, "Publish 6 changes");
      await sees(page, "Release 1");
      expect(await page.locator(".lead").innerText()).toBe(MARKUP);

      await desk();
      await upload(page, "new.ttl.gz", NEW);
      await reaches(/2, with none rejected.*1, with none accepted/);
      await page.getByRole("group", { name: "Cheese" }).getByRole("checkbox").uncheck();
      await page.getByLabel(`${EX}b4`).check();
      await press(page, "Publish 7 changes");
      await sees(page, /2, with 1 rejected.*1, with 1 accepted/);
      await follow(page, "Move (2)");
      await reaches(`to ${EX}b4`);
      await dataset.edit({ op: "notice", iri: `${EX}milk` });
      await press(page, "Publish 7 changes");
      await reaches("Another release has been published since this preview was made. Nothing was published.");
      await press(page, "Preview again");
      await press(page, "Publish 7 changes");
      await sees(page, "Release 3");
      const retired = await dataset.walk("/history", { type: "Move,Delete" });
      expect(
        retired.map(({ type, object, target, inferred }) => [type, object.id, target?.id, inferred]).sort(),
      ).toEqual([
        ["Delete", `${EX}a2`, undefined, undefined],
        ["Move", `${EX}a1`, `${EX}b1`, true],
        ["Move", `${EX}a3`, `${EX}b4`, undefined],
      ]);

      await desk("/retire");
      await page.getByLabel("Entity").fill("cow milk");
      await page.getByRole("radio", { name: /^Merge/ }).check();
      await page.getByLabel("Successors").fill("Cream");
      await page.getByLabel("Point the dataset").check();
      await press(page, "Preview");
      await sees(page, `“Cream” names 2 entities. Give the IRI of one: ${EX}b`);
      await page.getByLabel("Successors").fill("Milk");
      await press(page, "Preview");
      await reaches("Cow milk into Milk");
      await press(page, "Publish 2 changes");
      await sees(page, "Cow milk was merged into Milk");

      await desk("/settings");
      await page.getByLabel("Title").fill("Dairy");
      await page.getByLabel("Licence").fill("free");
      await press(page, "Save");
      await reaches("Licence: must be an absolute IRI.");
      await page.getByLabel("Licence").fill(`${EX}licence`);
      await press(page, "Save");
      await sees(page, "The settings are saved.");
      expect((await dataset.json()).settings).toMatchObject({ title: "Dairy", license: `${EX}licence` });

      const site = await listen(({ url }, response) =>
        url === "/dump.ttl" ? response.end(PREFIXES + NEW + concept("whey", "Whey")) : response.writeHead(404).end(),
      );
      const order = JSON.stringify({ channel: "webhook", address: `${site.url}secret-hook` });
      await succeeded(dataset.write("POST", "/subscriptions", order));
      await follow(page, "Crawl");
      await page.getByRole("textbox", { name: /^Source/ }).fill(`${site.url}dump.ttl`);
      await page.getByLabel("How often").fill("weekly");
      await press(page, "Check the source");
      await sees(page, "repeats the crawl every 7 days");
      await press(page, "Save and crawl");
      await sees(page, "Stop crawling");
      await vi.waitUntil(async () => (await dataset.json("/crawls")).points[0]?.ended, 60_000);
      await page.reload();
      await reaches(/Done Crawl 1.*3 changes/);
      await press(page, "Stop crawling");
      await sees(page, "Crawling has been stopped.");

      const list = JSON.stringify({ wanted: ["Ghee"], datasets: [name] });
      const headers = { "content-type": "application/json" };
      await succeeded(fetch(`${service.url}/watchlists`, { method: "POST", body: list, headers }));
      const failing = async () => (await dataset.write("GET", "/subscriptions", undefined, { failing: true })).json();
      await vi.waitUntil(async () => (await failing()).subscriptions.length, 60_000);
      await follow(page, "Subscribers");
      await reaches("Ghee");
      expect(await page.locator("main").innerText()).toMatch(/Webhook to http:\/\/127.0.0.1:\d+\s.*404/s);
      expect(await page.content()).not.toContain("secret-hook");
      await press(page, "End subscription");
      await sees(page, "No delivery is failing.");

      await press(page, "Sign out");
      await sees(page, "Sign in to publish");
      expect(await page.context().cookies()).toEqual([]);
    },
  );
});

/** A signed-in client without a browser. */
async function deskFor(name: string) {
  const { id, token } = await tokenFor(name);
  const headers = { accept: "text/html", "sec-fetch-site": "same-origin", cookie: "" };
  const request = (url: string, body?: URLSearchParams | FormData, more = {}) =>
    fetch(new URL(url, service.url), {
      method: body && "POST",
      body,
      headers: { ...headers, ...more },
      redirect: "manual",
    });
  const post = (url: string, fields: Record<string, string>, more = {}) =>
    request(url, new URLSearchParams(fields), more);
  const signedIn = await post("/publishing", { token, next: "//elsewhere.example/" });
  headers.cookie = signedIn.headers.get("set-cookie")!.replace(/;.*/, "");
  const path = `/publishing/${name}`;
  const seenIn = async (response: Response) => /name="seen" value="(\w+)"/.exec(await response.text())![1]!;
  const send = (files: [field: string, name: string, text: string][], message = "") => {
    const form = new FormData();
    for (const [field, name, text] of files) form.append(field, new Blob([text]), name);
    form.append("message", message);
    return request(path, form);
  };
  const preview = async (...files: Parameters<typeof send>[0]) => {
    const url = (await send(files)).headers.get("location")!;
    return { url, fields: { do: "publish", seen: await seenIn(await request(url)) } };
  };
  return { id, path, signedIn, headers, request, post, send, preview, seenIn, dataset: service.dataset(name) };
}

const dump = (turtle: string): [string, string, string] => ["file", "dump.ttl", PREFIXES + turtle];

async function refused(request: Promise<Response>, status: number, ...texts: string[]) {
  const response = await request;
  const page = await response.text();
  for (const text of texts) expect(page).toContain(text);
  expect(response.status).toBe(status);
}

async function withServer(parts: Partial<ServiceParts>, use: (url: string) => Promise<void>) {
  const report = (error: unknown) => service.failures.push(error);
  const server = await serve(
    { store: service.store, clock: () => new Date(), report, outbound, ...parts },
    "127.0.0.1",
    0,
  );
  await use(server.baseUrl).finally(server.close);
}

test("a sign-in serves the pages of its datasets alone, and ends with its token or its time", async () => {
  const { id, path, signedIn, headers, request, post, dataset } = await deskFor("own");
  expect(signedIn.headers.get("set-cookie")).toMatch(/HttpOnly; SameSite=Lax/);
  expect(signedIn.headers.get("location")).toBe("/publishing");
  expect((await request(path)).headers.get("cache-control")).toBe("no-store");
  await refused(request("/publishing/other/settings"), 403, "not for the dataset");
  await refused(dataset.fetch("", {}, { method: "PUT", body: "{}", headers }), 401);
  const foreign = { "sec-fetch-site": "cross-site", origin: "https://elsewhere.example" };
  await refused(post(`${path}/settings`, { title: "x" }, foreign), 403, "was not sent from a page of");
  await withServer({ readOnly: true }, (url) => refused(post(`${url}${path}/settings`, {}), 403, "read-only"));
  const clock = () => new Date(Date.now() + limits.signInHours * 3_600_000);
  await withServer({ clock, readOnly: true }, (url) => refused(request(url + path), 200, "Sign in to publish"));
  await revokeToken(service.store.db, id, new Date());
  await refused(post(`${path}/settings`, {}), 403, "You are not signed in");
});

test("no field has two controls, of which one would overrule the other", async () => {
  const { path, request } = await deskFor("controls");
  for (const tab of ["", "/crawl", "/settings"]) {
    const page = await succeeded(request(path + tab));
    const names = [...page.matchAll(/<(?:input|select|textarea) [^>]*name="([^"]+)"/g)].map(([, name]) => name);
    expect(names.length).toBeGreaterThan(5);
    expect(names).toEqual([...new Set(names)]);
  }
});

test("a preview nests blank nodes, with the parts of them that stay", async () => {
  const { request, preview, post } = await deskFor("nested");
  const record = (word: string) => dump(`:a :source [ :note "Seen ${word} 1900" ; :in [ :title "Almanac" ] ] .`);
  const first = await preview(record("before"));
  await refused(request(first.url), 200, "Seen before 1900", "Almanac");
  await refused(post(first.url, first.fields), 303);
  const second = await preview(record("after"));
  await refused(request(second.url), 200, "<del>before</del>", "<ins>after</ins>", "Almanac");
});

test("any server publishes a preview, once, and with its table of successors", async () => {
  const { post, preview, dataset } = await deskFor("once");
  await dataset.publish(STAYING);
  const { url, fields } = await preview(dump(concept("milk", "Milk")), [
    "successors",
    "t.csv",
    "old,new\r\ncow,milk\r\n",
  ]);
  await withServer({}, async (other) => void (await post(other + url, fields)));
  expect((await post(url, fields)).headers.get("location")).toBe("/datasets/once/releases/2");
  expect((await dataset.json("/releases/2")).counts.activities).toEqual({ Merge: 1, Delete: 1 });
});

test("a preview is not published once the settings, or a context that it needs, have changed", async () => {
  const { post, preview, dataset } = await deskFor("stale");
  let term = `${EX}first`;
  const site = await listen((_, response) => response.end(JSON.stringify({ "@context": { name: term } })));
  const document = JSON.stringify({ "@context": site.url, "@id": `${EX}a`, name: "A" });
  const { url, fields } = await preview(["file", "a.jsonld", document]);
  term = `${EX}second`;
  await refused(post(url, fields), 409, "no longer gives what was previewed");
  await refused(dataset.fetch(""), 404);
  await refused(post(url, { ...fields, seen: "older" }), 409, "changed in another window");
  await dataset.configure({ language: "de" });
  await refused(post(url, fields), 409, "The settings have changed");
  expect((await dataset.json()).head).toBe(0);
});

test("a dump that removes much is published only when that is confirmed", async () => {
  const { post, preview, dataset } = await deskFor("shrinking");
  await dataset.publish(Array.from({ length: 60 }, (_, index) => concept(`c${index}`, `C ${index}`)).join(""));
  const { url, fields } = await preview(dump(concept("c0", "C 0")));
  await refused(post(url, fields), 422, "Unusually much would be removed");
  await post(url, { ...fields, shrink: "on" });
  expect((await dataset.json()).entities).toBe(1);
});

test("a refused form of retirement or settings publishes nothing, and keeps what was typed", async () => {
  const { path, request, post, seenIn, dataset } = await deskFor("forms");
  await dataset.configure({
    marc: { withhold: ["670"] },
    predicates: { successors: [`${EX}next`] },
    detectMoves: false,
  });
  await dataset.publish(OLD);
  for (const [entity, op, targets, type] of [
    ["Cream", "split", "Butter\r\n\r\na2\r\n", "Split"],
    [`${EX}cow`, "move", `${EX}cow2`, "Move"],
    ["odd", "deprecate", "", "Deprecate"],
  ] as const) {
    const fields = { entity, op, targets };
    const seen = await seenIn(await post(`${path}/retire`, fields));
    await refused(post(`${path}/retire`, { ...fields, seen, reason: "Unseen" }), 409, 'value="Unseen"');
    await refused(post(`${path}/retire`, { ...fields, seen }), 303);
    expect(await dataset.walk("/history", { type })).toHaveLength(1);
  }

  const { settings } = await dataset.json();
  const seen = await seenIn(await request(`${path}/settings`));
  await dataset.configure({ ...settings, withhold: [`${EX}private`] });
  await refused(post(`${path}/settings`, { seen, title: "Mine" }), 409, 'value="Mine"');
  expect((await dataset.json()).settings.withhold).toEqual([`${EX}private`]);
});

test("waiting uploads are bounded, and expire with their files", async () => {
  const { request, send, preview } = await deskFor("waiting");
  await refused(send([["file", "empty.nt", ""]]), 422, "This dump is empty, and a first release");
  const { url } = await preview(dump(`${OLD} # ${"padding ".repeat(300_000)}`));
  for (let count = 1; count < limits.waitingUploads; count++) await preview(dump(OLD));
  await refused(send([dump(`# ${"padding ".repeat(100_000)}`)], "Kept"), 409, "are waiting already", 'value="Kept"');
  await withServer({ clock: () => new Date(Date.now() + limits.uploadHours * 3_600_000) }, async () => {
    await vi.waitUntil(async () => (await service.store.db.$count(uploadParts)) === 0, 60_000);
  });
  await refused(request(url), 404, "waits no longer");
});
