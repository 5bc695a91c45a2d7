import { and, desc, eq, isNotNull } from "drizzle-orm";
import { Problem } from "../../base/problem.js";
import { asWriter, checkedName, type Log, saveDataset } from "../../log/datasets.js";
import { nameOf } from "../../net/answer.js";
import {
  type CrawlDefinition,
  crawlDefinitions,
  crawlPoints,
  type Definition,
  type Provenance,
} from "../../store/schema/crawls.js";
import type { Database } from "../../store/store.js";
import { revokingLease } from "../crawling/lease.js";
import { PRESETS } from "../presets/table.js";

/** Wakes the schedule. */
export const CRAWLS_TOPIC = "crawls";

export async function findDefinition(db: Database, name: string): Promise<CrawlDefinition | undefined> {
  const [row] = await db
    .select()
    .from(crawlDefinitions)
    .where(eq(crawlDefinitions.dataset, checkedName(name)));
  return row;
}

export async function readDefinition(db: Database, name: string): Promise<CrawlDefinition> {
  const row = await findDefinition(db, name);
  if (row) return row;
  throw new Problem(`“${name}” is not harvested. Give it a source with \`tracings harvest ${name} URL\`.`, 404);
}

/** What has been harvested stays its source's when the harvest is stopped. */
export async function provenanceOf(db: Database, name: string): Promise<Provenance | undefined> {
  const row = await findDefinition(db, name);
  if (row) return provenanceIn(row.definition);
  const { dataset, number, provenance } = crawlPoints;
  const [last] = await db
    .select({ provenance })
    .from(crawlPoints)
    .where(and(eq(dataset, name), isNotNull(provenance)))
    .orderBy(desc(number))
    .limit(1);
  return last?.provenance ?? undefined;
}

export function provenanceIn({ source, classes, prefixes, iris }: Definition): Provenance {
  const preset = PRESETS.get(source);
  if (preset) return { source: `http://${preset.address}`, isPart: true };
  return { source: nameOf(source), isPart: !!(classes ?? prefixes ?? iris) };
}

/** Stores a definition. Unless the caller crawls it at once, a new or changed one is `due` now. */
export async function define(
  { store, clock }: Log,
  name: string,
  definition: Definition,
  { due = true } = {},
): Promise<{ created: boolean }> {
  const earlier = await findDefinition(store.db, name);
  if (JSON.stringify(earlier?.definition) === JSON.stringify(definition)) return { created: false };
  // A list can name only a dataset that exists, and this one has no release until a list does.
  if (definition.open)
    await asWriter(store, name, async ({ db, dataset }) => dataset.id === 0 && (await saveDataset(db, dataset)));
  const samePlace = earlier && placeOf(earlier.definition) === placeOf(definition);
  const changes = { definition, plan: samePlace ? earlier.plan : null, failures: 0, due: due ? clock() : null };
  const write = store.db
    .insert(crawlDefinitions)
    .values({ dataset: name, robots: {}, ...changes })
    .onConflictDoUpdate({ target: crawlDefinitions.dataset, set: { ...changes, lease: null } });
  await revokingLease(store, name, write);
  if (due) await store.signals.send(CRAWLS_TOPIC);
  return { created: !earlier };
}

/** All of a definition that discovery depends on. */
function placeOf({ source, parts, kind, dataset, graph, iris }: Definition): string {
  return JSON.stringify([source, parts, kind, dataset, graph, !!iris]);
}

/** Ends the harvest. The dataset and its crawl points stay. */
export async function undefine({ store }: Log, name: string): Promise<void> {
  await readDefinition(store.db, name);
  await revokingLease(store, name, store.db.delete(crawlDefinitions).where(eq(crawlDefinitions.dataset, name)));
}

/** Asks the servers for a crawl as soon as one is free. */
export async function makeDue({ store, clock }: Log, name: string): Promise<void> {
  await readDefinition(store.db, name);
  await store.db.update(crawlDefinitions).set({ due: clock() }).where(eq(crawlDefinitions.dataset, name));
  await store.signals.send(CRAWLS_TOPIC);
}
