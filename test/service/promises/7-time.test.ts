import * as fc from "fast-check";
import { expect, test } from "vitest";
import { useService } from "../../support/service.js";
import { history, runs, take } from "./histories.js";

const service = useService();

test("a release has one time, later than the one before, while the clock stands still or steps back", async () => {
  const property = fc.property(history, async (steps) => {
    const dataset = service.dataset();
    service.now = new Date("2020-06-01");
    for (const step of steps) await take(dataset, step, service);

    const activities = await dataset.walk();
    let earlier = "";
    for (const { published, firstSequence, lastSequence } of (await dataset.json("/releases")).orderedItems) {
      expect(published).toMatch(/^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}Z$/);
      expect(published > earlier, `${published} after ${earlier}`).toBe(true);
      const own = activities.slice(firstSequence - 1, lastSequence);
      expect(activities.filter((activity) => activity.published === published)).toEqual(own);
      expect(new Set(own.map(({ object }) => object.id)).size).toBe(own.length);
      expect(await dataset.walk("/history", { since: published })).toEqual(activities.slice(lastSequence));
      earlier = published;
    }
  });
  await fc.assert(property, runs(7, 5));
});
