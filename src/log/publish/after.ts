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

function outdatesStatistics({ number, first, last }: Release): boolean {
  const doubled = (from: number, to: number): boolean =>
    to >= 256 && Math.floor(Math.log2(to)) > Math.floor(Math.log2(from));
  return doubled(first - 1, last) || doubled(number - 1, number) || last - first >= 50_000;
}
