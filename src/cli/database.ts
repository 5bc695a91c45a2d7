import { existsSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { Problem } from "../base/problem.js";
import { tryLockDirectory } from "../store/directory-lock.js";
import type { Store } from "../store/store.js";
import { tell } from "./output/terminal.js";

export interface DatabaseOptions {
  data?: string;
  readOnly?: boolean;
  /** What PostgreSQL lists its connections as. */
  applicationName?: string;
}

/** What a server leaves in the data directory, for that directory's owner alone. */
export interface ServerNote {
  url: string;
  secret: string;
}

export function dataDirectory({ data }: DatabaseOptions): string {
  return data || process.env.TRACINGS_DATA || "tracings-data";
}

/** The driver would take a part of a misread password for the host, and name it in its error. */
export function checkDatabaseUrl(url: string): string {
  const [, authority, rest] = /^postgres(?:ql)?:\/\/([^/?]*)(.*)$/i.exec(url) ?? [];
  if (authority === undefined)
    throw new Problem("DATABASE_URL is not an address such as postgres://user:password@host:5432/database.");
  if (authority.includes(":") && rest!.includes("@"))
    throw new Problem("DATABASE_URL has an @ after its host. In a password, write / as %2F, ? as %3F and @ as %40.");
  return url;
}

/** Opens PostgreSQL or the embedded database. If a server holds that, gives its note; if a command does, waits. */
export async function reachDatabase(options: DatabaseOptions, mustExist = false): Promise<Store | ServerNote> {
  const url = process.env.DATABASE_URL;
  if (url) return (await import("../store/postgres.js")).openPostgres(checkDatabaseUrl(url), options);
  const directory = dataDirectory(options);
  if (mustExist && !existsSync(join(directory, "lock"))) {
    throw new Problem(`There is no database in ${directory}. Name one with --data, DATABASE_URL or --server.`);
  }
  return reachEmbedded(directory, options);
}

export async function reachEmbedded(directory: string, options?: DatabaseOptions): Promise<Store | ServerNote> {
  for (let attempt = 0; ; attempt++) {
    const lock = tryLockDirectory(directory);
    if (lock) {
      removeServerNote(directory);
      return (await import("../store/embedded.js")).openEmbedded(lock, options);
    }
    // The first look may find the note of a server that has died, before the new holder removes it.
    const note = attempt > 0 && readServerNote(directory);
    if (note) return note;
    if (attempt === 10) tell(`Waiting for another command that is using ${directory}…`);
    await setTimeout(100);
  }
}

function notePath(directory: string): string {
  return join(directory, "server.json");
}

export function leaveServerNote(directory: string, note: ServerNote): void {
  const draft = `${notePath(directory)}.new`;
  rmSync(draft, { force: true });
  writeFileSync(draft, JSON.stringify(note), { mode: 0o600, flag: "wx" });
  renameSync(draft, notePath(directory));
}

export function removeServerNote(directory: string): void {
  rmSync(notePath(directory), { force: true });
}

function readServerNote(directory: string): ServerNote | undefined {
  try {
    return JSON.parse(readFileSync(notePath(directory), "utf8")) as ServerNote;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "ENOENT") return undefined;
    throw error;
  }
}
