import { join } from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import { refusal } from "../support/feeds.js";
import { AFFORDABLE_SERIES, publishRelease, releasesOf, type Series, tryRelease } from "../support/series.js";
import { useService } from "../support/service.js";
import { hasSharedData, sharedFolder } from "../support/shared.js";
import { isInstalled, run } from "../support/tools.js";

/** Entities created, changed and deleted, as Raptor and a set comparison count them, except where a comment says. */
const COUNTS: Record<Series, string> = {
  physh: "3224/0/0 1277/1017/1150 306/178/0 46/109/0 46/97/0 77/88/0",
  bibframe: "382/0/0 22/133/1 19/32/0 17/422/0",
  // 30 axioms are headed by blank nodes, and in 2020 two of them change, each a deletion and a creation. That release
  // also writes %20 for the spaces in two IRIs of operation_3660, which is no change once they are percent-encoded.
  edam: "3420/0/0 74/866/0 64/270/67 94/1303/4",
  // The third release holds everything twice, and twin blank nodes stay two: 122 and 21 where they count as one.
  "ics-chart": "189/0/0 0/4/0 0/179/0 0/180/0 45/187/0",
  "rda-carrier-type": "57/0/0 0/57/0 0/57/0 0/14/0 0/49/0",
  "uat-skosxl": "4932/0/0 4/12/1 1837/0/4935",
  // No outside count exists: these are partial releases, in which embedded stubs are entities too.
  "lcsh-sh85009792": "46/0/0 3/7/0 0/8/0 5/24/0 3/13/0",
};

/** Raptor reads no JSON-LD, and a partial release is not the whole dataset. */
const NO_DUMP_TO_COMPARE: Series[] = ["rda-carrier-type", "lcsh-sh85009792"];

const service = useService();

describe.skipIf(!hasSharedData).each(AFFORDABLE_SERIES)("%s", (series) => {
  const releases = releasesOf(series);
  const counts: string[] = [];
  const refusals: string[] = [];

  beforeAll(async () => {
    const dataset = service.dataset(series);
    for (const release of releases) {
      if (release.malformed || release.options.allowShrink)
        refusals.push(await refusal(tryRelease(dataset, { ...release, options: {} })));
      if (release.malformed) continue;
      const { created, changed, deleted } = (await publishRelease(dataset, release)).counts;
      counts.push(`${created}/${changed}/${deleted}`);
    }
  });

  test("publishes in order, with the known counts", () => {
    expect(counts.join(" ")).toBe(COUNTS[series]);
    const causes = [/^400 2015-12-22.rdf.gz, line 43/, /^422 .*4,935 → 1,837.*--allow-shrink/];
    expect(refusals).toEqual(series === "uat-skosxl" ? causes.map((cause) => expect.stringMatching(cause)) : []);
  });

  test.skipIf(!isInstalled("python3") || !isInstalled("rapper"))("replays exactly for an outside checker", async () => {
    const dump = NO_DUMP_TO_COMPARE.includes(series) ? [] : [releases.at(-1)!.file];
    const checker = join(sharedFolder, "tools", "check-replay");
    expect(await run("python3", [checker, service.dataset(series).url, ...dump])).toMatch(/^ok: /);
  });
});
