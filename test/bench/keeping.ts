import { statSync } from "node:fs";
import { join } from "node:path";
import { MAIN } from "../support/command.js";
import { printRatio, printRow, repeated, runNode } from "./measure.js";
import { inEmptyDatabase, pair, type Setting } from "./publishing.js";

/** The store holds a first release, and one that changes 3% of it. */
export async function keeping({ entities, runs, folder }: Setting) {
  const [dumps, file] = [await pair(folder, { entities }), join(folder, "backup.gz")];
  const [first, backup, check, drop, restore] = await repeated(runs, () =>
    inEmptyDatabase(async (env) => {
      const run = (...args: string[]) => runNode([MAIN, ...args], env);
      const published = await run("publish", "bench", dumps[0]);
      await run("publish", "bench", dumps[1]);
      const [backedUp, checked] = [await run("backup", file), await run("check")];
      return [published, backedUp, checked, await run("drop", "bench", "--yes"), await run("restore", file)];
    }),
  );
  for (const [work, each] of Object.entries({ backup, restore, check, drop }))
    printRatio(work, each, first, "the first release");
  const size = (path: string) => `${(statSync(path).size / 1e6).toFixed(0)} MB`;
  printRow("The backup's file", size(file), `of a dump of ${size(dumps[0])}`);
}
