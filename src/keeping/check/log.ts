import { and, eq, gt, lte, sql } from "drizzle-orm";
import type { View } from "../../log/datasets.js";
import { readReleases } from "../../log/read/releases.js";
import type { Delta } from "../../rdf/description.js";
import { unpackDelta } from "../../log/read/states.js";
import { digestOf } from "../../rdf/digest.js";
import { activities, facets, type Release } from "../../store/schema/log.js";
import { activityPlace, BATCH, differences, type Fault, type Finding } from "./finding.js";

type State = Pick<Release, "number" | "last" | "entities" | "triples" | "digest"> & {
  patchSeed: string | null;
  published: Date | null;
};

interface Step extends Delta {
  sequence: number;
  release: number;
  iri: string;
  digest: bigint;
  entityDigest: bigint;
  earlierDigest: bigint;
  hasFacet: boolean;
}

const EMPTY: State = { number: 0, last: 0, entities: 0, triples: 0, digest: 0n, patchSeed: null, published: null };

/**
 * Walks the log in order, rolling digests and counts forward through each release to the head. Each step starts from
 * the stored values of the one before, so that a fault is named where it is, and not everywhere after it.
 */
export async function* checkLog(view: View): AsyncGenerator<Finding> {
  const { head, releases } = view.dataset;
  const steps = stepsOf(view);
  let [state, next] = [EMPTY, await steps.next()];
  for await (const release of releasesOf(view)) {
    const where = `release ${release.number}`;
    let { last, entities, triples, digest } = state;
    yield* missing("release", "releases", state.number, release.number);
    if (state.published && release.published <= state.published)
      yield { where, what: "It is not later than the release before." };
    for (; !next.done && next.value.sequence <= release.last; next = await steps.next()) {
      const step = next.value;
      yield* missing("activity", "activities", last, step.sequence);
      yield* checkStep(step, release, step.sequence === last + 1 ? digest : undefined);
      // Only an entity without triples has the digest 0, but for one chance in 2^64.
      entities += Number(step.entityDigest !== 0n) - Number(step.earlierDigest !== 0n);
      triples += step.added.length - step.removed.length;
      ({ digest, sequence: last } = step);
      if (last % BATCH === 0) yield { step: "the log", done: last, total: head };
    }
    yield* missing("activity", "activities", last, release.last + 1);
    const previousPatchSeed = state.patchSeed;
    yield* differences(where, release, { first: state.last + 1, previousPatchSeed, entities, triples, digest });
    state = release;
  }
  yield* missing("release", "releases", state.number, releases + 1);
  const { last, entities, triples, digest, patchSeed, published } = state;
  yield* differences("the head", view.dataset, { head: last, entities, triples, digest, patchSeed, published });
}

function checkStep(step: Step, release: Release, digestBefore: bigint | undefined): Fault[] {
  const change = digestOf(step.added) - digestOf(step.removed);
  const entityDigest = BigInt.asIntN(64, step.earlierDigest + change);
  const digest = digestBefore === undefined ? step.digest : BigInt.asIntN(64, digestBefore + change);
  const where = activityPlace(step);
  const faults: Fault[] = [];
  if (!step.hasFacet) faults.push({ where, what: "Its facet is missing, so no feed shows it." });
  if (step.release !== release.number) faults.push(...differences(where, step, { release: release.number }));
  if (step.digest !== digest || step.entityDigest !== entityDigest)
    faults.push(...differences(where, step, { digest, entityDigest }));
  return faults;
}

/** The numbers between two that should have been neighbours. */
function missing(one: string, many: string, before: number, after: number): Fault[] {
  if (after <= before + 1) return [];
  return after === before + 2
    ? [{ where: `${one} ${before + 1}`, what: "It is missing." }]
    : [{ where: `${many} ${before + 1} to ${after - 1}`, what: "They are missing." }];
}

async function* releasesOf(view: View): AsyncGenerator<Release> {
  for (let batch: Release[] = []; (batch = await readReleases(view, batch.at(-1)?.number ?? 0, BATCH)).length > 0;)
    yield* batch;
}

async function* stepsOf({ db, dataset }: View): AsyncGenerator<Step> {
  const { sequence, release, iri, digest, entityDigest, removed, added } = activities;
  const earlierDigest = sql`coalesce((
    select earlier.entity_digest from ${activities} earlier
    where earlier.dataset_id = ${dataset.id} and earlier.sequence = activities.previous), 0)::text`.mapWith(BigInt);
  const hasFacet = sql<boolean>`exists (
    select from ${facets} where facets.dataset_id = ${dataset.id} and facets.id = activities.facet)`;
  for (let after = 0; after < dataset.head;) {
    const rows = await db
      .select({ sequence, release, iri, digest, entityDigest, earlierDigest, hasFacet, removed, added })
      .from(activities)
      .where(and(eq(activities.datasetId, dataset.id), gt(sequence, after), lte(sequence, dataset.head)))
      .orderBy(sequence)
      .limit(BATCH);
    for (const row of rows) yield { ...row, ...unpackDelta(row) };
    after = rows[BATCH - 1]?.sequence ?? dataset.head;
  }
}
