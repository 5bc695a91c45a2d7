import { mkdirSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { tryLockDirectory } from "../../src/store/directory-lock.js";
import { openEmbedded } from "../../src/store/embedded.js";
import { scratchFolder } from "../support/database.js";

test("an embedded database of another major version of PostgreSQL is refused untouched", async () => {
  const directory = scratchFolder();
  onTestFinished(() => rmSync(directory, { recursive: true }));
  const folder = join(directory, "postgres");
  mkdirSync(folder);
  writeFileSync(join(folder, "PG_VERSION"), "99\n");
  await expect(openEmbedded(tryLockDirectory(directory)!)).rejects.toThrow("with PostgreSQL 99. Back it up");
  expect(readdirSync(folder)).toEqual(["PG_VERSION"]);
});
