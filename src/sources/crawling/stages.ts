import { DAY } from "../../base/duration.js";
import { sha256 } from "../../base/hash.js";
import { Problem } from "../../base/problem.js";
import { datasetOrNew } from "../../log/datasets.js";
import { nameOf } from "../../net/answer.js";
import { Transient } from "../../net/retry.js";
import type { Definition, Plan, Progress, Way } from "../../store/schema/crawls.js";
import { Queue } from "../records/queue.js";
import type { News } from "../source.js";
import { SOURCES } from "./kinds.js";
import { planFor } from "./plan.js";
import { changedThrough } from "./points.js";
import { type Run, SELECTING, type Step } from "./run.js";

type Stage = "load" | "follow";

/** A dump is put together before it is dated, and some feeds tell only the day of a change. */
const FEED_OVERLAP = 7 * DAY;

/** Like any passing fault, it leaves the download in place for the next crawl. */
class OldDump extends Transient {}

/** What one crawl does, in order: it plans, loads, follows the feed, and deals with any gap in that. */
export class Stages {
  plan: Plan | null;
  private readonly queue: Queue;

  constructor(private readonly run: Run) {
    this.plan = run.row.plan;
    this.queue = new Queue(run.harvester.store.db, run.row.dataset);
  }

  async perform(): Promise<void> {
    const { definition, plan: earlier } = this.run.row;
    const stored = (plan: Plan | null): Progress | undefined =>
      plan && this.run.row.progress?.key === keyOf(definition, plan) ? this.run.row.progress : undefined;
    // A plan that has led nowhere yet may rest on an error page, so it is made afresh.
    const proven = stored(earlier)?.loaded ? earlier! : undefined;
    const plan = proven?.follow ? proven : await planFor(definition, this.run.fetcher, this.run.loadContext, proven);
    const progress = stored(plan) ?? { key: keyOf(definition, plan), started: this.run.point.started.toISOString() };
    this.plan = plan;
    // What was known of each record belongs to the state that is about to be replaced.
    if (!stored(plan)) await this.queue.clear();
    await this.run.lease.write({ plan, progress });
    this.run.options.onPlan?.(plan, !!proven?.follow);

    const isFirst = !progress.loaded;
    if (isFirst || !plan.follow) await this.load(plan, progress);
    if (plan.follow) await this.take({ ...plan.follow, since: progress.since }, progress, "follow");
    if (!progress.gap || (isFirst && progress.isGapDoubtful)) return;
    if (!plan.follow) return this.admitGap(plan, progress);
    await this.reload(plan, progress).catch((error: unknown) => {
      if (!(error instanceof OldDump && progress.isGapDoubtful)) throw error;
    });
  }

  private async load(plan: Plan, progress: Progress): Promise<void> {
    await this.take(plan.load, progress, "load");
    Object.assign(progress, { loaded: true, since: await this.handover(plan, progress) });
    await this.run.lease.write({ progress });
  }

  /** From when the feed must be read after the load. Of a dump with no date, only the whole feed is sure to do. */
  private async handover(plan: Plan, progress: Progress): Promise<string | undefined> {
    if (plan.load.kind !== "dump") return new Date(Date.parse(progress.started) - DAY).toISOString();
    const dates = [await dateOfLoad(plan, progress), plan.modified].map((date) => Date.parse(date ?? ""));
    const known = dates.filter(Number.isFinite);
    return known.length > 0 ? new Date(Math.min(...known) - FEED_OVERLAP).toISOString() : undefined;
  }

  /** Closes a gap in the feed by loading the source again. Until that can be done, a gap that is certain fails each crawl. */
  private async reload(earlier: Plan, progress: Progress): Promise<void> {
    const { definition } = this.run.row;
    const { sequence } = this.run.point;
    const plan = (this.plan = await planFor(definition, this.run.fetcher, this.run.loadContext, earlier));
    const again: Progress = {
      ...progress,
      key: keyOf(definition, plan),
      started: this.run.point.started.toISOString(),
    };
    if (plan.load.kind !== "dump") await this.queue.renewAll();
    await this.run.lease.write({ plan, progress: again });
    await this.take(plan.load, again, "load");
    await this.refuseOldDump(plan, again, this.run.point.sequence > sequence);
    Object.assign(again, {
      since: await this.handover(plan, again),
      follow: undefined,
      gap: undefined,
      isGapDoubtful: undefined,
    });
    await this.queue.clear();
    await this.run.lease.write({ progress: again });
    if (plan.follow) await this.take({ ...plan.follow, since: again.since }, again, "follow");
  }

  /** One without a date is believed if it has changed. */
  private async refuseOldDump(plan: Plan, progress: Progress, hasChanged: boolean): Promise<void> {
    if (!progress.gap || plan.load.kind !== "dump") return;
    const date = await dateOfDump(plan, progress);
    if (Number.isNaN(date) ? hasChanged : date >= Date.parse(progress.gap)) return;
    throw new OldDump(
      `The feed has dropped changes from before ${progress.gap} unread, and the dump is older. The dataset lacks them until the source has a newer dump.`,
    );
  }

  /** With nothing to load, every known record has been fetched again. That is all of them only if they are listed. */
  private async admitGap({ load }: Plan, progress: Progress): Promise<void> {
    const { gap } = progress;
    await this.run.lease.write({ progress: { ...progress, gap: undefined } });
    if (load.kind === "preset" || (this.run.row.definition.iris && !this.run.row.definition.prefixes)) return;
    throw new Problem(
      `The feed has dropped changes from before ${gap} unread. Every known record was asked for again, but any that were created meanwhile are missing. Publish a dump to add them.`,
      502,
    );
  }

  /** Only a dataset that has releases can be ahead of a dump. */
  private async newsAfterDump(progress: Progress): Promise<News | undefined> {
    const plan = this.plan!;
    await this.refuseOldDump(plan, progress, true);
    const { db } = this.run.harvester.store;
    const dataset = await datasetOrNew(db, this.run.row.dataset);
    if (!plan.follow || dataset.head === 0) return undefined;
    const way = { ...plan.follow, since: await this.handover(plan, progress) };
    const crawl = { ...this.run.crawlOf(way, this.stepOf(progress, "follow")), note: () => {} };
    const news = await (await SOURCES[way.kind]()).preview!(crawl);
    // The feed may have dropped some of what it brought.
    const date = await dateOfDump(plan, progress);
    const brought = Number.isNaN(date)
      ? []
      : await changedThrough({ db, dataset }, nameOf(way.urls[0]!), new Date(date));
    return { ...news, named: news.named.concat(brought) };
  }

  private take(way: Way, progress: Progress, stage: Stage): Promise<void> {
    return this.run.take(way, this.stepOf(progress, stage));
  }

  private stepOf(progress: Progress, stage: Stage): Step {
    const write = (changes: Partial<Progress>): Promise<void> =>
      this.run.lease.write({ progress: Object.assign(progress, changes) });
    return {
      state: progress[stage],
      followsLoad: stage === "follow",
      save: (state) => write({ [stage]: state }),
      missed: async ({ until, isDoubtful }) => {
        const plan = this.plan!;
        if (isDoubtful && (progress.gap || !plan.follow || !(until.getTime() > (await dateOfDump(plan, progress)))))
          return;
        if (!plan.follow) await this.queue.renewAll();
        await write({ gap: until.toISOString(), isGapDoubtful: isDoubtful });
      },
      newsAfterDump: () => this.newsAfterDump(progress),
    };
  }
}

/** The date that the source has put on what was loaded. */
async function dateOfLoad({ load }: Plan, progress: Progress): Promise<string | undefined> {
  return (await SOURCES[load.kind]()).dateOf?.(progress.load);
}

/** In milliseconds. NaN where there is no dump, or no date. */
async function dateOfDump(plan: Plan, progress: Progress): Promise<number> {
  return plan.load.kind === "dump" ? Date.parse((await dateOfLoad(plan, progress)) ?? plan.modified ?? "") : NaN;
}

/** What a source's state is good for. Dumps keep theirs by part, since their addresses often change with each version. */
function keyOf({ source, classes, prefixes, iris, format, contexts }: Definition, { load, follow }: Plan): string {
  const listed = SELECTING.includes(load.kind) ? !!iris : iris;
  const place = load.kind === "dump" || load.kind === "linked-data" ? undefined : load.urls;
  return sha256(
    JSON.stringify([source, load.kind, place, load.graph, follow, classes, prefixes, listed, format, contexts]),
  );
}
