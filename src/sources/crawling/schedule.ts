import { asc } from "drizzle-orm";
import { crawlDefinitions } from "../../store/schema/crawls.js";
import { CRAWLS_TOPIC } from "../definitions/definitions.js";
import { isDue } from "./lease.js";
import type { Harvester } from "./run.js";

const LOOK_MS = 1000;
/** A long crawl must not hold up the others, nor many at once take all the memory. */
const AT_ONCE = 4;

/** Crawls what is due, until the server stops. However many crawls were missed, one catches up. */
export async function runSchedule(harvester: Harvester): Promise<void> {
  const { store, clock, stopping } = harvester;
  const running = new Map<string, Promise<void>>();
  try {
    for await (const _ of store.signals.watch([CRAWLS_TOPIC], stopping, LOOK_MS)) {
      const { dataset, due } = crawlDefinitions;
      const rows = await store.db.select({ dataset }).from(crawlDefinitions).where(isDue(clock())).orderBy(asc(due));
      for (const { dataset: name } of rows) {
        if (running.has(name) || running.size >= AT_ONCE) continue;
        const { takeIfDue } = await import("./crawl.js");
        const crawl = await takeIfDue(harvester, name);
        if (crawl)
          running.set(
            name,
            crawl()
              .catch(harvester.report)
              .finally(() => running.delete(name)),
          );
      }
    }
  } finally {
    await Promise.all(running.values());
  }
}
