import { figure } from "../../src/base/wording.js";
import { type Limit, limits } from "../../src/base/limits.js";
import { type Limits, Refused, type Rig, type Usage } from "./rig.js";

export interface Trial {
  limit: Limit;
  /** Tells several trials of one limit apart. */
  by?: string;
  /** Gives the service something of this size. Where a limit cuts and does not refuse, the cut counts as a refusal. */
  attempt(size: number, rig: Rig, isOver: boolean): Promise<unknown>;
  /** The value that is tried, where the stated one is more than a small machine can hold or wait for. */
  lowered?: number;
  /** The value that the test suite tries, where the stated one is slow. With `false` it leaves the trial out. */
  quick?: number | false;
  /** Other limits, which would be met first. */
  others?: Limits;
  /** The sizes tried, as multiples of the limit. By default 0.99, or 1 for a small count, and 10. */
  under?: number;
  over?: number;
  /** What the refusal must say, where that is not the limit's value. */
  says?: (limit: number) => string;
}

export interface Result {
  value: number;
  under: Usage;
  over: Usage;
  faults: string[];
}

export function titleOf({ limit, by }: Trial) {
  return by ? `${limit}, ${by}` : limit;
}

/** A server that holds more than `restartAt` megabytes is started afresh first. */
export async function run(
  trial: Trial,
  rig: Rig,
  restartAt: number,
  value = trial.lowered ?? limits[trial.limit],
): Promise<Result> {
  const attempt = async (times: number, isOver: boolean) => {
    if (!rig.isRunning || (await rig.measure(async () => {})).megabytes > restartAt) await rig.restart();
    await rig.set({ ...trial.others, [trial.limit]: value });
    return rig.measure(() => trial.attempt(Math.floor(value * times), rig, isOver));
  };
  const under = await attempt(trial.under ?? (value > 1000 ? 0.99 : 1), false);
  const over = await attempt(trial.over ?? 10, true);
  const names = trial.says ? [trial.says(value)] : [figure(value), String(value)];
  const isNamed = names.some((name) => new RegExp(`(?<![\\d,])${name}(?!,?\\d)`).test(over.error?.message ?? ""));
  const faults = [
    under.error && `Under the limit: ${under.error.message}`,
    !over.error && "Over the limit, nothing was refused.",
    over.error && !(over.error instanceof Refused) && `Over the limit: ${over.error.message}`,
    over.error instanceof Refused && !isNamed && `The refusal does not say “${names[0]}”: ${over.error.message}`,
  ];
  return {
    value,
    under,
    over,
    faults: faults.flatMap((fault) => (fault ? fault.replace(/\s+/g, " ").slice(0, 400) : [])),
  };
}

/** For a limit that cuts a list short. */
export function requireAll(given: number, kept: number) {
  if (kept !== given) throw new Refused(`It kept ${kept}.`);
}
