import { setTimeout } from "node:timers/promises";
import { Problem } from "../../base/problem.js";
import type { Release } from "../../store/schema/log.js";
import type { Session, Store } from "../../store/store.js";
import { asWriter, type Log, type View } from "../datasets.js";
import { afterReleases } from "./after.js";
import { finish, sealed } from "./append.js";
import type { Draft } from "./drafts.js";
import { Lookahead, Overtaken } from "./lookahead.js";
import {
  contextOf,
  type Outcome,
  type Propose,
  publish,
  type PublishOptions,
  release,
  type TimedOptions,
  type Write,
} from "./publish.js";
import { RowMaker } from "./rows.js";

/** A small change that reads nothing but the head, by IRI or by key. It may be proposed more than once. */
export interface Edit {
  propose: Propose;
  /** The entities that it names. It is slower for each that is missing, but no less right. */
  iris: string[];
}

interface Waiting extends Edit {
  options: TimedOptions;
  answer(outcome: Promise<Outcome>): void;
}

const MOST_EDITS = 100;
const MOST_BYTES = 2_000_000;
/** Each release takes a millisecond. Once their times are this far ahead of the clock, edits wait for it. */
const MOST_LEAD_MS = 10_000;

const queues = new WeakMap<Store, Map<string, Waiting[]>>();

/**
 * Gives what `publish` would. Edits that wait for one dataset share a lock, their reads and a commit, and each is a
 * release of its own.
 */
export function publishEdit(log: Log, name: string, edit: Edit, options: PublishOptions): Promise<Outcome> {
  if (options.dryRun || options.date) return publish(log, name, edit.propose, options);
  const byName = queues.getOrInsertComputed(log.store, () => new Map());
  return new Promise((answer) => {
    const waiting = { ...edit, options: { started: performance.now(), ...options }, answer };
    const queue = byName.get(name);
    if (queue) return void queue.push(waiting);
    byName.set(name, [waiting]);
    void workOff(log, name, byName);
  });
}

async function workOff(log: Log, name: string, byName: Map<string, Waiting[]>): Promise<void> {
  const queue = byName.get(name)!;
  while (queue.length > 0) {
    const group = new Group(log, queue);
    try {
      await asWriter(log.store, name, (view, session) => group.publish(view, session));
    } catch (error) {
      // A commit that fails may have been made all the same, so only its senders can decide to try again.
      if (group.isWritten) for (const { answer } of group.members) answer(Promise.reject(error));
      else await alone(log, name, group.members.length > 0 ? group.members : queue.splice(0, 1));
      continue;
    }
    if (group.members.length === 0) await alone(log, name, queue.splice(0, 1));
    else void afterReleases(log, name, group.releases).then(() => group.answer());
    const lead = (group.releases.at(-1)?.published.getTime() ?? 0) - log.clock().getTime();
    if (lead > MOST_LEAD_MS) await setTimeout(group.releases.length);
  }
  byName.delete(name);
}

/** So that a failure is only that of the edit which causes it. */
async function alone(log: Log, name: string, edits: Waiting[]): Promise<void> {
  for (const { propose, options, answer } of edits) {
    const outcome = publish(log, name, propose, options);
    answer(outcome);
    await outcome.catch(() => {});
  }
}

/** Edits from the front of the queue, up to the first that depends on one of them. */
class Group {
  readonly members: Waiting[] = [];
  readonly releases: Release[] = [];
  isWritten = false;
  private readonly results: (Outcome | Problem)[] = [];

  constructor(
    private readonly log: Log,
    private readonly queue: Waiting[],
  ) {}

  async publish(view: View, session: Session): Promise<void> {
    // A first release also makes the dataset, and its baseline.
    if (view.dataset.head === 0) return;
    const [ahead, maker] = [new Lookahead(view), new RowMaker(view.dataset)];
    const context = { ...contextOf(view), ahead };
    const write: Write = async (dataset, batches, facts) => {
      const drafts: Draft[] = [];
      for await (const batch of batches) drafts.push(...batch);
      if (drafts.length === 0) return { dataset };
      for (const draft of drafts) ahead.noteChange(draft.change.iri, maker.add(draft));
      const appended = sealed(dataset, maker, facts);
      context.dataset = appended.dataset;
      this.releases.push(appended.release);
      return appended;
    };

    const edits = independent(this.queue);
    await ahead.expect(edits.flatMap(({ iris }) => iris));
    for (const { propose, options } of edits) {
      this.members.push(this.queue.shift()!);
      try {
        this.results.push(await release(this.log, { ...context }, propose, options, write));
      } catch (error) {
        if (error instanceof Problem) this.results.push(error);
        else if (error instanceof Overtaken) this.queue.unshift(this.members.pop()!);
        else throw error;
        if (error instanceof Overtaken) break;
      }
      if (maker.size > MOST_BYTES) break;
    }
    if (this.releases.length === 0) return;
    await session.atomically(async (transaction) => {
      await finish(transaction, context.dataset, maker.take(), this.releases);
      this.isWritten = true;
    });
  }

  /** A refusal waits for the commit too, since it may speak of a release before it. */
  answer(): void {
    for (const [index, result] of this.results.entries())
      this.members[index]!.answer(result instanceof Problem ? Promise.reject(result) : Promise.resolve(result));
  }
}

/** The first edits that name no entity and no `Idempotency-Key` twice. */
function independent(queue: Waiting[]): Waiting[] {
  const taken = new Set<string>();
  const edits: Waiting[] = [];
  for (const edit of queue.slice(0, MOST_EDITS)) {
    const { idempotency } = edit.options;
    const names = idempotency ? [...edit.iris, ` ${idempotency.key}`] : edit.iris;
    if (names.some((name) => taken.has(name))) break;
    for (const name of names) taken.add(name);
    edits.push(edit);
  }
  return edits;
}
