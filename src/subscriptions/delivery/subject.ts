import { eq } from "drizzle-orm";
import { titleOf } from "../../formats/records.js";
import { Addresses } from "../../formats/addresses.js";
import { summarise } from "../../formats/summary.js";
import type { View } from "../../log/datasets.js";
import { readHistory } from "../../log/read/history.js";
import type { Subscription, Wishes } from "../../store/schema/delivery.js";
import { datasets } from "../../store/schema/log.js";
import { writeCursor } from "../lists/cursor.js";
import { type List, listById } from "../lists/lists.js";
import { readAddress, titleOfList } from "../reports/feeds.js";
import { readReport, type ReportRow } from "../reports/report.js";
import { type Bookmark, bookmarkAt, placesOf } from "./bookmark.js";
import type { Post } from "./channel.js";
import { bookmarkInList, datasetFeed, type Feed, listFeed, placesInList, toCursor } from "./feed.js";
import { Failure } from "./retry.js";

/** What a subscription is to, as it stands now. */
export interface Subject {
  title: string;
  url: string;
  /** Absent where the address is a secret. */
  publicUrl?: string;
  feed: Feed;
  /** What a person is told of all that follows a bookmark. */
  digest(bookmark: Bookmark): Promise<Digest>;
}

export interface Digest {
  /** Where it ends. */
  bookmark: Bookmark;
  /** Of a list, as far as its entries that were out of date are in it. */
  revision?: number;
  /** The first changes, as sentences. */
  lines: string[];
  /** Absent if there are more than the lines, and they have not been counted. */
  total?: number;
  links: Record<string, string>;
}

const DIGEST_LINES = 50;
const URGENCY = ["review", "safe", "none"];

export async function subjectOf(post: Post, { datasetId, listId, wishes, revision }: Subscription): Promise<Subject> {
  const { db } = post.store;
  const list = listId === null ? undefined : await listById(db, listId);
  if (list) return listSubject(post, list, wishes, revision);
  const [dataset] = datasetId === null ? [] : await db.select().from(datasets).where(eq(datasets.id, datasetId));
  if (dataset) return datasetSubject(post.baseUrl, { db, dataset }, wishes);
  throw new Failure("The list or the dataset has been deleted.");
}

function listSubject(post: Post, list: List, wishes: Wishes, mailed: number): Subject {
  const url = readAddress(post.baseUrl, list);
  return {
    title: titleOfList(list),
    url,
    feed: listFeed(post, list, wishes),
    async digest(bookmark) {
      const since = toCursor(await placesInList(post, list, bookmark));
      const sinceRevision = Math.max(mailed, list.doneRevision);
      const { after, until, rows, revision } = await readReport(post, list, {
        after: since,
        sinceRevision,
        all: wishes.all,
      });
      const period = new URLSearchParams([
        ["since", writeCursor(after)],
        ["until", writeCursor(until)],
        ["sinceRevision", String(sinceRevision)],
        ["revision", String(revision)],
        ...queryOf({ all: wishes.all }),
      ]);
      const urgentFirst = rows.toSorted((a, b) => URGENCY.indexOf(a.action) - URGENCY.indexOf(b.action));
      return {
        bookmark: await bookmarkInList(post, list, until),
        revision,
        lines: urgentFirst.slice(0, DIGEST_LINES).map(rowAsLine),
        total: rows.length,
        links: {
          "The report, with the records affected": `${url}/report?${period}`,
          "The same for Excel": `${url}/report.xlsx?${period}`,
        },
      };
    },
  };
}

function rowAsLine({ change, action, iri, oldHeading, newHeading, successors }: ReportRow): string {
  const called = (heading: string | undefined, iri: string): string => (heading ? `“${heading}”` : iri);
  const targets = successors.map(({ heading, iri }) => (heading === oldHeading ? iri : called(heading, iri)));
  if (targets.length === 0 && oldHeading && newHeading && oldHeading !== newHeading) targets.push(`“${newHeading}”`);
  const outcome = targets.length > 0 ? ` → ${targets.join(", ")}` : "";
  return `${change}: ${called(oldHeading ?? newHeading, iri)}${outcome}${action === "review" ? " (needs review)" : ""}`;
}

function datasetSubject(baseUrl: string, view: View, wishes: Wishes): Subject {
  const { name, head } = view.dataset;
  const addresses = new Addresses(baseUrl, name);
  return {
    title: titleOf(view.dataset),
    url: addresses.dataset,
    publicUrl: addresses.dataset,
    feed: datasetFeed(baseUrl, view, async () => view, wishes),
    async digest(bookmark) {
      const { sequence } = placesOf(bookmark).get(name)!;
      const found = await readHistory(view, { ...wishes, after: sequence, until: head }, { limit: DIGEST_LINES + 1 });
      const query = new URLSearchParams([["since", `${sequence}`], ["until", `${head}`], ...queryOf(wishes)]);
      return {
        bookmark: await bookmarkAt([view]),
        lines: found.slice(0, DIGEST_LINES).map(summarise),
        total: found.length > DIGEST_LINES ? undefined : found.length,
        links: { "All of these changes": addresses.to("history", query) },
      };
    },
  };
}

/** Wishes as the parameters that they were made from. */
export function queryOf({ types, classes, prefixes, renamed, profile, verbose, all }: Wishes): [string, string][] {
  const values = { type: types, class: classes, prefix: prefixes, change: renamed && "heading", profile, verbose, all };
  return Object.entries(values).flatMap(([name, value]) =>
    [value || []].flat().map((each): [string, string] => [name, String(each)]),
  );
}
