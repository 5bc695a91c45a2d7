import { spawn } from "node:child_process";
import { once } from "node:events";
import { vi } from "vitest";

export interface Place {
  cwd: string;
  env: NodeJS.ProcessEnv;
}

/** Starts a line of shell in a process group of its own, as a terminal does. */
export function type(line: string, place: Place) {
  const child = spawn("bash", ["-e", "-o", "pipefail", "-c", line], {
    ...place,
    detached: true,
    stdio: ["ignore", "pipe", "pipe"],
  });
  const closed = once(child, "close");
  let output = "";
  for (const stream of [child.stdout, child.stderr]) stream.setEncoding("utf8").on("data", (text) => (output += text));
  const hasEnded = () => child.exitCode !== null || child.signalCode !== null;
  const failure = () => new Error(`${line}\nended with ${child.exitCode ?? child.signalCode}:\n${output}`);
  return {
    /** What it printed, once it has ended well. */
    async ended() {
      if ((await closed)[0] !== 0) throw failure();
      return output;
    },
    /** For a command that goes on until it is stopped. */
    async printed(pattern: RegExp) {
      await vi.waitUntil(() => hasEnded() || pattern.test(output), 120_000).catch(() => Promise.reject(failure()));
      if (hasEnded()) throw failure();
      return pattern.exec(output)![0];
    },
    async stop() {
      if (!hasEnded()) process.kill(-child.pid!, "SIGINT");
      await closed;
    },
  };
}

export const LOCAL_ADDRESS = /http:\/\/127\.0\.0\.1:\d+/;
