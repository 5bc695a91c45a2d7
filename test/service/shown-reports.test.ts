import * as fc from "fast-check";
import { expect, test } from "vitest";
import { addToList, createList } from "../../src/subscriptions/lists/lists.js";
import { entryOf } from "../../src/subscriptions/matching/entries.js";
import { advanceMark } from "../../src/subscriptions/reports/done.js";
import { readReport, readShownReport } from "../../src/subscriptions/reports/report.js";
import { EX, useService } from "../support/service.js";
import { runs } from "./promises/histories.js";

const service = useService();
const NAMES = ["a", "b", "c"];

test("a report that a page has shown is given again only while it is what would be worked out", async () => {
  const log = {
    store: service.store,
    clock: () => new Date(),
    report: (error: unknown) => service.failures.push(error),
  };
  const step = fc.tuple(fc.constantFrom("rename", "rename", "add", "replace", "done"), fc.constantFrom(...NAMES));
  let [count, rows] = [0, 0];
  const property = fc.property(fc.array(step, { minLength: 12, maxLength: 12 }), async (steps) => {
    const dataset = service.dataset(`shown-${++count}`);
    await dataset.publish(NAMES.map((name) => `:${name} skos:prefLabel "Heading ${name}" .`).join("\n"));
    const { list } = await createList(log, { entries: [entryOf(`${EX}a`)], datasets: [`shown-${count}`] });
    for (const [index, [kind, name]] of steps.entries()) {
      const description = `<> <http://www.w3.org/2004/02/skos/core#prefLabel> "Heading ${name} ${index}" .`;
      if (kind === "rename") await dataset.edit({ op: "put", iri: EX + name, description });
      else if (kind !== "done")
        await addToList(log, list, { entries: [entryOf(`Heading ${name}`)] }, kind === "replace");
      else {
        const { until, revision } = await readReport(log, list);
        await advanceMark(log, list, { until, revision: revision! });
      }
      const shown = await readShownReport(log, list);
      expect(shown).toEqual(await readReport(log, list));
      expect(await readShownReport(log, list)).toBe(shown);
      rows += shown.rows.length;
    }
  });
  await fc.assert(property, runs(5, 2));
  expect(rows).toBeGreaterThan(5);
});
