import { and, eq, lte, sql } from "drizzle-orm";
import type { View } from "../../log/datasets.js";
import { textHash } from "../../base/hash.js";
import { unpackDelta } from "../../log/read/states.js";
import { toDescription, toDocument } from "../../rdf/description.js";
import { unpackLines } from "../../store/packed-lines.js";
import { activities, entities } from "../../store/schema/log.js";
import { activityPlace, BATCH, differences, type Fault, type Finding } from "./finding.js";

type Stored = Pick<typeof entities.$inferSelect, "sequence" | "facet" | "digest" | "hash" | "description">;

interface Step extends Pick<typeof activities.$inferSelect, "iri" | "sequence" | "previous" | "removed" | "added"> {
  facet: number;
  entityDigest: bigint;
  /** The entity's row. It has its description only beside the activity that it names. */
  stored: { [Key in keyof Stored]: Stored[Key] | null } | null;
}

/** Replays each entity's patches, one entity at a time, and compares what they leave with the head. */
export async function* checkEntities(view: View): AsyncGenerator<Finding> {
  const { head } = view.dataset;
  let [lines, done] = [new Set<string>(), 0];
  let last: Step | undefined;
  for await (const steps of stepsByEntity(view)) {
    const faults: Fault[] = [];
    for (const step of steps) {
      if (last && last.iri !== step.iri) {
        faults.push(...compare(last, lines, head));
        [lines, last] = [new Set(), undefined];
      }
      faults.push(...apply(step, last, lines));
      last = step;
    }
    yield* faults;
    yield { step: "the entities", done: (done += steps.length), total: head };
  }
  if (last) yield* compare(last, lines, head);
}

function apply(step: Step, earlier: Step | undefined, lines: Set<string>): Fault[] {
  const where = activityPlace(step);
  const { removed, added } = unpackDelta(step);
  const [absent] = removed.filter((line) => !lines.delete(line));
  const [present] = added.filter((line) => lines.size === lines.add(line).size);
  const faults = differences(where, step, { previous: earlier?.sequence ?? null });
  if (absent) faults.push({ where, what: `It removes a triple that is not there: ${start(absent)}` });
  if (present) faults.push({ where, what: `It adds a triple that is there already: ${start(present)}` });
  return faults;
}

function compare(last: Step, lines: Set<string>, head: number): Fault[] {
  const { iri, stored, sequence, facet, entityDigest: digest } = last;
  const where = `entity ${iri}`;
  if (!stored?.sequence) return [{ where, what: "It is in the log, and missing from the head." }];
  // A release since the check began has changed it.
  if (stored.sequence > head) return [];
  if (stored.sequence !== sequence) return differences(where, stored, { sequence });
  const description = toDescription([...lines]);
  const faults = differences(where, stored, { facet, digest, hash: textHash(toDocument(description)) });
  if (unpackLines(iri, stored.description ?? last.added).join("\n") !== description)
    faults.push({ where, what: "Its description is not what its patches give." });
  return faults;
}

function start(line: string): string {
  return line.length > 300 ? `${line.slice(0, 300)}…` : line;
}

async function* stepsByEntity({ db, dataset }: View): AsyncGenerator<Step[]> {
  const { iri, sequence, previous, facet, entityDigest, removed, added } = activities;
  // The limit keeps this a probe of the index.
  const stored = db
    .select({
      sequence: entities.sequence,
      facet: entities.facet,
      digest: entities.digest,
      hash: entities.hash,
      description: sql<string | null>`case when entities.sequence = activities.sequence then description end`.as(
        "description",
      ),
    })
    .from(entities)
    .where(and(eq(entities.datasetId, dataset.id), eq(entities.iri, iri)))
    .limit(1)
    .as("stored");
  const { digest, hash, description } = stored;
  const row = { sequence: stored.sequence, facet: stored.facet, digest, hash, description };
  for (let after: Pick<Step, "iri" | "sequence"> | undefined = { iri: "", sequence: 0 }; after;) {
    const steps: Step[] = await db
      .select({ iri, sequence, previous, facet, entityDigest, removed, added, stored: row })
      .from(activities)
      .leftJoinLateral(stored, sql`true`)
      .where(
        and(
          eq(activities.datasetId, dataset.id),
          sql`(${iri}, ${sequence}) > (${after.iri}, ${after.sequence})`,
          lte(sequence, dataset.head),
        ),
      )
      .orderBy(iri, sequence)
      .limit(BATCH);
    yield steps;
    after = steps[BATCH - 1];
  }
}
