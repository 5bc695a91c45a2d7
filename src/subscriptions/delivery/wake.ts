import { and, eq, isNotNull, isNull, not, or, sql } from "drizzle-orm";
import type { Log } from "../../log/datasets.js";
import { among } from "../../store/conditions.js";
import { subscriptions, wakeCursors } from "../../store/schema/delivery.js";
import { lists } from "../../store/schema/lists.js";
import { datasets } from "../../store/schema/log.js";
import { listsTouched } from "../reports/activities.js";

/** Marks as waiting the subscribers that new releases may concern. A publisher does none of this. */
export async function wakeSubscribers({ store: { db }, clock }: Log): Promise<void> {
  const woken = sql`coalesce(${wakeCursors.sequence}, 0)`.mapWith(Number);
  const news = await db
    .select({ dataset: datasets, after: woken })
    .from(datasets)
    .leftJoin(wakeCursors, eq(wakeCursors.datasetId, datasets.id))
    .where(sql`${datasets.head} > ${woken}`);
  const { id, claim, datasetId, listId, channel, waiting, due } = subscriptions;
  // WebSub 7: however often delivery has failed, each update of the topic is tried.
  const isEager = sql`${channel} = 'websub'`;
  for (const { dataset, after } of news) {
    const [idle] = await db
      .select({ listId })
      .from(subscriptions)
      .where(and(isNotNull(listId), not(waiting)))
      .limit(1);
    // Another server's attempt may be taking successors into a list, which cannot be seen here yet.
    const busy = await db
      .select({ id })
      .from(subscriptions)
      .where(and(isNotNull(listId), isNotNull(claim)));
    const touched = idle ? await listsTouched({ db, dataset }, { after, until: dataset.head }) : [];
    const concerned = or(
      eq(datasetId, dataset.id),
      among(listId, touched),
      among(
        id,
        busy.map((row) => row.id),
      ),
    );
    // Its lag is measured from `due`, so that must not stay in the past.
    const now = sql.param(clock(), due);
    await db
      .update(subscriptions)
      .set({ waiting: true, due: sql`case when ${isEager} then ${now} else greatest(${due}, ${now}) end` })
      .where(and(concerned, eq(subscriptions.state, "active"), sql`(${not(waiting)} or ${isEager})`));
    // The dataset may have been dropped meanwhile.
    const cursor = { datasetId: datasets.id, sequence: sql`${dataset.head}::bigint`.as("sequence") };
    await db
      .insert(wakeCursors)
      .select(db.select(cursor).from(datasets).where(eq(datasets.id, dataset.id)).for("key share"))
      .onConflictDoUpdate({ target: wakeCursors.datasetId, set: { sequence: dataset.head } });
  }
  // Entries can be found out of date without a release: when they are added.
  const revised = sql`${subscriptions.revision} < (select revision from ${lists} where id = ${listId})`;
  await db
    .update(subscriptions)
    .set({ waiting: true })
    .where(and(eq(channel, "email"), eq(subscriptions.state, "active"), not(waiting), isNull(claim), revised));
}
