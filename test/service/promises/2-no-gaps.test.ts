import * as fc from "fast-check";
import { expect, test } from "vitest";
import { Replica } from "../../support/replica.js";
import { useService } from "../../support/service.js";
import { history, runs, take } from "./histories.js";

const service = useService();

test("a reader that follows two writers meets every sequence in order, and none arrives late", async () => {
  const property = fc.property(fc.tuple(history, history), async (histories) => {
    const dataset = service.dataset();
    await dataset.configure({});
    let writing = true;
    const writers = Promise.all(
      histories.map(async (steps) => {
        for (const step of steps) await take(dataset, step);
      }),
    ).finally(() => (writing = false));

    const replica = new Replica();
    const followed: { sequence: number; release: number }[] = [];
    const follow = async () => {
      for (let isLast = false; !isLast;) {
        isLast = !writing;
        const news = await dataset.walk("/history", { since: followed.length, verbose: true });
        for (const { sequence, release, instrument, digest } of news) {
          expect(sequence).toBe(followed.push({ sequence, release }));
          expect(replica.apply(instrument.content).digest).toBe(digest);
        }
      }
    };
    await Promise.all([writers, follow()]);

    expect(await dataset.walk()).toMatchObject(followed);
    expect(await dataset.json()).toMatchObject({ head: followed.length, digest: replica.digest });
    const releases = followed.map(({ release }) => release);
    expect(releases).toEqual(releases.toSorted((a, b) => a - b));
  });
  await fc.assert(property, runs(2, 3));
});
