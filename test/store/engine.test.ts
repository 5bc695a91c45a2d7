import fs from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test, vi } from "vitest";
import { Engine } from "../../src/store/engine.js";
import { outageOf } from "../../src/store/outages.js";
import { createDatabase } from "../support/database.js";

let database: Awaited<ReturnType<typeof createDatabase>>;
let engine: Engine;

beforeAll(async () => {
  database = await createDatabase();
  engine = await Engine.start(join(database.env.TRACINGS_DATA, "postgres"));
});
afterAll(() => engine.close().then(database.drop));

test("after a crash for want of room in the write-ahead log, it says so, and starts again once there is room", async () => {
  await engine.query("create table kept as select 1 as value");
  const full = vi.spyOn(fs, "writeSync").mockImplementation(() => {
    throw Object.assign(new Error("no space left on device"), { code: "ENOSPC" });
  });
  const statusOf = (text: string) => engine.query(text).catch((error) => outageOf(error)?.status);
  const statuses = [await statusOf("update kept set value = 2"), await statusOf("select from kept")];
  full.mockRestore();
  expect(statuses).toEqual([507, 507]);

  const { rows } = await vi.waitFor(() => engine.query("select value from kept"), { timeout: 120_000, interval: 200 });
  expect(rows).toEqual([{ value: 1 }]);
});

test("a checkpoint is made once the write-ahead log has grown, and not before", async () => {
  const lastCheckpoint = async () => {
    await engine.checkpoint();
    return (await engine.query("select redo_lsn from pg_control_checkpoint()")).rows;
  };
  const before = await lastCheckpoint();
  await engine.query("update kept set value = 3");
  expect(await lastCheckpoint()).toEqual(before);
  await engine.query("select pg_logical_emit_message(true, '', repeat('x', 1000000)) from generate_series(1, 65)");
  expect(await lastCheckpoint()).not.toEqual(before);
});
