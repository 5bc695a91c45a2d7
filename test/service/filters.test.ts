import * as fc from "fast-check";
import { beforeAll, expect, test } from "vitest";
import { type Item, pagesOf, targetsOf, told } from "../support/feeds.js";
import { EX, useService } from "../support/service.js";

const service = useService();
const dataset = () => service.dataset("random");
const SEED = 20_240_301;
const DATES = ["2024-01-10", "2024-02-10", "2024-03-10", "2024-04-10", "2024-05-10", "2024-06-10"];
// A pattern of SQL's LIKE would take the underscore for any character.
const STEMS = ["a_", "ab", "é"];
const NAMES = Array.from({ length: 150 }, (_, n) => `${STEMS[n % 3]}${n}`);

const state = fc.record({
  fate: fc.constantFrom("", "", "", "", "gone", "retired", ":one", ":one", ":one, :two", "<urn:x:outside>"),
  label: fc.constantFrom("x", "x", "y"),
  type: fc.constantFrom("A", "A", "B"),
  note: fc.nat(1),
});

let history: Item[];

beforeAll(async () => {
  await dataset().configure({ detectMoves: false });
  const states = await fc.sample(state, { seed: SEED, numRuns: NAMES.length * DATES.length, plugins: [fc.unbiased()] });
  for (const date of DATES) {
    const lines = NAMES.map((name) => {
      const { fate, label, type, note } = states.pop()!;
      const successors = fate && fate !== "retired" ? `; dct:isReplacedBy ${fate}` : "";
      const retirement = fate && `; owl:deprecated true ${successors}`;
      return fate === "gone" ? "" : `:${name} a :${type}; skos:prefLabel "${label}"; :note ${note} ${retirement}.`;
    });
    await dataset().publish(`:one a :A. :two a :A. ${lines.join("\n")}`, { date, allowShrink: true });
  }
  history = await dataset().walk();
});

const sometimes = <T>(values: fc.Arbitrary<T>) => fc.option(values, { nil: undefined, freq: 2 });
const filters = fc.record({
  since: sometimes(
    fc.oneof(fc.integer({ min: 0, max: 290 }), fc.constantFrom("2020-01-01", "2024-02-10", "2024-02-10T00:00:00Z")),
  ),
  until: sometimes(
    fc.oneof(fc.integer({ min: 310, max: 700 }), fc.constantFrom("2024-04-10", "2024-05-09T23:59:59Z", "2030-01-01")),
  ),
  type: sometimes(fc.subarray(["Create", "Update", "Deprecate", "Delete", "Move", "Merge", "Split"], { minLength: 1 })),
  class: sometimes(fc.constantFrom(`${EX}A`, `${EX}B`)),
  prefix: sometimes(fc.constantFrom(...["a", ...STEMS].map((stem) => EX + stem))),
  change: sometimes(fc.constant("heading")),
});
type Filter = typeof filters extends fc.Arbitrary<infer T> ? T : never;

const queryOf = (filter: Filter) =>
  Object.fromEntries(
    Object.entries(filter).flatMap(([name, value]) => (value === undefined ? [] : [[name, `${value}`]])),
  );

/** A day takes in its own releases at either end. A time or a sequence in `since` has been seen already. */
function inRange({ sequence, published }: Item, { since = 0, until = Infinity }: Filter): boolean {
  const time = Date.parse(published);
  const late = typeof since === "number" ? sequence > since : time > Date.parse(since) - (since.includes("T") ? 0 : 1);
  return late && (typeof until === "number" ? sequence <= until : time <= Date.parse(until));
}

function matches({ type, object, oldHeadings }: Item, filter: Filter): boolean {
  return (
    (filter.type?.includes(type) ?? true) &&
    (!filter.class || [object.type, ...(object.formerClasses ?? [])].includes(filter.class)) &&
    object.id.startsWith(filter.prefix ?? "") &&
    (!filter.change || !!oldHeadings)
  );
}

/** One entity's activities as one: its last, with its earliest heading and the retirement that still holds. */
function collapsed(items: Item[]): Item {
  const latest = items.at(-1)!;
  const earliest = items.find((item) => item.oldHeadings)?.oldHeadings;
  const retirement = latest.object.status === "active" ? undefined : items.findLast((item) => item.type !== "Update");
  const { type, target } = retirement ?? latest;
  return { ...latest, type, target, oldHeadings: earliest?.und === latest.object.name ? undefined : earliest };
}

test("a filtered history is the complete one, sifted, from either end", async () => {
  const property = fc.property(filters, async (filter) => {
    const expected = history.filter((item) => inRange(item, filter) && matches(item, filter));
    const entry = await dataset().json("/history", queryOf(filter));
    const [forwards, backwards] = [await pagesOf(entry), (await pagesOf(entry, true)).reverse()];
    const sequences = (items: Item[]) => items.map((item) => item.sequence);
    for (const pages of [forwards, backwards])
      expect(sequences(pages.flatMap((page) => page.orderedItems))).toEqual(sequences(expected));
    expect(forwards).toHaveLength(Math.ceil(expected.length / 100));
    expect(entry.totalItems ?? expected.length).toBe(expected.length);
  });
  await fc.assert(property, { seed: SEED, numRuns: 40, endOnFailure: true });
});

test("recent is the range collapsed by entity, then sifted", async () => {
  const essence = (item: Item) => [item.sequence, item.type, targetsOf(item), item.oldHeadings];
  const property = fc.property(filters, async (filter) => {
    const range = history.filter((item) => inRange(item, filter));
    const expected = [...new Set(range.map((item) => item.object.id))]
      .map((iri) => collapsed(range.filter((item) => item.object.id === iri)))
      .filter((item) => matches(item, filter))
      .sort((a, b) => b.sequence - a.sequence);
    expect((await dataset().walk("/recent", queryOf(filter))).map(essence)).toEqual(expected.map(essence));
  });
  await fc.assert(property, { seed: SEED, numRuns: 80, endOnFailure: true });
});

test("one activity, patch or description is what the verbose history says", async () => {
  const verbose = await dataset().walk("/history", { verbose: true });
  const check = async ([item, further]: [(typeof verbose)[number], number]) => {
    const { sequence, object, instrument } = item;
    const { "@context": _, ...alone } = await dataset().json(`/activities/${sequence}`, { verbose: true });
    expect(alone).toEqual(item);
    expect(await dataset().text(`/activities/${sequence}/patch`)).toBe(instrument.content);

    const at = Math.min(sequence + further, verbose.length);
    const own = verbose.slice(0, at).filter((each) => each.object.id === object.id);
    const lines = new Set<string>();
    for (const row of own.flatMap((each) => each.instrument.content.split("\n"))) {
      if (row.startsWith("A ")) lines.add(row.slice(2));
      if (row.startsWith("D ")) lines.delete(row.slice(2));
    }
    const response = await dataset().fetch("/entity", { iri: object.id, at, format: "ntriples" });
    expect(response.headers.get("memento-datetime")).toBe(new Date(own.at(-1).published).toUTCString());
    expect(response.status).toBe(lines.size > 0 ? 200 : 410);
    if (response.ok) expect(await response.text()).toBe(`${[...lines].sort().join("\n")}\n`);
  };
  // Requests that arrive together are read together.
  const crowds = fc.array(fc.tuple(fc.constantFrom(...verbose), fc.nat(300)), { minLength: 1 });
  const property = fc.property(crowds, async (crowd) => void (await Promise.all(crowd.map(check))));
  await fc.assert(property, { seed: SEED, numRuns: 8, endOnFailure: true });
});

// Releases are in IRI order, so the matches of a prefix lie together, and often far from where a page starts.
test("prefixes find their clusters, near or far", async () => {
  const other = service.dataset();
  const sizes = Object.entries({ a: 1100, b: 250, c: 30, d: 500 });
  const names = sizes.flatMap(([stem, size]) => Array.from({ length: size }, (_, n) => `${stem}${n}`));
  for (const every of [names.length, 7])
    await other.publish(names.map((name, n) => `:${name} :note ${n % every === 0}.`).join("\n"));
  const all = await other.walk();
  const sequences = (items: Item[]) => items.map((item) => item.sequence);
  const stems = fc.subarray(["a10", "b", "c", "d4"], { minLength: 1, maxLength: 2 });
  const property = fc.property(stems, fc.nat(1200), async (stems, since) => {
    const query = `since=${since}${stems.map((stem) => `&prefix=${EX}${stem}`).join("")}`;
    const range = all.slice(since).filter(({ object }) => stems.some((stem) => object.id.startsWith(EX + stem)));
    const latest = range.filter((item) => item === range.findLast(({ object }) => object.id === item.object.id));
    expect(sequences(await other.walk(`/history?${query}`))).toEqual(sequences(range));
    expect(sequences(await other.walk(`/recent?${query}`))).toEqual(sequences(latest).reverse());
  });
  await fc.assert(property, { seed: SEED, numRuns: 8, endOnFailure: true, plugins: [fc.unbiased()] });
});

test("a filter that is given twice matches either value", async () => {
  const items = await dataset().walk(`/history?prefix=${EX}one&prefix=${EX}two&type=create&type=Delete`);
  expect(items.map((item) => item.object.id)).toEqual([`${EX}one`, `${EX}two`]);
});

test("a class that was lost in retirement still shows the successor that is named later", async () => {
  const other = service.dataset();
  await other.publish(":a a :Heading. :b a :Other.");
  await other.publish(":a a :Former; owl:deprecated true. :b a :Other.");
  await other.publish(":a a :Former; owl:deprecated true; dct:isReplacedBy :b. :b a :Other.");
  const story = async (feed: string) => (await other.walk(feed, { class: `${EX}Heading` })).map(told);
  expect(await story("/history")).toEqual(["Create a", "Deprecate a", "Merge a b"]);
  expect(await story("/recent")).toEqual(["Merge a b"]);
});
