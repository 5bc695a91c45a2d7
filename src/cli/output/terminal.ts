import { once } from "node:events";
import { appendFileSync, createWriteStream, writeFileSync } from "node:fs";
import { rm } from "node:fs/promises";
import { pipeline } from "node:stream/promises";
import { move } from "../../base/move.js";
import { messageOf, Problem } from "../../base/problem.js";

const QUIET_LOG_MS = 5000;
const REDRAW_MS = 100;

let lastShown = Date.now();
let showing = false;
let emit = (text: string): void => void process.stdout.write(text);

/** Redraws one line on a terminal. In a log, it writes a line every few seconds. */
export function showProgress(text: string): void {
  const { isTTY } = process.stderr;
  if (Date.now() - lastShown < (isTTY ? REDRAW_MS : QUIET_LOG_MS)) return;
  lastShown = Date.now();
  showing = isTTY;
  process.stderr.write(isTTY ? `\r${printable(text)}\x1b[K` : `${printable(text)}\n`);
}

function clearProgress(): void {
  if (showing) process.stderr.write("\r\x1b[K");
  showing = false;
}

/** Headings and file names must not steer the terminal. */
function printable(text: string): string {
  return text.replace(/[\x00-\x08\x0b-\x1f\x7f-\x9f]/g, "\ufffd");
}

/** A result, on standard output. */
export function print(text: string): void {
  clearProgress();
  emit(`${printable(text)}\n`);
}

export function printJson(value: unknown): void {
  clearProgress();
  emit(`${JSON.stringify(value, null, 2)}\n`);
}

/**
 * Sends results to a file from now on. One that cannot be written is refused at once, before the command has done
 * anything. What it held stays until there is a result, or the returned function says that there will be none.
 */
export function printTo(path: string, mode?: number): () => void {
  try {
    appendFileSync(path, "", { mode });
  } catch (error) {
    throw unwritable(path, error);
  }
  let flag = "w";
  emit = (text) => {
    writeFileSync(path, text, { flag });
    flag = "a";
  };
  return () => emit("");
}

/** A remark, on standard error. */
export function tell(text: string): void {
  clearProgress();
  process.stderr.write(`${printable(text)}\n`);
}

/** Writes to standard output, or to a file that appears only once it is whole. */
export async function writeOut(chunks: AsyncIterable<string | Uint8Array>, path?: string): Promise<void> {
  if (path === undefined) {
    for await (const chunk of chunks) {
      clearProgress();
      if (!process.stdout.write(chunk)) await once(process.stdout, "drain");
    }
    return;
  }
  const draft = `${path}.${process.pid}.part`;
  try {
    await pipeline(chunks, createWriteStream(draft, { flush: true }));
    await move(draft, path);
  } catch (error) {
    throw error instanceof Error && "syscall" in error ? unwritable(path, error) : error;
  } finally {
    await rm(draft, { force: true });
  }
}

function unwritable(path: string, error: unknown): Problem {
  return new Problem(`${path} cannot be written: ${plainCause(error)}.`);
}

/** A file system's message, without its code and path. */
export function plainCause(error: unknown): string {
  return messageOf(error).replace(/^\w+: |, \w+ '.*$/g, "");
}

export function megabytes(bytes: number): string {
  return `${(bytes / 1e6).toFixed(1)} MB`;
}

/** The first signal ends the following in good order. A second ends the process, which is safe too. */
export function untilInterrupted(): AbortSignal {
  const controller = new AbortController();
  for (const name of ["SIGINT", "SIGTERM"]) process.once(name, () => controller.abort());
  return controller.signal;
}
