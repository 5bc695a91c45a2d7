import { randomUUID } from "node:crypto";
import { and, eq, isNull, lt, lte, or, type SQL, sql } from "drizzle-orm";
import { CLOCK_SKEW } from "../../base/duration.js";
import { Problem } from "../../base/problem.js";
import { type CrawlDefinition, crawlDefinitions, crawlPoints } from "../../store/schema/crawls.js";
import type { Database, Store } from "../../store/store.js";

const RENEW_MS = 10_000;
/** By the database's clock, which all servers share. */
const LEASED_UNTIL = sql`now() + interval '60 seconds'`;

/** The leases that this process holds, by dataset. */
const held = new WeakMap<Store, Map<string, Lease>>();

function leasesOf(store: Store): Map<string, Lease> {
  return held.getOrInsertComputed(store, () => new Map());
}

/** Makes a change that voids the lease. A crawl of this process stops at once, and another when it finds that out. */
export async function revokingLease(store: Store, name: string, change: PromiseLike<unknown>): Promise<void> {
  const lease = leasesOf(store).get(name);
  await change;
  await lease?.revoke();
}

/** Also if the last crawl lies in the future: the clock has stepped back, and the planned time might be years away. */
export function isDue(now: Date): SQL | undefined {
  const { dataset, due } = crawlDefinitions;
  const lastStart = sql`(select started from ${crawlPoints} point
    where point.dataset = ${dataset} order by number desc limit 1)`;
  const latest = sql.param(new Date(now.getTime() + CLOCK_SKEW), due);
  return or(lte(due, now), sql`${due} is not null and coalesce(${lastStart}, ${due}) > ${latest}`);
}

/** The right to crawl one dataset, which one process has at a time. */
export class Lease {
  private readonly id = randomUUID();
  private readonly lost = new AbortController();
  private readonly released: Promise<void>;
  private onRelease!: () => void;
  private timer?: NodeJS.Timeout;

  private constructor(
    private readonly store: Store,
    private readonly name: string,
  ) {
    this.released = new Promise((resolve) => (this.onRelease = resolve));
  }

  /** Nothing if another holds it or, with `onlyIfDue`, if the crawl is not due by `now`. */
  static async take(
    store: Store,
    name: string,
    now: Date,
    onlyIfDue: boolean,
  ): Promise<{ lease: Lease; row: CrawlDefinition } | undefined> {
    if (leasesOf(store).has(name)) return undefined;
    const lease = new Lease(store, name);
    leasesOf(store).set(name, lease);
    let row: CrawlDefinition | undefined;
    try {
      const { dataset, leasedUntil } = crawlDefinitions;
      // Where no other process can have the database open, a stored lease is that of one that died.
      const isFree = store.isShared ? or(isNull(crawlDefinitions.lease), lt(leasedUntil, sql`now()`)) : undefined;
      // It stays due until it ends, so that a server takes it up again after a kill.
      [row] = await store.db
        .update(crawlDefinitions)
        .set({ lease: lease.id, leasedUntil: LEASED_UNTIL, due: now })
        .where(and(eq(dataset, name), isFree, onlyIfDue ? isDue(now) : undefined))
        .returning();
    } finally {
      if (!row) lease.release();
    }
    if (!row) return undefined;
    // A renewal that fails is tried again. Whether the lease still holds is checked before each release.
    lease.timer = setInterval(() => lease.write({}).catch(() => {}), RENEW_MS);
    return { lease, row };
  }

  get signal(): AbortSignal {
    return this.lost.signal;
  }

  /** Changes the definition's row, if the lease still holds. */
  async write(changes: Partial<CrawlDefinition>): Promise<void> {
    const rows = await this.store.db
      .update(crawlDefinitions)
      .set({ leasedUntil: LEASED_UNTIL, ...changes })
      .where(this.isMine())
      .returning({ dataset: crawlDefinitions.dataset });
    if (rows.length === 0) throw this.lose();
  }

  async check(db: Database): Promise<void> {
    if ((await db.$count(crawlDefinitions, this.isMine())) === 0) throw this.lose();
  }

  revoke(): Promise<void> {
    this.lose();
    return this.released;
  }

  release(): void {
    clearInterval(this.timer);
    leasesOf(this.store).delete(this.name);
    this.onRelease();
  }

  private isMine(): SQL | undefined {
    return and(eq(crawlDefinitions.dataset, this.name), eq(crawlDefinitions.lease, this.id));
  }

  private lose(): unknown {
    this.lost.abort(new Problem("The definition has changed, or another server has taken the crawl over.", 409));
    return this.lost.signal.reason;
  }
}
