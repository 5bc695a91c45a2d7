import type { Registry } from "prom-client";
import type { Journal } from "../base/journal.js";
import type { Log } from "../log/datasets.js";
import type { PublishOptions } from "../log/publish/publish.js";
import type { Outbound } from "../net/client.js";
import type { Manners } from "../net/fetcher.js";
import type { Mailer } from "../subscriptions/delivery/mailer.js";

/** All that the HTTP API is given. */
export interface Service extends Log {
  /** Every link starts with this. It has no slash at its end. */
  baseUrl: string;
  outbound: Outbound;
  /** The way out to every subscriber, if the operator lets those without a token reach private addresses. */
  callbacks?: Outbound;
  journal?: Journal;
  /** What this process counts, beside the figures in the database. */
  metrics?: Registry[];
  /** How crawls behave, where their definitions say nothing. */
  manners?: Manners;
  /** Without one, nobody can subscribe by mail. */
  mailer?: Mailer;
  /** Ends jobs and open streams. */
  stopping: AbortSignal;
  readOnly?: boolean;
  /** How many reverse proxies stand in front, each adding to X-Forwarded-For. With none, that header is ignored. */
  proxies?: number;
  /** Only a token holder may make a watch list. */
  listsNeedToken?: boolean;
  /** The key of a watch list that the pages offer as an example. For the demo. */
  exampleList?: string;
  /** May do anything. Known only to those who can open the database anyway. */
  ownerSecret?: string;
  /** Empties the answers that the server keeps in memory. */
  forget?(): void;
  onProgress?: PublishOptions["onProgress"];
}

/** What is known before the service has an address. */
export type ServiceParts = Omit<Service, "baseUrl" | "stopping">;
