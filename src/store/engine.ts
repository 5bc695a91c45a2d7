import fs from "node:fs";
import { PGlite, type QueryOptions, type Results, type Transaction } from "@electric-sql/pglite";
import { messageOf } from "../base/problem.js";
import { Outage } from "./outages.js";

/** A start takes the only thread for a while, so one that failed is not repeated at once. */
const PAUSE_MS = 1000;
const CHECKPOINT_LOOK_MS = 30_000;
const CHECKPOINT_AFTER_BYTES = 64_000_000;
/** How PGlite leaves its main loop after an ordinary error in a statement. */
const STATEMENT_FAILED = 100;

/** The parts of PGlite's runtime that we mend. Its version is pinned. */
interface Runtime {
  FS: { streams: (object | null)[]; close(stream: object): void };
  NODEFS: { stream_ops: { fsync?(stream: { nfd?: number }): number } };
  _PostgresMainLoopOnce(): void;
  _PostgresSendReadyForQueryIfNecessary(): void;
  stackRestore(pointer: number): void;
}

/** PGlite, with what PostgreSQL's other processes would do for it: checkpoints, and a new start after a crash. */
export class Engine {
  private restarting?: Promise<Run>;
  private restartAfter = 0;
  // Without checkpoints, the write-ahead log grows until the process ends, and a recovery replays all of it.
  private readonly timer = setInterval(() => this.checkpoint().catch(() => {}), CHECKPOINT_LOOK_MS).unref();

  private constructor(
    private readonly folder: string,
    private run: Run,
  ) {}

  static async start(folder: string): Promise<Engine> {
    return new Engine(folder, await new Run(folder).started());
  }

  async query<T>(text: string, values?: unknown[], options?: QueryOptions): Promise<Results<T>> {
    return (await this.client()).query(text, values, options);
  }

  async transaction<T>(work: (transaction: Transaction) => Promise<T>): Promise<T> {
    return (await this.client()).transaction(work);
  }

  async close(): Promise<void> {
    clearInterval(this.timer);
    await this.restarting?.catch(() => {});
    if (!this.run.crash) await this.run.client.close();
  }

  async checkpoint(): Promise<void> {
    const { rows } = await this.query(
      `select from pg_control_checkpoint() where pg_current_wal_lsn() - redo_lsn > ${CHECKPOINT_AFTER_BYTES}`,
    );
    if (rows.length > 0) await this.query("checkpoint");
  }

  private async client(): Promise<PGlite> {
    if (!this.run.crash) return this.run.client;
    if (performance.now() < this.restartAfter) throw this.run.crash;
    this.restarting ??= new Run(this.folder).started().then(
      (run) => (this.run = run),
      (error: Outage) => {
        this.restartAfter = performance.now() + PAUSE_MS;
        throw (this.run.crash = error);
      },
    );
    return (await this.restarting.finally(() => (this.restarting = undefined))).client;
  }
}

/** PGlite from its start to its close, or to a crash such as a full disk causes. */
class Run {
  readonly client: PGlite;
  crash?: Outage;
  private lastWords?: string;

  constructor(folder: string) {
    this.client = new PGlite(folder, {
      startParams: [...PGlite.defaultStartParams.filter((param) => param !== "-F"), "-c", "wal_sync_method=fsync"],
      onStderr: (line) => {
        this.lastWords ??= /\] (?:PANIC|FATAL): +(.*)/.exec(line)?.[1];
        return false;
      },
      // The one hook that runs before a recovery does.
      extensions: {
        flushing: {
          name: "flushing",
          setup: async (_, options) => ({
            emscriptenOpts: { ...options, preRun: [...options.preRun, flushOnFsync] },
          }),
        },
      },
    });
  }

  async started(): Promise<this> {
    await this.client.waitReady.catch((error: unknown) => Promise.reject(this.end(error)));
    const runtime = this.client.Module as unknown as Runtime;
    const step = runtime._PostgresMainLoopOnce;
    runtime._PostgresMainLoopOnce = () => {
      try {
        step();
      } catch (error) {
        throw (error as { status?: number }).status === STATEMENT_FAILED ? error : this.end(error);
      }
    };
    return this;
  }

  /** By itself, PGlite swallows a crash and goes on with what is left in its memory, or spins for ever. */
  private end(error: unknown): Outage {
    const crash = (this.crash = new Outage(this.lastWords ?? messageOf(error)));
    const runtime = this.client.Module as unknown as Runtime | undefined;
    if (!runtime) return crash;
    const refuse = (): never => {
      throw crash;
    };
    runtime._PostgresMainLoopOnce = runtime._PostgresSendReadyForQueryIfNecessary = runtime.stackRestore = refuse;
    for (const stream of runtime.FS.streams) if (stream) runtime.FS.close(stream);
    return crash;
  }
}

/** PGlite never reaches the disk by itself: it starts with fsync off, and its file system has no such call. */
function flushOnFsync({ NODEFS }: Runtime): void {
  NODEFS.stream_ops.fsync = ({ nfd }) => {
    if (nfd !== undefined) flush(nfd);
    return 0;
  };
}

export function flush(file: number): void {
  // Windows cannot flush a directory.
  if (process.platform !== "win32" || !fs.fstatSync(file).isDirectory()) fs.fsyncSync(file);
}
