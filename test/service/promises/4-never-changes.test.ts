import * as fc from "fast-check";
import { expect, test } from "vitest";
import { sha256 } from "../../support/graphs.js";
import { useService } from "../../support/service.js";
import { history, runs, take } from "./histories.js";

const service = useService();

async function read(url: string) {
  const response = await fetch(url);
  return { status: response.status, content: sha256(new Uint8Array(await response.arrayBuffer())) };
}

test("what is published reads the same after any later write, setting or step of the clock", async () => {
  const property = fc.property(history, async (steps) => {
    const dataset = service.dataset();
    service.now = new Date("2020-06-01");
    const documents = new Map<string, object>();
    const activities: object[] = [];
    for (const step of steps) {
      await take(dataset, step, service);
      const news = await dataset.walk("/history", { since: activities.length, verbose: true });
      activities.push(...news);
      const { sequence, release, object } = news.at(-1) ?? {};
      const paths = [
        `activities/${sequence}`,
        `activities/${sequence}/patch`,
        `releases/${release}`,
        `releases/${release}/patch`,
        `export?at=${sequence}`,
        `entity?iri=${encodeURIComponent(object?.id)}&at=${sequence}`,
      ];
      const baselines: { url: string }[] = (await dataset.json("/baselines")).orderedItems;
      const urls = [
        ...(sequence ? paths.map((path) => `${dataset.url}/${path}`) : []),
        ...baselines.map(({ url }) => url),
      ];
      for (const url of urls) if (!documents.has(url)) documents.set(url, await read(url));
    }
    expect(await dataset.walk("/history", { verbose: true })).toEqual(activities);
    for (const [url, first] of documents) expect(await read(url), url).toEqual(first);
  });
  await fc.assert(property, runs(4, 3));
});
