import type { SourceKind } from "../../store/schema/crawls.js";
import type { Source } from "../source.js";

/** Every kind of source. Each is loaded when a crawl needs it. */
export const SOURCES: Record<SourceKind, () => Promise<Source>> = {
  dump: async () => (await import("../dumps/index.js")).dumpSource,
  sparql: async () => (await import("../sparql/index.js")).sparqlSource,
  "linked-data": async () => (await import("../records/linked-data.js")).linkedData,
  activitystreams: async () => (await import("../feeds/activitystreams.js")).activityStreams,
  atom: async () => (await import("../feeds/atom.js")).atom,
  tracings: async () => (await import("../mirror/index.js")).mirror,
  preset: async () => (await import("../presets/index.js")).preset,
};
