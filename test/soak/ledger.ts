import { sha256 } from "../support/graphs.js";
import type { Change } from "./model.js";

export const PROMISES = {
  1: "1. Replay is exact",
  2: "2. No gaps, no late arrivals",
  3: "3. A release is all or nothing",
  4: "4. What is published never changes",
  5: "5. The same graph gives no activity",
  6: "6. Blank nodes have stable names",
  7: "7. Time is a safe cursor",
  errors: "Every request gets a clear answer",
  survival: "No process ends or hangs by itself",
};

export interface Write {
  /** Its release's message, and its Idempotency-Key. */
  id: string;
  dataset: string;
  change: Change;
  /** One that was refused or cut short must not be published. One in doubt may be, whole. */
  outcome: "acknowledged" | "refused" | "in doubt";
  answer?: { release: number; head: number; digest: string; published: string };
}

/** All that the clients were told during a soak, to be held against the log afterwards. */
export class Ledger {
  readonly writes = new Map<string, Write>();
  /** By dataset, the last sequence that any client has been told of. */
  readonly heads = new Map<string, number>();
  /** By dataset, the digests of the states that readers and the replica saw. */
  readonly states = new Map<string, Set<string>>();
  readonly counts: Record<string, number> = {};
  readonly violations = new Map<keyof typeof PROMISES, string[]>();
  private readonly hashes = new Map<string, string>();

  count(what: string, more = 1) {
    this.counts[what] = (this.counts[what] ?? 0) + more;
  }

  violate(promise: keyof typeof PROMISES, how: string) {
    if (!this.violations.has(promise)) this.violations.set(promise, []);
    this.violations.get(promise)!.push(how);
  }

  sawHead(dataset: string, head: number) {
    this.heads.set(dataset, Math.max(head, this.heads.get(dataset) ?? 0));
  }

  sawState(dataset: string, digest: string) {
    this.states.set(dataset, (this.states.get(dataset) ?? new Set<string>()).add(digest));
  }

  /** Whoever is sent it again, by whichever server, must get the same. */
  sawPublished(name: string, content: string) {
    const hash = sha256(content);
    if ((this.hashes.get(name) ?? hash) !== hash) this.violate(4, `${name} has changed.`);
    this.hashes.set(name, hash);
  }

  sawActivity(dataset: string, { instrument, ...activity }: Activity) {
    this.sawPublished(`${dataset} ${activity.sequence}`, JSON.stringify([activity, instrument.id]));
  }
}

export interface Activity {
  sequence: number;
  release: number;
  published: string;
  digest: string;
  object: { id: string };
  instrument: { id: string; content?: string };
}
