import { beforeAll, describe, expect, test } from "vitest";
import {
  entriesOf,
  Graph,
  hasFeedparser,
  readAtom,
  readLdes,
  replayAtom,
  replayChangesets,
  replayLdes,
} from "../support/renderings.js";
import { publishRelease, releasesOf, SERIES, type Series } from "../support/series.js";
import { succeeded, useService } from "../support/service.js";
import { hasSharedData, isFullSize } from "../support/shared.js";
import { isInstalled, run } from "../support/tools.js";

const SMALL: Series[] = ["lcsh-sh85009792"];

const service = useService();

describe.skipIf(!hasSharedData).each(isFullSize ? SERIES : SMALL)("%s", { timeout: 900_000 }, (series) => {
  let dataset: { id: string; head: number; release: number; digest: string };
  const everySequence = () => Array.from({ length: dataset.head }, (_, index) => index + 1);

  beforeAll(async () => {
    for (const release of releasesOf(series))
      if (!release.malformed) await publishRelease(service.dataset(series), release);
    dataset = await service.dataset(series).json();
  });

  test.skipIf(!hasFeedparser)("feedparser takes the full Atom feed, which replays to the digest", async () => {
    const entries = entriesOf(await readAtom(`${dataset.id}/atom?mode=full`));
    expect(entries.map(({ sequence }) => sequence)).toEqual(everySequence());
    expect(entries.filter(({ title, summary, link }) => !title || !summary || !link)).toEqual([]);
    expect(replayAtom(entries)).toBe(dataset.digest);
  });

  test("the changesets replay to the digest", async () => {
    expect(await replayChangesets(`${dataset.id}/changesets`)).toBe(dataset.digest);
  });

  test("ldes-client gets every member exactly once, and they replay to the digest", async () => {
    const members = await readLdes(`${dataset.id}/ldes`);
    expect(members.map(({ sequence }) => sequence).sort((a, b) => a - b)).toEqual(everySequence());
    expect(replayLdes(members)).toBe(dataset.digest);
  });

  test.skipIf(!isInstalled("rapper"))("Raptor reads every RDF document, and finds as much in each syntax", async () => {
    const syntaxes = { turtle: "text/turtle", ntriples: "application/n-triples", rdfxml: "application/rdf+xml" };
    const graphs = { trig: "application/trig", nquads: "application/n-quads" };
    const { rdfxml: _, ...lines } = syntaxes;
    const check = async (url: string, types: Record<string, string>) => {
      const counts = new Set<number>();
      for (const [syntax, accept] of Object.entries(types)) {
        const text = await succeeded(fetch(url, { headers: { accept } }));
        counts.add((await run("rapper", ["-q", "-i", syntax, "-o", "nquads", "-", url], text)).split("\n").length - 1);
      }
      expect([...counts], url).toEqual([expect.toSatisfy((count: number) => count > 0)]);
    };
    for (const url of [
      `${service.url}/.well-known/void`,
      ...["void", "eventsets", "activities/1/changeset"].map((path) => `${dataset.id}/${path}`),
    ])
      await check(url, syntaxes);
    await check(`${dataset.id}/ldes`, graphs);
    await check(`${dataset.id}/activities/1/added`, { ntriples: lines.ntriples });
    for (let after = 0; after < dataset.head; after += 100) {
      await check(`${dataset.id}/changesets?after=${after}`, { turtle: lines.turtle, rdfxml: syntaxes.rdfxml });
      await check(`${dataset.id}/ldes/pages?after=${after}`, graphs);
    }
    for (let release = 1; release <= dataset.release; release++)
      await check(`${dataset.id}/eventsets/${release}`, lines);
    const periods = new Set([`${dataset.id}/update`]);
    for (const url of periods) {
      await check(url, { turtle: lines.turtle });
      for (const child of (await Graph.at(url)).ofType("update:UpdateCollection")) periods.add(child);
    }
    expect([...periods].filter((url) => /update(\/\d+){6}$/.test(url))).toHaveLength(dataset.release);
  });
});
