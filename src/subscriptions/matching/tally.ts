import type { Candidate } from "../../store/schema/lists.js";
import type { Input } from "../input/input.js";
import { nameOf } from "./entries.js";
import { isOutdated, type Outcome } from "./match.js";

/** `matched` includes `outdated`. `exists` is a wanted heading that is there already. */
export type Verdict = "matched" | "outdated" | "ambiguous" | "notFound" | "wanted" | "exists";

export interface Example {
  entry: string;
  place?: string;
  vocabularies?: string[];
  iri?: string;
  candidates?: Candidate[];
}

const MOST_EXAMPLES = 100;

/** What became of the entries of one input: counts, and the first of each kind that is worth a look. */
export class Tally {
  readonly counts = { entries: 0, matched: 0, outdated: 0, ambiguous: 0, notFound: 0, wanted: 0, exists: 0 };
  readonly examples: Partial<Record<Verdict, Example[]>> = {};

  count(outcome: Outcome): void {
    const { entry, matches, candidates } = outcome;
    const verdict = verdictOf(outcome);
    this.counts.entries++;
    if (verdict === "outdated") this.counts.matched++;
    if (++this.counts[verdict] > MOST_EXAMPLES || verdict === "matched") return;
    (this.examples[verdict] ??= []).push({
      entry: nameOf(entry),
      place: entry.place,
      vocabularies: entry.vocabularies,
      iri: (matches.find(isOutdated) ?? matches[0])?.iri,
      candidates: verdict === "ambiguous" ? candidates : undefined,
    });
  }
}

export interface MatchResult {
  counts: Tally["counts"] & { skipped: number };
  examples: Tally["examples"];
  skipped: string[];
}

export function toMatchResult({ counts, examples }: Tally, { skipped, skippedCount }: Input): MatchResult {
  return { counts: { ...counts, skipped: skippedCount }, examples, skipped };
}

function verdictOf({ entry, matches, candidates }: Outcome): Verdict {
  if (entry.wanted) return matches.length > 0 ? "exists" : "wanted";
  if (matches.length > 0) return matches.some(isOutdated) ? "outdated" : "matched";
  return candidates.length > 0 ? "ambiguous" : "notFound";
}
