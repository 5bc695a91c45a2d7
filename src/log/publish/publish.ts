import { Lexicon } from "../../authority/lexicon.js";
import { Problem } from "../../base/problem.js";
import type { Dataset, Publisher, Release, ReleaseCounts } from "../../store/schema/log.js";
import { makeDueBaselines } from "../baselines/schedule.js";
import { noCounts, Summariser } from "../counts.js";
import { asWriter, genidBaseOf, type Log, type View } from "../datasets.js";
import { allListed } from "../read/head.js";
import { releaseByKey } from "../read/releases.js";
import { afterReleases } from "./after.js";
import { append, type Appended, type ReleaseFacts } from "./append.js";
import { Changes } from "./changes.js";
import { compareWithHead } from "./compare.js";
import { type Draft, Drafter } from "./drafts.js";
import { withFirstBaseline } from "./first-baseline.js";
import { checkShrinkage, refusal, type Size } from "./guard.js";
import type { Context, Proposal, Statements } from "./proposal.js";
import { detectMoves, statedSuccession } from "./succession.js";

export interface PublishOptions {
  /** Backfills: the release is published as of then. */
  date?: Date;
  message?: string;
  publisher?: Publisher;
  /** The `performance.now()` at which the input began to arrive. */
  started?: number;
  dryRun?: boolean;
  allowShrink?: boolean;
  /** A repeat of the same request under the same key gives the first one's release. */
  idempotency?: { key: string; requestHash: string };
  /** False where a person has settled all successors. By default, the settings decide. */
  detectMoves?: boolean;
  /** Sees every activity on its way to the log, in a dry run too. If it throws, nothing is published. */
  inspect?: (drafts: AsyncIterable<Draft[]>, outcome: Outcome) => AsyncIterable<Draft[]>;
  onProgress?: (step: "comparing" | "writing", entities: number) => void;
}

export interface Outcome extends Size {
  dataset: Dataset;
  /** Absent when nothing changed, and in a dry run. */
  release?: Release;
  /** The release is an earlier request's. */
  repeated?: boolean;
  counts: ReleaseCounts;
  /** In a dry run, the first activities of each type. */
  samples: Draft[];
  /** Moves that were too uncertain to publish: by old IRI, where it may have gone. */
  candidates: Map<string, string[]>;
}

/** Runs under the dataset's lock, so what it reads stays true until the release is out. */
export type Propose = (context: Context) => Promise<Proposal>;

export type TimedOptions = PublishOptions & { started: number };

export type Write = (dataset: Dataset, drafts: AsyncIterable<Draft[]>, facts: ReleaseFacts) => Promise<Appended>;

const SAMPLES_PER_TYPE = 5;

/** Compares a proposal with the head and appends the difference as one release. */
export async function publish(
  log: Log,
  name: string,
  propose: Propose,
  options: PublishOptions = {},
): Promise<Outcome> {
  const timed = { started: performance.now(), ...options };
  const outcome = await asWriter(log.store, name, (view, session) =>
    release(log, contextOf(view), propose, timed, (dataset, drafts, facts) =>
      session.atomically((transaction) => {
        const write = (all: AsyncIterable<Draft[]>): Promise<Appended> => append(transaction, dataset, all, facts);
        return dataset.head === 0 ? withFirstBaseline(transaction, drafts, write) : write(drafts);
      }),
    ),
  );
  if (!outcome.release || outcome.repeated) return outcome;
  await afterReleases(log, name, [outcome.release]);
  // Later years wait for a server: while a backfill goes on, each release would make a file for the next to outdate.
  if (options.date) await makeDueBaselines(log, outcome.dataset, outcome.release.published).catch(log.report);
  return outcome;
}

export function contextOf(view: View): Context {
  return { ...view, lexicon: new Lexicon(view.dataset.settings), genidBase: genidBaseOf(view.dataset) };
}

/** Works out one release under the dataset's lock, and hands it to `write`. Every way in ends here. */
export async function release(
  log: Log,
  before: Context,
  propose: Propose,
  options: TimedOptions,
  write: Write,
): Promise<Outcome> {
  const earlier = await earlierOutcome(before, options);
  if (earlier) return earlier;
  publicationTime(before.dataset, log.clock(), options.date);
  const proposal = await propose(before);
  const { genidBase } = proposal;
  const dataset = { ...before.dataset, settings: { ...before.dataset.settings, genidBase } };
  return releaseOf(log, { ...before, dataset, genidBase }, proposal, options, write);
}

async function releaseOf(
  log: Log,
  context: Context,
  proposal: Proposal,
  options: TimedOptions,
  write: Write,
): Promise<Outcome> {
  const { dataset } = context;
  const changes = new Changes(context);
  try {
    const proposed = await compareWithHead(context, proposal, changes, (done) =>
      options.onProgress?.("comparing", done),
    );
    const { triples: moreTriples, ...tally } = changes.tally;
    const before = { entities: dataset.entities, triples: dataset.triples };
    const after = { entities: before.entities + tally.created - tally.deleted, triples: before.triples + moreTriples };
    if (proposal.complete && proposed === 0 && !proposal.spared) {
      if (dataset.head === 0) throw new Problem("This dump is empty, and a first release needs an entity.", 422);
      if (!options.allowShrink) throw refusal("This dump is empty", before, after);
    }

    const statements: Statements = (await proposal.statements?.(() => knownIris(context, changes))) ?? new Map();
    await changes.include([...statements.keys(), ...changes.claims.keys(), ...(await changes.labelled())]);
    await changes.loadLabels();
    const succession = await statedSuccession(context, changes, statements);
    if (proposal.complete && (options.detectMoves ?? dataset.settings.detectMoves) !== false)
      await detectMoves(context, changes, statements, succession);
    if (!options.allowShrink) checkShrinkage(before, after, succession.lost.size);

    const drafter = new Drafter(context, changes, statements, succession.fates);
    await drafter.prepare();
    const counts: ReleaseCounts = Object.assign(noCounts(), tally);
    const outcome: Outcome = { dataset, ...after, counts, samples: [], candidates: succession.candidates };
    const inspected = options.inspect?.(drafter.drafts(), outcome) ?? drafter.drafts();
    const drafts = counting(inspected, outcome, context.genidBase, options);
    if (options.dryRun) {
      while (!(await drafts.next()).done);
      return outcome;
    }
    const facts = {
      entities: after.entities,
      triples: after.triples,
      counts,
      published: publicationTime(dataset, log.clock(), options.date),
      message: options.message ?? null,
      publisher: options.publisher ?? null,
      idempotencyKey: options.idempotency?.key ?? null,
      requestHash: options.idempotency?.requestHash ?? null,
      started: options.started,
    };
    return Object.assign(outcome, await write(dataset, drafts, facts));
  } finally {
    changes.close();
  }
}

async function* counting(
  drafts: AsyncIterable<Draft[]>,
  { counts, samples }: Outcome,
  genidBase: string,
  options: PublishOptions,
): AsyncGenerator<Draft[]> {
  const summariser = new Summariser();
  let done = 0;
  for await (const batch of drafts) {
    for (const draft of batch) {
      const soFar = (counts.activities[draft.facet.type] = (counts.activities[draft.facet.type] ?? 0) + 1);
      const { facet, change, delta } = draft;
      const [existed, exists] = [!!change.before?.description, !!change.facts];
      summariser.count({ classes: facet.classes, existed, exists, delta }, genidBase);
      counts.triplesAdded += draft.delta.added.length;
      counts.triplesRemoved += draft.delta.removed.length;
      if (options.dryRun && soFar <= SAMPLES_PER_TYPE) samples.push(draft);
    }
    yield batch;
    if (!options.dryRun) options.onProgress?.("writing", (done += batch.length));
  }
  Object.assign(counts, summariser.summary());
}

async function* knownIris(view: View, changes: Changes): AsyncGenerator<string[]> {
  for await (const batch of allListed(view)) yield batch.map(({ iri }) => iri);
  for await (const batch of changes.batches()) yield batch.filter(({ before }) => !before).map(({ iri }) => iri);
}

/** At least a millisecond after the last release, even when the clock has stepped back. */
export function publicationTime({ published: last }: Dataset, now: Date, date?: Date): Date {
  if (!date) return new Date(Math.max(now.getTime(), (last?.getTime() ?? 0) + 1));
  if (date > now) throw new Problem(`--date ${date.toISOString()} is in the future.`);
  if (last && date <= last)
    throw new Problem(
      `--date ${date.toISOString()} is not later than the last release, of ${last.toISOString()}.`,
      409,
    );
  return date;
}

async function earlierOutcome(view: View, { idempotency }: PublishOptions): Promise<Outcome | undefined> {
  const release = idempotency && (await releaseByKey(view, idempotency.key));
  if (!release) return undefined;
  if (release.requestHash !== idempotency.requestHash) {
    throw new Problem(
      `Idempotency-Key: this key was used for a different request, which gave release ${release.number}.`,
      422,
    );
  }
  const { counts, entities, triples } = release;
  return {
    dataset: view.dataset,
    release,
    repeated: true,
    counts,
    entities,
    triples,
    samples: [],
    candidates: new Map(),
  };
}
