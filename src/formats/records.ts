import type { Baseline } from "../log/baselines/schedule.js";
import type { Destination, Resolution } from "../log/read/resolve.js";
import { formatDigest } from "../rdf/digest.js";
import type { Dataset, Release } from "../store/schema/log.js";
import type { Addresses } from "./addresses.js";
import { toActivityStreams, toObject } from "./activitystreams/activity.js";
import { listed } from "./activitystreams/collections.js";

const LINKS = ["history", "recent", "releases", "baselines", "patch", "export", "events", "atom", "ldes", "void"];

export function titleOf(dataset: Dataset): string {
  return dataset.settings.title || dataset.name;
}

export function datasetDocument(dataset: Dataset, addresses: Addresses): object {
  const { name, head, entities, triples, settings } = dataset;
  return {
    id: addresses.dataset,
    type: "Dataset",
    name,
    head,
    release: dataset.releases,
    updated: dataset.published?.toISOString(),
    entities,
    triples,
    digest: formatDigest(dataset.digest),
    settings,
    links: Object.fromEntries(LINKS.map((path) => [path, addresses.to(path)])),
  };
}

export function releaseDocument(release: Release, addresses: Addresses): object {
  const { number, first, last, counts, entities, triples } = release;
  return {
    id: addresses.to(`releases/${number}`),
    type: "Release",
    number,
    published: release.published.toISOString(),
    message: release.message ?? undefined,
    firstSequence: first,
    lastSequence: last,
    counts,
    entities,
    triples,
    digest: formatDigest(release.digest),
    history: addresses.to("history", { since: first - 1, until: last }),
    patch: addresses.to(`releases/${number}/patch`),
  };
}

export function baselineDocument({ name, reason, published, release, file }: Baseline, addresses: Addresses): object {
  return {
    type: "Baseline",
    name,
    reason,
    published: published.toISOString(),
    sequence: file.sequence,
    release: release.number,
    digest: formatDigest(release.digest),
    entities: release.entities,
    triples: release.triples,
    sha256: file.sha256,
    bytes: file.bytes,
    mediaType: "application/gzip",
    url: addresses.baseline(file.sequence),
    changesSince: { id: addresses.to("history", { since: file.sequence }), type: "OrderedCollection" },
  };
}

export function resolutionDocument({ start, current, deadEnds, steps }: Resolution, addresses: Addresses): object {
  const toDestination = (destination: Destination): object => ({
    ...toObject(destination),
    status: destination.status,
  });
  return {
    id: addresses.to("resolve", { iri: start.iri }),
    type: "Resolution",
    object: { id: start.iri, status: start.facet.status },
    leadsTo: listed(current.map(toDestination)),
    deadEnds: listed(deadEnds.map(toDestination)),
    steps: listed(steps.map((activity) => toActivityStreams(activity, { addresses }))),
  };
}
