import { randomUUID } from "node:crypto";
import { and, eq, inArray, isNull, type SQL, sql } from "drizzle-orm";
import { chunks } from "../../base/collections.js";
import { among } from "../../store/conditions.js";
import { type FollowedRecord, followedRecords as records } from "../../store/schema/records.js";
import type { Database } from "../../store/store.js";
import { isStorable, keyOf, type Notice } from "../feeds/notice.js";

export interface Seed {
  iri: string;
  url?: string;
  isDocument?: boolean;
  sitemap?: string;
}

export interface Heeding {
  /** Whether a record that is not followed yet is to be. */
  takes(iri: string): boolean;
  /** The same notice may stand for a later change. */
  isOpen(notice: Notice): boolean;
}

const ROWS = 1000;

export function isRemoval(type: string | undefined): boolean {
  return type === "Delete" || type === "Remove";
}

/** One crawl's hold on a dataset's records. It hands each due record out once. */
export class Queue {
  private readonly run = randomUUID();
  private readonly own: SQL;

  constructor(
    private readonly db: Database,
    private readonly dataset: string,
  ) {
    this.own = eq(records.dataset, dataset);
  }

  async clear(): Promise<void> {
    await this.db.delete(records).where(this.own);
  }

  /** Those that are followed already stay as they are. */
  async add(seeds: Seed[]): Promise<void> {
    for (const some of chunks(
      seeds.filter(({ iri }) => isStorable(iri)),
      ROWS,
    )) {
      const known = await this.db
        .select({ key: records.key })
        .from(records)
        .where(this.named(some.map(({ iri }) => iri)));
      const keys = new Set(known.map(({ key }) => key));
      const rows = some.filter(({ iri }) => !keys.has(keyOf(iri))).map((seed) => this.rowOf(seed));
      if (rows.length > 0) await this.db.insert(records).values(rows).onConflictDoNothing();
    }
  }

  /** Makes records due by their notices, which come newest first. */
  async heed(notices: (Notice & Seed)[], { takes, isOpen }: Heeding): Promise<void> {
    for (const some of chunks(notices, ROWS)) {
      const found = await this.db
        .select()
        .from(records)
        .where(this.named(some.map(({ iri }) => iri)));
      const known = new Map(found.map((row) => [row.key, row]));
      const changed = new Map<string, FollowedRecord>();
      for (const notice of some) {
        const key = keyOf(notice.iri);
        const row = changed.get(key) ?? known.get(key) ?? (takes(notice.iri) ? this.rowOf(notice) : undefined);
        const next = row && afterNotice(row, notice, isOpen(notice), changed.has(key));
        if (next) changed.set(key, next);
      }
      await this.write([...changed.values()]);
    }
  }

  /** Makes due each record whose changes nothing announces. */
  async renew(): Promise<void> {
    await this.db
      .update(records)
      .set({ due: true })
      .where(and(this.own, isNull(records.noticed), eq(records.due, false)));
  }

  /** After notices were lost, any record may have changed. */
  async renewAll(): Promise<void> {
    await this.db.update(records).set({ due: true, kept: null }).where(this.own);
  }

  /** A record that a sitemap has dropped may be gone, which only fetching it can tell. */
  async unlist(sitemap: string, except: string[]): Promise<void> {
    await this.db
      .update(records)
      .set({ due: true, kept: null, sitemap: null, noticed: null, heeded: [] })
      .where(
        and(
          this.own,
          eq(records.sitemap, sitemap),
          sql`${records.key} not in (select unnest(${sql.param(except.map(keyOf))}::text[]))`,
        ),
      );
  }

  /** Those that have failed come last, so that they hold up no others. */
  async take(most: number): Promise<FollowedRecord[]> {
    const next = this.db
      .select({ key: records.key })
      .from(records)
      .where(and(this.own, sql`${records.due}`, sql`${records.run} is distinct from ${this.run}`))
      .orderBy(records.failures, records.key)
      .limit(most);
    const taken = await this.db
      .update(records)
      .set({ run: this.run })
      .where(and(this.own, inArray(records.key, next)))
      .returning();
    return taken.sort((a, b) => a.failures - b.failures);
  }

  /** By key. This runs while records are fetched, so it is one statement with two parameters. */
  async keep(kept: Map<string, Buffer>): Promise<void> {
    if (kept.size === 0) return;
    const texts = [...kept.values()].map((bytes) => bytes.toString("base64"));
    await this.db
      .update(records)
      .set({ kept: sql`decode(given.data, 'base64')` })
      .from(sql`unnest(${sql.param([...kept.keys()])}::text[], ${sql.param(texts)}::text[]) given (iri_key, data)`)
      .where(and(this.named([...kept.keys()]), sql`${records.key} = given.iri_key`));
  }

  async write(rows: FollowedRecord[]): Promise<void> {
    const { url, sitemap, due, word, noticed, heeded, copy, kept, failures, missing } = records;
    const columns = Object.entries({ url, sitemap, due, word, noticed, heeded, copy, kept, failures, missing });
    const set = Object.fromEntries(columns.map(([key, { name }]) => [key, sql`excluded.${sql.identifier(name)}`]));
    for (const some of chunks(rows, ROWS)) {
      await this.db
        .insert(records)
        .values(some)
        .onConflictDoUpdate({ target: [records.dataset, records.key], set });
    }
  }

  private named(iris: string[]): SQL {
    return and(this.own, among(records.key, iris.map(keyOf)))!;
  }

  private rowOf({ iri, url, isDocument = false, sitemap }: Seed): FollowedRecord {
    const untried = {
      due: true,
      run: null,
      word: null,
      noticed: null,
      copy: null,
      kept: null,
      failures: 0,
      missing: false,
    };
    return {
      dataset: this.dataset,
      key: keyOf(iri),
      iri,
      url: url ?? null,
      isDocument,
      sitemap: sitemap ?? null,
      heeded: [],
      ...untried,
    };
  }
}

/** Undefined when the notice is no news. `follows` says that a later notice on the same page has been heeded. */
function afterNotice(
  row: FollowedRecord,
  notice: Notice & Seed,
  isOpen: boolean,
  follows: boolean,
): FollowedRecord | undefined {
  const { type, time, successors, actor, url = row.url, sitemap = row.sitemap } = notice;
  const age = (row.noticed?.getTime() ?? -Infinity) - (time?.start.getTime() ?? -Infinity);
  const isTie = age === 0 || (!time && !row.noticed);
  // A backdated notice is a reason to look, but overrules no later one.
  if ((time && age > 0) || (isTie && row.heeded.includes(type)))
    return notice.isLate ? { ...row, due: true, kept: null } : undefined;
  // Of two notices whose order cannot be told, the one that removes nothing is the safe one.
  const yields = isTie && row.word && ((follows && !time?.wholeDay) || isRemoval(type));
  return {
    ...row,
    url,
    sitemap,
    due: true,
    kept: null,
    missing: row.due && row.missing,
    word: yields ? row.word : { type, successors, actor, occurred: time?.start.toISOString() },
    noticed: time?.start ?? null,
    heeded: [...(isTie ? row.heeded : []), ...(isOpen ? [] : [type])],
  };
}
