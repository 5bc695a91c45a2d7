/* The entries of a list that name no one entity yet. */
import { and, eq, gt, type SQL, sql } from "drizzle-orm";
import { headingKey } from "../../authority/marc/heading-key.js";
import { chunks } from "../../base/collections.js";
import { quickHash, sha256 } from "../../base/hash.js";
import { type Candidate, pendingEntries } from "../../store/schema/lists.js";
import type { Database } from "../../store/store.js";
import { type Entry, identityOf, nameOf } from "../matching/entries.js";
import { comparable, numberIn } from "../matching/identifiers.js";

const BATCH = 1500;

export interface Pending {
  id: string;
  entry: Entry;
  candidates: Candidate[] | null;
}

/** A heading is found by its first word, which no dropping of parts changes. */
export function keyOfHeading(heading: string): number {
  return quickHash(/[\p{L}\p{N}\p{M}]+/u.exec(headingKey(heading))?.[0] ?? "", 0);
}

export function keyOfNumber(id: string): number {
  return quickHash(numberIn(id), 0);
}

export function pendingId(entry: Entry): string {
  return sha256(identityOf(entry)).slice(0, 24);
}

/** An entry that waits already gains the new record numbers. */
export async function savePending(db: Database, listId: number, all: Omit<Pending, "id">[]): Promise<void> {
  for (const some of chunks(all, BATCH)) {
    const rows = some.map(({ entry, candidates }) => ({
      id: pendingId(entry),
      heading_key: entry.texts[0] === undefined ? null : keyOfHeading(entry.texts[0]),
      number_key: keyOfNumber(entry.ids[0] ?? nameOf(entry)),
      entry,
      candidates: candidates?.length ? candidates : null,
      wanted: entry.wanted && (entry.ids[0] ? comparable(entry.ids[0]) : headingKey(nameOf(entry))),
    }));
    await db.execute(sql`insert into ${pendingEntries} as old (list_id, id, heading_key, number_key, entry, candidates, wanted)
      select ${listId}, id, heading_key, number_key, entry, candidates, wanted
      from json_populate_recordset(null::${pendingEntries}, ${JSON.stringify([...new Map(rows.map((row) => [row.id, row])).values()])}::text::json)
      on conflict (list_id, id) do update set candidates = excluded.candidates, entry = jsonb_set(old.entry::jsonb, '{records}',
        to_jsonb(array(select json_array_elements_text(old.entry->'records') union select json_array_elements_text(excluded.entry->'records'))))::json`);
  }
}

/** The entries of a list that name no one entity yet, wanted ones included. */
export async function* readPending(db: Database, listId: number, only?: SQL): AsyncGenerator<Pending[]> {
  const { id, entry, candidates } = pendingEntries;
  for (let after: string | undefined = ""; after !== undefined;) {
    const rows: Pending[] = await db
      .select({ id, entry, candidates })
      .from(pendingEntries)
      .where(and(eq(pendingEntries.listId, listId), gt(id, after), only))
      .orderBy(id)
      .limit(BATCH);
    if (rows.length > 0) yield rows;
    after = rows[BATCH - 1]?.id;
  }
}
