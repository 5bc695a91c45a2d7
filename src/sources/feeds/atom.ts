import { mapInParallel } from "../../base/parallel.js";
import { proposePatch } from "../../log/edit/patch.js";
import { withheldBy } from "../../log/intake/withhold.js";
import type { Context } from "../../log/publish/proposal.js";
import { linesOf } from "../../rdf/description.js";
import { Dump } from "../../rdf/dump.js";
import type { PatchRow } from "../../rdf/patch-reader.js";
import { iriOf, isBlank, isIri, objectOf, subjectOf } from "../../rdf/terms.js";
import type { Crawl, Source } from "../source.js";
import { type AtomCursor, AtomFeed } from "./atom-feed.js";
import type { Entry } from "./atom-pages.js";
import { drain } from "../records/drain.js";
import type { Notice } from "./notice.js";
import { withMendedTimes } from "./order.js";
import type { Seed } from "../records/queue.js";
import { readFetched } from "../records/record.js";
import { nearSuccessor, queueOf } from "../records/scope.js";

/** A release is made of about this many rows, or after this long. */
const BATCH = { rows: 200_000, milliseconds: 300_000 };

/** A dady feed. Its triples are applied in order, and a resource that is only named is fetched. */
export const atom: Source<AtomCursor> = {
  async crawl(crawl) {
    const { way, fetcher } = crawl;
    const queue = queueOf(crawl);
    const cursor = crawl.state ?? { floor: way.since ? Date.parse(way.since) : undefined };
    const feed = new AtomFeed(fetcher, way.urls[0]!, cursor, crawl.note);
    let [pending, rows, began, files] = [[] as PatchRow[][], 0, performance.now(), 0];
    const release = async (): Promise<void> => {
      if (rows > 0)
        await crawl.publish(async (context) =>
          proposePatch(context, { header: {}, rows: await named(context, pending) }),
        );
      await crawl.save(feed.cursor);
      [pending, rows, began] = [[], 0, performance.now()];
    };

    for await (const entries of feed.news()) {
      const wanted = entries.filter(({ about }) => !about || crawl.wants(about));
      const patches = await mapInParallel(wanted, fetcher.concurrency, (entry) => rowsOf(crawl, entry, `e${files++}`));
      const notices: (Notice & Seed)[] = [];
      for (const [index, entry] of wanted.entries()) {
        const patch = patches[index]!;
        if (entry.data && !patch.some(removesBlankNode)) {
          pending.push(patch);
          rows += patch.length;
        } else notices.push(...noticesOf(crawl, entry, patch));
      }
      await queue.heed(withMendedTimes(notices.reverse(), crawl.log.clock()), {
        takes: () => true,
        isOpen: () => true,
      });
      if (rows >= BATCH.rows || performance.now() - began > BATCH.milliseconds) await release();
    }
    await release();
    await drain(crawl, queue, { successor: nearSuccessor(crawl) });
  },
};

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

function noticesOf(crawl: Crawl, { about, alternate, time, title }: Entry, patch: PatchRow[]): (Notice & Seed)[] {
  const subjects = patch.map(([, line]) => subjectOf(line)).filter(isIri);
  const iris = [...new Set([about ?? [], subjects.map(iriOf)].flat())];
  const seeds: Seed[] = iris.filter((iri) => crawl.wants(iri)).map((iri) => ({ iri }));
  if (patch.length === 0 && !about && alternate) seeds.push({ iri: alternate, isDocument: true });
  else if (iris.length === 0) crawl.note(`The entry “${title}” does not say which resource changed. It was left out.`);
  return seeds.map((seed) => ({ ...seed, type: "Update", time, successors: [] }));
}
