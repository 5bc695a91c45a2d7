import { and, asc, desc, eq, gt, lte, sql } from "drizzle-orm";
import { Problem } from "../../base/problem.js";
import { prepared } from "../../store/prepared.js";
import { type Release, releases } from "../../store/schema/log.js";
import type { View } from "../datasets.js";
import { DATASET } from "./search.js";

export function readReleases({ db, dataset }: View, after: number, limit: number): Promise<Release[]> {
  return db
    .select()
    .from(releases)
    .where(and(eq(releases.datasetId, dataset.id), gt(releases.number, after), lte(releases.number, dataset.releases)))
    .orderBy(asc(releases.number))
    .limit(limit);
}

export async function readRelease(view: View, number: number): Promise<Release> {
  const [release] = number >= 1 ? await readReleases(view, number - 1, 1) : [];
  if (release) return release;
  throw new Problem(
    `There is no release ${number} of “${view.dataset.name}”, whose last is ${view.dataset.releases}.`,
    404,
  );
}

const inForce = prepared((db) =>
  db
    .select()
    .from(releases)
    .where(
      and(
        eq(releases.datasetId, DATASET),
        lte(releases.published, sql.placeholder("instant")),
        lte(releases.number, sql.placeholder("last")),
      ),
    )
    .orderBy(desc(releases.published))
    .limit(1),
);

/** The release in force at an instant. */
export async function releaseAt({ db, dataset }: View, instant: Date): Promise<Release | undefined> {
  const values = { dataset: dataset.id, instant: instant.toISOString(), last: dataset.releases };
  return (await inForce(db).execute(values))[0];
}

export async function sequenceAt(view: View, instant: Date): Promise<number> {
  return (await releaseAt(view, instant))?.last ?? 0;
}

const byKey = prepared((db) =>
  db
    .select()
    .from(releases)
    .where(
      and(eq(releases.datasetId, sql.placeholder("dataset")), eq(releases.idempotencyKey, sql.placeholder("key"))),
    ),
);

export async function releaseByKey({ db, dataset }: View, key: string): Promise<Release | undefined> {
  const [release] = await byKey(db).execute({ dataset: dataset.id, key });
  return release;
}
