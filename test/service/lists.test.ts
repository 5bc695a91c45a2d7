import { parse } from "csv-parse/sync";
import * as fc from "fast-check";
import { readSheet } from "read-excel-file/node";
import { describe, expect, test } from "vitest";
import { listen } from "../../src/http/server.js";
import type { ServiceParts } from "../../src/http/service.js";
import { createOutbound } from "../../src/net/client.js";
import { answer, concept, makeList, refusal, replaced, send } from "../support/lists.js";
import { EX, OWNER, succeeded, useService } from "../support/service.js";
import { isInstalled, run } from "../support/tools.js";

const service = useService();
const PART = { partial: true };
const iris = (...ids: string[]) => ids.map((id) => EX + id).join("\n");

async function datasetOf(...headings: string[]) {
  const dataset = service.dataset();
  await dataset.publish(headings.map((heading) => concept(heading.toLowerCase(), heading)).join(""), {
    date: "2020-01-01",
  });
  return dataset;
}

describe("a report", () => {
  test("gives the net change of each watched heading, and says which need a person", async () => {
    const dataset = await datasetOf("A", "B", "C", "D", "E", "F", "G", "H", "I", "X", "Y");
    const entries = [..."abcdefghi"].map((id) => ({ entry: EX + id, records: [`r${id}`] }));
    const list = await makeList(dataset, { entries });
    await dataset.publish(
      concept("a", "A1") + concept("b", "B1") + concept("x", "X1") + concept("c", "C", 'skos:note "n"'),
      PART,
    );
    await dataset.publish(
      concept("a", "A2") + concept("b", "B") + replaced("d", "D", "x") + replaced("e", "E", "x", "y"),
      PART,
    );
    await dataset.publish(
      replaced("f", "F") + replaced("g", "G", "new") + concept("new", "G") + concept("x", "X2"),
      PART,
    );
    await dataset.publish(concept("h", "H", "dct:isReplacedBy :x, :y"), PART);
    await succeeded(dataset.write("DELETE", "/entity", undefined, { iri: `${EX}i` }));

    expect(await list.lines()).toEqual([
      "Renamed: A > A2 (safe) ra",
      "Merged: D > X2 (safe) rd",
      "Split: E >  (review) re",
      "Deprecated: F >  (review) rf",
      "Moved: G > G (safe) rg",
      "Partly split: H > H (review) rh",
      "Deleted: I >  (review) ri",
    ]);
    expect(await list.lines({ all: true })).toContain("Updated: C > C (none) rc");
    expect((await list.lines({ all: true })).join()).not.toContain("B");
    const split = (await list.get("/report")).rows[2];
    expect(split.successors).toEqual([
      { iri: `${EX}x`, heading: "X2" },
      { iri: `${EX}y`, heading: "Y" },
    ]);
  });

  test("covers a period, and follows a heading to its successors", async () => {
    const dataset = await datasetOf("A", "B", "C");
    await dataset.publish(replaced("a", "A", "b"), { ...PART, date: "2021-01-01" });
    await dataset.publish(concept("b", "B1"), { ...PART, date: "2022-01-01" });
    const list = await makeList(dataset, { entries: [{ entry: `${EX}a`, records: ["7"] }] });
    expect(list.result.counts).toMatchObject({ matched: 1, outdated: 1 });
    expect(await list.lines()).toEqual(["Merged: A > B1 (safe) 7"]);
    expect(await list.lines({ since: "2021-01-01", until: "2021-12-31" })).toEqual(["Merged: A > B (safe) 7"]);
    expect(await list.lines({ since: "2021-06-01" })).toEqual(["Renamed: B > B1 (safe) 7"]);
    await list.done();
    await dataset.publish(replaced("b", "B1", "c"), PART);
    await list.lines();
    await list.done();
    await dataset.publish(concept("c", "C1"), PART);
    expect((await list.get("/report")).rows).toMatchObject([
      { newHeading: "C1", listedAs: [`${EX}a`], records: ["7"] },
    ]);
    expect(await refusal(fetch(`${list.read}/report?since=2021`), 400)).toContain("2021-01-01");
    expect(await refusal(fetch(`${list.read}/report?since=2023-01-01&until=2020-06-01`), 400)).toContain("later");
  });

  test("is marked as done only as far as it went", async () => {
    const dataset = await datasetOf("A", "B");
    const list = await makeList(dataset, iris("a", "b"));
    await dataset.publish(concept("a", "A1"), PART);
    const { since } = await list.get("/report");
    await dataset.publish(concept("b", "B1"), PART);
    await succeeded(fetch(`${list.read}/report.csv`));
    await list.done();
    await list.done();
    expect(await list.lines()).toEqual(["Renamed: B > B1 (safe)"]);
    await list.done({ until: since });
    expect(await list.lines()).toHaveLength(2);
  });

  test("is marked as done without what the one who marks it has not seen", async () => {
    const dataset = await datasetOf("A", "B", "C");
    const list = await makeList(dataset, iris("a", "b"));
    await dataset.publish(concept("a", "A1") + concept("c", "C1"), PART);
    await list.lines({ since: "2020-06-01" });
    await dataset.publish(concept("b", "B1"), PART);
    await list.done();
    const { until, rows } = await list.get("/report");
    expect(rows).toMatchObject([{ newHeading: "B1" }]);

    await answer(send("POST", `${list.manage}/entries`, "C"));
    await dataset.publish(concept("a", "A2"), PART);
    await list.lines();
    await list.done({ until });
    expect(await list.lines()).toEqual(["Renamed: A1 > A2 (safe)", "Renamed: C > C1 (safe)"]);

    await list.done();
    expect(await list.lines()).toEqual([]);
    await dataset.publish(concept("b", "B2"), PART);
    await succeeded(fetch(`${list.read}/report`));
    await list.done();
    expect(await list.lines()).toEqual(["Renamed: B1 > B2 (safe)"]);
  });

  test("tells of a heading that is in use again, and of one in another language", async () => {
    const dataset = await datasetOf("A", "B", "C");
    await dataset.publish(replaced("a", "A", "c") + concept("b", "B", 'skos:prefLabel "Be"@fr'), PART);
    const list = await makeList(dataset, iris("a", "b", "c"));
    await list.done();
    await dataset.publish(
      concept("a", "A") + concept("b", "B", 'skos:prefLabel "Bé"@fr') + concept("c", "C", 'skos:prefLabel "Ce"@fr'),
      PART,
    );
    expect(await list.lines()).toEqual(["Restored: A > A (review)", "Renamed: Be > Bé (safe)"]);
  });

  test("opens in a spreadsheet with every cell as text", async () => {
    const dataset = await datasetOf("A");
    const records = Array.from({ length: 3000 }, (_, index) => `9913136979330${1000 + index}`);
    const list = await makeList(dataset, { entries: [{ entry: `${EX}a`, records }] });
    const heading = '=HYPERLINK("x"); Müller & <Söhne>\u0001';
    await dataset.publish(concept("a", heading), PART);

    const csv = Buffer.from(await (await fetch(`${list.read}/report.csv`)).arrayBuffer());
    expect([...csv.subarray(0, 3)]).toEqual([0xef, 0xbb, 0xbf]);
    const rows: Record<string, string>[] = parse(csv, { bom: true, columns: true });
    expect(rows.map((row) => row["New heading"])).toEqual([`'${heading}`, `'${heading}`]);
    expect(rows.flatMap((row) => row.Records!.split(" | "))).toEqual(records);

    const sheet = await readSheet(Buffer.from(await (await fetch(`${list.read}/report.xlsx`)).arrayBuffer()));
    expect(sheet[1]!.slice(0, 4)).toEqual(["A", heading.slice(0, -1), "Renamed", "Safe to apply"]);
    expect(await refusal(fetch(`${list.read}/report.mrc`), 404)).toContain("MARC");
  });

  test("agrees with the states at its ends, for any history", async () => {
    const step = fc.record({
      id: fc.constantFrom("a", "b", "c"),
      heading: fc.constantFrom("P", "Q", "R"),
      retired: fc.boolean(),
    });
    const property = fc.property(fc.array(step, { minLength: 2, maxLength: 6 }), fc.nat(), async (steps, cut) => {
      const dataset = service.dataset();
      const state = new Map(["a", "b", "c"].map((id) => [id, { id, heading: "P", retired: false }]));
      const publish = () =>
        dataset.publish(
          [...state.values()].map(({ id, heading, retired }) => (retired ? replaced : concept)(id, heading)).join(""),
          { allowShrink: true },
        );
      await publish();
      const list = await makeList(dataset, iris("a", "b"));
      let before = new Map(state);
      for (const [index, next] of steps.entries()) {
        if (index === cut % steps.length) [before] = [new Map(state), await list.done()];
        state.set(next.id, next);
        await publish();
      }
      const expected = ["a", "b"].flatMap((id) => {
        const [was, is] = [before.get(id)!, state.get(id)!];
        if (was.retired !== is.retired) return `${id} ${was.heading} ${is.retired ? "Deprecated" : "Restored"}`;
        return is.retired || was.heading === is.heading ? [] : `${id} ${was.heading} Renamed`;
      });
      const { rows } = await list.get("/report");
      expect(
        rows.map((row: never) => `${(row["iri"] as string).slice(-1)} ${row["oldHeading"]} ${row["change"]}`).sort(),
      ).toEqual(expected);
    });
    await fc.assert(property, { seed: 5, numRuns: 8 });
  });
});

describe("a list", () => {
  test("says what matched, what is ambiguous, what was not found and what is out of date", async () => {
    const dataset = service.dataset();
    await dataset.publish(
      concept("a", "Äpfel") +
        concept("b", "Mercury") +
        concept("c", "Mercury") +
        concept("d", "Cookery") +
        concept("e", "Cats", 'skos:altLabel "Felines"@en'),
    );
    await dataset.publish(concept("d", "Cooking"), PART);
    const list = await makeList(
      dataset,
      ["äpfel".normalize("NFD"), "Mercury", "Cookery--History", "Felines", "Apfel", "Cats"].join("\n"),
    );
    expect(list.result.counts).toMatchObject({ entries: 6, matched: 4, outdated: 2, ambiguous: 1, notFound: 1 });
    expect(list.result.examples.notFound).toEqual([{ entry: "Apfel", place: "row 5" }]);
    expect(list.result.examples.ambiguous[0].candidates).toHaveLength(2);
    expect(await list.lines()).toEqual(["Renamed: Cookery > Cooking (safe)", "Out of date: Felines > Cats (review)"]);
    const states = (await list.get("/entries")).map(({ state }: never) => state).sort();
    expect(states).toEqual(["ambiguous", "not found", "out of date", "out of date", "watched", "watched"]);
    await list.done();
    expect(await list.lines()).toEqual([]);
  });

  test("tells of each heading that an ambiguous text may mean", async () => {
    const dataset = await datasetOf("A");
    await dataset.publish(concept("b", "Mercury") + concept("c", "Mercury"), PART);
    const list = await makeList(dataset, { entries: [{ entry: "Mercury", records: ["7"] }, "Mars"] });
    await dataset.publish(concept("d", "Mars") + concept("e", "Mars"), PART);
    expect(await list.lines()).toEqual([]);
    await dataset.publish(concept("b", "Mercury (Planet)") + replaced("d", "Mars", "a"), PART);
    expect(await list.lines()).toEqual(["Merged: Mars > A (review)", "Renamed: Mercury > Mercury (Planet) (review) 7"]);
    expect((await list.get("/entries")).map(({ state }: never) => state)).toEqual(["ambiguous", "watched"]);
    await list.done();
    await dataset.publish(concept("e", "Ares"), PART);
    expect(await list.lines()).toEqual(["Renamed: Mars > Ares (safe)"]);
  });

  test("finds a text along one chain of successors, and does not choose between two", async () => {
    const dataset = await datasetOf("A", "B", "X");
    await dataset.publish(replaced("a", "A", "a2") + concept("a2", "A") + concept("b", "B1"), PART);
    await dataset.publish(replaced("a2", "A", "x") + concept("other", "B"), PART);
    await dataset.publish(replaced("other", "B", "x"), PART);
    const list = await makeList(dataset, "A\nB");
    expect(list.result.examples.ambiguous).toMatchObject([{ entry: "B" }]);
    expect(await list.lines()).toEqual(["Merged: A > X (safe)"]);
  });

  test("takes every form of an identifier", async () => {
    const dataset = service.dataset();
    const known = [
      "http://id.loc.gov/authorities/names/n79058331",
      "https://d-nb.info/gnd/118540238",
      "http://id.worldcat.org/fast/849374",
      `${EX}Q42`,
    ];
    await dataset.publish(known.map((iri, index) => `<${iri}> skos:prefLabel "N${index}" .`).join("\n"));
    const forms = [
      [
        "https://id.loc.gov/authorities/names/n79058331.html",
        "n  79058331",
        "n79-58331",
        "N 79058331 //r85",
        "(DLC)n  79058331",
        "(uri)http://id.loc.gov/authorities/names/n79058331",
        "https://lccn.loc.gov/n79058331",
        "http://id.loc.gov/rwo/agents/n79058331",
        "HTTP://ID.LOC.GOV/AUTHORITIES/NAMES/N79058331",
      ],
      ["(DE-588)118540238", "http://d-nb.info/gnd/118540238", "118540238", "d-nb.info/gnd/118540238"],
      ["(OCoLC)fst00849374", "http://id.worldcat.org/fast/fst00849374", "http://id.worldcat.org/fast/00849374"],
      [`<${EX}Q42>`, "q42", `${EX}q42`],
    ];
    for (const [index, entries] of forms.entries()) {
      const list = await makeList(dataset, {
        entries: [...entries, "(DE-101)118540238", "http://viaf.org/viaf/849374"],
      });
      expect(list.result.examples.notFound.map(({ entry }: never) => entry)).toEqual([
        "(DE-101)118540238",
        "http://viaf.org/viaf/849374",
      ]);
      expect((await list.get("/entries")).flatMap(({ iri }: never) => iri ?? [])).toEqual([known[index]]);
    }
  });

  test("keeps what was not found, and watches it once it arrives", async () => {
    const dataset = await datasetOf("A");
    const others = Array.from({ length: 9 }, (_, index) => `${EX}never${index}`);
    const list = await makeList(dataset, [`${EX}b`, "Dogs--Fiction", ...others].join("\n"));
    await dataset.publish(concept("b", "B") + concept("d", "Dogs"), PART);
    expect(await list.get("")).toMatchObject({ notFound: 9, datasets: [{ watched: 2 }] });
    await dataset.publish(concept("b", "B1") + concept("d", "Hounds"), PART);
    expect(await list.lines()).toEqual(["Renamed: B > B1 (safe)", "Renamed: Dogs > Hounds (safe)"]);
  });

  test("can be a rule, which follows the hierarchy as it changes", async () => {
    const dataset = service.dataset();
    const under = (id: string, heading: string, parent: string) => concept(id, heading, `skos:broader :${parent}`);
    await dataset.publish(
      concept("top", "Top", "skos:narrower :a") +
        concept("a", "A") +
        under("b", "B", "a") +
        concept("c", "C") +
        concept("p1", "P", "a :Place"),
    );
    const tree = await makeList(dataset, undefined, { under: "Top" });
    const places = await makeList(dataset, undefined, { class: `${EX}Place` });
    const prefixed = await makeList(dataset, { rules: [{ prefix: `${EX}p` }] });
    await dataset.publish(under("b", "B1", "a") + concept("c", "C1") + replaced("p1", "P", "c"), PART);
    expect(await tree.lines()).toEqual(["Renamed: B > B1 (safe)"]);
    for (const list of [tree, places, prefixed]) await list.lines().then(() => list.done());
    await dataset.publish(concept("b", "B1") + under("c", "C1", "a"), PART);
    await tree.lines();
    await dataset.publish(concept("b", "B2") + under("c", "C2", "a"), PART);
    for (const list of [tree, places, prefixed]) expect(await list.lines()).toEqual(["Renamed: C1 > C2 (safe)"]);
    await expect(makeList(dataset, undefined, { under: "Nothing" })).rejects.toThrow("names nothing");
    await expect(makeList(dataset, undefined, { class: `${EX}Plaec` })).rejects.toThrow("has ever had the class");
  });

  test("spans datasets, and follows a heading from one into another", async () => {
    const [subjects, names] = [await datasetOf("S1", "S2"), await datasetOf("N1", "N2")];
    const both = [subjects, names].map(({ url }) => ["dataset", url.split("/").at(-1)!]);
    const list = await makeList(subjects, iris("s1", "n2"), both);
    await subjects.publish(replaced("s1", "S1", "n1"), PART);
    await names.publish(concept("n2", "N2b"), PART);
    expect((await list.lines()).sort()).toEqual(["Moved: S1 > N1 (safe)", "Renamed: N2 > N2b (safe)"]);
    await list.done();
    await names.publish(concept("n1", "N1b"), PART);
    expect(await list.lines()).toEqual(["Renamed: N1 > N1b (safe)"]);

    await subjects.publish(replaced("s2", "S2", "n3"), PART);
    const early = await makeList(subjects, iris("s2"), both);
    await names.publish(concept("n3", "N3"), PART);
    await early.done();
    await names.publish(concept("n3", "N3b"), PART);
    expect(await early.lines()).toEqual(["Renamed: N3 > N3b (safe)"]);
  });

  test("with no dataset named takes in later ones", async () => {
    const list = await makeList({ url: `${service.url}/datasets/` }, iris("later"), []);
    const dataset = await datasetOf("Later");
    await dataset.publish(concept("later", "Sooner"));
    expect(await list.lines()).toEqual(["Renamed: Later > Sooner (safe)"]);
  });

  test("follows a successor into a dataset that is made later", async () => {
    const dataset = await datasetOf("Early");
    const list = await makeList(dataset, { entries: [{ entry: `${EX}early`, records: ["7"] }] }, []);
    await dataset.publish(replaced("early", "Early", "heir"));
    await list.done();
    const later = await datasetOf("Heir");
    await later.publish(concept("heir", "Heiress"));
    expect(await list.lines()).toEqual(["Renamed: Heir > Heiress (safe) 7"]);
  });

  test("is added to, replaced and deleted by its manager alone", async () => {
    const dataset = await datasetOf("A", "B");
    const list = await makeList(dataset, iris("a"), { title: "Mine" });
    const shown = await succeeded(fetch(list.read));
    expect(shown).not.toContain(list.manage.split("/").at(-1));
    for (const [method, path] of [
      ["POST", "/entries"],
      ["POST", "/done"],
      ["PUT", ""],
      ["DELETE", ""],
    ] as const)
      await refusal(fetch(list.read + path, { method }), 403);
    expect((await fetch(list.read)).headers.get("cache-control")).toContain("private");
    expect((await fetch(`${service.url}/watchlists`)).ok).toBe(false);

    await dataset.publish(concept("a", "A1") + concept("b", "B1"));
    await answer(send("POST", `${list.manage}/entries`, `IRI,Record\n${EX}a,1\n${EX}b,2`));
    expect(await list.lines()).toEqual(["Renamed: A > A1 (safe) 1", "Renamed: B > B1 (safe) 2"]);
    await answer(send("PUT", `${list.manage}/entries`, iris("b")));
    expect(await list.lines()).toEqual(["Renamed: B > B1 (safe)"]);
    expect(await answer(send("PUT", list.manage, { title: "Ours" }))).toMatchObject({ title: "Ours" });
    await answer(send("DELETE", list.manage));
    await refusal(fetch(list.read), 404);
  });

  test("is made without an account, but only so often", async () => {
    await datasetOf("A");
    service.now = new Date("2026-01-01");
    const make = (headers = {}) => fetch(`${service.url}/watchlists`, { method: "POST", headers });
    for (let count = 0; count < 30; count++) await refusal(make(), 422);
    const refused = await make({ "x-forwarded-for": "203.0.113.9" });
    expect([refused.status, refused.headers.get("retry-after")]).toEqual([429, "120"]);
    service.now = new Date("2026-01-01T00:02Z");
    expect((await fetch(`${service.url}/watchlists`, { method: "POST", body: iris("a") })).status).toBe(201);
    service.now = undefined;
  });
});

describe("an operator", () => {
  /** Another server on the same database. */
  async function withServer(parts: Partial<ServiceParts>, work: (url: string) => Promise<void>) {
    const own = { clock: () => new Date(0), report: (error: unknown) => service.failures.push(error) };
    const server = await listen(
      { ...own, store: service.store, outbound: createOutbound({}), ownerSecret: OWNER, ...parts },
      "127.0.0.1",
      0,
    );
    await work(server.baseUrl).finally(server.close);
  }

  test("can require a token to make a list", () =>
    withServer({ listsNeedToken: true }, async (url) => {
      expect(await refusal(fetch(`${url}/watchlists`, { method: "POST", body: iris("a") }), 401)).toContain("token");
      expect((await send("POST", `${url}/watchlists`, iris("a"))).status).toBe(201);
    }));

  test("behind a proxy has clients counted by what the proxy says, and not by what they say", () =>
    withServer({ proxies: 1 }, async (url) => {
      const make = (hops: string) =>
        fetch(`${url}/watchlists`, { method: "POST", headers: { "x-forwarded-for": hops } });
      for (let count = 0; count < 30; count++) await refusal(make(`192.0.2.${count}, 2001:db8::${count}`), 422);
      await refusal(make("[2001:db8::99]:443"), 429);
      await refusal(make("2001:db8:1::1"), 422);
    }));

  test("can serve reports from a read-only server", async () => {
    const dataset = await datasetOf("A");
    const list = await makeList(dataset, iris("a"));
    await dataset.publish(concept("a", "A1"));
    await list.get("");
    await withServer({ readOnly: true }, async (url) => {
      expect(await succeeded(fetch(`${list.read.replace(service.url, url)}/report.csv`))).toContain("A,A1,Renamed");
      await refusal(send("POST", `${list.manage.replace(service.url, url)}/done`), 403);
    });
  });
});

describe("a wanted heading", () => {
  test("is told to its list alone, and once, and its publisher sees only how many want it", async () => {
    const dataset = await datasetOf("A");
    const mine = await makeList(dataset, { wanted: ["Quantum dots", "Dragons", "A", `${EX}z`] });
    const other = await makeList(dataset, undefined, { wanted: "dragons." });
    expect(mine.result.counts).toMatchObject({ wanted: 3, exists: 1 });
    await refusal(dataset.fetch("/wanted"), 401);
    expect((await answer(dataset.write("GET", "/wanted")))[0]).toEqual({
      wanted: expect.stringMatching(/dragons/i),
      lists: 2,
    });

    await dataset.publish(concept("q", "Quantum dots") + concept("z", "Z"), PART);
    await dataset.publish(concept("q", "Quantum specks"), PART);
    expect((await mine.get("/activities/pages", { all: true })).orderedItems).toMatchObject([
      { type: "Create", wanted: "Quantum dots" },
      { type: "Create", wanted: `${EX}z` },
    ]);
    expect(await mine.lines()).toEqual(["Appeared:  > Quantum dots (review)", "Appeared:  > Z (review)"]);
    expect(await other.lines()).toEqual([]);
    await mine.done();
    await dataset.publish(concept("q", "Quantum dots"), PART);
    expect(await mine.lines()).toEqual([]);
    expect(await mine.get("/wanted")).toEqual(["Dragons"]);
    await answer(send("DELETE", `${mine.manage}/wanted`, undefined, { wanted: "dragons" }));
    expect(await answer(dataset.write("GET", "/wanted"))).toEqual([{ wanted: "dragons.", lists: 1 }]);
  });
});

describe("a list's feeds", () => {
  const ids = Array.from({ length: 130 }, (_, index) => `c${index}`);
  const all = (suffix: string, more = "") => ids.map((id) => concept(id, id + suffix, more)).join("");

  test("page through several datasets in both directions", async () => {
    const datasets = [service.dataset(), service.dataset()];
    for (const dataset of datasets) await dataset.publish(all(""));
    const list = await makeList(
      datasets[0]!,
      iris(...ids.slice(10)),
      datasets.map(({ url }) => ["dataset", url.split("/").at(-1)!]),
    );
    expect(await list.get("/activities")).toMatchObject({ totalItems: 0 });
    for (const dataset of datasets.toReversed()) await dataset.publish(all("x"));
    await datasets[0]!.publish(all("x", 'skos:note "n"'));

    const { first, last } = await list.get("/activities");
    const [forward, backward]: string[][] = [[], []];
    for (let url = first.id, page; url; url = page.next)
      forward!.push(...(page = await answer(fetch(url))).orderedItems.map(({ id }: never) => id));
    for (let url = last.id, page; url; url = page.prev?.id)
      backward!.unshift(...(page = await answer(fetch(url))).orderedItems.map(({ id }: never) => id));
    expect(new Set(forward).size).toBe(240);
    expect(forward![0]).toContain(datasets[1]!.url);
    expect(backward).toEqual(forward);
    expect(first.id).toContain(list.read);
  });

  test.skipIf(!isInstalled("/usr/bin/python3"))("are read by a feed reader", async () => {
    const dataset = await datasetOf("A", "B");
    const list = await makeList(dataset, { title: "<b>Mine</b>", entries: [{ entry: `${EX}a`, records: ["b17"] }] });
    await dataset.publish(concept("a", "A & Co") + concept("b", "B1"));
    const script =
      "import sys,json,feedparser as f; d=f.parse(sys.stdin.buffer.read()); print(json.dumps([bool(d.bozo),d.feed.title,[e.summary for e in d.entries]]))";
    const read = JSON.parse(
      await run("/usr/bin/python3", ["-c", script], await succeeded(fetch(`${list.manage}/atom`))),
    );
    expect(read).toEqual([false, "<b>Mine</b>", [expect.stringMatching(/Changed “A” to “A & Co”.*b17/)]]);
  });
});
