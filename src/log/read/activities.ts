import { and, eq, is, SQL, sql, type SQLWrapper } from "drizzle-orm";
import type { Detail } from "../../authority/detail.js";
import { limits } from "../../base/limits.js";
import { Problem } from "../../base/problem.js";
import type { Delta } from "../../rdf/description.js";
import { among } from "../../store/conditions.js";
import { prepared } from "../../store/prepared.js";
import { activities, type Facet, facets, releases } from "../../store/schema/log.js";
import type { View } from "../datasets.js";
import { facetJson } from "./head.js";
import { DATASET, type Search, searching } from "./search.js";
import { unpackDelta } from "./states.js";

export interface Activity {
  sequence: number;
  release: number;
  published: Date;
  iri: string;
  /** The entity's activity before this one. */
  previous: number | null;
  facet: Facet;
  detail: Detail;
  /** Of the dataset after this activity. */
  digest: bigint;
  patch: { id: string; prev?: string };
  /** Whether the patch has rows of each kind. */
  removes: boolean;
  adds: boolean;
  /** Present if it was asked for. */
  delta?: Delta;
}

export interface Reading {
  newestFirst?: boolean;
  /** With "small", those too large to inline are not even read. */
  deltas?: "small" | "all";
}

/** A version 4 UUID whose last 48 bits are the sequence. The rest is drawn afresh for each release. */
export function patchId(seed: string, sequence: number): string {
  return `urn:uuid:${seed.slice(0, 24)}${sequence.toString(16).padStart(12, "0")}`;
}

interface Seeds {
  first: number;
  seed: string;
  previousSeed: string | null;
}

export function patchHeader({ first, seed, previousSeed }: Seeds, sequence: number): Activity["patch"] {
  const seedBefore = sequence === first ? previousSeed : seed;
  return { id: patchId(seed, sequence), prev: seedBefore ? patchId(seedBefore, sequence - 1) : undefined };
}

/** A release's `published`, as a number. */
export const publishedTime = sql<number>`round(date_part('epoch', ${releases.published}) * 1000)`;

const column = <T>(value: SQLWrapper): SQL<T[]> => sql`json_agg(${value})`;

/**
 * One row, with a JSON array for each column, and each facet and release once.
 * That is several times quicker to send and to take in than a row for each activity.
 */
const COLUMNS = {
  sequence: column<number>(activities.sequence),
  release: column<number>(activities.release),
  previous: column<number | null>(activities.previous),
  facet: column<number>(activities.facet),
  digest: column<string>(sql`${activities.digest}::text`),
  iri: column<string>(activities.iri),
  detail: column<Detail>(activities.detail),
  rows: column<number>(sql`(${activities.removed} <> '')::int * 2 + (${activities.added} <> '')::int`),
  facets: sql<[number, Facet][]>`(select json_agg(json_build_array(id, ${facetJson})) from ${facets}
    where facets.dataset_id = ${DATASET} and id = any(array_agg(activities.facet)))`,
  releases: sql<[number, number, number, string, string | null][] | null>`(
    select json_agg(json_build_array(number, ${publishedTime}, first, patch_seed, previous_patch_seed)) from ${releases}
    where releases.dataset_id = ${DATASET} and number = any(array_agg(activities.release)))`,
};

type Columns = { [Name in keyof typeof COLUMNS]: (typeof COLUMNS)[Name]["_"]["type"] };

const readColumns = searching((db, sequences) =>
  db
    .select(COLUMNS)
    .from(activities)
    .where(and(eq(activities.datasetId, DATASET), sql`${activities.sequence} = any(${sequences})`)),
);

const SEQUENCES = sql.placeholder("sequences");

const packedDeltas = prepared((db, deltas: Reading["deltas"]) => {
  const { sequence, removed, added } = activities;
  const small = sql`octet_length(${removed}) + octet_length(${added}) <= ${limits.inlinePatchLength}`;
  return db
    .select({ sequence, removed, added })
    .from(activities)
    .where(and(eq(activities.datasetId, DATASET), among(sequence, SEQUENCES), deltas === "small" ? small : undefined));
});

/** The one read of the log. `sequences` is a list, or finds them. */
export async function readActivities(
  view: View,
  sequences: number[] | Search | SQL,
  { deltas, newestFirst }: Reading = {},
): Promise<Activity[]> {
  const [columns] = await readColumns(view, asArray(sequences));
  const found = toActivities(columns!).sort((a, b) => (newestFirst ? -1 : 1) * (a.sequence - b.sequence));
  if (deltas && found.length > 0) await addDeltas(view, found, deltas);
  return found;
}

function asArray(sequences: number[] | Search | SQL): Search {
  if (Array.isArray(sequences)) return { query: () => sql`${SEQUENCES}`, values: { sequences }, shape: "list" };
  const search = is(sequences, SQL) ? { query: () => sequences, values: {} } : sequences;
  return { ...search, query: () => sql`array(${search.query()})` };
}

function toActivities(columns: Columns): Activity[] {
  if (!columns.releases) return [];
  const facetsById = new Map(columns.facets);
  const releasesByNumber = new Map(
    columns.releases.map(([number, time, first, seed, previousSeed]) => [
      number,
      { published: new Date(time), first, seed, previousSeed },
    ]),
  );
  return columns.sequence.map((sequence, index) => {
    const release = releasesByNumber.get(columns.release[index]!)!;
    return {
      sequence,
      release: columns.release[index]!,
      published: release.published,
      iri: columns.iri[index]!,
      previous: columns.previous[index]!,
      facet: facetsById.get(columns.facet[index]!)!,
      detail: columns.detail[index]!,
      digest: BigInt(columns.digest[index]!),
      patch: patchHeader(release, sequence),
      removes: columns.rows[index]! >= 2,
      adds: columns.rows[index]! % 2 === 1,
      delta: undefined,
    };
  });
}

/** Patches come as rows, since together they may be longer than one value can be. */
async function addDeltas({ db, dataset }: View, found: Activity[], deltas: Reading["deltas"]): Promise<void> {
  const bySequence = new Map(found.map((activity) => [activity.sequence, activity]));
  const rows = await packedDeltas(db, deltas).execute({ dataset: dataset.id, sequences: [...bySequence.keys()] });
  for (const { sequence, removed, added } of rows) {
    const activity = bySequence.get(sequence)!;
    activity.delta = unpackDelta({ iri: activity.iri, removed, added });
  }
}

/** A query for the last sequence of an entity, up to `until`. */
export function latestOf(iri: SQLWrapper, until: SQLWrapper): SQL {
  return sql`select sequence from ${activities} where dataset_id = ${DATASET} and iri = ${iri} and sequence <= ${until}
    order by sequence desc limit 1`;
}

/** The entity's last activity up to a sequence. */
export async function latestActivity(
  view: View,
  iri: string,
  until = view.dataset.head,
): Promise<Activity | undefined> {
  const query = (): SQL => latestOf(sql.placeholder("iri"), sql.placeholder("until"));
  return (await readActivities(view, { query, values: { iri, until }, shape: "latest" }))[0];
}

export async function readActivity(view: View, sequence: number, reading?: Reading): Promise<Activity> {
  const [activity] = sequence <= view.dataset.head ? await readActivities(view, [sequence], reading) : [];
  if (!activity) throw noActivity(view, sequence);
  return activity;
}

export function noActivity({ dataset: { name, head } }: View, sequence: number): Problem {
  return new Problem(`There is no activity ${sequence} in “${name}”, whose last is ${head}.`, 404);
}
