import { LEVELS } from "../authority/kinds.js";
import type { Tally } from "../net/fetcher.js";
import { named } from "../rdf/namespaces.js";
import type { CrawlPoint, Way } from "../store/schema/crawls.js";
import type { ChangeCounts, ReleaseCounts, Summary } from "../store/schema/log.js";
import type { Addresses } from "./addresses.js";
import { about, dateTime, integer, link, text } from "./syntax/statements.js";

export interface PointDocument {
  id: string;
  type: "CrawlPoint";
  number: number;
  status: "running" | "failed" | "changed" | "unchanged";
  started: string;
  ended?: string;
  scheduled: boolean;
  failure?: string;
  sources: Way[];
  fetched: Tally;
  notes: string[];
  /** The dataset's head when it ended. */
  sequence: number;
  counts: ReleaseCounts;
  /** Absent while the dataset is empty. */
  links?: Record<"state" | "history" | "difference" | "patch", string>;
}

export function pointDocument(point: CrawlPoint, addresses: Addresses): PointDocument {
  const { number, ended, failure, before: after, sequence: until, counts } = point;
  const hasChanged = Object.keys(counts.activities).length > 0;
  const links = {
    state: addresses.to("export", { at: until }),
    history: addresses.to("history", { since: after, until }),
    difference: addresses.to("difference", { after, until }),
    patch: addresses.to("patch", { after, until }),
  };
  return {
    id: addresses.to(`crawls/${number}`),
    type: "CrawlPoint",
    number,
    status: !ended ? "running" : failure ? "failed" : hasChanged ? "changed" : "unchanged",
    started: point.started.toISOString(),
    ended: ended?.toISOString(),
    scheduled: point.scheduled,
    failure: failure ?? undefined,
    sources: point.ways,
    fetched: point.fetched,
    notes: point.notes,
    sequence: until,
    counts,
    links: until > 0 ? links : undefined,
  };
}

export function pointLines(point: CrawlPoint, addresses: Addresses): string[] {
  const { id, status, links } = pointDocument(point, addresses);
  const sources = point.ways.flatMap(({ urls }) => urls).filter((url) => URL.canParse(url));
  return [
    ...about(id, {
      "rdf:type": [named("tracings:CrawlPoint"), named("prov:Activity")],
      "tracings:dataset": link(addresses.dataset),
      "tracings:number": integer(point.number),
      "tracings:status": text(status),
      "prov:startedAtTime": dateTime(point.started),
      "prov:endedAtTime": dateTime(point.ended),
      "prov:used": sources.map(link),
      "prov:generated": link(links?.state),
      "tracings:failure": text(point.failure),
      "rdfs:comment": point.notes.map(text),
      "tracings:requests": integer(point.fetched.requests),
      "tracings:bytes": integer(point.fetched.bytes),
      "tracings:sequence": integer(point.sequence),
      "tracings:difference": link(links?.difference),
    }),
    ...summaryLines(id, point.counts),
  ];
}

/** One node for each level, and under it one for each class. */
export function summaryLines(id: string, { byLevel, byType }: Summary): string[] {
  return LEVELS.flatMap((level) => {
    const node = `${id}#${level}`;
    const types = byType.filter((row) => row.level === level);
    const partOf = (at: number): string => `${node}-${at + 1}`;
    return [
      ...about(id, { [`tracings:${level}Changes`]: link(node) }),
      ...countLines(node, byLevel[level]),
      ...about(node, { "tracings:byClass": types.map((_, at) => link(partOf(at))) }),
      ...types.flatMap((row, at) => [
        ...about(partOf(at), { "tracings:class": link(row.class ?? undefined) }),
        ...countLines(partOf(at), row),
      ]),
    ];
  });
}

export function countLines(node: string, { entities, triples }: ChangeCounts): string[] {
  return about(node, {
    "tracings:entitiesInserted": integer(entities.inserted),
    "tracings:entitiesUpdated": integer(entities.updated),
    "tracings:entitiesDeleted": integer(entities.deleted),
    "tracings:triplesInserted": integer(triples.inserted),
    "tracings:triplesUpdated": integer(triples.updated),
    "tracings:triplesDeleted": integer(triples.deleted),
  });
}
