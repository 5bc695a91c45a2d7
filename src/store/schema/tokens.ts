import { pgTable, text } from "drizzle-orm/pg-core";
import { instant } from "./columns.js";

export const SCOPES = ["publish", "manage", "streams", "lists", "operate"] as const;
export type Scope = (typeof SCOPES)[number];

export const DEFAULT_SCOPES: Scope[] = ["publish", "manage", "streams", "lists"];

export const tokens = pgTable("tokens", {
  id: text().primaryKey(),
  /** SHA-256 of the secret, which is random and so needs no slow hash. */
  hash: text().notNull().unique(),
  label: text(),
  datasets: text().array().notNull(),
  scopes: text().array().$type<Scope[]>().notNull().default(DEFAULT_SCOPES),
  created: instant("created").notNull(),
  expires: instant("expires"),
  /** The row stays, since releases name it as their publisher. */
  revoked: instant("revoked"),
});
