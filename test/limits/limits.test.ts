import { readFileSync } from "node:fs";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { limits } from "../../src/base/limits.js";
import { Rig } from "./rig.js";
import { run, titleOf } from "./trial.js";
import { trials } from "./trials/index.js";

const SCALES: Record<string, number> = { kB: 1e3, million: 1e6, MB: 1e6, GB: 1e9, TB: 1e12 };
const TIMES: Record<string, number> = { ms: 1, s: 1000, hour: 3_600_000, hours: 3_600_000 };

test("the manual states each limit once, with the value in the code", () => {
  const page = readFileSync(new URL("../../docs/limits.md", import.meta.url), "utf8");
  const stated = [...page.matchAll(/^\|[^|]+\| ([\d,]+)(?: (\w+))?[^|]*\| `(\w+)` +\|$/gm)].map(
    ([, number, word, name]) => {
      const unit = { Milliseconds: 1, Seconds: 1000, Megabytes: 1e6 }[
        /(Milliseconds|Seconds|Megabytes)$/.exec(name)?.[0] ?? ""
      ];
      const scale = unit ? (TIMES[word] ?? SCALES[word]) / unit : (SCALES[word] ?? 1);
      return [name, Number(number.replaceAll(",", "")) * scale];
    },
  );
  expect(stated.sort()).toEqual(Object.entries(limits).sort());
});

test("each limit has a trial", () => {
  expect([...new Set(trials.map(({ limit }) => limit))].sort()).toEqual(Object.keys(limits).sort());
});

// The rig reads memory and time from /proc.
describe.runIf(process.platform === "linux")("just under is taken, and far over is refused by name", () => {
  let rig: Rig;
  beforeAll(async () => void (rig = await Rig.open()));
  afterAll(() => rig.close());

  for (const trial of trials.filter(({ quick }) => quick !== false))
    test(titleOf(trial), async () =>
      expect((await run(trial, rig, Infinity, trial.quick || undefined)).faults).toEqual([]),
    );
});
