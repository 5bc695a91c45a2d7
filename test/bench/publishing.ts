import { spawn } from "node:child_process";
import { once } from "node:events";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { MAIN } from "../support/command.js";
import { createDatabase } from "../support/database.js";
import { type DumpShape, writeDump, writeMarc } from "./generate.js";
import { median, printRatio, printRow, repeated, type Run, runNode } from "./measure.js";

export interface Setting {
  entities: number;
  /** Of the long log. */
  activities: number;
  runs: number;
  folder: string;
}

export const PARSE = join(import.meta.dirname, "parse.mjs");

export async function dump(folder: string, name: string, shape: DumpShape) {
  const path = join(folder, `${name}.${shape.syntax ?? "nt"}`);
  await writeDump(path, shape);
  return path;
}

export async function pair(folder: string, shape: DumpShape) {
  const named = (name: string, changed: number) => dump(folder, `${name}-${shape.entities}`, { ...shape, changed });
  return [await named("old", 0), await named("new", 0.03)];
}

/** With an empty URL, that is the embedded one. */
export async function inEmptyDatabase<T>(work: (env: Record<string, string>) => Promise<T>, url?: string) {
  const database = await createDatabase(url);
  try {
    await (await database.open()).close();
    return await work(database.env);
  } finally {
    await database.drop();
  }
}

export function publishAll(paths: string[], url?: string) {
  return inEmptyDatabase(async (env) => {
    const runs: Run[] = [];
    for (const path of paths) runs.push(await runNode([MAIN, "publish", "bench", path, "--json"], env));
    return runs;
  }, url);
}

async function sortAndCompare(old: string, current: string) {
  const start = performance.now();
  const child = spawn("bash", ["-c", 'comm -3 <(sort "$0") <(sort "$1")', old, current], {
    env: { ...process.env, LC_ALL: "C" },
    stdio: "ignore",
  });
  if ((await once(child, "close"))[0] !== 0) throw new Error("sort and comm failed.");
  return { seconds: (performance.now() - start) / 1000 } as Run;
}

async function nTriples({ entities, runs, folder }: Setting, kind: string, shape?: Partial<DumpShape>) {
  const [old, current] = await pair(folder, { entities, ...shape });
  const [parse, comm, first, next] = await repeated(runs, async () => [
    await runNode([PARSE, old]),
    await sortAndCompare(old, current),
    ...(await publishAll([old, current])),
  ]);
  printRatio(`First release${kind}`, first, parse, "N3", shape ? undefined : 4);
  printRatio(`Next release${kind}`, next, comm, "sort and comm", shape ? 5 : 2.5);
}

export const releases = (setting: Setting) => nTriples(setting, "");
export const blankNodes = (setting: Setting) => nTriples(setting, ", fresh blank nodes", { blankNodes: true });
export const shuffled = (setting: Setting) => nTriples(setting, ", shuffled", { shuffled: true });

export async function diff({ entities, runs, folder }: Setting) {
  const [old, current] = await pair(folder, { entities });
  const [comm, ours] = await repeated(runs, async () => [
    await sortAndCompare(old, current),
    await runNode([MAIN, "diff", old, current, "--summary"]),
  ]);
  printRatio("diff", ours, comm, "sort and comm");
}

/** Publishes the two dumps in turns, so that each release changes as much as the first next one. */
async function againstParser(work: string, [old, current]: string[], runs: number) {
  await inEmptyDatabase(async (env) => {
    const publish = (path: string) => runNode([MAIN, "publish", "bench", path], env);
    await publish(old);
    let turn = 0;
    const [parse, next] = await repeated(runs, async () => [
      await runNode([PARSE, current]),
      await publish(turn++ % 2 ? old : current),
    ]);
    printRatio(work, next, parse, "its parser", 2);
  });
  for (const path of [old, current]) rmSync(path);
}

export async function syntaxes({ entities, runs, folder }: Setting) {
  for (const syntax of ["ttl", "rdf", "ndjson"] as const)
    await againstParser(`Next release, .${syntax}`, await pair(folder, { entities, syntax }), runs);
}

export async function marc({ entities, runs, folder }: Setting) {
  const [old, current] = [join(folder, "old.mrc"), join(folder, "new.mrc")];
  await Promise.all([writeMarc(old, entities), writeMarc(current, entities, 0.03)]);
  await againstParser("Next release, .mrc", [old, current], runs);
}

export async function moves({ entities, runs, folder }: Setting) {
  const moving = async (size: number) => [
    await dump(folder, `old-${size}`, { entities: size }),
    await dump(folder, `moved-${size}`, { entities: size, namespace: "https://id.example.com/subjects/" }),
  ];
  const [large, small] = [await moving(entities), await moving(entities / 10)];
  const [first, moved, , movedSmall] = await repeated(runs, async () => [
    ...(await publishAll(large)),
    ...(await publishAll(small)),
  ]);
  const found = JSON.parse(moved[0].stdout).counts.activities.Move;
  printRatio(`Namespace move, ${found} found`, moved, first, "first release", 3);
  printRatio("The same against a tenth of the entities", moved, movedSmall, "a tenth");
}

export async function embedded({ entities, runs, folder }: Setting) {
  const paths = await pair(folder, { entities });
  const [first, next, ownFirst, ownNext] = await repeated(runs, async () => [
    ...(await publishAll(paths)),
    ...(await publishAll(paths, "")),
  ]);
  printRatio("First release, embedded", ownFirst, first, "PostgreSQL", 2.5);
  printRatio("Next release, embedded", ownNext, next, "PostgreSQL", 2.5);
}

export async function growth({ entities, runs, folder }: Setting) {
  for (const shuffled of [false, true]) {
    const [small, large] = [
      await pair(folder, { entities, shuffled }),
      await pair(folder, { entities: entities * 10, shuffled }),
    ];
    const [first, next, largeFirst, largeNext] = await repeated(runs, async () => [
      ...(await publishAll(small)),
      ...(await publishAll(large)),
    ]);
    const kind = `${entities * 10} entities${shuffled ? ", shuffled" : ""}`;
    printRatio(`First release, ${kind}`, largeFirst, first, "a tenth", 12);
    printRatio(`Next release, ${kind}`, largeNext, next, "a tenth", 12);
  }
}

export async function startUp({ runs, folder }: Setting) {
  const [old, current] = await pair(folder, { entities: 100 });
  const commands = [
    ["-e", "0"],
    [MAIN, "--help"],
    [MAIN, "diff", old, current],
  ];
  const [bare, ...ours] = await repeated(runs * 3, async () => {
    const round: Run[] = [];
    for (const command of commands) round.push(await runNode(command));
    return round;
  });
  ours.forEach((all, index) => {
    const more = all.map((run, round) => (run.seconds - bare[round].seconds) * 1000);
    const spread = `${Math.min(...more).toFixed(0)}–${Math.max(...more).toFixed(0)}`;
    printRow(
      commands[index + 1][1],
      `${median(more).toFixed(0)} ms`,
      `(${spread}) more than node -e 0; ${all[0].megabytes.toFixed(0)} MB; under 150: ${median(more) < 150 ? "holds" : "MISSED"}`,
    );
  });
}
