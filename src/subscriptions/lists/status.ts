/* How a list stands, for its owner. */
import { and, eq, gt, sql } from "drizzle-orm";
import { type List, pendingEntries, type Rule, watches } from "../../store/schema/lists.js";
import type { Cursor } from "./cursor.js";
import { currentParts, type ListLog } from "./upkeep.js";
import { ofList } from "./watches.js";

export interface ListStatus {
  title?: string;
  created: Date;
  markedDone?: Date;
  done: Cursor;
  datasets: { name: string; watched: number; outdated: number; rules: Rule[] }[];
  notFound: number;
  ambiguous: number;
  wanted: number;
}

export async function statusOf(log: ListLog, list: List): Promise<ListStatus> {
  const { db } = log.store;
  const parts = await currentParts(log, list);
  const datasets: ListStatus["datasets"] = [];
  for (const { view, rules, position } of parts) {
    const outdated = await db.$count(watches, and(ofList(list.id, view), gt(watches.outdated, list.doneRevision)));
    datasets.push({ name: view.dataset.name, watched: position.size, outdated, rules });
  }
  const count = (condition: string): ReturnType<typeof sql<number>> =>
    sql<number>`(count(*) filter (where ${sql.raw(condition)}))::integer`;
  const [pending] = await db
    .select({
      notFound: count("wanted is null and candidates is null"),
      ambiguous: count("wanted is null and candidates is not null"),
      wanted: count("wanted is not null"),
    })
    .from(pendingEntries)
    .where(eq(pendingEntries.listId, list.id));
  return {
    title: list.title ?? undefined,
    created: list.created,
    markedDone: list.markedDone ?? undefined,
    done: Object.fromEntries(parts.map(({ view, position }) => [view.dataset.name, position.done])),
    datasets,
    ...pending!,
  };
}
