import { createInterface } from "node:readline/promises";
import { Problem } from "../../base/problem.js";
import { counted, someOf } from "../../base/wording.js";
import type { Loss } from "../../keeping/drop.js";
import { type ConnectionOptions, datasetPath, withApi } from "../api.js";
import { routesFor } from "../routes.js";
import { print, printJson, tell } from "../output/terminal.js";

export function drop(dataset: string, options: ConnectionOptions & { yes?: boolean; dryRun?: boolean }): Promise<void> {
  return withApi(routesFor.keeping, options, async (api) => {
    const ask = (query: Record<string, string | boolean>): Promise<Loss> =>
      api.json<Loss>("DELETE", datasetPath(dataset), { query });
    const say = (loss: Loss, words: string): void => (options.json ? printJson(loss) : print(words));
    if (options.dryRun || !options.yes) {
      const loss = await ask({ dryRun: true });
      const warning = `This would remove ${wordsFor(loss)}`;
      if (options.dryRun) return say(loss, warning);
      tell(warning);
      await confirm(dataset);
    }
    const loss = await ask({ confirm: dataset });
    say(loss, `Removed ${wordsFor(loss)}\nPurge ${datasetPath(dataset, "/*")} from every proxy and CDN.`);
  });
}

async function confirm(name: string): Promise<void> {
  if (!process.stdin.isTTY) throw new Problem("Nothing was dropped. Confirm with --yes, or at a terminal.");
  const terminal = createInterface(process.stdin, process.stderr);
  // Ctrl+C and Ctrl+D reject the question.
  const answer = await terminal
    .question("Only a backup can undo it. To go on, type the dataset's name: ")
    .catch(() => "");
  terminal.close();
  if (answer.trim() !== name) throw new Problem("Nothing was dropped.");
}

function wordsFor({ dataset, releases, activities, isHarvested, subscribers, lists, queries, tokens }: Loss): string {
  const parts = [
    `${counted(releases, "release")} and ${counted(activities, "activity", "activities")}`,
    isHarvested && "its harvest",
    subscribers > 0 && counted(subscribers, "subscriber"),
    lists > 0 && `its entries in ${counted(lists, "watch list")}`,
    queries.length > 0 && `the results of the queries that read it, which stop: ${someOf(queries)}`,
    tokens.length > 0 && `the tokens that are for nothing else: ${someOf(tokens)}`,
  ];
  return [`“${dataset}”, with`, ...parts.filter(Boolean)].join("\n  ");
}
