import { Iris } from "../../authority/marc/iris.js";
import { someOf } from "../../base/wording.js";
import { encodeIri } from "../../rdf/terms.js";
import { openList } from "../../subscriptions/lists/lists.js";
import { currentParts } from "../../subscriptions/lists/upkeep.js";
import { readPending } from "../../subscriptions/lists/waiting.js";
import { watchedIris } from "../../subscriptions/lists/watches.js";
import { type Entry, entryOf, nameOf } from "../../subscriptions/matching/entries.js";
import { spellingsOf } from "../../subscriptions/matching/identifiers.js";
import { listsNaming } from "../presets/watchlists.js";
import type { Crawl } from "../source.js";
import type { Queue } from "./queue.js";

const KNOWN_AGENCIES = new Iris([]);

/** All that the definition lists, and that its watch lists hold today. */
export async function* listedEntries({ definition, log, name, note }: Crawl): AsyncGenerator<Entry[]> {
  const { db } = log.store;
  yield (definition.iris ?? []).map((text) => entryOf(text));
  const named = await Promise.all((definition.watchlists ?? []).map(async (key) => (await openList(db, key)).list));
  for (const list of [...named, ...(definition.open ? await listsNaming(db, name) : [])]) {
    const views = (await currentParts(log, list)).map(({ view }) => view);
    for await (const pending of readPending(db, list.id)) yield pending.map(({ entry }) => entry);
    for (const view of views)
      for await (const iris of watchedIris(list.id, view)) yield iris.map((iri) => entryOf(iri));
    if (!list.everywhere && !views.some(({ dataset }) => dataset.name === name))
      note(`A watch list is limited to other datasets, so its reports will not cover “${name}”.`);
  }
}

/** The IRIs that an entry's identifiers stand for: numbers are expanded, and a page's address gives way to its entity's. */
export function irisOf({ ids }: Entry): string[] {
  return ids.flatMap((id) => {
    const spellings = spellingsOf(id, KNOWN_AGENCIES);
    const isPage = /\.html?$/i.test(id) || /\/\/(id|lccn)\.loc\.gov\//.test(id);
    const iri = isPage
      ? spellings.findLast((each) => each.startsWith(id.startsWith("https") ? "https:" : "http:"))
      : spellings[0];
    return iri && /^https?:/.test(iri) ? encodeIri(iri) : [];
  });
}

export async function queueListed({ definition, note }: Crawl, queue: Queue): Promise<void> {
  const entries = (definition.iris ?? []).map((text) => entryOf(text));
  await queue.add(entries.flatMap(irisOf).map((iri) => ({ iri })));
  const unusable = entries.filter((entry) => irisOf(entry).length === 0).map(nameOf);
  if (unusable.length > 0) note(`These entries of the list are no web addresses: ${someOf(unusable)}.`);
}
