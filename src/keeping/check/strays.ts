import { and, eq, sql } from "drizzle-orm";
import type { View } from "../../log/datasets.js";
import { activities, datasets, entities, facets } from "../../store/schema/log.js";
import { activityPlace, BATCH, type Finding } from "./finding.js";

/** What no walk through the log meets. Each query sees one moment, so writers cannot mislead it. */
export async function* checkStrays({ db, dataset: { id } }: View): AsyncGenerator<Finding> {
  const beyond = await db
    .select({ sequence: activities.sequence, iri: activities.iri })
    .from(activities)
    .where(and(eq(activities.datasetId, id), sql`sequence > (select head from ${datasets} where id = ${id})`))
    .orderBy(activities.sequence)
    .limit(BATCH);
  for (const activity of beyond) yield { where: activityPlace(activity), what: "It lies beyond the head." };

  const unlogged = await db
    .select({ iri: entities.iri, sequence: entities.sequence })
    .from(entities)
    .where(
      sql`dataset_id = ${id} and not exists (
        select from ${activities}
        where activities.dataset_id = ${id} and activities.iri = entities.iri and activities.sequence = entities.sequence)`,
    )
    .limit(BATCH);
  for (const { iri, sequence } of unlogged)
    yield { where: `entity ${iri}`, what: `It names activity ${sequence} as its last, and has no such activity.` };

  const counted = sql`(select count(*) from ${entities} where dataset_id = ${id} and facet = facets.id)`;
  const miscounted = await db
    .select({ facet: facets.id, stored: facets.entities, found: counted.mapWith(Number) })
    .from(facets)
    .where(sql`dataset_id = ${id} and facets.entities <> ${counted}`)
    .limit(BATCH);
  for (const { facet, stored, found } of miscounted)
    yield { where: `facet ${facet}`, what: `\`entities\` is ${stored}, and the head has ${found}.` };
}
