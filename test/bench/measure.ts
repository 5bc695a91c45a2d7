import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import type { Readable } from "node:stream";
import { text } from "node:stream/consumers";

export interface Run {
  seconds: number;
  cpuSeconds: number;
  megabytes: number;
  stdout: string;
}

/** One whole process of Node.js, from its start to its exit. */
export async function runNode(args: string[], env: Record<string, string> = {}): Promise<Run> {
  const preload = new URL("usage.mjs", import.meta.url).href;
  const start = performance.now();
  const child = spawn(process.execPath, ["--import", preload, ...args], {
    env: { ...process.env, ...env },
    stdio: ["ignore", "pipe", "pipe", "pipe"],
  });
  const outputs = Promise.all(child.stdio.slice(1).map((stream) => text(stream as Readable)));
  const [code] = await once(child, "close");
  const seconds = (performance.now() - start) / 1000;
  const [stdout, stderr, usage] = await outputs;
  if (code !== 0) throw new Error(stderr);
  const { maxRSS, userCPUTime, systemCPUTime } = JSON.parse(usage);
  return { seconds, cpuSeconds: (userCPUTime + systemCPUTime) / 1e6, megabytes: maxRSS / 1024, stdout };
}

/** Repeats a round of several measurements, and gives the runs of each. */
export async function repeated(runs: number, round: () => Promise<Run[]>) {
  const rounds: Run[][] = [];
  while (rounds.length < runs) rounds.push(await round());
  return rounds[0].map((_, index) => rounds.map((each) => each[index]));
}

export function median(values: number[]) {
  return values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)];
}

/** The median time of each task in milliseconds. They take turns, so that a slow spell of the machine hits all alike. */
export async function inTurns(rounds: number, tasks: ((round: number) => Promise<unknown>)[]) {
  const times = tasks.map((): number[] => []);
  for (let round = 0; round < rounds; round++) {
    for (const [index, task] of tasks.entries()) {
      const start = performance.now();
      await task(round);
      times[index].push(performance.now() - start);
    }
  }
  return times.map(median);
}

/** For each task, one such median for each run. */
export async function runsInTurns(runs: number, rounds: number, tasks: ((round: number) => Promise<unknown>)[]) {
  const times = tasks.map((): number[] => []);
  for (let run = 0; run < runs; run++) {
    const numbered = tasks.map((task) => (round: number) => task(run * rounds + round));
    for (const [index, time] of (await inTurns(rounds, numbered)).entries()) times[index].push(time);
  }
  return times;
}

export async function timed(task: () => Promise<unknown>) {
  return (await inTurns(1, [task]))[0];
}

export function printRow(work: string, figure: string, remark = "") {
  console.log(`${work.padEnd(44)}${figure.padStart(12)}  ${remark}`);
}

/** One piece of work beside its limit. `values` and `limits` have one figure for each run, in pairs. */
export interface Comparison {
  work: string;
  unit: string;
  values: number[];
  limit: string;
  limits: number[];
  /** The target for the ratio, where there is one. */
  atMost?: number;
  atLeast?: number;
  /** The peak of the process that did the work. */
  megabytes: number;
}

export function printComparison({ work, unit, values, limit, limits, atMost, atLeast, megabytes }: Comparison) {
  const ratios = values.map((value, run) => value / limits[run]);
  const ratio = median(ratios);
  const spread = `${rounded(Math.min(...ratios))}–${rounded(Math.max(...ratios))}`;
  const verdict = ratio <= (atMost ?? Infinity) && ratio >= (atLeast ?? 0) ? "holds" : "MISSED";
  const target = atMost ? `; at most ${atMost}: ${verdict}` : atLeast ? `; at least ${atLeast}: ${verdict}` : "";
  const against = `${limit}, ${rounded(median(limits))} ${unit}`;
  printRow(
    work,
    `${rounded(median(values))} ${unit}`,
    `${rounded(ratio)} × (${spread}) ${against}; ${megabytes.toFixed(0)} MB${target}`,
  );
}

/** Times in milliseconds, against the most that they may be. */
export function printWithin(work: string, values: number[], most: number, megabytes: number) {
  const limits = values.map(() => most);
  printComparison({ work, unit: "ms", values, limit: "the time allowed", limits, atMost: 1, megabytes });
}

/** The same for whole processes. */
export function printRatio(work: string, runs: Run[], limits: Run[], limit: string, atMost?: number) {
  const seconds = (all: Run[]) => all.map((run) => run.seconds);
  const megabytes = Math.max(...runs.map((run) => run.megabytes));
  printComparison({ work, unit: "s", values: seconds(runs), limit, limits: seconds(limits), atMost, megabytes });
}

/** The most memory that a running process has held, as Linux tells it. */
export function peakMegabytes(pid = process.pid) {
  return Number(/VmHWM:\s+(\d+)/.exec(readFileSync(`/proc/${pid}/status`, "utf8"))![1]) / 1024;
}

function rounded(value: number) {
  return value.toFixed(value >= 100 ? 0 : value >= 10 ? 1 : 2);
}
