import { eq, sql } from "drizzle-orm";
import { type Name, NAME_KINDS } from "../../authority/names.js";
import { compareText } from "../../base/collections.js";
import { encodeIri } from "../../rdf/terms.js";
import { startsWith } from "../../store/conditions.js";
import { names, wordsOf } from "../../store/schema/names.js";
import type { View } from "../datasets.js";
import type { Activity } from "../read/activities.js";
import { latestActivities } from "../read/latest.js";
import { type FoundName, nameColumns, withLabelsResolved } from "./find.js";
import { identifierKey, textKey } from "./keys.js";

export interface Hit {
  /** The entity's latest activity. */
  latest: Activity;
  matched: Name;
}

export interface Results {
  hits: Hit[];
  hasNext: boolean;
  /** There were more matching names than a search looks at. */
  truncated: boolean;
}

/** Names that each way of matching looks at, so that a common word costs no more than a rare one. */
const CANDIDATES = 500;
/** A shorter start of a word would merge too much of the index. */
const SHORTEST_PREFIX = 3;

/** Identifiers, then names that start with the text, in order, then names that hold its words in any order. */
export async function search(view: View, text: string, page: number, size: number): Promise<Results> {
  const [start, end] = [(page - 1) * size, page * size];
  const best = new Map<string, FoundName>();
  let truncated = false;
  for (const find of [byIri, byIdentifier, byStart, byWords, byStartOfIdentifier]) {
    if (best.size > end) break;
    const found = await find(view, text);
    truncated ||= found.length === CANDIDATES;
    for (const name of await withLabelsResolved(view, found)) best.getOrInsert(name.iri, name);
  }
  const shown = [...best.values()].slice(start, end);
  const latest = await latestActivities(
    view,
    shown.map(({ iri }) => iri),
  );
  const isRetired = ({ latest }: Hit): number => Number(latest.facet.status !== "active");
  const hits = [...Map.groupBy(shown, ({ key }) => key).values()].flatMap((namesakes) =>
    namesakes
      .flatMap(({ iri, key: _, ...matched }) => (latest.has(iri) ? { latest: latest.get(iri)!, matched } : []))
      .sort((a, b) => isRetired(a) - isRetired(b)),
  );
  return { hits, hasNext: best.size > end, truncated };
}

async function byIri(view: View, text: string): Promise<FoundName[]> {
  const iri = encodeIri(text.trim().replace(/^<(.*)>$/, "$1"));
  const found = iri.includes(":") && (await latestActivities(view, [iri])).has(iri);
  return found ? [{ iri, key: iri, kind: "identifier", text: iri, language: "" }] : [];
}

function byIdentifier(view: View, text: string): Promise<FoundName[]> {
  return view.db
    .select(nameColumns)
    .from(names)
    .where(eq(names.key, identifierKey(view, text)))
    .limit(CANDIDATES);
}

function byStart(view: View, text: string): Promise<FoundName[]> {
  return startingWith(view, textKey(view, text));
}

function byStartOfIdentifier(view: View, text: string): Promise<FoundName[]> {
  return startingWith(view, /\d/.test(text) && !text.includes("://") ? identifierKey(view, text) : "");
}

async function startingWith({ db }: View, key: string): Promise<FoundName[]> {
  if (!key) return [];
  const found = await db
    .select(nameColumns)
    .from(names)
    .where(startsWith(names.key, key))
    .orderBy(names.key)
    .limit(CANDIDATES);
  return found.sort((a, b) => compareText(a.key, b.key) || rank(a) - rank(b) || compareText(a.iri, b.iri));
}

async function byWords(view: View, text: string): Promise<FoundName[]> {
  // A long key is cut, perhaps before a word has begun.
  const words = textKey(view, text).match(/\d+:\S+/g);
  if (!words) return [];
  const last = words.at(-1)!.replace(/^\d+:/, "");
  const query = words.map((word) => `'${word}'`).join(" & ") + (last.length >= SHORTEST_PREFIX ? ":*" : "");
  // The planner must see neither the words nor the limit: either could tempt it to scan the table.
  const matches = sql`(with matches as materialized (
      select key, iri, kind, text, language from ${names}
      where kind <> 'identifier' and ${wordsOf(names.key)} @@ (select ${query}::tsquery)
    ) select to_json(matches) as name from matches limit ${CANDIDATES}) found`;
  const found = (await view.db.select({ name: sql<FoundName>`name` }).from(matches)).map(({ name }) => name);
  return found.sort((a, b) => rank(a) - rank(b) || a.key.length - b.key.length || compareText(a.key, b.key));
}

function rank({ kind }: Name): number {
  return NAME_KINDS.indexOf(kind);
}
