import { sql } from "drizzle-orm";
import { boolean, index, integer, json, pgTable, primaryKey, text, uuid } from "drizzle-orm/pg-core";
import type { Detail } from "../../authority/detail.js";
import type { Level } from "../../authority/kinds.js";
import type { Settings } from "../../authority/settings.js";
import type { ActivityType, Status } from "../../authority/standing.js";
import { bytes, count, datasetId, digest, instant, iri } from "./columns.js";

export const datasets = pgTable("datasets", {
  id: integer().primaryKey().generatedAlwaysAsIdentity(),
  name: text().notNull().unique(),
  settings: json().$type<Settings>().notNull(),
  /** The last sequence. Every read is bounded by it. */
  head: count("head").notNull(),
  releases: count("releases").notNull(),
  entities: count("entities").notNull(),
  triples: count("triples").notNull(),
  digest: digest("digest").notNull(),
  published: instant("published"),
  /** The last release's `patch_seed`. */
  patchSeed: uuid("patch_seed"),
});

export type Operations = Record<"inserted" | "updated" | "deleted", number>;
export type ChangeCounts = Record<"entities" | "triples", Operations>;

export interface TypeCounts extends ChangeCounts {
  level: Level;
  /** Null for entities that have none. */
  class: string | null;
}

/** Changes to the dataset's metadata, its schema and its instances. An entity counts under each of its classes. */
export interface Summary {
  byLevel: Record<Level, ChangeCounts>;
  byType: TypeCounts[];
}

export interface ReleaseCounts extends Summary {
  activities: Partial<Record<ActivityType, number>>;
  /** Descriptions that appeared, differ and are gone, whatever the activities are called. */
  created: number;
  changed: number;
  deleted: number;
  triplesAdded: number;
  triplesRemoved: number;
}

/** The operator is a command with access to the database. A token goes by its id. */
export type Publisher = "operator" | "crawl" | `token ${string}`;

export const releases = pgTable(
  "releases",
  {
    datasetId: datasetId(),
    number: count("number").notNull(),
    first: count("first").notNull(),
    last: count("last").notNull(),
    published: instant("published").notNull(),
    message: text(),
    counts: json().$type<ReleaseCounts>().notNull(),
    entities: count("entities").notNull(),
    triples: count("triples").notNull(),
    digest: digest("digest").notNull(),
    /** Patch ids are this with the sequence in place of its last digits. */
    patchSeed: uuid("patch_seed").notNull(),
    previousPatchSeed: uuid("previous_patch_seed"),
    idempotencyKey: text("idempotency_key"),
    requestHash: text("request_hash"),
    publisher: text().$type<Publisher>(),
    /** How long publishing took, up to the commit. */
    milliseconds: count("milliseconds"),
  },
  (table) => [
    primaryKey({ columns: [table.datasetId, table.number] }),
    index("releases_by_time").on(table.datasetId, table.published),
    index("releases_by_key")
      .on(table.datasetId, table.idempotencyKey)
      .where(sql`idempotency_key is not null`),
  ],
);

/**
 * Each combination of what feeds are filtered by, stored once. A filter picks facets and merges their index ranges,
 * so a page of rare matches costs no more than a page of common ones.
 */
export const facets = pgTable(
  "facets",
  {
    datasetId: datasetId(),
    /** A hash of the other columns. */
    id: count("id").notNull(),
    type: text().$type<ActivityType>().notNull(),
    status: text().$type<Status>().notNull(),
    classes: text().array().notNull(),
    /** Classes that the entity left with this activity. */
    formerClasses: text("former_classes").array().notNull(),
    renamed: boolean().notNull(),
    everRenamed: boolean("ever_renamed").notNull(),
    /** The type that announced the retirement or the successors that still hold. */
    announced: text().$type<ActivityType>(),
    /** How many entities have it as the facet of their latest activity. */
    entities: count("entities").notNull().default(0),
  },
  (table) => [primaryKey({ columns: [table.datasetId, table.id] })],
);

/** The log. Rows are only ever added. */
export const activities = pgTable(
  "activities",
  {
    sequence: count("sequence").notNull(),
    release: count("release").notNull(),
    /** The entity's activity before this one. */
    previous: count("previous"),
    facet: count("facet").notNull(),
    /** Of the dataset, and of the entity, after this activity. */
    digest: digest("digest").notNull(),
    entityDigest: digest("entity_digest").notNull(),
    datasetId: datasetId(),
    iri: iri().notNull(),
    detail: json().$type<Detail>().notNull(),
    /** The patch, as packed lines. */
    removed: text().notNull(),
    added: text().notNull(),
  },
  (table) => [
    primaryKey({ columns: [table.datasetId, table.sequence] }),
    index("activities_by_entity").on(table.datasetId, table.iri, table.sequence),
    index("activities_by_facet").on(table.datasetId, table.facet, table.sequence),
    index("activities_by_previous")
      .on(table.datasetId, table.previous, table.sequence)
      .where(sql`previous is not null`),
  ],
);

/** Each entity that the log has ever named, as it stands at the head. */
export const entities = pgTable(
  "entities",
  {
    /** Its latest activity, and that activity's facet and entity digest. */
    sequence: count("sequence").notNull(),
    facet: count("facet").notNull(),
    digest: digest("digest").notNull(),
    datasetId: datasetId(),
    /** Its `entityTag`. */
    tag: text().notNull(),
    iri: iri().notNull(),
    /** Of the description. Null once it is gone. */
    hash: text(),
    /** Of its lines in the order in which a dump gave them, which the next dump is likely to repeat. */
    inputHash: text("input_hash"),
    /** Packed lines. Null while the entity has one activity, whose `added` says the same. */
    description: text(),
    /** Hashes to find it by, such as those of the IRIs that it links to. */
    keys: integer().array().notNull(),
  },
  (table) => [
    primaryKey({ columns: [table.datasetId, table.iri] }),
    index("entities_by_sequence").on(table.datasetId, table.sequence),
    index("entities_by_facet").on(table.datasetId, table.facet, table.sequence),
    // Every lookup reads the whole list of pending entries, so it is kept short (in kB).
    index("entities_by_key").using("gin", table.keys).with({ gin_pending_list_limit: 512 }),
  ],
);

/** A file of the dataset at the end of a release. */
export const baselines = pgTable(
  "baselines",
  {
    datasetId: datasetId(),
    sequence: count("sequence").notNull(),
    release: count("release").notNull(),
    sha256: text().notNull(),
    bytes: count("bytes").notNull(),
    requested: boolean().notNull(),
  },
  (table) => [primaryKey({ columns: [table.datasetId, table.sequence] })],
);

export const baselineParts = pgTable(
  "baseline_parts",
  {
    datasetId: datasetId(),
    sequence: count("sequence").notNull(),
    /** Where in the file the part ends. */
    end: count("end").notNull(),
    data: bytes().notNull(),
  },
  (table) => [primaryKey({ columns: [table.datasetId, table.sequence, table.end] })],
);

export type Dataset = typeof datasets.$inferSelect;
export type Release = typeof releases.$inferSelect;
export type Facet = Omit<typeof facets.$inferSelect, "datasetId" | "id" | "entities">;
