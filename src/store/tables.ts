import { readFileSync } from "node:fs";
import { join } from "node:path";
import { migrationsFolder } from "./store.js";

export interface TableShape {
  name: string;
  columns: string[];
  /** The database sequences that number its rows. */
  counters: string[];
}

interface DrizzleSnapshot {
  tables: Record<string, { name: string; columns: Record<string, { identity?: { name: string } }> }>;
}

/** The tables of a format version, as its migration records them. The database may hold other people's too. */
export function tablesOf(version: number): TableShape[] {
  const path = join(migrationsFolder, "meta", `${String(version - 1).padStart(4, "0")}_snapshot.json`);
  const { tables } = JSON.parse(readFileSync(path, "utf8")) as DrizzleSnapshot;
  return Object.values(tables).map(({ name, columns }) => ({
    name,
    columns: Object.keys(columns),
    counters: Object.values(columns).flatMap(({ identity }) => identity?.name ?? []),
  }));
}

/** For names that the schema gives, which hold no quotes. */
export function quoted(names: string[]): string {
  return names.map((name) => `"${name}"`).join(", ");
}
