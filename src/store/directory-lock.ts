import { closeSync, mkdirSync, openSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";

export interface DirectoryLock {
  directory: string;
  release(): void;
}

/**
 * Takes the data directory, unless someone has it. The lock is the operating system's: no timeout gives it away, and
 * it is freed when its holder dies.
 */
export function tryLockDirectory(directory: string): DirectoryLock | undefined {
  mkdirSync(directory, { recursive: true, mode: 0o700 });
  const file = openSync(join(directory, "lock"), "a+");
  if (tryLockFile(file)) return { directory, release: () => closeSync(file) };
  closeSync(file);
  return undefined;
}

/** Takes an open file until it is closed, unless someone has it. */
export function tryLockFile(file: number): boolean {
  const { tryLock } = createRequire(import.meta.url)("fs-native-extensions") as { tryLock(file: number): boolean };
  return tryLock(file);
}
