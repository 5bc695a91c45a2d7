import { closeSync, openSync } from "node:fs";
import { readFile, writeFile } from "node:fs/promises";
import type { z } from "zod";
import { move } from "../../base/move.js";
import { Problem } from "../../base/problem.js";
import { tryLockFile } from "../../store/directory-lock.js";
import { parseStored } from "../target.js";

/** Takes the lock beside a file. The operating system frees it when its holder dies. */
export function lockBeside(path: string, name: string): () => void {
  const file = openSync(`${path}.lock`, "a+");
  if (tryLockFile(file)) return () => closeSync(file);
  closeSync(file);
  throw new Problem(`Another client is writing to ${name}.`, 409);
}

function ifMissing(error: unknown): undefined {
  if ((error as NodeJS.ErrnoException).code !== "ENOENT") throw error;
}

export async function readJson<T>(path: string, shape: z.ZodType<T>): Promise<T | undefined> {
  const json = await readFile(path, "utf8").catch(ifMissing);
  return json === undefined ? undefined : parseStored(shape, json, path);
}

export async function writeJson(path: string, value: object): Promise<void> {
  await writeFile(`${path}.draft`, `${JSON.stringify(value, null, 2)}\n`, { flush: true });
  await move(`${path}.draft`, path);
}
