import { expect, test } from "vitest";
import { soak } from "../../soak/soak.js";
import { onPostgres } from "../../support/database.js";

const SEED = Number(process.env.TEST_SEED ?? 1);

test(`the promises hold through each kind of fault (TEST_SEED=${SEED})`, { timeout: 600_000 }, async ({ signal }) => {
  const { violations, counts } = await soak({ seed: SEED, kills: 3, onPostgres, signal });
  expect(Object.fromEntries(violations)).toEqual({});
  expect(counts["servers killed"]).toBe(3);
  expect(counts["releases checked"]).toBeGreaterThanOrEqual(counts["writes acknowledged"]!);
});
