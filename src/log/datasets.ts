import { eq, sql } from "drizzle-orm";
import type { Settings } from "../authority/settings.js";
import { Problem } from "../base/problem.js";
import type { Clock } from "../base/time.js";
import { FALLBACK_GENID_BASE } from "../rdf/blank/skolem.js";
import { prepared } from "../store/prepared.js";
import { type Dataset, datasets } from "../store/schema/log.js";
import type { Database, Session, Store } from "../store/store.js";
import type { HeadReader } from "./read/head.js";

export interface Log {
  store: Store;
  clock: Clock;
  /** Told of failures that no caller is waiting for. */
  report(error: unknown): void;
}

/** A dataset as it stood when it was read. Reads through one view agree with each other, whatever is published since. */
export interface View {
  db: Database;
  dataset: Dataset;
  /** For a writer whose earlier releases are still to be written. */
  ahead?: HeadReader;
}

export const DATASET_NAME = /^[a-z0-9][a-z0-9._-]{0,62}$/;

/** The topic of the signal that follows each release of a dataset or, with no name, of any. */
export function releaseTopic(name?: string): string {
  return name ? `release ${name}` : "release";
}

export function checkedName(name: string): string {
  if (DATASET_NAME.test(name)) return name;
  throw new Problem(
    `“${name}” cannot name a dataset. Use up to 63 lower-case letters, digits, dots, hyphens and underscores.`,
  );
}

export function listDatasets(db: Database): Promise<Dataset[]> {
  return db.select().from(datasets).orderBy(datasets.name);
}

const named = prepared((db) =>
  db
    .select()
    .from(datasets)
    .where(eq(datasets.name, sql.placeholder("name"))),
);

async function findDataset(db: Database, name: string): Promise<Dataset | undefined> {
  if (!DATASET_NAME.test(name)) return undefined;
  const [dataset] = await named(db).execute({ name });
  return dataset;
}

export async function viewOf(db: Database, name: string): Promise<View> {
  const dataset = await findDataset(db, name);
  if (!dataset) throw new Problem(`There is no dataset named “${name}”.`, 404);
  return { db, dataset };
}

export async function isDropped({ db, dataset }: View): Promise<boolean> {
  return (await findDataset(db, dataset.name))?.id !== dataset.id;
}

/** The dataset or, if there is none of that name, an empty one that is not stored yet. */
export async function datasetOrNew(db: Database, name: string): Promise<Dataset> {
  const empty = { head: 0, releases: 0, entities: 0, triples: 0, digest: 0n, published: null, patchSeed: null };
  return (await findDataset(db, checkedName(name))) ?? { id: 0, name, settings: {}, ...empty };
}

export async function saveDataset(db: Database, { id, ...values }: Dataset): Promise<Dataset> {
  const [saved] = await (id === 0
    ? db.insert(datasets).values(values).returning()
    : db.update(datasets).set(values).where(eq(datasets.id, id)).returning());
  return saved!;
}

/** Runs `work` as the dataset's only writer. Sequences are taken under this lock, so none arrives late. */
export function asWriter<T>(
  store: Store,
  name: string,
  work: (view: View, session: Session) => Promise<T>,
): Promise<T> {
  return store.locked(`dataset ${name}`, async (session) => {
    return work({ db: session.db, dataset: await datasetOrNew(session.db, name) }, session);
  });
}

export function genidBaseOf(dataset: Dataset): string {
  return dataset.settings.genidBase ?? FALLBACK_GENID_BASE;
}

/** Replaces the settings, and creates the dataset if it is new. A function makes them under the lock. */
export function setSettings(
  store: Store,
  name: string,
  wanted: Settings | ((current: Dataset) => Settings),
): Promise<{ dataset: Dataset; created: boolean }> {
  return asWriter(store, name, async ({ db, dataset }) => {
    const settings = typeof wanted === "function" ? wanted(dataset) : wanted;
    const genidBase = dataset.head > 0 ? genidBaseOf(dataset) : settings.genidBase;
    if (settings.genidBase && settings.genidBase !== genidBase) {
      throw new Problem(
        `genidBase was fixed at the first release as ${genidBase}, since published blank nodes are named by it.`,
        409,
      );
    }
    return {
      dataset: await saveDataset(db, { ...dataset, settings: { ...settings, genidBase } }),
      created: dataset.id === 0,
    };
  });
}
