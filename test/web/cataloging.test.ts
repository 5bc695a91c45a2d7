import { readFileSync } from "node:fs";
import { parse } from "csv-parse/sync";
import type { Page } from "playwright-core";
import { describe, expect, test, vi } from "vitest";
import { keepingMailer } from "../../src/subscriptions/delivery/mailer.js";
import { hasChromium, useBrowser, violationsOn } from "../support/browser.js";
import { answer, bibliographic, concept, makeList, replaced, send } from "../support/lists.js";
import { authority, toBinary } from "../support/marc.js";
import { PublishedFeed, redirect, turtle, usePublishers } from "../support/publishers.js";
import { EX, succeeded } from "../support/service.js";
import { isFullSize } from "../support/shared.js";

const MARKUP = `<img src=x onerror=alert(1)> & "quotes"`;
const HTML = { accept: "text/html" };

const mailer = keepingMailer(() => {});
const { web, service } = usePublishers({ mailer });

/** What a person does on a page. */
function handsOn(page: Page) {
  const control = (name: string | RegExp) =>
    page.getByRole("link", { name }).or(page.getByRole("button", { name })).first();
  return {
    control,
    follow: (name: string | RegExp) => Promise.all([page.waitForEvent("load"), control(name).click()]),
    text: () => page.locator("main").innerText(),
    cells: (column: number) => page.locator(`tbody td:nth-child(${column})`).allInnerTexts(),
    async download(name: string) {
      const [file] = await Promise.all([page.waitForEvent("download"), control(name).click()]);
      return readFileSync(await file.path());
    },
  };
}

function subject(number: number, heading: string, { status = "n", more = [] as string[] } = {}) {
  const fields = [`001sh8500000${number}`, "003DLC", `008${"850101i| anannbabn".padEnd(40)}`, `150  $a${heading}`];
  return toBinary(authority([...fields, ...more], { status }));
}

const EXPORT = {
  name: "catalog.mrc",
  mimeType: "application/octet-stream",
  buffer: Buffer.concat([
    toBinary(bibliographic("b1", ["650 0$aCookery$zFrance.", "650 0$aCats."])),
    toBinary(bibliographic("b2", ["650 0$aWeather prophets.", "650 0$aUnicorns."])),
  ]),
};

describe.skipIf(!hasChromium)("in Chromium", () => {
  const open = useBrowser();

  test.each(isFullSize ? [true, false] : [true])(
    "a cataloger's journey, with JavaScript %s",
    async (javaScriptEnabled) => {
      const name = `subjects-${javaScriptEnabled}`;
      const [dataset, address] = [service.dataset(name), `${name}@example.org`];
      const publish = (...records: Buffer[]) =>
        dataset.publish(Buffer.concat(records), { format: "marc", partial: true });
      const mercury = [4, 5].map((number) => subject(number, `Mercury (${number})`, { more: ["450  $aMercury"] }));
      await publish(subject(1, "Cookery"), subject(2, "Cats"), subject(3, "Weather prophets"), ...mercury);
      await publish(subject(1, "Cooking"), subject(3, "Weather prophets", { status: "d" }));

      const page = await open({ javaScriptEnabled });
      const { control, follow, text, cells, download } = handsOn(page);
      const referers = new Set<string>();
      page.on("request", (request) => referers.add(request.headers().referer ?? ""));
      const audit = async () => javaScriptEnabled && expect(await violationsOn(page), page.url()).toEqual([]);
      const mail = (words: string) =>
        vi.waitUntil(() => mailer.kept!.find(({ to, subject }) => to === address && subject.includes(words)), 60_000);

      await page.goto(service.url);
      await follow("Watch lists");
      await page.getByLabel(name).check();
      await page.getByLabel("Paste headings").fill(`Mercury\n${MARKUP}`);
      await page.getByLabel(/^Title/).fill(MARKUP);
      await page.getByText("More options").click();
      await page.getByLabel("Record numbers").fill("nonsense");
      await page.getByLabel("Or choose files").setInputFiles(EXPORT);
      await control("Make the list").click();
      expect(await page.getByRole("alert").innerText()).toMatch(/^“Record numbers”: “nonsense” is no MARC field/);
      expect(await page.getByLabel("Paste headings").inputValue()).toBe(`Mercury\n${MARKUP}`);
      await audit();
      await page.getByLabel("Record numbers").clear();
      if (!javaScriptEnabled) await page.getByLabel("Or choose files").setInputFiles(EXPORT);
      await follow("Make the list");

      expect(await page.locator("h1").innerText()).toBe(MARKUP);
      expect(await text()).toContain("6 entries: 3 matched (2 out of date already), 1 ambiguous, 2 not found.");
      const manage = await page.locator(".notice code").innerText();
      await audit();
      await follow("Not found (2)");
      expect((await cells(1)).join()).toContain(MARKUP);
      await follow("Ambiguous (1)");
      await audit();
      await follow("Watch this one");
      expect(await text()).toMatch(/Watched \(4\).*Ambiguous \(0\)/s);

      await follow("Notifications");
      await page.getByLabel("Mail address").fill("nobody");
      await page.getByLabel("How often").selectOption("At once");
      await follow("Send me the confirmation");
      expect(await page.getByRole("alert").innerText()).toContain("one mail address");
      expect(await page.getByLabel("Mail address").inputValue()).toBe("nobody");
      await page.getByLabel("Mail address").fill(address);
      await follow("Send me the confirmation");
      await audit();
      await mail("Confirm");
      await follow("Open the demo’s mailbox");
      await audit();
      await follow(/\/confirm\//);
      await audit();
      await follow("Confirm");
      await follow("See what has changed");
      expect(await text()).toContain("Read-only watch list");

      await page.goto(manage);
      await audit();
      await follow("Wanted headings");
      await page.getByLabel("Heading or identifier").fill("cats");
      await follow("Ask for it");
      expect(await page.getByRole("alert").innerText()).toContain("exists already");
      await page.getByLabel("Heading or identifier").fill("Oat milk");
      await follow("Ask for it");
      expect(await page.locator(".list .term").allInnerTexts()).toEqual(["Oat milk"]);
      await audit();

      await follow("Corrected records");
      await page.getByLabel("Your records").setInputFiles(EXPORT);
      const corrected = toBinary(bibliographic("b1", ["650 0$aCooking$zFrance.", "650 0$aCats."]));
      expect(await download("Download the corrected records")).toEqual(corrected);
      expect(String(await download("Download what needs a person"))).toMatch(/b2,.*Weather prophets/);
      await audit();

      await follow(/^Report/);
      expect(await page.locator("h2").allInnerTexts()).toEqual(["Needs a person (1)", "Safe to apply (2)"]);
      expect(await cells(1)).toEqual(["Weather prophets", "Cookery", "Mercury"]);
      expect(await cells(4)).toEqual(["b2", "b1", ""]);
      await audit();

      // The page stays open while the publisher goes on.
      await publish(subject(2, "Felines"), subject(6, "Oat milk"));
      const rows: Record<string, string>[] = parse(await download("CSV"), { bom: true, columns: true });
      expect(rows.map((row) => row["Old heading"])).toEqual(["Cookery", "Mercury", "Weather prophets"]);
      expect(String(await download("Download the spreadsheet"))).toContain("xl/workbook.xml");
      expect(String(await download("Authority records"))).toContain("\x1faCooking");
      await follow("Mark all 3 as done");
      expect(await cells(2)).toEqual(["Oat milk", "Felines"]);
      await follow("Undo");
      expect(await cells(1)).toHaveLength(5);
      await follow("Mark all 5 as done");
      expect(await text()).toContain("There is nothing to do.");
      await audit();

      await mail("2 changes");
      await page.goto(`${service.url}/mail`);
      await follow(/\/report\?/);
      expect(await cells(2)).toEqual(["Oat milk", "Felines"]);
      expect(await text()).toContain("read-only address");
      expect(await page.content()).not.toContain(manage.split("/").at(-1));
      await page.goBack();
      await follow(/\/unsubscribe\//);
      await follow("Unsubscribe");
      expect(await answer(fetch(`${manage}/subscriptions`))).toEqual({ subscriptions: [] });

      await page.goto(manage);
      await page.getByLabel("Delete this list").check();
      await follow("Delete");
      expect((await fetch(manage)).status).toBe(404);
      expect([...referers].filter((referer) => referer && referer !== `${service.url}/`)).toEqual([]);
    },
  );

  test("an open preset fetches the headings of the lists that choose it, and of no others", async () => {
    const base = "id.loc.gov/authorities/subjects/";
    new PublishedFeed(web.pages, "Library of Congress", `https://${base}activitystreams/feed`);
    const crawl = { hasAsked: false, mayGoOn: false };
    for (const [index, label] of ["Bees", "Wasps"].entries()) {
      const id = `${base}sh8500000${index}`;
      web.pages.set(`https://${id}.rdf`, turtle(`<http://${id}> skos:prefLabel "${label}" .`));
      web.pages.set(`https://${base}label/${label}`, async () => {
        crawl.hasAsked = true;
        await vi.waitUntil(() => crawl.mayGoOn, 60_000);
        return redirect(302, `https://${id}`);
      });
    }
    await succeeded(send("POST", `${service.url}/watchlists`, "Private matters"));
    await succeeded(service.dataset("lcsh").write("PUT", "/harvest", `{"source": "lc-subjects", "open": true}`));

    const page = await open({ javaScriptEnabled: false });
    const { follow, text, cells } = handsOn(page);
    await page.goto(`${service.url}/watchlists`);
    await page.getByLabel("Your headings are fetched from id.loc.gov").check();
    await page.getByLabel("Paste headings").fill("Bees");
    await follow("Make the list");
    expect(await text()).toContain("Your headings are being fetched");
    // What is added during a crawl does not wait for tomorrow's.
    await vi.waitUntil(() => crawl.hasAsked, 60_000);
    await page.getByLabel("Paste headings").fill("Wasps");
    await follow("Update the list");
    crawl.mayGoOn = true;
    const isFetched = async () => (await service.dataset("lcsh").walk()).length === 2;
    await vi.waitUntil(isFetched, { timeout: 60_000, interval: 200 });
    await follow(/^Headings/);
    expect(await cells(1)).toEqual(["Bees", "Wasps"]);
    expect(web.asked().join()).not.toContain("Private");
  });
});

describe("the pages of a list", () => {
  const read = (url: string | URL) => succeeded(fetch(url, { headers: HTML }));
  const post = (url: string, fields: Record<string, string>, origin = service.url) =>
    fetch(url, { method: "POST", body: new URLSearchParams(fields), headers: { ...HTML, origin }, redirect: "manual" });

  async function pagesFrom(start: string) {
    const pages = [];
    for (let url: URL | undefined = new URL(start); url;) {
      pages.push(await read(url));
      const next: string | undefined = /rel="next" href="([^"]*)"/.exec(pages.at(-1)!)?.[1].replaceAll("&amp;", "&");
      url = next ? new URL(next, url) : undefined;
    }
    return pages;
  }

  test("long lists and reports are paged, with each row once", async () => {
    const [dataset, numbers] = [service.dataset(), Array.from({ length: 120 }, (_, index) => index)];
    await dataset.publish(numbers.map((n) => concept(`c${n}`, `Old${n}`)).join(""));
    const list = await makeList(dataset, numbers.flatMap((n) => [`${EX}c${n}`, `${EX}none${n}`]).join("\n"));
    await dataset.publish(
      numbers.map((n) => (n === 99 ? replaced("c99", "Old99") : concept(`c${n}`, `New${n}`))).join(""),
    );
    const expected = { "/report": />Old\d+/g, "/entries": />(New\d+|Old99)/g, "/entries?show=missing": /none\d+</g };
    for (const [path, pattern] of Object.entries(expected)) {
      const pages = await pagesFrom(list.read + path);
      const found = pages.join().match(pattern)!;
      expect([pages.length, found.length, new Set(found).size]).toEqual([3, 120, 120]);
      if (path === "/report") expect(found[0]).toBe(">Old99");
    }
  });

  test("marking a report as done passes over no later entry, whoever has fetched a report since", async () => {
    const dataset = service.dataset();
    await dataset.publish(concept("a", "Cookery") + concept("b", "Cats"));
    await dataset.publish(concept("a", "Cooking") + concept("b", "Felines"));
    const list = await makeList(dataset, "Cookery");
    const { until, revision } = await list.get("/report");
    await succeeded(send("POST", `${list.manage}/entries`, "Cats"));
    await succeeded(fetch(`${list.read}/report.csv`));
    expect(await list.lines({ until, revision })).toEqual(["Renamed: Cookery > Cooking (safe)"]);
    await list.done({ until, revision });
    expect(await list.lines()).toEqual(["Renamed: Cats > Felines (safe)"]);

    // A window that was left open takes nothing back, and its links still answer.
    await dataset.publish(concept("a", "Cuisine") + concept("b", "Felines"));
    await list.lines();
    await list.done();
    expect((await post(`${list.manage}/done`, { until, revision })).status).toBe(303);
    expect([await list.lines(), await list.lines({ until, revision })]).toEqual([[], []]);
  });

  test("a renaming keeps its date when a translation or a note comes later", async () => {
    const dataset = service.dataset();
    await dataset.publish(concept("a", "Cookery"), { date: "2024-01-01" });
    await dataset.publish(concept("a", "Cooking"), { date: "2024-09-16" });
    await dataset.publish(concept("a", "Cooking", `skos:prefLabel "Cuisine"@fr`), { date: "2025-01-01" });
    await dataset.publish(concept("a", "Cooking", `skos:prefLabel "Cuisine"@fr; skos:note "x"`), {
      date: "2025-02-02",
    });
    const list = await makeList(dataset, "Cookery");
    for (const query of ["", "?since=2024-02-01", "?since=2024-02-01&all=true"])
      expect((await read(`${list.read}/report${query}`)).match(/datetime="[\d-]+/g)).toEqual([`datetime="2024-09-16`]);
  });

  test("choosing a candidate ends the watch on the others, unless another entry may mean them", async () => {
    const dataset = service.dataset();
    const publish = (end: string) =>
      dataset.publish(
        concept("a", `Planet${end}`, `skos:altLabel "Mercury"`) +
          concept("b", `Metal${end}`, `skos:altLabel "Mercury", "Hg"`) +
          concept("c", `Unit${end}`, `skos:altLabel "Hg"`),
      );
    await publish("");
    const list = await makeList(dataset, "Record,Heading\nb1,Mercury\nb2,Hg");
    const [, entry] = />Mercury<.*?name="entry" value="(\w+)"/s.exec(
      await read(`${list.manage}/entries?show=ambiguous`),
    )!;
    expect((await post(`${list.manage}/choice`, { entry, iri: `${EX}c` })).status).toBe(409);
    await post(`${list.manage}/choice`, { entry, iri: `${EX}a` });
    await publish("s");
    expect(await list.lines()).toEqual([
      "Renamed: Mercury > Planets (safe) b1",
      "Renamed: Metal > Metals (review) b2",
      "Renamed: Unit > Units (review) b2",
    ]);
  });

  test("no other site and no read-only address changes a list, and no cache keeps its pages", async () => {
    const dataset = service.dataset();
    await dataset.publish(concept("a", "Cookery"));
    const list = await makeList(dataset, "Cookery");
    const fields = { delete: "on", wanted: "Oat milk" };
    expect((await post(`${service.url}/watchlists`, fields, "https://other.example.net")).status).toBe(403);
    for (const path of ["", "/entries", "/choice", "/done", "/subscriptions", "/wanted"]) {
      expect((await post(list.manage + path, fields, "https://other.example.net")).status).toBe(403);
      expect((await post(list.read + path, fields)).status).toBe(403);
    }
    for (const path of ["", "/report", "/entries", "/subscriptions", "/wanted", "/records"]) {
      const { status, headers } = await fetch(list.manage + path, { headers: HTML });
      expect([status, headers.get("cache-control"), headers.get("x-robots-tag")]).toEqual([200, "no-store", "noindex"]);
    }
    const refused = await fetch(`${list.read}/report?since=soon`, { headers: HTML });
    expect([refused.status, await refused.text()]).toEqual([400, expect.stringContaining(`value="soon"`)]);
  });
});
