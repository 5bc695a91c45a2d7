import * as fc from "fast-check";
import { expect, test } from "vitest";
import { refusal, told } from "../support/feeds.js";
import { send } from "../support/lists.js";
import { authority, type TestRecord, toBinary, toXml } from "../support/marc.js";
import { succeeded, type TestDataset, useService } from "../support/service.js";
import { runs } from "./promises/histories.js";

const service = useService();
const SUBJECTS = "http://id.loc.gov/authorities/subjects/";

function subject(number: number, heading: string, fields: string[] = [], { year = 2020, status = "n" } = {}) {
  return authority([`001sh${number}`, "003DLC", `005${year}0102030405.0`, `150  $a${heading}`, ...fields], { status });
}
const file = (...records: (TestRecord | Buffer)[]) =>
  Buffer.concat(records.map((record) => (Buffer.isBuffer(record) ? record : toBinary(record))));
const publish = (dataset: TestDataset, records: (TestRecord | Buffer)[], query = {}) =>
  dataset.publish(file(...records), { format: "marc", ...query });
const story = async (dataset: TestDataset, since = 0) =>
  (await dataset.walk("/history", { since })).map((item) => told(item).replaceAll(SUBJECTS, ""));
const description = (dataset: TestDataset, number: number) =>
  dataset.text("/entity", { iri: `${SUBJECTS}sh${number}`, format: "ntriples" });

test("an activity says when and by whom the record was changed, and XML is the same record", async () => {
  const [dataset, record] = [service.dataset(), subject(1, "Milk", ["040  $aDLC$dUk$dWaU"])];
  await publish(dataset, [record]);
  expect(await dataset.walk()).toMatchObject([{ occurred: "2020-01-02T03:04:05.000Z", actor: { name: "WaU" } }]);
  expect((await dataset.publish(toXml(record), { format: "marcxml" })).release).toBeNull();
});

test("of a repeated record, the latest 005 wins", async () => {
  const dataset = service.dataset();
  const { input } = await publish(
    dataset,
    [2021, 2023, 2022].map((year) => subject(1, `Of ${year}`, [], { year })),
  );
  expect(input.repeatedRecords).toBe(2);
  expect(await dataset.walk()).toMatchObject([{ object: { name: "Of 2023" } }]);
});

test.each([true, false])("an older record is skipped and reported unless allowed (partial: %s)", async (partial) => {
  const [dataset, older] = [service.dataset(), [subject(1, "Old", [], { year: 2019 })]];
  await publish(dataset, [subject(1, "New")]);
  expect(await publish(dataset, older, { partial })).toMatchObject({
    release: null,
    input: { olderRecords: [`${SUBJECTS}sh1`] },
  });
  await publish(dataset, older, { partial, allowOlder: true });
  expect(await story(dataset, 1)).toEqual(["Update sh1"]);
});

test.each([
  [
    "that can be identified spares only itself",
    file(subject(2, "Cream")).fill("9", 3, 5),
    ["Update sh1", "Delete sh3"],
  ],
  ["that cannot be identified spares all", Buffer.from("nothing like a record at all\x1d"), ["Update sh1"]],
])("a damaged record %s", async (_, damaged, expected) => {
  const [dataset, next] = [service.dataset(), [subject(1, "Whole milk"), damaged]];
  await publish(dataset, [subject(1, "Milk"), subject(2, "Cream"), subject(3, "Whey")]);
  expect(await refusal(dataset.tryPublish(file(...next), { format: "marc" }))).toMatch(/^400 .*record 2.*--skip-bad/);
  expect((await publish(dataset, next, { skipBadRecords: true })).input.badRecords).toHaveLength(1);
  expect(await story(dataset, 3)).toEqual(expected);
});

test("a heading that is unique in the dataset becomes a link, across releases", async () => {
  const dataset = service.dataset();
  await publish(dataset, [subject(1, "Milk"), subject(2, "Twin"), subject(3, "Twin"), subject(4, "Cow milk")]);
  const weekly = [
    subject(4, "Cow milk", ["682  $iReplaced by$aMilk"], { status: "x" }),
    subject(5, "Whey", ["550  $wg$aMilk", "550  $aTwin"]),
  ];
  await publish(dataset, weekly, { partial: true });
  expect(await story(dataset, 4)).toEqual(["Create sh5", "Merge sh4 sh1"]);
  expect((await description(dataset, 5)).match(/<\S+> <\S+sh\d> \./g)).toEqual([
    `<http://www.w3.org/2004/02/skos/core#broader> <${SUBJECTS}sh1> .`,
  ]);
  expect((await publish(dataset, weekly, { partial: true })).release).toBeNull();
});

test("a cancelled number leads a deleted record to its survivor", async () => {
  const dataset = service.dataset();
  await publish(dataset, [subject(1, "Milk"), subject(2, "Cow milk")]);
  await publish(dataset, [subject(1, "Milk", ["010  $ash1$zsh2"])]);
  expect(await story(dataset, 2)).toEqual(["Update sh1", "Merge sh2 sh1"]);
});

test("withheld fields are published nowhere, and a change in them is none", async () => {
  const dataset = service.dataset();
  await dataset.configure({ marc: { withhold: ["670", "9XX", "040$d"] } });
  const record = (text: string) => subject(1, "Milk", [`040  $aDLC$d${text}`, `670  $a${text}`, `952  $a${text}`]);
  await publish(dataset, [record("secret")]);
  for (const path of ["/history/pages/1?verbose=true", "/export"])
    expect(await dataset.text(path)).not.toContain("secret");
  expect((await publish(dataset, [record("another")])).release).toBeNull();
});

test.each([
  [[], ["administrative"]],
  [["040  $aDLC$dUk"], ["administrative"]],
  [["053 0$aSF251"], ["other"]],
  [["450  $aCow juice"], ["variants"]],
  [
    ["450  $aCow juice", "053 0$aSF251"],
    ["variants", "other"],
  ],
  [["550  $wg$aNot in this dataset"], ["hierarchy"]],
  [["450  $wnne$aLait"], ["other"]],
])("a later record with %j changes %j", async (fields, changes) => {
  const dataset = service.dataset();
  await publish(dataset, [subject(1, "Milk", ["450  $aLait"])]);
  await publish(dataset, [subject(1, "Milk", ["450  $aLait", ...fields], { year: 2021, status: "c" })]);
  expect(await dataset.json("/activities/2")).toMatchObject({ type: "Update", changes });
});

// A record that comes as it did before is not described again, though its links and the settings may have changed.
test("whatever dumps and settings came before, the dataset is what the last dump gives in a new one", async () => {
  const [heading, maybe] = [fc.constantFrom("Milk", "Whey"), (field: string) => fc.constantFrom([], [], [field])];
  const record = (number: number) =>
    fc
      .tuple(heading, maybe("550  $wg$aMilk"), maybe("670  $aSource"))
      .map(([text, ...fields]) => subject(number, text, fields.flat()));
  const settings = fc.constantFrom({}, {}, { withhold: ["670"] }, { language: "en" });
  const steps = fc.array(fc.tuple(fc.tuple(record(1), record(2), record(3)), settings), { minLength: 5, maxLength: 5 });
  const property = fc.property(steps, async (steps) => {
    const dataset = service.dataset();
    for (const [records, marc] of steps) {
      const exported = async (each: TestDataset) => {
        await each.configure({ marc });
        await publish(each, records);
        return each.text("/export");
      };
      expect(await exported(dataset)).toBe(await exported(service.dataset()));
    }
  });
  await fc.assert(property, runs(5, 4));
});

test.each([
  [
    "OAI-PMH",
    (at: number, records: string) =>
      `<OAI-PMH><ListRecords>${records}<resumptionToken cursor="${at}">${at ? "" : "more"}</resumptionToken></ListRecords></OAI-PMH>`,
  ],
  [
    "OAI-PMH, whose cursor counts its own page,",
    (at: number, records: string) =>
      `<OAI-PMH><ListRecords>${records}<resumptionToken cursor="${at + 1}" completeListSize="2">${at ? "" : "more"}</resumptionToken></ListRecords></OAI-PMH>`,
  ],
  [
    "SRU",
    (_: number, records: string) =>
      `<searchRetrieveResponse><numberOfRecords>2</numberOfRecords><records>${records}</records></searchRetrieveResponse>`,
  ],
])("one page of an %s response deletes no record of another", async (_, wrap) => {
  const dataset = service.dataset();
  const pages = [0, 1].map((at) =>
    wrap(
      at,
      `<record><metadata>${toXml(authority([`010  $ash 8500000${at}`, `150  $aTopic ${at}`]))}</metadata></record>`,
    ),
  );
  const publish = (some: string[], query = {}) => {
    const form = new FormData();
    for (const page of some) form.append("file", new Blob([page]), "page.xml");
    return send("POST", `${dataset.url}/releases`, form, { format: "marcxml", ...query });
  };
  await succeeded(publish(pages));
  for (const page of pages)
    expect(await refusal(publish([page]), 422)).toContain("page.xml is a page of a longer list");
  for (const request of [publish(pages), publish([pages[0]!], { partial: true })])
    expect((await request).status).toBe(200);
});
