import { ACTIVITY_TYPES } from "../../authority/standing.js";
import { counted, figure } from "../../base/wording.js";
import { inputNotes, MOST_LISTED } from "../../formats/input-notes.js";
import type { PublishResult } from "../../formats/outcome.js";
import { print, printJson } from "./terminal.js";

export function printResult(result: PublishResult, json = false): void {
  if (json) printJson(result);
  else
    print(
      [
        headline(result),
        ...[...totals(result), ...inputNotes(result.input), ...candidates(result)].map((line) => `  ${line}`),
      ].join("\n"),
    );
}

function activityCount({ counts }: PublishResult): number {
  return Object.values(counts.activities).reduce((sum, count) => sum + count, 0);
}

function headline(result: PublishResult): string {
  const { dataset, release, published } = result;
  const activities = counted(activityCount(result), "activity", "activities");
  if (activityCount(result) === 0) return `Nothing has changed in ${dataset}, so no release was published.`;
  return result.dryRun
    ? `Dry run: a release of ${dataset} would have ${activities}. Nothing was published.`
    : `Published release ${release} of ${dataset}, dated ${published}: ${activities}.`;
}

function totals(result: PublishResult): string[] {
  const { counts, samples = [] } = result;
  const byType = ACTIVITY_TYPES.flatMap((type) => {
    const count = counts.activities[type];
    const examples = samples.filter((sample) => sample.type === type).map(({ summary }) => `    ${summary}`);
    return count ? [`${type.padEnd(10)}${figure(count).padStart(10)}`, ...examples] : [];
  });
  return [
    ...byType,
    `Entities: ${figure(result.entities)} (${figure(counts.created)} created, ${figure(counts.changed)} changed, ${figure(counts.deleted)} deleted)`,
    `Triples: ${figure(result.triples)} (${figure(counts.triplesAdded)} added, ${figure(counts.triplesRemoved)} removed)`,
  ];
}

function candidates(result: PublishResult): string[] {
  if (result.candidates.length === 0) return [];
  const rows = result.candidates
    .slice(0, MOST_LISTED)
    .map(({ iri, candidates }) => `  ${iri} → ${candidates.join(" or ")}`);
  const more = result.candidates.length > MOST_LISTED ? ["  …; --json lists them all."] : [];
  return [
    `${counted(result.candidates.length, "possible move")}, too uncertain to announce. Confirm with --successors:`,
    ...rows,
    ...more,
  ];
}
