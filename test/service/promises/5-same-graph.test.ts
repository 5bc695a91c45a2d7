import * as fc from "fast-check";
import { expect, test } from "vitest";
import { disguised, graph } from "../../support/graphs.js";
import { Replica } from "../../support/replica.js";
import { succeeded, useService } from "../../support/service.js";
import { entitiesOf, exported, history, runs, sendDump, sendEntity, take } from "./histories.js";

const service = useService();

async function expectNothing(request: Promise<Response>, what: string) {
  expect(JSON.parse(await succeeded(request)).counts.activities, what).toEqual({});
}

test("after any write, the dataset's own graph publishes nothing, however it is written", async () => {
  const property = fc.property(history, fc.nat(), async (steps, seed) => {
    const dataset = service.dataset();
    const withheld = ({ kind, ...step }: (typeof steps)[number]) =>
      kind === "settings" && "settings" in step && step.settings.withhold?.length;
    // Withholding what is published already is a real change at the next write.
    for (const step of steps.filter((each) => !withheld(each))) {
      await take(dataset, step, service);
      await expectNothing(sendDump(dataset, disguised(await exported(dataset), seed)), `after ${step.kind}`);
    }

    const baseline = await Replica.from(JSON.parse(await succeeded(dataset.write("POST", "/baselines"))));
    await expectNothing(sendDump(dataset, baseline.lines), "the baseline");
    if (baseline.lines.length > 0) await expectNothing(sendDump(dataset, baseline.lines, "&partial"), "as a part");
    for (const [index, iri] of (await entitiesOf(dataset)).entries()) {
      const type = ["text/turtle", "application/ld+json", "application/n-triples"][index % 3]!;
      const text = await succeeded(dataset.fetch("/entity", { iri }, { headers: { accept: type } }));
      await expectNothing(sendEntity(dataset, iri, text, type), `${iri} as ${type}`);
      await expectNothing(sendDump(dataset, baseline.lines, `&entity=${encodeURIComponent(iri)}`), `${iri} alone`);
    }
  });
  await fc.assert(property, runs(5, 6));
});

test("with a predicate withheld, neither the source nor the baseline publishes anything again", async () => {
  const property = fc.property(graph, fc.nat(), async (lines, seed) => {
    const dataset = service.dataset();
    await dataset.configure({ withhold: ["https://example.org/q"] });
    await succeeded(sendDump(dataset, lines));
    await expectNothing(sendDump(dataset, disguised(lines, seed)), "the source");
    await expectNothing(sendDump(dataset, await exported(dataset)), "the baseline");
  });
  await fc.assert(property, runs(55, 10));
});

test("a partial release that is sent again publishes nothing", async () => {
  const property = fc.property(graph, fc.nat(), async (lines, seed) => {
    const dataset = service.dataset();
    await succeeded(sendDump(dataset, lines, "&partial"));
    await expectNothing(sendDump(dataset, disguised(lines, seed), "&partial"), "the second time");
  });
  await fc.assert(property, runs(555, 10));
});
