import { integer, json, pgTable, text } from "drizzle-orm/pg-core";
import { instant } from "./columns.js";

/** Each drop and each restore: the only acts after which a number may come to mean something else. */
export const erasures = pgTable("erasures", {
  number: integer().primaryKey().generatedAlwaysAsIdentity(),
  /** Random, since `number` too is used again after a restore. */
  mark: text().notNull(),
  made: instant("made").notNull(),
  /** A restore concerns every log and stream. A drop concerns only those in `kept`. */
  kind: text().$type<"drop" | "restore">().notNull(),
  /** The last sequence that was left, by the topic of the log or stream. Of one that is absent, nothing was. */
  kept: json().$type<Record<string, number>>().notNull(),
});
