import { setImmediate } from "node:timers/promises";
import { and, eq, ne, sql } from "drizzle-orm";
import { Lexicon } from "../../authority/lexicon.js";
import { type Name, namesIn, namesOf } from "../../authority/names.js";
import { chunks } from "../../base/collections.js";
import { giveWay } from "../../base/giving-way.js";
import { among } from "../../store/conditions.js";
import { copyInto } from "../../store/copy.js";
import { nameCursors, names } from "../../store/schema/names.js";
import type { Session } from "../../store/store.js";
import { listDatasets, type Log, releaseTopic, type View } from "../datasets.js";
import type { Activity } from "../read/activities.js";
import { currentOf } from "../read/head.js";
import { readHistory } from "../read/history.js";
import { identifierKey, textKey } from "./keys.js";

/** Small, since the embedded database answers nobody else meanwhile. */
const BATCH = 500;
/** Edits that follow each other closely are taken in together. */
const GATHER_MS = 250;

export async function indexedUntil({ db, dataset }: View): Promise<number> {
  const [cursor] = await db.select().from(nameCursors).where(eq(nameCursors.datasetId, dataset.id));
  return cursor?.sequence ?? 0;
}

/** Brings the index of names up to the view's head. */
export async function indexNames(log: Log, view: View): Promise<void> {
  while (await indexSome(log, view)) await setImmediate();
}

/** Follows every dataset's log. They take turns, so that a national file does not hold up a small one. */
export async function keepNamesIndexed(log: Log & { stopping: AbortSignal }): Promise<void> {
  const { store, stopping } = log;
  for await (const _ of store.signals.watch([releaseTopic()], stopping, 60_000, GATHER_MS)) {
    for (let behind = true; behind && !stopping.aborted; await setImmediate()) {
      behind = false;
      const cursors = new Map((await store.db.select().from(nameCursors)).map((row) => [row.datasetId, row.sequence]));
      for (const dataset of await listDatasets(store.db)) {
        if (dataset.head <= (cursors.get(dataset.id) ?? 0)) continue;
        // One that fails must not hold up the others.
        if (await indexSome(log, { db: store.db, dataset }).catch(log.report)) behind = true;
      }
    }
  }
}

/** Takes in one batch, and says whether more is left. */
async function indexSome({ store }: Log, { dataset }: View): Promise<boolean> {
  return store.locked(`names ${dataset.id}`, async (session) => {
    const view = { db: session.db, dataset };
    const after = await indexedUntil(view);
    const until = Math.min(after + BATCH, dataset.head);
    if (after < until) await indexRange(session, view, after, until);
    return until < dataset.head;
  });
}

async function indexRange(session: Session, view: View, after: number, until: number): Promise<void> {
  const { id: datasetId, head, settings } = view.dataset;
  const lexicon = new Lexicon(settings);
  const activities = await readHistory(view, { after, until }, { limit: BATCH });
  const lastOf = new Map(activities.map(({ iri, sequence }) => [iri, sequence]));
  const currents = await currentOf(view, lastOf.keys());

  const rowsOf = ({ iri, sequence, detail }: Activity): (typeof names.$inferSelect)[] => {
    const { headings, oldHeadings = {} } = detail;
    const found = namesIn(oldHeadings, "former").filter(({ text, language }) => headings[language] !== text);
    const current = currents.get(iri);
    // An entity is read at its last activity. One that has changed again beyond the head must not go missing.
    if (current && lastOf.get(iri) === sequence && (current.sequence === sequence || current.sequence > head))
      found.push(...namesOf(current, current.detail.headings, lexicon));
    return keyed(view, found).map((name) => ({ ...name, sequence, datasetId, iri }));
  };
  const rows: (typeof names.$inferSelect)[] = [];
  for (const some of chunks(activities, 50)) {
    await giveWay();
    for (const row of some.flatMap(rowsOf)) rows.push(row);
  }
  const outdated = activities.flatMap(({ previous }) => previous ?? []);

  await session.atomically(async (transaction) => {
    const { db } = transaction;
    if (outdated.length > 0) {
      await db
        .delete(names)
        .where(and(among(names.sequence, outdated), eq(names.datasetId, datasetId), ne(names.kind, "former")));
    }
    if (rows.length > 0) await copyInto(transaction, names, rows);
    await db
      .insert(nameCursors)
      .values({ datasetId, sequence: until })
      .onConflictDoUpdate({ target: nameCursors.datasetId, set: { sequence: until } });
    // Without statistics, the planner would scan the table for a batch of keys. They are renewed as it doubles.
    if (until >= BATCH && Math.clz32(after) !== Math.clz32(until))
      await db.execute(sql`analyze (skip_locked) ${names} (key, sequence)`);
  });
}

/** Each name once, whatever number of languages share it. */
function keyed(view: View, found: Name[]): (Name & { key: string })[] {
  const distinct = new Map<string, Name & { key: string }>();
  for (const { kind, text, language } of found) {
    const key = kind === "identifier" ? identifierKey(view, text) : textKey(view, text);
    const identity = kind === "identifier" ? key : `${kind} ${text}`;
    // PostgreSQL's text holds no NUL.
    if (key && !distinct.has(identity))
      distinct.set(identity, { key, kind, text: text.replaceAll("\0", ""), language });
  }
  return [...distinct.values()];
}
