import type { Release } from "../../store/schema/log.js";
import { type Log, releaseTopic } from "../datasets.js";

/** Tells those who follow the log. The releases are out by now, so a failure here must not look like one to publish. */
export async function afterReleases({ store, report }: Log, name: string, releases: Release[]): Promise<void> {
  if (releases.length === 0) return;
  try {
    await store.signals.send(releaseTopic(name), releaseTopic());
    if (releases.some((release) => outdatesStatistics(release) || needsVacuum(release))) await store.tidy();
  } catch (error) {
    report(error);
  }

  // A server vacuums by itself.
  function needsVacuum({ number }: Release): boolean {
    return !store.isShared && number % 1000 === 0;
  }
}

function outdatesStatistics({ first, last }: Release): boolean {
  const doubled = last >= 256 && Math.floor(Math.log2(last)) > Math.floor(Math.log2(first - 1));
  return doubled || last - first >= 50_000;
}
