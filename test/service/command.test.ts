import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { serve, tracings } from "../support/command.js";
import { createDatabase, scratchFolder } from "../support/database.js";
import { getJson } from "../support/feeds.js";

const folder = scratchFolder();
let database: Awaited<ReturnType<typeof createDatabase>>;
beforeAll(async () => void (database = await createDatabase()));
afterAll(async () => {
  await database.drop();
  rmSync(folder, { recursive: true });
});

function file(name: string, content: string | Uint8Array): string {
  writeFileSync(join(folder, name), content);
  return join(folder, name);
}
const line = (name: string, label = name) =>
  `<https://example.org/${name}> <http://www.w3.org/2004/02/skos/core#prefLabel> "${label}" .\n`;

async function output(args: string[], env: Record<string, string> = database.env, input?: string | Uint8Array) {
  const { code, stdout, stderr } = await tracings(args, env, input);
  expect(code, stderr).toBe(0);
  return stdout;
}

async function failure(args: string[], env: Record<string, string> = database.env) {
  const { code, stdout, stderr } = await tracings(args, env);
  expect([code, stdout]).toEqual([1, ""]);
  expect(stderr).not.toMatch(/^\s+at /m);
  return stderr;
}

test("a publisher's first day: several files as one dump, a correction, and the past", async () => {
  const record = { "@context": "urn:x:context?v=1", "@id": "c", label: "c" };
  const context = file("context.json", '{"@context": {"label": "http://www.w3.org/2004/02/skos/core#prefLabel"}}');
  const files = [
    file('it\'s "ä".nt', line("a")),
    file("b.ttl.gz", gzipSync(line("b"))),
    file("c.jsonld", JSON.stringify(record)),
  ];
  const options = ["--context", `${record["@context"]}=${context}`, "--base", "https://example.org/"];
  expect(await output(["publish", "first", ...files, ...options, "--date", "2024-01-10"])).toMatch(
    /^Published release 1 of first, dated 2024-01-10.*3 activities/,
  );
  const piped = ["publish", "first", "-", "--format", "ntriples", "--partial", "--json"];
  expect(JSON.parse(await output(piped, database.env, gzipSync(line("a", "A"))))).toMatchObject({
    release: 2,
    head: 4,
  });
  expect(await output(["export", "first", "--at", "2024-06-01"])).toBe(line("a") + line("b") + line("c"));
});

describe("beside a running server", () => {
  let server: Awaited<ReturnType<typeof serve>>;
  let remote: (args: string[]) => [string[], Record<string, string>];
  beforeAll(async () => {
    server = await serve(database.env);
    const token = (await output(["token", "create", "remote", "--label", "Tests"])).trim();
    remote = (args) => [[...args, "--server", server.url], { TRACINGS_TOKEN: token }];
  });
  afterAll(() => server.stop());

  test("commands on the same database work, and the server shows it at once", async () => {
    const dataset = `${server.url}/datasets/local`;
    await output(["settings", "local", file("settings.json", '\ufeff{"title": "Local"}')]);
    await output(["publish", "local", file("1.nt", line("a") + line("b"))]);
    const next = ["publish", "local", file("2.nt", line("b")), "--successors", file("table.csv", "old;new\r\na;b\r\n")];
    expect(await output([...next, "--dry-run"])).toMatch(/^Dry run.*\n +Merge +1\n +Merged “a” into “b”/);
    expect(await getJson(dataset)).toMatchObject({ head: 2, settings: { title: "Local" } });
    await output([...next, "--message", "One is enough"]);
    expect(await getJson(`${dataset}/releases/2`)).toMatchObject({ message: "One is enough" });
    expect(await output(["revert", "local", "2"])).toMatch(/^Published release 3/);
    expect(JSON.parse(await output(["baseline", "local", "--json"]))).toMatchObject({ sequence: 4, triples: 2 });
    await output(["export", "local", "--out", join(folder, "out.nt")]);
    expect(readFileSync(join(folder, "out.nt"), "utf8")).toBe(line("a") + line("b"));
  });

  test("--server writes with a token, to that token's datasets", async () => {
    const dump = file("remote.nt", line("a"));
    await output(...remote(["publish", "remote", dump]));
    expect(await output(["export", "remote", "--server", `${server.url}/`], {})).toBe(line("a"));
    expect(await failure(...remote(["publish", "other", dump]))).toContain("not for the dataset “other”");
    expect(await failure(["baseline", "remote", "--server", server.url], { TRACINGS_TOKEN: "" })).toContain(
      "TRACINGS_TOKEN",
    );
  });

  test("a refusal that comes early in a 100 MB upload reaches the user", async () => {
    const dump = file("large.nt", `${line("a")}<broken\n${line("b", "x".repeat(1000)).repeat(100_000)}`);
    expect(await failure(...remote(["publish", "remote", dump]))).toMatch(/^tracings: .*large.nt, line 2: /);
    expect(await failure(...remote(["publish", "other", dump]))).toContain("not for the dataset");
    expect(await failure(["publish", "remote", dump])).toMatch(/^tracings: .*large.nt, line 2: /);
  });

  test("a token is listed without its secret, and stops working once revoked", async () => {
    const [id, , ...rest] = (await output(["token", "list"])).trim().split("  ");
    expect(rest).toEqual(["publish,manage,streams,lists on remote", "never expires", "Tests"]);
    await output(["token", "revoke", id!]);
    expect(await failure(...remote(["baseline", "remote"]))).toContain("revoked");
  });
});
