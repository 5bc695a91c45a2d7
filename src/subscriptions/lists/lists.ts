import { randomBytes } from "node:crypto";
import { and, eq, isNull, or } from "drizzle-orm";
import { sha256 } from "../../base/hash.js";
import { Problem } from "../../base/problem.js";
import { listDatasets, type View, viewOf } from "../../log/datasets.js";
import { type LastInput, type List, lists, pendingEntries, positions, watches } from "../../store/schema/lists.js";
import type { Database } from "../../store/store.js";
import type { Entry } from "../matching/entries.js";
import type { Tally } from "../matching/tally.js";
import { type Contents, type Plan, withPlan } from "./plan.js";
import { atPosition, changeList, currentParts, type ListLog, matcherFor, partsOf } from "./upkeep.js";
import { savePending } from "./waiting.js";
import { ofList, saveWatches } from "./watches.js";

export type { List };

export interface NewList extends Contents {
  title?: string;
  /** Without any, all. */
  datasets?: string[];
  /** Where its reports and feeds start in each dataset. Without it, at the head. */
  since?: (view: View) => Promise<number>;
}

/** The named datasets or, if none is named, all. */
export async function viewsOf(db: Database, names: string[] = []): Promise<View[]> {
  if (names.length === 0) return (await listDatasets(db)).map((dataset) => ({ db, dataset }));
  return Promise.all([...new Set(names)].sort().map((name) => viewOf(db, name)));
}

/** The managing key is given out here, once. Only its hash is kept. */
export async function createList(log: ListLog, wish: NewList): Promise<{ list: List; key: string; tally: Tally }> {
  const { title = null, datasets = [], rules = [] } = wish;
  const ruled = rules.flatMap(({ dataset }) => dataset ?? []);
  const names = datasets.length > 0 || isEmpty(wish.entries) ? [...datasets, ...ruled] : [];
  const views = await viewsOf(log.store.db, names);
  const starts = await Promise.all(views.map(async (view) => (await wish.since?.(view)) ?? view.dataset.head));
  const [key, readKey] = [newKey("m"), newKey("r")];
  const row = { title, manageHash: sha256(key), readKey, created: log.clock(), everywhere: names.length === 0 };
  return withPlan(matcherFor(log, views), wish, async (plan) => {
    const list = await log.store.locked(`new list ${row.manageHash}`, (session) =>
      session.atomically(async ({ db }) => {
        const [list] = await db
          .insert(lists)
          .values({ ...row, revision: 1, doneRevision: 0 })
          .returning();
        for (const [index, { dataset }] of views.entries()) {
          const [start, followed] = [starts[index]!, dataset.head];
          await db
            .insert(positions)
            .values({ listId: list!.id, datasetId: dataset.id, rules: [], size: 0, start, done: start, followed });
        }
        await carryOut(db, list!.id, plan, 1);
        return list!;
      }),
    );
    return { list, key, tally: plan.tally };
  });
}

/** With `replace`, the contents take the place of all but the wanted headings. The list keeps its keys and its marks. */
export async function addToList(log: ListLog, list: List, contents: Contents, replace = false): Promise<Tally> {
  const views = (await currentParts(log, list)).map(({ view }) => view);
  return withPlan(matcherFor(log, views), contents, async (plan) => {
    await changeList(log, list.id, async (db, { id, revision }) => {
      if (replace) await emptyList(db, id);
      await db
        .update(lists)
        .set({ revision: revision + 1 })
        .where(eq(lists.id, id));
      // What was published while the entries were matched has to be followed for them too.
      for (const { position } of await partsOf(db, id)) {
        const head = views.find(({ dataset }) => dataset.id === position.datasetId)?.dataset.head ?? 0;
        if (position.followed > head) await db.update(positions).set({ followed: head }).where(atPosition(position));
      }
      await carryOut(db, id, plan, revision + 1);
    });
    return plan.tally;
  });
}

export async function renameList(db: Database, { id }: List, title: string): Promise<void> {
  await db.update(lists).set({ title }).where(eq(lists.id, id));
}

export async function noteInput(db: Database, { id }: List, { counts, skipped }: LastInput): Promise<void> {
  await db.update(lists).set({ lastInput: { counts, skipped } }).where(eq(lists.id, id));
}

/** Either key finds it. No message repeats the key, since messages are logged. */
export async function openList(db: Database, key: string): Promise<{ list: List; manages: boolean }> {
  const [list] = /^[\w-]{1,100}$/.test(key)
    ? await db
        .select()
        .from(lists)
        .where(or(eq(lists.manageHash, sha256(key)), eq(lists.readKey, key)))
    : [];
  if (!list) throw noSuchList();
  return { list, manages: list.readKey !== key };
}

export async function listById(db: Database, id: number): Promise<List | undefined> {
  return (await db.select().from(lists).where(eq(lists.id, id)))[0];
}

export function deleteList(log: ListLog, { id }: List): Promise<void> {
  return changeList(log, id, async (db) => {
    for (const { view } of await partsOf(db, id)) await db.delete(watches).where(ofList(id, view));
    await db.delete(pendingEntries).where(eq(pendingEntries.listId, id));
    await db.delete(positions).where(eq(positions.listId, id));
    await db.delete(lists).where(eq(lists.id, id));
  });
}

async function emptyList(db: Database, id: number): Promise<void> {
  for (const { view, position } of await partsOf(db, id)) {
    await db.delete(watches).where(and(ofList(id, view), isNull(watches.wanted)));
    await db
      .update(positions)
      .set({ rules: [], size: await db.$count(watches, ofList(id, view)) })
      .where(atPosition(position));
  }
  await db.delete(pendingEntries).where(and(eq(pendingEntries.listId, id), isNull(pendingEntries.wanted)));
}

function noSuchList(): Problem {
  return new Problem("There is no watch list at this address. It may be mistyped, or the list was deleted.", 404);
}

/** Letters and digits only, so that no mail reader takes its end for punctuation. */
function newKey(start: string): string {
  return start + randomBytes(20).toString("hex");
}

function isEmpty(entries: Iterable<Entry> = []): boolean {
  return entries[Symbol.iterator]().next().done === true;
}

async function carryOut(db: Database, listId: number, plan: Plan, revision: number): Promise<void> {
  for (const { position } of await partsOf(db, listId)) {
    const added = [...plan.rules].find(([{ dataset }]) => dataset.id === position.datasetId)?.[1];
    if (!added) continue;
    const rules = new Map([...position.rules, ...added].map((rule) => [JSON.stringify(rule), rule]));
    await db
      .update(positions)
      .set({ rules: [...rules.values()] })
      .where(atPosition(position));
  }
  for (const [{ dataset }, spool] of plan.watches) {
    for await (const rows of spool.batches()) {
      for (const row of rows) row.outdated &&= revision;
      await saveWatches(listId, { db, dataset }, rows);
    }
  }
  for await (const pending of plan.pending.batches()) await savePending(db, listId, pending);
}
