/* The stores in test/kept were made by earlier releases, and never change. Every later release must open them. */
import { createHash } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { sql } from "drizzle-orm";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { createApp } from "../../../src/http/app.js";
import { LEFT_OUT } from "../../../src/keeping/backup.js";
import { viewOf } from "../../../src/log/datasets.js";
import { indexNames } from "../../../src/log/names/indexing.js";
import { formatVersion } from "../../../src/store/schema-version.js";
import { tokens } from "../../../src/store/schema/tokens.js";
import type { Store } from "../../../src/store/store.js";
import { tablesOf } from "../../../src/store/tables.js";
import { createDatabase } from "../../support/database.js";
import { backupOf, expectSound, outbound, restoreInto } from "../../support/keeping.js";
import { OWNER, PREFIXES, succeeded } from "../../support/service.js";
import { BASE, StreamClient } from "../../support/streams.js";

const KEPT = join(import.meta.dirname, "../../kept");
const D = "/datasets/authorities";

let database: Awaited<ReturnType<typeof createDatabase>>;
let store: Store;
beforeAll(async () => void (store = await (database = await createDatabase()).open()));
afterAll(() => store.close().then(database.drop));

/** Each table's rows, in a form and order that compare. */
async function contents() {
  const all: Record<string, string[]> = {};
  for (const { name } of tablesOf(formatVersion())) {
    const rows = await store.db.select({ row: sql<string>`whole::text` }).from(sql`${sql.identifier(name)} whole`);
    all[name] = rows.map(({ row }) => row).sort();
  }
  return all;
}

test("a store is kept for every format version", () => {
  const versions = Array.from({ length: formatVersion() }, (_, index) => `version-${index + 1}`);
  expect(readdirSync(KEPT).sort()).toEqual(versions.sort());
});

describe.each(readdirSync(KEPT))("the store of %s", (version) => {
  const read = (name: string) => readFileSync(join(KEPT, version, name));
  const kept = JSON.parse(read("answers.json").toString());
  // Without jobs, and on the day that it was made, so that nothing falls due.
  const log = () => ({ store, clock: () => new Date(kept.now), report: console.error });
  const client = new StreamClient((path, init) => {
    const service = { ...log(), outbound, baseUrl: BASE, ownerSecret: OWNER, stopping: AbortSignal.abort() };
    return createApp(service).request(path, init);
  });
  const publish = (turtle: string, token = kept.token) =>
    client.write("POST", `${D}/releases?partial`, PREFIXES + turtle, "text/turtle", token);

  async function expectItsAnswers() {
    await indexNames(log(), await viewOf(store.db, "authorities"));
    for (const [path, answer] of Object.entries<object>(kept.answers))
      expect(await client.json(path), path).toMatchObject(answer);
    for (const [path, sha256] of Object.entries(kept.hashes)) {
      const bytes = new Uint8Array(await (await client.get(path)).arrayBuffer());
      expect(createHash("sha256").update(bytes).digest("hex"), path).toBe(sha256);
    }
    await succeeded(publish(`:new a skos:Concept; skos:prefLabel "New"@en .`));
    await succeeded(client.write("PUT", "/datasets/another", "{}"));
    await expectSound(store);
  }

  test("opens, answers as it did, and goes on", async () => {
    const wipe = ["drop schema public, drizzle cascade", "create schema public"];
    const statements = gunzipSync(read("store.sql.gz"))
      .toString()
      .split(/;\n(?=ALTER|CREATE|INSERT|SELECT)/);
    for (const statement of [...wipe, ...statements]) await store.db.execute(sql.raw(statement));
    await store.close();
    store = await database.open();
    await succeeded(client.get(kept.upload, "text/html", { headers: { cookie: kept.cookie } }));
    await expectItsAnswers();
  });

  // For what concerns today's tables alone.
  const newestTest = version === `version-${formatVersion()}` ? test : () => {};

  newestTest("comes back from a backup of today with every row", async () => {
    const before = await contents();
    await restoreInto(store, await backupOf(store));
    const emptied = Object.fromEntries(LEFT_OUT.map((name) => [name, []]));
    expect(await contents()).toEqual({ ...before, ...emptied, erasures: expect.anything() });
  });

  test("comes back from the backup of its day", async () => {
    await restoreInto(store, read("backup.gz"));
    await expectItsAnswers();
  });

  newestTest("loses a dropped dataset from every table, and nothing else", async () => {
    await store.db.execute(sql`insert into uploads values ('waiting', 'authorities', now())`);
    const drop = async (name: string) =>
      JSON.parse(await succeeded(client.write("DELETE", `/datasets/${name}?confirm=${name}`)));
    const [{ id }] = await store.db.select().from(tokens);
    const loss = { subscribers: 1, lists: 1, queries: ["changed"], tokens: [id], isHarvested: false };
    expect(await drop("authorities")).toMatchObject(loss);
    await expectSound(store);
    expect((await publish(":a :b :c .")).status).toBe(401);
    expect((await client.status("changed")).failure).toContain("“authorities” was dropped");
    expect((await client.json("/streams/changed/output")).contains).toEqual([]);
    expect((await client.json(`${kept.list}/report`)).rows).toEqual([]);
    await succeeded(client.get(kept.list, "text/html"));
    await succeeded(client.get("/streams/lookups/output/1"));

    expect(await drop("places")).toMatchObject({ isHarvested: true });
    await drop("another");
    const left = Object.entries(await contents()).filter(([, rows]) => rows.length > 0);
    expect(
      left
        .map(([name]) => name)
        .sort()
        .join(" "),
    ).toBe("erasures lists pending_entries stream_elements stream_queries streams subscriptions tokens");
  });
});
