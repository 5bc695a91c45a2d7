import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { text } from "node:stream/consumers";

export const MAIN = join(import.meta.dirname, "../../dist/cli/main.js");

/** A test's embedded database lives too briefly to repay optimising its code. A benchmark sets nothing. */
const V8_OPTIONS = process.env.VITEST ? ["--liftoff-only"] : [];

type Env = Record<string, string>;

export function start(args: string[], env: Env = {}) {
  return spawn(process.execPath, [...V8_OPTIONS, MAIN, ...args], { env: { ...process.env, DATABASE_URL: "", ...env } });
}

/** Runs the built command to its end. */
export async function tracings(args: string[], env: Env = {}, input: string | Uint8Array = "") {
  const child = start(args, env);
  child.stdin.on("error", () => {}).end(input);
  const [stdout, stderr, [code]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, "close")]);
  return { code, stdout, stderr };
}

/** Starts `tracings serve` on a free port. */
export async function serve(env: Env, args: string[] = []) {
  const child = start(["serve", "--port", "0", ...args], env);
  const [closed, stderr] = [once(child, "close"), text(child.stderr)];
  const [line] = await Promise.race([
    once(child.stdout, "data"),
    closed.then(async () => Promise.reject(await stderr)),
  ]);
  return {
    url: /http:\/\/[^/]+/.exec(String(line))![0],
    pid: child.pid!,
    /** All of it, once it has stopped. */
    log: stderr,
    exitCode: () => child.exitCode,
    async stop(signal: NodeJS.Signals = "SIGTERM") {
      child.kill(signal);
      await closed;
    },
  };
}
