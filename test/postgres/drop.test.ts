import postgres from "postgres";
import { expect, onTestFinished, test, vi } from "vitest";
import { datasetOrNew, saveDataset } from "../../src/log/datasets.js";
import { wakeSubscribers } from "../../src/subscriptions/delivery/wake.js";
import { createDatabase } from "../support/database.js";

test("a drop that overtakes the waking of subscribers is no failure", async () => {
  const database = await createDatabase();
  const [store, sql] = [await database.open(), postgres(database.env.DATABASE_URL)];
  onTestFinished(() => Promise.all([store.close(), sql.end()]).then(database.drop));
  await saveDataset(store.db, { ...(await datasetOrNew(store.db, "brief")), head: 1 });

  const { waking } = await sql.begin(async (dropping) => {
    await dropping`delete from datasets`;
    const waking = wakeSubscribers({ store, clock: () => new Date(), report: console.error });
    const waiting = () =>
      sql`select from pg_stat_activity where wait_event_type = 'Lock' and datname = current_database()`;
    await vi.waitUntil(async () => (await waiting()).length > 0, 60_000);
    return { waking };
  });
  await waking;
  expect(await sql`select from wake_cursors`).toHaveLength(0);
});
