import { counted, figure } from "../../base/wording.js";
import type { Progress } from "../../keeping/check/finding.js";
import type { Verdict } from "../../keeping/check/index.js";
import { splitLines } from "../../rdf/read/split.js";
import { type ConnectionOptions, withApi } from "../api.js";
import { routesFor } from "../routes.js";
import { print, printJson, showProgress, tell } from "../output/terminal.js";

export function check(datasets: string[], options: ConnectionOptions): Promise<void> {
  return withApi(routesFor.keeping, options, async (api) => {
    const { body } = await api.request("GET", "/check", { query: { dataset: datasets } });
    const verdicts: Verdict[] = [];
    for await (const { lines } of splitLines({ name: "The answer", bytes: body! }, Infinity)) {
      for (const news of lines.map((line) => JSON.parse(line) as Verdict | (Progress & { dataset: string }))) {
        if ("step" in news) {
          showProgress(`Checking ${news.step} of ${news.dataset}: ${figure(news.done)} of ${figure(news.total)}`);
        } else {
          verdicts.push(news);
          if (!options.json) print(wordsFor(news));
        }
      }
    }
    if (options.json) printJson(verdicts);
    else if (verdicts.length === 0) tell("There are no datasets.");
    if (verdicts.some(({ faults }) => faults.length > 0)) process.exitCode = 1;
  });
}

function wordsFor({ dataset, releases, activities, baselines, digest, faults, more }: Verdict): string {
  if (faults.length > 0) {
    const title = `${dataset} has ${more ? "more than " : ""}${counted(faults.length, "fault")}:`;
    return [title, ...faults.map(({ where, what }) => `  ${where}: ${what}`)].join("\n");
  }
  const parts = [counted(releases, "release"), counted(activities, "activity", "activities")];
  return `${dataset} is sound: ${parts.join(", ")}, ${counted(baselines, "baseline")}, digest ${digest}.`;
}
