import { Readable } from "node:stream";
import { buffer } from "node:stream/consumers";
import { expect, onTestFinished } from "vitest";
import { listen } from "../../src/http/server.js";
import { decode } from "../../src/keeping/backup-file.js";
import { backUp } from "../../src/keeping/backup.js";
import { checkDatasets } from "../../src/keeping/check/index.js";
import { restore } from "../../src/keeping/restore.js";
import { listDatasets, type View } from "../../src/log/datasets.js";
import { createOutbound } from "../../src/net/client.js";
import type { Store } from "../../src/store/store.js";
import { OWNER, TestDataset } from "./service.js";
import { BASE } from "./streams.js";

const clock = () => new Date();

export const outbound = createOutbound({ resolve: () => Promise.reject(new Error("tests look up no names")) });

export function backupOf(store: Store) {
  return buffer(backUp({ store, clock, report: console.error }));
}

/** In small chunks, so that every kind of line is split somewhere. */
export function fileOf(bytes: Buffer, size = 997) {
  const chunks = Array.from({ length: Math.ceil(bytes.length / size) }, (_, n) =>
    bytes.subarray(n * size, (n + 1) * size),
  );
  return decode({ name: "backup.gz", bytes: Readable.from(chunks) });
}

export async function restoreInto(store: Store, bytes: Buffer, overwrite = true) {
  return restore({ store, clock }, await fileOf(bytes), overwrite);
}

export async function faultsIn(views: View[]) {
  const faults: string[] = [];
  for await (const news of checkDatasets(views))
    if ("faults" in news) faults.push(...news.faults.map(({ where, what }) => `${where}: ${what}`));
  return faults;
}

export async function expectSound({ db }: Store) {
  const views = (await listDatasets(db)).map((dataset) => ({ db, dataset }));
  expect(views).not.toEqual([]);
  expect(await faultsIn(views)).toEqual([]);
}

/** A server whose links start with BASE, wherever it listens. It ends with the test, if not before. */
export async function serving(store: Store, readOnly = false) {
  const failures: unknown[] = [];
  const parts = { store, clock, outbound, readOnly, report: (error: unknown) => failures.push(error) };
  const server = await listen({ ...parts, ownerSecret: OWNER, baseUrl: BASE }, "127.0.0.1", 0);
  let closing: Promise<void>;
  const close = () => (closing ??= server.close().then(() => expect(failures).toEqual([])));
  onTestFinished(close);
  return {
    url: server.localUrl,
    close,
    dataset: (name: string) => new TestDataset(`${server.localUrl}/datasets/${name}`),
  };
}
