import { chunks } from "../base/collections.js";
import { Grouper } from "../base/grouper.js";
import { limits } from "../base/limits.js";
import { Problem } from "../base/problem.js";
import { inSteadyOrder } from "../net/sparql-pages.js";
import { entityTag, FALLBACK_GENID_BASE } from "../rdf/blank/skolem.js";
import { digestOf, formatDigest, parseDigest } from "../rdf/digest.js";
import { iriOf, isBlank, subjectOf } from "../rdf/terms.js";
import { valueKey } from "../rdf/values.js";
import { bucketsShape } from "./documents.js";
import { bodyOf, expectSequence, type Feed, queryOf } from "./feed.js";
import { BUDGET, HeldLines, readTriples, type Rows, rowsOf, withoutBlankNodes } from "./rows.js";
import { type Comparison, Tally } from "./tally.js";
import { type Checkpoint, isWhole, type Target } from "./target.js";

/** Smaller buckets would make their digests a large share of the dataset. */
const FEWEST_IN_A_BUCKET = 8;
const BUCKETS_A_REQUEST = 256;
const [REPLICA, SOURCE] = ["R", "S"];

/**
 * Compares a target with the source at a checkpoint, and gives the rows that would mend it. Only the buckets whose
 * digests differ are fetched.
 */
export async function compare(
  feed: Feed,
  target: Target,
  at: Checkpoint,
  onTriples?: (count: number) => void,
): Promise<{ comparison: Comparison; mend: Rows }> {
  if (!("apply" in target) || !target.lines)
    throw new Problem(`${target.name} cannot be read back, so it cannot be compared.`);
  const { entities, settings } = await feed.dataset();
  const depth = Math.floor(Math.log2(entities / FEWEST_IN_A_BUCKET) / 4);
  const buckets = new Buckets(
    settings.genidBase ?? FALLBACK_GENID_BASE,
    Math.max(1, Math.min(depth, limits.bucketDepth)),
  );
  const theirs = await fetchDigests(feed, at, buckets.depth);
  const tally = new Tally(buckets.genidBase, target.byValue ? valueKey : (line) => line);
  const { ours, held, blank } = await inSteadyOrder((sorted) => scan(target.lines!(sorted), buckets, onTriples));
  const mend = rowsOf(tally.removed, tally.added, formatDigest(sum(theirs.values())));
  const byTag = new Grouper(BUDGET);
  try {
    tally.comparison.triples = held.count + blank.count;
    for await (const lines of blank.lines()) tally.dropBlankNodes(lines);
    const all = new Set([...ours.keys(), ...theirs.keys()]);
    const suspect = new Set(
      [...all].filter((name) => formatDigest(ours.get(name) ?? 0n) !== formatDigest(theirs.get(name) ?? 0n)),
    );
    const gather = async (side: string, lines: HeldLines): Promise<void> => {
      for await (const batch of lines.lines())
        for (const line of batch) if (suspect.has(buckets.of(line))) byTag.add(buckets.tagOf(line), side + line);
      lines.close();
    };
    if (suspect.size > 0) await gather(REPLICA, held);
    for (const names of chunks([...suspect].filter((name) => theirs.has(name)).sort(), BUCKETS_A_REQUEST))
      await gather(SOURCE, await fetchBuckets(feed, at, names, sum(names.map((name) => theirs.get(name)!))));
    for await (const groups of byTag.groups())
      for (const [, rows] of groups) tally.compare(sideOf(rows, REPLICA), sideOf(rows, SOURCE));
    return { comparison: tally.comparison, mend };
  } catch (error) {
    mend.close();
    throw error;
  } finally {
    held.close();
    blank.close();
    byTag.close();
  }
}

/** Reads the replica once, summing its lines by bucket. Those about blank nodes are in none, and are held apart. */
async function scan(
  lines: AsyncIterable<string[]>,
  buckets: Buckets,
  onTriples?: (count: number) => void,
): Promise<{ ours: Map<string, bigint>; held: HeldLines; blank: HeldLines }> {
  const [ours, held, blank] = [new Map<string, bigint>(), new HeldLines(), new HeldLines()];
  try {
    for await (const batch of lines) {
      const named = batch.filter((line) => !isBlank(line));
      blank.add(batch.filter(isBlank));
      held.add(named);
      onTriples?.(held.count + blank.count);
      for (const [name, some] of Map.groupBy(named, (line) => buckets.of(line)))
        ours.set(name, (ours.get(name) ?? 0n) + digestOf(some));
    }
    return { ours, held, blank };
  } catch (error) {
    held.close();
    blank.close();
    throw error;
  }
}

function fetchDigests(feed: Feed, at: Checkpoint, depth: number): Promise<Map<string, bigint>> {
  return feed.json("/buckets", { at: at.sequence, depth, ...queryOf(at.part) }, bucketsShape, (reply) => {
    expectSequence(reply.sequence, at.sequence);
    const digests = new Map(Object.entries(reply.buckets).map(([name, digest]) => [name, parseDigest(digest)]));
    if (reply.depth !== depth || (isWhole(at.part) && formatDigest(sum(digests.values())) !== at.digest))
      throw new Error("The digests of the buckets are not those of the dataset.");
    return digests;
  });
}

function fetchBuckets(feed: Feed, at: Checkpoint, names: string[], due: bigint): Promise<HeldLines> {
  const query = { at: at.sequence, bucket: names.join(), ...queryOf(at.part) };
  return feed.request("/buckets/triples", query, async (response) => {
    const held = new HeldLines();
    try {
      let digest = 0n;
      for await (const lines of readTriples(bodyOf(response, "The triples of the buckets"))) {
        held.add(withoutBlankNodes(lines));
        digest += digestOf(lines);
      }
      if (formatDigest(digest) !== formatDigest(due))
        throw new Error("The triples do not match their buckets' digests.");
      return held;
    } catch (error) {
      held.close();
      throw error;
    }
  });
}

function sum(digests: Iterable<bigint>): bigint {
  return [...digests].reduce((a, b) => a + b, 0n);
}

function sideOf(rows: string[], side: string): string[] {
  return rows.filter((row) => row[0] === side).map((row) => row.slice(1));
}

/** Tells a line's bucket by its subject. */
class Buckets {
  private subject = "";
  private tag = "";

  constructor(
    readonly genidBase: string,
    readonly depth: number,
  ) {}

  of(line: string): string {
    return this.tagOf(line).slice(0, this.depth);
  }

  tagOf(line: string): string {
    const subject = subjectOf(line);
    if (subject !== this.subject) [this.subject, this.tag] = [subject, entityTag(iriOf(subject), this.genidBase)];
    return this.tag;
  }
}
