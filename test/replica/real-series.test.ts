import { readFileSync } from "node:fs";
import { gunzipSync } from "node:zlib";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { FileTarget, SparqlTarget, sync, verify } from "../../src/index.js";
import { AFFORDABLE_SERIES, publishRelease, releasesOf, type Series } from "../support/series.js";
import { useService } from "../support/service.js";
import { hasSharedData, isFullSize } from "../support/shared.js";
import { type RunningStore, STORES } from "./stores.js";
import { feedOf, useScratch } from "./support.js";

describe.skipIf(!hasSharedData)("real releases (needs the shared data)", () => {
  const service = useService();
  const scratch = useScratch();
  const soundReleases = (series: Series) => releasesOf(series).filter(({ malformed }) => !malformed);

  test.each(AFFORDABLE_SERIES)(
    "%s gives a file equal to the export, release by release and at once",
    async (series) => {
      const dataset = service.dataset(series);
      const [stepwise, atOnce] = [scratch(), scratch()];
      const equalsExport = async (path: string) => {
        await sync(feedOf(dataset), new FileTarget(path));
        expect(readFileSync(path, "utf8") === (await dataset.text("/export"))).toBe(true);
      };
      for (const release of soundReleases(series)) {
        await publishRelease(dataset, release);
        await equalsExport(stepwise);
      }
      await equalsExport(atOnce);
    },
  );

  // These follow the datasets that were published above, one release at a time.
  for (const { name, start, present } of STORES) {
    describe.skipIf(!present)(name, () => {
      let store: RunningStore;
      beforeAll(async () => void (store = await start()));
      afterAll(() => store.stop());
      const graph = (iri: string) => new SparqlTarget(store.url, { ...store.credentials, graph: iri });

      // Virtuoso takes minutes over them all. It is given the chart's first release below.
      const chosen: Series[] = isFullSize || name === "Oxigraph" ? AFFORDABLE_SERIES : ["lcsh-sh85009792"];

      test.each(chosen)("%s passes verify, release by release and at once", async (series) => {
        const dataset = service.dataset(series);
        const passes = async (iri: string, until?: string) => {
          const { sequence } = await sync(feedOf(dataset), graph(iri), { until });
          const verdict = await verify(feedOf(dataset), graph(iri));
          expect(verdict).toMatchObject({ equal: true, sequence, entities: [] });
          return verdict.triples;
        };
        for (const { date } of soundReleases(series)) await passes(`urn:stepwise:${series}`, date);
        expect(await passes(`urn:at-once:${series}`)).toBe((await dataset.json()).triples);
      });

      test("adopts a graph that was loaded with the first ics-chart dump", async () => {
        const [dataset, iri] = [service.dataset("ics-chart"), "urn:adopted"];
        await store.load(gunzipSync(readFileSync(releasesOf("ics-chart")[0]!.file)).toString(), iri);
        await expect(sync(feedOf(dataset), graph(iri))).rejects.toThrow("left alone");

        const loaded = await graph(iri).size();
        const { comparison } = await sync(feedOf(dataset), graph(iri), { adopt: true, dryRun: true });
        expect(comparison!.aboutBlankNodes).toBeGreaterThan(0);
        expect([await graph(iri).size(), await graph(iri).checkpoint()]).toEqual([loaded, undefined]);

        expect((await sync(feedOf(dataset), graph(iri), { adopt: true })).comparison).toEqual(comparison);
        const { triples } = await dataset.json();
        expect(await verify(feedOf(dataset), graph(iri))).toMatchObject({ equal: true, triples });
      });
    });
  }
});
