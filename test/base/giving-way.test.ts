import { setImmediate } from "node:timers/promises";
import { expect, test } from "vitest";
import { giveWay, goingFirst } from "../../src/base/giving-way.js";

test("a job that never waits for anything lets a read finish", async () => {
  const state = { read: false };
  const reading = goingFirst(() => setImmediate().then(() => (state.read = true)));
  const deadline = Date.now() + 10_000;
  while (!state.read && Date.now() < deadline) await giveWay();
  expect(state.read).toBe(true);
  await reading;
});

test("a read that gives way does not wait for itself", async () => {
  await expect(goingFirst(() => setImmediate().then(giveWay))).resolves.toBeUndefined();
});
