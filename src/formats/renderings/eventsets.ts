import type { Activity } from "../../log/read/activities.js";
import { named } from "../../rdf/namespaces.js";
import type { Release } from "../../store/schema/log.js";
import type { Addresses } from "../addresses.js";
import { summarise } from "../summary.js";
import { about, dateTime, link, text } from "../syntax/statements.js";

const [CREATE, UPDATE, REMOVE, MOVE] = ["Create", "Update", "Remove", "Move"].map((kind) =>
  named(`evset:${kind}Event`),
);

/** The head of a release's DSNotify event set. Its source and target are the dataset before and after. */
export function describeEventset(
  id: string,
  release: Release,
  previous: string | undefined,
  addresses: Addresses,
): string[] {
  return about(id, {
    "rdf:type": named("evset:Eventset"),
    "dct:created": dateTime(release.published),
    "rdfs:comment": text(release.message),
    "evset:sourceDataset": link(addresses.to("export", { at: release.first - 1 })),
    "evset:targetDataset": link(addresses.to("export", { at: release.last })),
    "as:prev": link(previous),
  });
}

/** DSNotify is for mending links, so a whole merge is a move too: links should lead to the one successor. */
export function toEvent(activity: Activity, eventset: string, addresses: Addresses): string[] {
  const { sequence, iri, facet, detail } = activity;
  const id = `${eventset}#${sequence}`;
  const successors = detail.successors?.map(({ iri }) => link(iri)) ?? [];
  const moved = (facet.type === "Move" || facet.type === "Merge") && facet.status !== "active";
  const stays = facet.type === "Create" || activity.previous === null ? CREATE : UPDATE;
  return [
    ...about(eventset, { "evset:hasEvent": link(id) }),
    ...about(id, {
      "rdf:type": moved ? MOVE : facet.status === "deleted" ? REMOVE : stays,
      "rdfs:label": text(summarise(activity)),
      "lode:atTime": dateTime(activity.published),
      "evset:sourceResource": moved ? link(iri) : undefined,
      "evset:targetResource": moved ? successors[0] : link(iri),
      "tracings:useInstead": moved ? [] : successors,
      "rdfs:seeAlso": link(addresses.activity(sequence)),
    }),
  ];
}
