/* Tries every limit just under and far over. Words on the command line choose rows by name; `usual` is the last part. */
import { limits } from "../../src/base/limits.js";
import { figure } from "../../src/base/wording.js";
import { onPostgres } from "../support/database.js";
import { CAP, Rig, type Usage } from "./rig.js";
import { run, titleOf } from "./trial.js";
import { trials } from "./trials/index.js";
import { kinds } from "./usual.js";

/** A server that has grown by more is started afresh, so that each row's peak is its own. */
const GROWTH_MEGABYTES = 100;

const words = process.argv.slice(2);
const isChosen = (name: string) => words.length === 0 || words.includes(name);
const spent = ({ seconds, cpuSeconds, megabytes }: Usage) =>
  `${seconds.toFixed(1).padStart(7)} s${cpuSeconds.toFixed(1).padStart(6)} s CPU${megabytes.toFixed(0).padStart(6)} MB`;

function printRow(name: string, size: string, first: string, second: string, remark = "") {
  console.log(`${name.padEnd(48)}${size.padStart(15)}${first.padStart(32)}${second.padStart(32)}  ${remark}`.trimEnd());
}

function fail(faults: string[]) {
  for (const fault of faults) console.log(`  FAILED: ${fault}`);
  if (faults.length > 0) process.exitCode = 1;
}

const rig = await Rig.open();
let closing: Promise<void> | undefined;
const close = () => (closing ??= rig.close());
for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => void close().then(() => process.exit(1)));
try {
  const { megabytes: idle } = await rig.measure(async () => {});
  console.log(
    `${onPostgres ? "PostgreSQL" : "Embedded database"}, ${idle.toFixed(0)} MB at rest. Cap: ${CAP.megabytes} MB, ${CAP.cpuSeconds} s of CPU, ${CAP.seconds} s.\n`,
  );
  printRow("Limit", "Value", "Just under", "Far over");
  for (const trial of trials.filter(({ limit }) => isChosen(limit))) {
    const { value, under, over, faults } = await run(trial, rig, idle + GROWTH_MEGABYTES);
    const lowered = value === limits[trial.limit] ? "" : `lowered from ${figure(limits[trial.limit])}`;
    printRow(titleOf(trial), figure(value), spent(under), spent(over), lowered);
    fail(faults);
  }
  if (isChosen("usual")) printRow("\nInput", "Usual", "At that size", "At ten times");
  for (const { name, usual, prepare } of kinds.filter(({ name }) => isChosen("usual") || isChosen(name))) {
    const usages = [];
    for (const size of [usual, 10 * usual]) {
      if (!rig.isRunning) await rig.restart();
      await rig.set({});
      const work = await prepare(size, rig);
      await rig.restart();
      usages.push(await rig.measure(work));
    }
    printRow(name, figure(usual), spent(usages[0]), spent(usages[1]));
    fail(usages.flatMap(({ error }) => error?.message ?? []));
  }
} finally {
  await close();
}
