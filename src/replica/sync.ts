import { isDeepStrictEqual } from "node:util";
import { z } from "zod";
import { pause } from "../base/pause.js";
import { Problem } from "../base/problem.js";
import { counted, figure } from "../base/wording.js";
import { Transient } from "../net/retry.js";
import { type Feed, queryOf } from "./feed.js";
import { type StepOptions, Steps } from "./steps.js";
import type { Comparison } from "./tally.js";
import { type Checkpoint, isWhole, type Part, partOf, type Target } from "./target.js";

export interface SyncOptions extends StepOptions, Partial<Part> {
  /** A date or sequence to stop at, instead of the head. */
  until?: string | number;
  /** Goes on until `signal` aborts, through any outage. */
  follow?: boolean;
  /** Milliseconds between looks at the source while following. The default is 250. */
  interval?: number;
  signal?: AbortSignal;
  /** Rewrites what differs in a target that is filled already. */
  adopt?: boolean;
  /** Discards what the target holds, and starts from a baseline. */
  replace?: boolean;
  /** The sequence of a baseline that went into the target by other means. */
  loadedBaseline?: number;
  /** Writes nothing. */
  dryRun?: boolean;
  onNotice?: (message: string) => void;
}

export interface SyncResult {
  /** The replica's sequence before, if it had one, and after. */
  from?: number;
  sequence: number;
  /** What adopting found. */
  comparison?: Comparison;
}

/** Activities in one net patch, rounded up to the end of a release. */
const STRIDE = 20_000;
const PAUSE_AFTER_OUTAGE = 5000;

/** Brings a target into step with a feed. Wherever it is stopped, the next call completes the work. */
export async function sync(feed: Feed, target: Target, options: SyncOptions = {}): Promise<SyncResult> {
  const unlock = options.dryRun ? undefined : await target.lock?.();
  try {
    const run = new Run(feed, target, options);
    await (options.follow ? run.follow() : run.round());
    return run.result;
  } finally {
    unlock?.();
  }
}

class Run {
  readonly result: SyncResult = { sequence: 0 };
  private readonly part: Part;
  private readonly steps: Steps;
  /** Whether the options that say how to start have been dealt with. */
  private started = false;
  /** Known between rounds, and read again after a failure. */
  private at?: Checkpoint;

  constructor(
    private readonly feed: Feed,
    private readonly target: Target,
    private readonly options: SyncOptions,
  ) {
    this.part = partOf(options);
    this.steps = new Steps(feed, target, this.part, options);
  }

  async follow(): Promise<void> {
    const { signal, interval = 250, onNotice } = this.options;
    while (!signal?.aborted) {
      let wait = interval;
      try {
        await this.round();
      } catch (error) {
        if (signal?.aborted) return;
        if (!(error instanceof Transient)) throw error;
        onNotice?.(`${error.message} Still following.`);
        this.at = undefined;
        wait = Math.max(error.retryAfter, Math.min(10 * interval, PAUSE_AFTER_OUTAGE));
      }
      await pause(wait, signal);
    }
  }

  async round(): Promise<void> {
    const { feed, options, steps } = this;
    const { head, digest } = await feed.dataset();
    const goal = options.until === undefined ? head : await feed.sequenceOf(options.until);
    if (goal > head) throw new Problem(`--until: ${feed.url} has no sequence ${goal}. Its last is ${head}.`);
    if (this.at?.sequence === goal && (this.at.digest === digest || !isWhole(this.part))) return;
    steps.goal = goal;

    if (this.at) await feed.confirm(this.at);
    let at = this.at ?? (await this.start(goal));
    this.started = true;
    while (at && at.sequence < goal && !options.dryRun) {
      const next = goal - at.sequence > STRIDE ? await feed.endOfRelease(at.sequence + STRIDE) : goal;
      at = await steps.advance(at, Math.min(next, goal));
    }
    this.at = at;
    this.result.sequence = Math.max(goal, at?.sequence ?? 0);
  }

  /** Gets the target to a checkpoint that patches can follow on from. A dry run may end without one. */
  private async start(goal: number): Promise<Checkpoint | undefined> {
    const { feed, target, options, steps } = this;
    const { adopt, replace, loadedBaseline } = this.started ? ({} as SyncOptions) : options;
    // The service refuses a class or a prefix that it has never had.
    if (!isWhole(this.part)) await feed.json("/history", queryOf(this.part), z.object({}), () => {});
    const stored = await target.checkpoint();
    if (!this.started) this.result.from = stored?.sequence;

    if (adopt) return this.adopt(goal);
    // The same command is run again after a kill, and must then not go back to the baseline.
    if (loadedBaseline !== undefined && (stored?.pending?.to.sequence ?? stored?.sequence ?? -1) < loadedBaseline) {
      if (loadedBaseline > goal) throw new Problem(`There is no baseline ${loadedBaseline} up to sequence ${goal}.`);
      return options.dryRun ? undefined : steps.startAfter(loadedBaseline);
    }
    if (stored && !replace) return this.resume(stored, goal);
    const size = replace ? 0 : await target.size();
    if (size === undefined)
      options.onNotice?.(`${target.name} cannot be asked what it holds, and is taken to be empty.`);
    if (size) {
      throw new Problem(
        `${target.name} holds ${counted(size, "entry", "entries")} and no checkpoint, so it was left alone. ` +
          "--adopt keeps what agrees with the source and removes the rest; --replace discards it all.",
        409,
      );
    }
    return options.dryRun ? undefined : steps.load(goal);
  }

  private async resume(stored: Checkpoint, goal: number): Promise<Checkpoint | undefined> {
    const { feed, target, options, steps } = this;
    const remedy = "Add --adopt or --replace to change that.";
    if (!isDeepStrictEqual(stored.part, this.part)) {
      const kept = [
        ...stored.part.classes.map((iri) => `--class ${iri}`),
        ...stored.part.prefixes.map((text) => `--prefix ${text}`),
      ];
      throw new Problem(`${target.name} was made with ${kept.join(" ") || "no --class or --prefix"}. ${remedy}`, 409);
    }
    await feed.confirm(stored);
    const { sequence } = stored.pending?.to ?? stored;
    if (options.until !== undefined && sequence > goal)
      throw new Problem(`${target.name} is at sequence ${figure(sequence)}, which is past --until. ${remedy}`, 409);
    if (!stored.pending || options.dryRun) return stored;
    options.onNotice?.(`Completing the step to sequence ${figure(sequence)}, which an earlier run began.`);
    if (stored.pending.kind === "mend") return this.adopt(sequence);
    return stored.pending.kind === "replace" ? steps.loadExactly(sequence) : steps.advance(stored, sequence);
  }

  private async adopt(sequence: number): Promise<Checkpoint> {
    const { checkpoint, comparison } = await this.steps.adopt(sequence, this.options.dryRun);
    this.result.comparison = comparison;
    return checkpoint;
  }
}
