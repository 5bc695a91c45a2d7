import type { ChildProcessWithoutNullStreams } from "node:child_process";
import { once } from "node:events";
import { start } from "../support/command.js";
import type { Ledger } from "./ledger.js";

type Env = Record<string, string>;

/** One run of the command, which is not meant to end by itself. */
export class Process {
  readonly child: ChildProcessWithoutNullStreams;
  hasEnded = false;
  lastWords = "";
  private readonly closed: Promise<unknown[]>;
  private isStopped = false;

  constructor(args: string[], env: Env, onDeath: (lastWords: string) => void) {
    this.child = start(args, env);
    this.child.stdin.on("error", () => {});
    this.child.stdout.resume();
    this.child.stderr.on("data", (chunk) => (this.lastWords = (this.lastWords + chunk).slice(-1500)));
    this.closed = once(this.child, "close").finally(() => {
      this.hasEnded = true;
      if (!this.isStopped) onDeath(this.lastWords);
    });
  }

  /** Gives the exit code. */
  async stop(signal: NodeJS.Signals) {
    this.isStopped = true;
    this.child.kill(signal);
    return (await this.closed)[0];
  }
}

/** A place for one server, through all its deaths. */
export class Server {
  /** While it listens. */
  url?: string;
  current?: Process;
  private spare: Process;

  constructor(
    private readonly args: string[],
    private readonly env: Env,
    private readonly ledger: Ledger,
  ) {
    this.spare = this.prepare();
  }

  start() {
    const current = (this.current = this.spare);
    current.child.stdin.end();
    current.child.stdout.once("data", (line) => {
      if (this.current === current) this.url = /http:\/\/[^/]+/.exec(String(line))![0];
    });
    this.spare = this.prepare();
  }

  async stop(signal: NodeJS.Signals) {
    const { current } = this;
    this.url = this.current = undefined;
    return current?.stop(signal);
  }

  async remove() {
    await Promise.all([this.stop("SIGKILL"), this.spare.stop("SIGKILL")]);
  }

  private prepare() {
    const env = { ...this.env, NODE_OPTIONS: `--import ${new URL("preload.mjs", import.meta.url)}` };
    return new Process(["serve", "--port", "0", ...this.args], env, (lastWords) =>
      this.ledger.violate("survival", `A server ended by itself: ${lastWords}`),
    );
  }
}
