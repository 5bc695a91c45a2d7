import * as fc from "fast-check";
import { expect, test } from "vitest";
import { ACTIVITY_TYPES } from "../../src/authority/standing.js";
import { PROFILES, toActivityStreams } from "../../src/formats/activitystreams/activity.js";
import { Addresses } from "../../src/formats/addresses.js";
import { toPage, writePage } from "../../src/formats/activitystreams/collections.js";
import type { Activity } from "../../src/log/read/activities.js";

const sometimes = <T>(values: fc.Arbitrary<T>) => fc.option(values, { nil: undefined, freq: 2 });
const few = <T>(values: fc.Arbitrary<T>) => fc.array(values, { maxLength: 2 });

const usual = [...'a 1"\\\n<&$/\x7f\x80é\u07ff\u0800“語\u2028\ud7ff\ue000\uffff'];
const text = fc.oneof(
  fc.string({ unit: fc.constantFrom(...usual) }),
  fc.string({ unit: fc.constantFrom(...usual, "\0", "\t", "\x1f", "😀", "\ud800", "\udfff") }),
  fc.tuple(fc.constantFrom(...usual), fc.nat(3000)).map(([character, count]) => character.repeat(count)),
);
const iri = fc.string({ unit: "grapheme" }).map((name) => `urn:x:${name}`);
const headings = fc.dictionary(fc.constantFrom("", "en", "de", "und"), text);
const reference = fc.record({ iri, name: sometimes(text), class: sometimes(iri) });

const activity = fc.record({
  sequence: fc.maxSafeNat(),
  release: fc.integer({ min: 1, max: 3 }),
  published: fc.date({ noInvalidDate: true }),
  iri,
  previous: fc.option(fc.nat()),
  facet: fc.record({
    type: fc.constantFrom(...ACTIVITY_TYPES),
    status: fc.constantFrom("active", "deprecated", "deleted"),
    classes: few(iri),
    formerClasses: few(iri),
  }),
  detail: fc.record({
    headings,
    oldHeadings: sometimes(headings),
    successors: sometimes(few(reference)),
    candidates: sometimes(few(reference)),
    inferred: sometimes(fc.constant(true)),
    notice: sometimes(fc.constant(true)),
    changes: sometimes(few(text)),
    level: sometimes(fc.constant("schema")),
    occurred: sometimes(text),
    actor: sometimes(text),
    reason: sometimes(text),
  }),
  digest: fc.bigInt(-(2n ** 63n), 2n ** 63n - 1n),
  patch: fc.record({ id: iri, prev: sometimes(iri) }),
  delta: sometimes(fc.record({ removed: few(text), added: few(text) })),
}) as unknown as fc.Arbitrary<Activity>;

const rendering = fc.record({
  addresses: fc.constantFrom(new Addresses("https://a.example", "one"), new Addresses("http://b.example/é$&", "2")),
  profile: sometimes(fc.constantFrom(...PROFILES)),
  collapsed: fc.boolean(),
});

test("a page that is written through stencils has the bytes of its plain document", async () => {
  const links = fc.record({ id: text, partOf: text, prev: sometimes(text), next: sometimes(text) });
  const property = fc.property(links, fc.array(activity), rendering, (links, items, rendering) => {
    const plain = toPage({ ...links, items: items.map((item) => toActivityStreams(item, rendering)) });
    expect(writePage({ ...links, items }, rendering).toString("latin1")).toBe(
      Buffer.from(JSON.stringify(plain)).toString("latin1"),
    );
  });
  await fc.assert(property, { seed: 20_270_105, numRuns: 200 });
});
