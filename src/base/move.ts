import fs from "node:fs/promises";
import { dirname } from "node:path";
import { setTimeout } from "node:timers/promises";
import { Problem } from "./problem.js";

/** Windows renames nothing that is open, nor over it. Virus scanners and indexers open each new file for a moment. */
const HELD_OPEN = ["EPERM", "EBUSY", "EACCES"];
const WAITS = [10, 30, 100, 300, 1000, 3000];

/** A rename that outlasts a power cut, except on Windows, which cannot flush a folder. */
export async function move(from: string, to: string): Promise<void> {
  if (process.platform === "win32") return renameWhenClosed(from, to);
  await fs.rename(from, to);
  const folder = await fs.open(dirname(to));
  await folder.sync().finally(() => folder.close());
}

async function renameWhenClosed(from: string, to: string): Promise<void> {
  for (const wait of [0, ...WAITS]) {
    await setTimeout(wait);
    try {
      return await fs.rename(from, to);
    } catch (error) {
      if (!HELD_OPEN.includes((error as NodeJS.ErrnoException).code ?? "")) throw error;
    }
  }
  throw new Problem(`${to} cannot be replaced. It is open in another program, or read-only.`, 409);
}
