/* Entries that named nothing when they were listed are matched when what they name arrives. */
import { and, eq, isNotNull, isNull, or, type SQL, sql } from "drizzle-orm";
import { Lexicon } from "../../authority/lexicon.js";
import { headingKey } from "../../authority/marc/heading-key.js";
import { namesOf } from "../../authority/names.js";
import { addTo, chunks } from "../../base/collections.js";
import type { View } from "../../log/datasets.js";
import { currentOf } from "../../log/read/head.js";
import { readHistory } from "../../log/read/history.js";
import { among } from "../../store/conditions.js";
import { type List, lists, pendingEntries } from "../../store/schema/lists.js";
import { activities } from "../../store/schema/log.js";
import type { Database } from "../../store/store.js";
import { nameOf } from "../matching/entries.js";
import { type Match, Matcher } from "../matching/match.js";
import { inRange, notable, type Range, withFacet } from "./scope.js";
import type { Watches } from "./successors.js";
import { keyOfHeading, keyOfNumber, readPending, savePending } from "./waiting.js";
import { candidateWatches, dropCandidates, newWatch, saveWatches, watchOf } from "./watches.js";

/** What a dataset has published that a list has not taken in. Its names are indexed. */
export interface News {
  view: View;
  range: Range;
}

/** Matches again the entries that new entities or headings may answer. Gives the new rows that have successors. */
export async function matchPending(db: Database, list: List, news: News[]): Promise<Watches> {
  const leading: Watches = new Map();
  const matcher = new Matcher(
    news.map(({ view }) => view),
    async () => {},
  );
  const ranges = new Map(news.map(({ view, range }) => [view, range]));
  const revision = list.revision + 1;
  const only = await worthTrying(db, list.id, news);
  for await (const batch of only ? readPending(db, list.id, only) : []) {
    const outcomes = await matcher.match(batch.map(({ entry }) => entry));
    const rows: Watches = new Map();
    const answered: string[] = [];
    for (const [index, { entry, matches }] of outcomes.entries()) {
      for (const match of matches) {
        const { view, iri } = match;
        const appeared = entry.wanted && (await appearanceOf(match, ranges.get(view)!));
        if (entry.wanted && !appeared) continue;
        const watch = appeared
          ? newWatch(iri, { wanted: nameOf(entry), records: entry.records, since: appeared - 1, until: appeared })
          : watchOf(match, entry, revision);
        addTo(rows, view, watch);
        if (!match.settled && !appeared) addTo(leading, view, watch);
        // The other candidates stay, since the change that ruled them out is still to be told.
        if (batch[index]!.candidates) await dropCandidates(list.id, view, entry, [iri]);
        answered.push(batch[index]!.id);
        if (appeared) break;
      }
    }
    for (const outcome of outcomes)
      for (const [view, watch] of candidateWatches(outcome, matcher.views)) addTo(rows, view, watch);
    for (const [view, some] of rows) await saveWatches(list.id, view, some);
    await savePending(
      db,
      list.id,
      outcomes.filter(({ matches, candidates }) => matches.length === 0 && candidates.length > 0),
    );
    if (answered.length === 0) continue;
    await db.delete(pendingEntries).where(and(eq(pendingEntries.listId, list.id), among(pendingEntries.id, answered)));
    await db.update(lists).set({ revision }).where(eq(lists.id, list.id));
  }
  return leading;
}

/** A condition on the list's pending entries, if it has any. Its cost follows the smaller of them and the news. */
async function worthTrying(db: Database, listId: number, news: News[]): Promise<SQL | undefined> {
  const size = news.reduce((sum, { range }) => sum + Math.max(0, range.until - range.after), 0);
  const { id } = pendingEntries;
  const waiting = db
    .select({ id })
    .from(pendingEntries)
    .where(eq(pendingEntries.listId, listId))
    .limit(size + 1);
  const count = await db.$count(waiting.as("waiting"));
  if (count === 0 || size === 0) return undefined;
  return count <= size ? sql`true` : mayAnswer(news);
}

/** A condition on pending entries, met by those that new entities, new names and returns to use may answer. */
export async function mayAnswer(news: News[]): Promise<SQL> {
  const [headings, numbers] = [new Set<number>(), new Set<number>()];
  for (const { view, range } of news) {
    const { iri, detail, previous } = activities;
    const arrivals = sql`${inRange(view, range)} and (${previous} is null or ${withFacet(view, sql`type = 'Create'`)}
      or ${notable(view)} or ${detail}::text like '%"variants"%')`;
    const lexicon = new Lexicon(view.dataset.settings);
    const rows = await view.db.select({ iri, detail }).from(activities).where(arrivals);
    for (const some of chunks(rows, 1000)) {
      const current = await currentOf(
        view,
        some.map((row) => row.iri),
      );
      for (const row of some) {
        for (const { kind, text } of namesOf(current.get(row.iri)!, row.detail.headings, lexicon)) {
          if (kind === "identifier") numbers.add(keyOfNumber(text));
          else headings.add(keyOfHeading(text));
        }
      }
    }
  }
  if (numbers.size + headings.size === 0) return sql`false`;
  // A wanted identifier may also come as a number that an entity gains later.
  const wanted = and(isNotNull(pendingEntries.wanted), isNull(pendingEntries.headingKey));
  return or(wanted, among(pendingEntries.headingKey, [...headings]), among(pendingEntries.numberKey, [...numbers]))!;
}

/** The first activity of the range after which the entity was in use, under the heading if one was asked for. */
async function appearanceOf({ view, iri, text }: Match, range: Range): Promise<number | undefined> {
  const history = await readHistory(view, { ...range, iri }, { limit: range.until - range.after });
  const isAsked = (heading: string): boolean => headingKey(heading) === headingKey(text ?? "");
  return history.find(
    ({ facet, detail }) =>
      facet.status === "active" && (text === undefined || Object.values(detail.headings).some(isAsked)),
  )?.sequence;
}
