import { gunzipSync, gzipSync } from "node:zlib";
import { and, eq, lt, type SQL } from "drizzle-orm";
import type { Activity } from "../../replica/documents.js";
import type { Feed } from "../../replica/feed.js";
import { mirrorPages } from "../../store/schema/records.js";
import type { Database } from "../../store/store.js";

/** A large release takes hours to fetch and is published whole, so its pages are kept for a crawl that is cut short. */
export class Stage {
  private readonly own: SQL;

  constructor(
    private readonly db: Database,
    private readonly dataset: string,
  ) {
    this.own = eq(mirrorPages.dataset, dataset);
  }

  /** With their patches. A page is kept only once its reader has asked for the next, and so found no fault in it. */
  async *activities(feed: Feed, after: number, head: number): AsyncGenerator<Activity[]> {
    const { db, dataset } = this;
    await db.delete(mirrorPages).where(and(this.own, lt(mirrorPages.after, after)));
    let cursor = after;
    for (let page; cursor < head && (page = await this.kept(cursor)); cursor += page.length) yield page;
    for await (const page of feed.activities(cursor, head, { verbose: "true" })) {
      yield page;
      const unpublished = page.filter(({ release }) => release === page.at(-1)!.release);
      const activities = gzipSync(JSON.stringify(unpublished), { level: 1 });
      await db
        .insert(mirrorPages)
        .values({ dataset, after: unpublished[0]!.sequence - 1, activities })
        .onConflictDoNothing();
    }
  }

  async clear(): Promise<void> {
    await this.db.delete(mirrorPages).where(this.own);
  }

  private async kept(after: number): Promise<Activity[] | undefined> {
    const [row] = await this.db
      .select()
      .from(mirrorPages)
      .where(and(this.own, eq(mirrorPages.after, after)));
    return row && (JSON.parse(gunzipSync(row.activities).toString()) as Activity[]);
  }
}
