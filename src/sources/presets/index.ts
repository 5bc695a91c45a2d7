import { Problem } from "../../base/problem.js";
import type { Entry } from "../../subscriptions/matching/entries.js";
import { type FeedState, heedFeed } from "../feeds/activitystreams.js";
import { drain } from "../records/drain.js";
import type { Seed } from "../records/queue.js";
import { isListed, queueOf } from "../records/scope.js";
import { irisOf, listedEntries } from "../records/wanted.js";
import type { Source } from "../source.js";
import { Labels } from "./labels.js";
import { AUTHORITIES, type Preset, PRESETS } from "./table.js";

/** A file of the Library of Congress, as far as a catalog uses it. */
export const preset: Source<FeedState> = {
  async crawl(crawl) {
    const name = crawl.way.urls[0]!;
    const chosen = PRESETS.get(name);
    if (!chosen)
      throw new Problem(`“${name}” is neither an address nor a preset: ${[...PRESETS.keys()].join(", ")}.`, 422);
    if (!isListed(crawl))
      throw new Problem(`${name} follows the headings that a catalog uses. Give --open, --watchlist or --only.`, 422);
    const base = `${chosen.address}/`;
    const seedOf = (address: string): Seed | undefined => {
      const [, path, id] = /^https?:\/\/(.*\/)([a-z]+\d[\w-]*)(?:\.[a-z.]+)?$/.exec(address) ?? [];
      return path === base ? { iri: `http://${base}${id}`, url: `https://${base}${id}.rdf` } : undefined;
    };

    const queue = queueOf(crawl);
    await heedFeed(crawl, queue, `https://${base}activitystreams/feed/1.json`, (notice) => ({
      ...notice,
      ...seedOf(notice.iri),
    }));
    const labels = new Labels(crawl, { url: `https://${base}label/`, recordAt: (address) => seedOf(address)?.iri });
    for await (const entries of listedEntries(crawl)) {
      const found = await labels.find(entries.filter((entry) => needsLookup(entry, chosen)).map(formsOf));
      await queue.add([...entries.flatMap(irisOf), ...found].flatMap((iri) => seedOf(iri) ?? []));
    }
    labels.report();
    await drain(crawl, queue, { successor: seedOf });
  },
};

function needsLookup(entry: Entry, { vocabularies, lacks }: Preset): boolean {
  if (entry.texts.length === 0 || irisOf(entry).some((iri) => iri.includes(AUTHORITIES))) return false;
  return !lacks.includes(entry.kind ?? "") && (entry.vocabularies?.some((code) => vocabularies.includes(code)) ?? true);
}

/** The service matches whole labels. A catalog closes a heading with a mark, and either side may have it decomposed. */
function formsOf({ texts, wanted }: Entry): string[] {
  const forms = (wanted ? texts.slice(0, 1) : texts).flatMap((text) => [text.replace(/[.,]$/, ""), text]);
  return [...new Set(forms.flatMap((text) => [text.normalize("NFC"), text.normalize("NFD")]))].filter((text) =>
    /[^.]/.test(text),
  );
}
