import { readFileSync, rmSync, writeFileSync } from "node:fs";
import fs from "node:fs/promises";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { move } from "../../src/base/move.js";
import { scratchFolder } from "../support/database.js";

test("on Windows, a file that another program holds for a moment is replaced once it is free", async () => {
  const folder = scratchFolder();
  const [from, to] = [join(folder, "draft"), join(folder, "file")];
  writeFileSync(from, "new");
  writeFileSync(to, "old");
  const held = Object.assign(new Error("operation not permitted"), { code: "EPERM" });
  vi.spyOn(process, "platform", "get").mockReturnValue("win32");
  vi.spyOn(fs, "rename").mockRejectedValueOnce(held).mockRejectedValueOnce(held);
  onTestFinished(() => {
    vi.restoreAllMocks();
    rmSync(folder, { recursive: true });
  });
  await move(from, to);
  expect(readFileSync(to, "utf8")).toBe("new");
  await expect(move(from, to)).rejects.toMatchObject({ code: "ENOENT" });
});
