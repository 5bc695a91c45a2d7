import { sql } from "drizzle-orm";
import { boolean, index, integer, json, pgTable, text, uuid } from "drizzle-orm/pg-core";
import type { ActivityType } from "../../authority/standing.js";
import { count, instant } from "./columns.js";
import { lists } from "./lists.js";
import { datasets } from "./log.js";

export type ChannelName = "email" | "webhook" | "inbox" | "websub";
export const SCHEDULES = ["immediately", "daily", "weekly", "monthly"] as const;
export type Schedule = (typeof SCHEDULES)[number];

/** The part of a feed request that holds for whatever is published later. */
export interface Wishes {
  types?: ActivityType[];
  classes?: string[];
  prefixes?: string[];
  renamed?: boolean;
  iri?: string;
  profile?: "emm" | "basic";
  verbose?: boolean;
  /** Of a watch list, also the changes that call for no action. */
  all?: boolean;
}

/** What a WebSub subscriber asked for, or is to be told. */
export interface HubRequest {
  topic: string;
  mode: "subscribe" | "unsubscribe" | "denied";
  leaseSeconds?: number;
  reason?: string;
}

export interface Message {
  id: string;
  body: string;
  type?: string;
  subject?: string;
}

/** The queue. The log holds what is to be sent, so a subscriber is one row however far behind it is. */
export const subscriptions = pgTable(
  "subscriptions",
  {
    id: count("id").primaryKey().generatedAlwaysAsIdentity(),
    datasetId: integer("dataset_id").references(() => datasets.id, { onDelete: "cascade" }),
    listId: integer("list_id").references(() => lists.id, { onDelete: "cascade" }),
    channel: text().$type<ChannelName>().notNull(),
    address: text().notNull(),
    wishes: json().$type<Wishes>().notNull(),
    schedule: text().$type<Schedule>().notNull(),
    hub: json().$type<HubRequest>(),
    /** Signs what is sent. */
    secret: text(),
    /** A token for its datasets placed it, so its address may be as private as that token's harvests. */
    vouched: boolean().notNull().default(false),
    /** Once it is confirmed, a request takes over the subscription that has the same identity. */
    identity: text(),
    /** The secrets in its addresses: for whoever asked for it, and the two for whoever receives it. */
    key: text().notNull().unique(),
    confirmKey: text("confirm_key").notNull().unique(),
    unsubscribeKey: text("unsubscribe_key").notNull().unique(),
    state: text().$type<"unconfirmed" | "active" | "paused">().notNull(),
    created: instant("created").notNull(),
    expires: instant("expires"),

    /** All up to here has been delivered. */
    bookmark: text().notNull(),
    /** Of its list: the entries that were found out of date up to here have been mailed. */
    revision: integer().notNull().default(0),
    /** What is being delivered, where a retry must repeat it. */
    pending: json().$type<{ bookmark: string; message: Message }>(),
    /** There may be something to send, though not before `due`. */
    waiting: boolean().notNull(),
    due: instant("due").notNull(),
    /** Names the attempt under way. Once `claimedUntil` has passed, its server is taken for dead. */
    claim: uuid(),
    claimedUntil: instant("claimed_until"),

    delivered: instant("delivered"),
    failures: integer().notNull().default(0),
    failingSince: instant("failing_since"),
    error: text(),
  },
  (table) => [
    index("subscriptions_due")
      .on(table.due)
      .where(sql`waiting or claim is not null`),
    index("subscriptions_by_dataset").on(table.datasetId),
    index("subscriptions_by_list").on(table.listId),
    index("subscriptions_by_identity").on(table.identity),
  ],
);

/** How far each dataset's subscribers have been woken. */
export const wakeCursors = pgTable("wake_cursors", {
  datasetId: integer("dataset_id")
    .primaryKey()
    .references(() => datasets.id, { onDelete: "cascade" }),
  sequence: count("sequence").notNull(),
});

export type Subscription = typeof subscriptions.$inferSelect;
