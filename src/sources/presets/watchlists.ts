import { and, eq, sql } from "drizzle-orm";
import { Problem } from "../../base/problem.js";
import type { Log } from "../../log/datasets.js";
import { crawlDefinitions, type Definition } from "../../store/schema/crawls.js";
import { type List, lists, positions } from "../../store/schema/lists.js";
import { datasets } from "../../store/schema/log.js";
import type { Database } from "../../store/store.js";
import { openList } from "../../subscriptions/lists/lists.js";
import { partsOf } from "../../subscriptions/lists/upkeep.js";
import { makeDue } from "../definitions/definitions.js";
import { PRESETS } from "./table.js";

/** A preset that any list may add headings to, and how its crawls are going. */
export interface OpenPreset {
  dataset: string;
  address: string;
  due: Date | null;
  failures: number;
}

/** A definition keeps only a list's read-only key, whichever address it was given. */
export async function withReadKeys(db: Database, definition: Definition): Promise<Definition> {
  if (!definition.watchlists && !definition.open) return definition;
  if (definition.source.includes(":"))
    throw new Problem("A watch list can drive only a preset, such as lc-names. Give other sources --only FILE.", 422);
  if (!definition.watchlists) return definition;
  const keys = definition.watchlists.map((address) => /\/watchlists\/([\w-]+)/.exec(address)?.[1] ?? address);
  const opened = await Promise.all(keys.map((key) => openList(db, key)));
  return { ...definition, watchlists: opened.map(({ list }) => list.readKey) };
}

/** By the names of their datasets. */
export async function openPresets(db: Database): Promise<Map<string, OpenPreset>> {
  const { dataset, definition, due, failures } = crawlDefinitions;
  const rows = await db
    .select({ dataset, due, failures, source: sql<string>`${definition}->>'source'` })
    .from(crawlDefinitions)
    .where(sql`${definition}->>'open' = 'true'`);
  return new Map(
    rows.flatMap(({ source, ...row }) => {
      const address = PRESETS.get(source)?.address;
      return address ? [[row.dataset, { ...row, address }]] : [];
    }),
  );
}

/** A list that spans all datasets has not chosen this one, so its headings are sent to no other host. */
export async function listsNaming(db: Database, name: string): Promise<List[]> {
  const rows = await db
    .select({ list: lists })
    .from(lists)
    .innerJoin(positions, eq(positions.listId, lists.id))
    .innerJoin(datasets, eq(datasets.id, positions.datasetId))
    .where(and(eq(datasets.name, name), eq(lists.everywhere, false)))
    .orderBy(lists.id);
  return rows.map(({ list }) => list);
}

export async function presetsOfList(db: Database, list: List): Promise<OpenPreset[]> {
  if (list.everywhere) return [];
  const presets = await openPresets(db);
  return (await partsOf(db, list.id)).flatMap(({ view }) => presets.get(view.dataset.name) ?? []);
}

/** Asks for a crawl that takes in what a list has gained. A source that is failing is left its pause. */
export async function fetchForList(log: Log, list: List): Promise<void> {
  for (const { dataset, failures } of await presetsOfList(log.store.db, list))
    if (failures === 0) await makeDue(log, dataset);
}
