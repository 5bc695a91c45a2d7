import { counted, someOf } from "../../base/wording.js";
import { nameOf } from "../../net/answer.js";
import { DEFAULT_RATE } from "../../net/fetcher.js";
import type { CrawlDefinition, Definition, Plan, SourceKind, Way } from "../../store/schema/crawls.js";
import { intervalOf, spellTime } from "./interval.js";

/** A definition, with what has come of it. */
export interface HarvestDocument {
  definition: Definition;
  /** Absent until discovery has succeeded. */
  plan?: Omit<Plan, "basis" | "announced" | "interval"> & { explanation: string[] };
  /** Seconds between crawls. Null for never. */
  interval: number | null;
  /** When a server will crawl next. */
  due: string | null;
  /** Failed crawls in a row. */
  failures: number;
}

const NAMES: Record<SourceKind, string> = {
  dump: "the dump",
  sparql: "the SPARQL endpoint",
  "linked-data": "the linked data",
  activitystreams: "the ActivityStreams feed",
  atom: "the Atom feed",
  tracings: "the Tracings dataset",
  preset: "the preset",
};

export function harvestDocument(
  row: Pick<CrawlDefinition, "definition" | "plan" | "due" | "failures">,
): HarvestDocument {
  const { definition, plan, due, failures } = row;
  const { basis, announced, interval, ...chosen } = plan ?? {};
  return {
    definition,
    plan: plan ? { ...(chosen as Plan), explanation: explain(plan, definition) } : undefined,
    interval: intervalOf(definition, plan) / 1000 || null,
    due: due?.toISOString() ?? null,
    failures,
  };
}

/** What was chosen, what it should cost, and how often it is repeated. */
export function explain(plan: Plan, definition: Definition, isFollowing = false): string[] {
  const { load, follow, label, requests } = plan;
  const rate = definition.rate ?? DEFAULT_RATE;
  const time =
    requests && requests / rate >= 60 ? `, which takes ${spellTime((1000 * requests) / rate)} at ${rate} a second` : "";
  const each = load.kind === "sparql" ? "one request for each 10,000 triples" : "about one request for each record";
  const cost = requests ? `${load.kind === "dump" ? "" : "about "}${counted(requests, "request")}${time}` : each;
  const interval = intervalOf(definition, plan);
  const by = definition.every ? "" : plan.interval === undefined ? ", by default" : ", as the source suggests";
  const lines = [
    !isFollowing && `Source${label ? ` of “${label}”` : ""}: ${spell(load)}. A full load takes ${cost}.`,
    follow && `Kept up by ${spell(follow)}.`,
    interval
      ? `A server repeats the crawl every ${spellTime(interval).replace(/^1 /, "")}${by}.`
      : `The crawl is not repeated${by}.`,
  ];
  return lines.filter((line) => typeof line === "string");
}

function spell({ kind, urls, sitemaps = [], graph }: Way): string {
  return `${NAMES[kind]} ${someOf([...urls, ...sitemaps].map(nameOf), 3)}${graph ? `, graph ${graph}` : ""}`;
}
