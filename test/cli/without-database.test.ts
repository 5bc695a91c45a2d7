import { spawnSync } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { join } from "node:path";
import { afterAll, expect, onTestFinished, test } from "vitest";
import { MAIN } from "../support/command.js";
import { scratchFolder } from "../support/database.js";

const cwd = scratchFolder();
afterAll(() => rmSync(cwd, { recursive: true }));

const FILES = {
  "old.ttl": `<urn:x:a> <urn:x:p> "1", [ <urn:x:q> 1 ]. <urn:x:b> <urn:x:p> "1".`,
  "new.ttl": `<urn:x:a> <urn:x:p> [ <urn:x:q> 1 ], "2". <urn:x:c> <urn:x:p> "1".`,
  "bad.ttl": `<urn:x:a> <urn:x:p> "1".\n<urn:x:a> .`,
};
for (const [name, text] of Object.entries(FILES)) writeFileSync(join(cwd, name), text);
mkdirSync(join(cwd, "folder"));

function tracings(command: string, input = "") {
  const env = { ...process.env, DATABASE_URL: "", TRACINGS_DATA: "" };
  return spawnSync(process.execPath, [MAIN, ...command.split(" ")], { cwd, env, input, encoding: "utf8" });
}

test("diff prints a patch, from any directory, and leaves nothing there", () => {
  const rows = tracings("diff old.ttl - --format turtle", FILES["new.ttl"]).stdout.trimEnd().split("\n");
  expect([rows.shift(), rows.pop()]).toEqual(["TX .", "TC ."]);
  expect(rows.sort()).toEqual([
    'A <urn:x:a> <urn:x:p> "2" .',
    'A <urn:x:c> <urn:x:p> "1" .',
    'D <urn:x:a> <urn:x:p> "1" .',
    'D <urn:x:b> <urn:x:p> "1" .',
  ]);
  expect(readdirSync(cwd).sort()).toEqual(["bad.ttl", "folder", "new.ttl", "old.ttl"]);
});

test("diff gives counts instead, on standard output or in a file", () => {
  expect(tracings("diff old.ttl new.ttl --summary").stdout).toMatch(/^Entities: 1 created, 1 changed, 1 deleted\n/);
  expect(tracings("diff old.ttl new.ttl --json --out folder/counts.json").stdout).toBe("");
  expect(JSON.parse(readFileSync(join(cwd, "folder", "counts.json"), "utf8")).counts).toMatchObject({
    triplesAdded: 2,
  });
});

test.each([
  ["diff old.ttl bad.ttl", /^tracings: bad.ttl, line 2: /],
  ["diff old.ttl -", /^tracings: standard input: .*--format/],
  ["diff old.ttl new.ttl --out missing/patch", /^tracings: missing\/patch cannot be written: no such file/],
  ["publish names missing.nt", /^tracings: missing.nt cannot be read: no such file/],
  ["publish names folder", /^tracings: folder cannot be read: it is a directory/],
  ["publish names - - --format turtle", /^tracings: .*standard input.*once/],
  ["publish names old.ttl --context x", /URL=FILE/],
  ["publish names old.ttl --data old.ttl", /^tracings: .*old.ttl/],
  ["publish names old.ttl --server nowhere", /not an http or https address/],
  ["settings names old.ttl", /^tracings: old.ttl.*JSON/],
  ["publish names", /missing required argument/],
  ["export names", /^tracings: There is no database in tracings-data/],
  ["serve --port http", /A port is a number/],
  ["serve --port 0 --base-url example.org", /^tracings: --base-url: /],
  ["serve --port 0 --base-url https://example.org/100%", /^tracings: --base-url: /],
  ["pubish", /Did you mean publish/],
])("%s fails with the cause alone", (command, cause) => {
  const { status, stdout, stderr } = tracings(command);
  expect(stderr).toMatch(cause);
  expect(stderr).not.toMatch(/^\s+at /m);
  expect([status, stdout]).toEqual([1, ""]);
});

test("a server that has gone is named", async () => {
  const listener = createServer().listen(0, "127.0.0.1");
  await once(listener, "listening");
  const url = `http://127.0.0.1:${(listener.address() as AddressInfo).port}`;
  await once(listener.close(), "close");
  expect(tracings(`publish names old.ttl --server ${url}`).stderr).toContain(`Cannot fetch ${url}`);
});

test("--out takes what a command prints, and a command that fails leaves the file as it was", () => {
  const [out, sitemap] = [join(cwd, "folder/report.json"), "<urlset>é</urlset>"];
  onTestFinished(() => rmSync(out));
  writeFileSync(out, "earlier");
  expect(tracings("validate absent.xml --json --out folder/report.json").status).toBe(1);
  expect(readFileSync(out, "utf8")).toBe("earlier");
  expect(tracings("validate - --json --out folder/report.json", sitemap).stdout).toBe("");
  expect(readFileSync(out, "utf8")).toBe(tracings("validate - --json", sitemap).stdout);
  expect(tracings("backup copy.gz --out ./copy.gz").stderr).toContain("--out would overwrite");
  expect(tracings("token create set --out folder").stderr).toMatch(/^tracings: folder cannot be written/);
});
