import { setImmediate } from "node:timers/promises";
import { listFiles } from "../../log/baselines/files.js";
import { isDropped, type View } from "../../log/datasets.js";
import { formatDigest } from "../../rdf/digest.js";
import { checkBaselines } from "./baselines.js";
import { checkEntities } from "./entities.js";
import type { Fault, Progress } from "./finding.js";
import { checkLog } from "./log.js";
import { checkStrays } from "./strays.js";

export interface Verdict {
  dataset: string;
  releases: number;
  activities: number;
  baselines: number;
  digest: string;
  faults: Fault[];
  /** There are further faults, which were not looked for. */
  more: boolean;
}

const MOST_FAULTS = 100;

/** Checks each dataset up to the head of its view, while writers go on. It changes nothing. */
export async function* checkDatasets(views: View[]): AsyncGenerator<(Progress & { dataset: string }) | Verdict> {
  for (const view of views) {
    const { name: dataset, releases, head, digest } = view.dataset;
    const baselines = (await listFiles(view)).filter(({ sequence }) => sequence <= head).length;
    const faults: Fault[] = [];
    for await (const finding of findings(view)) {
      if ("step" in finding) {
        yield { dataset, ...finding };
        // The embedded database never leaves the event loop a turn by itself.
        await setImmediate();
      } else if (faults.push(finding) > MOST_FAULTS) break;
    }
    // One that was dropped meanwhile has no faults.
    if (await isDropped(view)) continue;
    const more = faults.splice(MOST_FAULTS).length > 0;
    yield { dataset, releases, activities: head, baselines, digest: formatDigest(digest), faults, more };
  }
}

async function* findings(view: View): AsyncGenerator<Fault | Progress> {
  for (const check of [checkLog, checkEntities, checkStrays, checkBaselines]) yield* check(view);
}
