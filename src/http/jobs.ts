import { setTimeout } from "node:timers/promises";
import { makeDueBaselines } from "../log/baselines/schedule.js";
import { listDatasets } from "../log/datasets.js";
import { keepNamesIndexed } from "../log/names/indexing.js";
import { expireUploads } from "../previews/uploads.js";
import { runSchedule } from "../sources/crawling/schedule.js";
import { fadeElements, runQueries } from "../streams/queries/runner.js";
import { runDelivery } from "../subscriptions/delivery/worker.js";
import { keepListsCurrent } from "../subscriptions/lists/upkeep.js";
import { postOf } from "./post.js";
import type { Service } from "./service.js";

/** What a server does beside answering. It runs on every server that may write, until `service.stopping`. */
export type Job = (service: Service) => Promise<void>;

const BASELINE_CHECK_MS = 600_000;
const RESTART_MS = 5000;

async function makeBaselines(service: Service): Promise<void> {
  const { store, stopping, clock } = service;
  for await (const _ of store.signals.watch([], stopping, BASELINE_CHECK_MS)) {
    for (const dataset of await listDatasets(store.db)) await makeDueBaselines(service, dataset, clock());
  }
}

const deliver: Job = (service) => runDelivery(postOf(service));

const JOBS: Job[] = [
  runSchedule,
  deliver,
  makeBaselines,
  keepNamesIndexed,
  keepListsCurrent,
  runQueries,
  fadeElements,
  expireUploads,
];

/** Starts a job again when it fails, as it will while the database is away. */
export async function runJobs(service: Service): Promise<void> {
  const { stopping } = service;
  const keepRunning = async (job: Job): Promise<void> => {
    while (!stopping.aborted) {
      await job(service).catch(service.report);
      await setTimeout(RESTART_MS, undefined, { signal: stopping }).catch(() => {});
    }
  };
  await Promise.all(JOBS.map(keepRunning));
}
