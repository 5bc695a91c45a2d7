import { mapInParallel } from "../../base/parallel.js";
import { Problem } from "../../base/problem.js";
import { proposePatch } from "../../log/edit/patch.js";
import { withheldBy } from "../../log/intake/withhold.js";
import type { Context } from "../../log/publish/proposal.js";
import { linesOf } from "../../rdf/description.js";
import { Dump } from "../../rdf/dump.js";
import type { PatchRow } from "../../rdf/patch-reader.js";
import { iriOf, isBlank, isIri, objectOf, subjectOf } from "../../rdf/terms.js";
import { drain } from "../records/drain.js";
import type { Seed } from "../records/queue.js";
import { readFetched } from "../records/record.js";
import { nearSuccessor, queueOf } from "../records/scope.js";
import { type Crawl, sinceOf, type Source } from "../source.js";
import { type AtomCursor, AtomFeed } from "./atom-feed.js";
import type { Entry } from "./atom-pages.js";
import type { Notice } from "./notice.js";

/** A release is made of about this many rows, or after this long. */
const BATCH = { rows: 200_000, milliseconds: 300_000 };

interface Changes {
  patches: PatchRow[][];
  /** Of the entries whose resources have to be fetched. */
  notices: (Notice & Seed)[];
}

/** A dady feed. Its triples are applied in order, and a resource that is only named is fetched. */
export const atom: Source<AtomCursor> = {
  async crawl(crawl) {
    const [queue, feed] = [queueOf(crawl), feedOf(crawl, crawl.state)];
    let [pending, rows, began] = [[] as PatchRow[][], 0, performance.now()];
    const release = async (): Promise<void> => {
      if (rows > 0)
        await crawl.publish(async (context) =>
          proposePatch(context, { header: {}, rows: await named(context, pending) }),
        );
      await crawl.save(feed.cursor);
      [pending, rows, began] = [[], 0, performance.now()];
    };

    for await (const { patches, notices } of changesIn(crawl, feed)) {
      if (feed.gap) await crawl.missed(feed.gap);
      // Patches that were applied without those before them would give a state that never was.
      if (feed.gap?.isDoubtful === false && patches.length > 0) return refuseGap(crawl, feed.gap.until);
      feed.gap = undefined;
      for (const patch of patches) {
        pending.push(patch);
        rows += patch.length;
      }
      await queue.heed(notices.reverse(), { takes: () => true, isOpen: () => true });
      if (rows >= BATCH.rows || performance.now() - began > BATCH.milliseconds) await release();
    }
    await release();
    await drain(crawl, queue, { successor: nearSuccessor(crawl) });
  },

  async preview(crawl) {
    const all = await Array.fromAsync(changesIn(crawl, feedOf(crawl)));
    const patches = all.flatMap((changes) => changes.patches);
    return {
      named: all.flatMap(({ notices }) => notices.map(({ iri }) => iri)),
      rows: (context) => named(context, patches),
    };
  },
};

function feedOf(crawl: Crawl, cursor: AtomCursor = { floor: sinceOf(crawl) }): AtomFeed {
  return new AtomFeed(crawl.fetcher, crawl.way.urls[0]!, cursor, crawl.log.clock, crawl.note);
}

/** The cursor stays before the gap. A load that the feed follows is repeated, and closes it. */
function refuseGap({ name, followsLoad }: Crawl, gap: Date): void {
  if (followsLoad) return;
  throw new Problem(
    `The feed has dropped changes from before ${gap.toISOString()} unread, so its later ones were not applied. To go on, run \`tracings harvest ${name} --stop\`, publish a current dump, and harvest the feed again.`,
    502,
  );
}

/** A page at a time, oldest first. */
async function* changesIn(crawl: Crawl, feed: AtomFeed): AsyncGenerator<Changes> {
  let files = 0;
  for await (const entries of feed.news()) {
    const wanted = entries.filter(({ about }) => !about || crawl.wants(about));
    const rows = await mapInParallel(wanted, crawl.fetcher.concurrency, (entry) => rowsOf(crawl, entry, `e${files++}`));
    const changes: Changes = { patches: [], notices: [] };
    for (const [index, entry] of wanted.entries()) {
      const patch = rows[index]!;
      if (entry.data && !patch.some(removesBlankNode)) changes.patches.push(patch);
      else changes.notices.push(...noticesOf(crawl, entry, patch));
    }
    yield changes;
  }
}

async function rowsOf({ fetcher, loadContext }: Crawl, { data = [] }: Entry, scope: string): Promise<PatchRow[]> {
  const ask = { accept: "application/n-triples, text/turtle;q=0.9, */*;q=0.1" };
  const rows: PatchRow[] = [];
  for (const { code, href, lines } of data) {
    for (const line of lines ?? (await fetcher.fetch(href!, ask, (answer) => readFetched(answer, scope, loadContext))))
      rows.push([code, line]);
  }
  return rows;
}

/** An entry may be applied to a state that has it already, as after a dump. Only a named node is then not added twice. */
async function named({ dataset, genidBase }: Context, patches: PatchRow[][]): Promise<PatchRow[]> {
  // Before the first release, the names are not settled.
  if (dataset.head === 0) return patches.flat();
  const rows: PatchRow[] = [];
  for (const patch of patches) {
    for (const row of patch) if (!hasBlankNode(row)) rows.push(row);
    const lines = patch.filter(hasBlankNode).map(([, line]) => line);
    if (lines.length === 0) continue;
    const dump = new Dump();
    try {
      dump.add(lines, withheldBy(dataset.settings));
      for await (const entities of dump.entities(genidBase))
        for (const line of entities.flatMap(({ description }) => linesOf(description))) rows.push(["A", line]);
    } finally {
      dump.close();
    }
  }
  return rows;
}

function hasBlankNode([, line]: PatchRow): boolean {
  return isBlank(subjectOf(line)) || isBlank(objectOf(line));
}

/** A label in a file of triples names no node in the dataset. */
function removesBlankNode(row: PatchRow): boolean {
  return row[0] === "D" && hasBlankNode(row);
}

function noticesOf(crawl: Crawl, entry: Entry, patch: PatchRow[]): (Notice & Seed)[] {
  const { about, alternate, time, title, isMended } = entry;
  const subjects = patch.map(([, line]) => subjectOf(line)).filter(isIri);
  const iris = [...new Set([about ?? [], subjects.map(iriOf)].flat())];
  const seeds: Seed[] = iris.filter((iri) => crawl.wants(iri)).map((iri) => ({ iri }));
  if (patch.length === 0 && !about && alternate) seeds.push({ iri: alternate, isDocument: true });
  else if (iris.length === 0) crawl.note(`The entry “${title}” does not say which resource changed. It was left out.`);
  return seeds.map((seed) => ({ ...seed, type: "Update", time, isLate: isMended, successors: [] }));
}
