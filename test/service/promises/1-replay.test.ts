import * as fc from "fast-check";
import { expect, test } from "vitest";
import { linesIn } from "../../support/graphs.js";
import { Replica } from "../../support/replica.js";
import { useService } from "../../support/service.js";
import { exported, history, runs, take } from "./histories.js";

const service = useService();

test("any baseline and the patches after it give exactly the dataset, as do net patches and past states", async () => {
  const property = fc.property(history, fc.nat(), async (steps, pick) => {
    const dataset = service.dataset();
    service.now = new Date("2020-06-01");
    const seen = new Map<number, string[]>();
    for (const step of steps) {
      await take(dataset, step, service);
      seen.set((await dataset.json()).head, await exported(dataset));
    }

    const activities = await dataset.walk("/history", { verbose: true });
    const replica = new Replica();
    const states: string[][] = [[]];
    const entities = new Map<string, Replica>();
    for (const { instrument, digest, object, type, sequence } of activities) {
      states.push(replica.apply(instrument.content).lines);
      expect(replica.digest).toBe(digest);
      const before = entities.get(object.id)?.lines ?? [];
      const { lines } = entities.set(object.id, new Replica(before).apply(instrument.content)).get(object.id)!;
      expect(object.status === "deleted", `the status at ${sequence}`).toBe(lines.length === 0);
      if (type === "Create" || type === "Update")
        expect([before.length === 0, lines.length > 0]).toEqual([type === "Create", true]);
      if (sequence % 5 === pick % 5 && lines.length > 0) {
        const past = await dataset.text("/entity", { iri: object.id, at: sequence, format: "ntriples" });
        expect(linesIn(past).sort()).toEqual(lines);
      }
    }
    for (const [head, lines] of seen) expect(lines.sort()).toEqual(states[head]);
    expect(await dataset.json()).toMatchObject({
      digest: replica.digest,
      triples: replica.lines.length,
      entities: [...entities.values()].filter(({ lines }) => lines.length > 0).length,
    });

    for (const baseline of (await dataset.json("/baselines")).orderedItems) {
      const copy = await Replica.from(baseline);
      expect(copy.lines).toEqual(states[baseline.sequence]);
      expect(baseline).toMatchObject({ digest: copy.digest, triples: copy.lines.length });
      expect(copy.apply(await dataset.text("/patch", { after: baseline.sequence })).lines).toEqual(replica.lines);
    }

    const until = 1 + (pick % activities.length);
    const after = (pick >> 8) % until;
    expect(new Replica(states[after]).apply(await dataset.text("/patch", { after, until })).lines).toEqual(
      states[until],
    );
    expect((await exported(dataset, until)).sort()).toEqual(states[until]);

    const byRelease = new Replica();
    for (const { number, lastSequence } of (await dataset.json("/releases")).orderedItems)
      expect(byRelease.apply(await dataset.text(`/releases/${number}/patch`)).lines).toEqual(states[lastSequence]);
  });
  await fc.assert(property, runs(1, 8));
});
