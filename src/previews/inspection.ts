import { createHash } from "node:crypto";
import type { Reference } from "../authority/detail.js";
import { headingOf } from "../authority/headings.js";
import type { ActivityType } from "../authority/standing.js";
import { addTo, compareText } from "../base/collections.js";
import type { Problem } from "../base/problem.js";
import type { Draft } from "../log/publish/drafts.js";
import type { Outcome, PublishOptions } from "../log/publish/publish.js";
import { iriTerm, objectOf } from "../rdf/terms.js";
import type { PossibleMove, Sample } from "../store/schema/previews.js";

export const SAMPLES_PER_TYPE = 200;
const LARGEST_SAMPLE = 20_000;
/** Links to new entities beyond these are shown as IRIs. */
const MOST_NAMED = 50_000;

/** A sum, so that the order of the activities does not count. */
class Fingerprint {
  private sum = 0n;

  add({ change, facet, detail }: Draft): void {
    const said = JSON.stringify([change.iri, change.before?.sequence, facet, detail]);
    this.sum += createHash("sha256").update(said).update(change.text).digest().readBigUInt64BE();
  }

  toString(): string {
    return this.sum.toString(36);
  }
}

/** Lets a release through only if its activities are those of a preview. */
export function expecting(expected: string, refusal: Problem): PublishOptions["inspect"] {
  return async function* (drafts) {
    const fingerprint = new Fingerprint();
    for await (const batch of drafts) {
      for (const draft of batch) fingerprint.add(draft);
      yield batch;
    }
    if (String(fingerprint) !== expected) throw refusal;
  };
}

/** What a person wants to see of a dry run. */
export class Inspection {
  private readonly first = new Map<ActivityType, Sample[]>();
  private readonly created = new Map<string, Sample>();
  private readonly sum = new Fingerprint();
  private readonly possible: PossibleMove[] = [];
  private readonly candidates = new Map<string, Reference>();

  get fingerprint(): string {
    return String(this.sum);
  }

  /** The first activities of each type. */
  get samples(): [ActivityType, Sample[]][] {
    const withLinked = (sample: Sample): Sample => ({
      ...sample,
      linked: [...new Set(sample.delta?.added.map(objectOf))].flatMap((term) => this.created.get(term) ?? []),
    });
    return [...this.first].map(([type, samples]) => [type, samples.map(withLinked)]);
  }

  /** Those that most need a look come first: the uncertain, then the detected whose heading differs. */
  get moves(): PossibleMove[] {
    return this.possible
      .map((move) => {
        const name = headingOf(move.headings) ?? "";
        const targets = move.detected ? move.targets : move.targets.map(({ iri }) => this.candidates.get(iri)!);
        const rank = !move.detected ? 0 : targets[0]!.name === name ? 2 : 1;
        return { move: { ...move, targets }, key: `${rank} ${name.toLowerCase()} ${move.iri}` };
      })
      .sort((a, b) => compareText(a.key, b.key))
      .map(({ move }) => move);
  }

  async *inspect(drafts: AsyncIterable<Draft[]>, { candidates }: Outcome): AsyncGenerator<Draft[]> {
    for (const iris of candidates.values()) for (const iri of iris) this.candidates.set(iri, { iri });
    for await (const batch of drafts) {
      for (const draft of batch) this.note(draft, candidates.get(draft.change.iri));
      yield batch;
    }
  }

  /** What is kept is cloned, since a slice of a string holds on to the whole. */
  private note(draft: Draft, candidates: string[] | undefined): void {
    const { change, facet, detail, delta } = draft;
    const [{ iri }, { headings }] = [change, detail];
    this.sum.add(draft);
    const candidate = this.candidates.get(iri);
    if (candidate) candidate.name = structuredClone(headingOf(headings));
    const targets = detail.inferred ? detail.successors : candidates?.map((each) => ({ iri: each }));
    if (targets) this.possible.push(structuredClone({ iri, headings, detected: !!detail.inferred, targets }));
    if (!change.before && this.created.size < MOST_NAMED) {
      const created = structuredClone({ iri, facet, detail: { headings } });
      this.created.set(iriTerm(created.iri), created);
    }
    if ((this.first.get(facet.type)?.length ?? 0) >= SAMPLES_PER_TYPE) return;
    const size = [...delta.removed, ...delta.added].reduce((sum, line) => sum + line.length, 0);
    const sample = { iri, facet, detail, delta: size <= LARGEST_SAMPLE ? delta : undefined };
    addTo(this.first, facet.type, structuredClone(sample));
  }
}
