import { readdirSync, readFileSync, statSync } from "node:fs";
import { dirname } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { leaveServerNote } from "../../src/cli/database.js";
import { Diverged, FileTarget, sync } from "../../src/index.js";
import { concepts, feedOf, useScratch } from "../replica/support.js";
import { tracings } from "../support/command.js";
import { createDatabase } from "../support/database.js";
import { expectSound, serving } from "../support/keeping.js";
import { OWNER } from "../support/service.js";
import { BASE } from "../support/streams.js";

const scratch = useScratch();
const URLS = { PostgreSQL: process.env.TEST_DATABASE_URL, "the embedded database": "" };

async function databaseOf(kind: keyof typeof URLS) {
  const database = await createDatabase(URLS[kind]);
  onTestFinished(database.drop);
  return database;
}

async function served(database: Awaited<ReturnType<typeof databaseOf>>) {
  const store = await database.open();
  onTestFinished(store.close);
  const server = await serving(store);
  if (database.env.TRACINGS_DATA) leaveServerNote(database.env.TRACINGS_DATA, { url: server.url, secret: OWNER });
  return { store, dataset: server.dataset("subjects") };
}

test.each([
  ["PostgreSQL", "the embedded database"],
  ["the embedded database", "PostgreSQL"],
] as const)("a backup of %s, taken during writes, restores into %s", async (from, to) => {
  const [source, target, file, replica] = [await databaseOf(from), await databaseOf(to), scratch("b.gz"), scratch()];
  const { dataset } = await served(source);
  const edit = (into: typeof dataset, label: string) =>
    into.publish(
      concepts(3, (n) => `${label} ${n}\\t\\\\.`),
      { partial: true },
    );
  const follow = ({ url }: typeof dataset) => {
    const outbound = {
      fetch: (link: string, init?: RequestInit) => fetch(link.replace(BASE, new URL(url).origin), init),
    };
    return sync(feedOf({ url }, { outbound }), new FileTarget(replica));
  };
  await dataset.publish(concepts(250));

  let isBackingUp = true;
  const backup = tracings(["backup", file], source.env).finally(() => (isBackingUp = false));
  for (let round = 0; isBackingUp; round++) await edit(dataset, `Round ${round}`);
  expect(await backup).toMatchObject({ code: 0, stdout: expect.stringMatching(/^Backed up 1 dataset, /) });
  expect([statSync(file).mode & 0o777, readdirSync(dirname(file))]).toEqual([0o600, ["b.gz"]]);
  await edit(dataset, "Lost");
  await follow(dataset);

  const refused = await tracings(["restore", file, "--overwrite"], source.env);
  expect(refused).toMatchObject({ code: 1, stderr: expect.stringContaining("a restore needs it alone") });
  const run = await tracings(["restore", "-"], target.env, readFileSync(file));
  expect(run).toMatchObject({ code: 0, stdout: expect.stringMatching(/purge.*\n +\/datasets\/subjects\/\*/) });

  const { store, dataset: restored } = await served(target);
  await expectSound(store);
  const { head, digest } = await restored.json();
  expect(head).toBeGreaterThan(250);
  const last = (head - 250) / 3 + 1;
  expect((await dataset.json(`/releases/${last}`)).digest).toBe(digest);
  const pages = Array.from({ length: Math.ceil(head / 100) - 1 }, (_, n) => `/history/pages/${n + 1}`);
  for (const path of [...pages, `/releases/${last}/patch`, "/baselines/250.nt.gz"]) {
    const [is, was] = await Promise.all(
      [restored, dataset].map(async (each) => (await each.fetch(path)).arrayBuffer()),
    );
    expect([path, is.byteLength > 300, Buffer.from(is).equals(Buffer.from(was))]).toEqual([path, true, true]);
  }

  // The replica notices while it is ahead, and still when the log has passed it again.
  await expect(follow(restored)).rejects.toThrow(Diverged);
  await restored.publish(concepts((await dataset.json()).head));
  await expect(follow(restored)).rejects.toThrow(Diverged);
});
