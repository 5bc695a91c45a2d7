import { createHash } from "node:crypto";
import { closeSync, constants, fstatSync, ftruncateSync, mkdirSync, openSync, read, rmSync, writeSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { Problem } from "../base/problem.js";
import { temporaryFile } from "../base/spool.js";
import { digestOf, formatDigest } from "../rdf/digest.js";
import { tryLockFile } from "../store/directory-lock.js";
import type { Baseline } from "./documents.js";
import { bodyOf, type Feed } from "./feed.js";
import { cacheFolder } from "./folders.js";
import { noLines, readTriples, type Rows, withoutBlankNodes } from "./rows.js";

export interface DownloadOptions {
  /** The folder where a download waits until it has been applied. The default is in the user's cache. */
  downloads?: string;
  onBytes?: (bytes: number) => void;
}

interface Download {
  file: number;
  /** A private file has none. */
  path?: string;
}

const readAt = promisify(read);

/** Downloads a baseline, going on from wherever an earlier attempt stopped, and checks its SHA-256. */
export async function fetchBaseline(feed: Feed, baseline: Baseline, options: DownloadOptions = {}): Promise<Rows> {
  const { file, path } = openDownload(options.downloads ?? cacheFolder(), baseline.sha256);
  const name = `The baseline at sequence ${baseline.sequence}`;
  const close = (): void => {
    if (path) rmSync(path, { force: true });
    closeSync(file);
  };
  try {
    if (sizeOf(file) < baseline.bytes || !(await isIntact(file, baseline)))
      await download(feed, baseline, file, options);
  } catch (error) {
    if (sizeOf(file) === 0) close();
    else closeSync(file);
    throw error;
  }
  async function* added(): AsyncGenerator<string[]> {
    let digest = 0n;
    for await (const lines of readTriples({ name, bytes: bytesOf(file) })) {
      digest += digestOf(lines);
      yield withoutBlankNodes(lines);
    }
    if (formatDigest(digest) !== baseline.digest) throw new Problem(`${name} does not have the dataset's digest.`, 502);
  }
  return { removed: noLines, added, digest: baseline.digest, close };
}

async function download(feed: Feed, baseline: Baseline, file: number, { onBytes }: DownloadOptions): Promise<void> {
  const ask = (): RequestInit => {
    if (sizeOf(file) >= baseline.bytes) ftruncateSync(file);
    return { headers: { range: `bytes=${sizeOf(file)}-`, "if-range": `"${baseline.sha256}"` } };
  };
  /** False when the reply broke off but brought something, which therefore uses up no retry. */
  const receive = async (response: Response): Promise<boolean> => {
    const before = sizeOf(file);
    const start = Number(/^bytes (\d+)-/.exec(response.headers.get("content-range") ?? "")?.[1] ?? 0);
    if (start > before) throw new Error(`The baseline's bytes came from ${start} on, where ${before} was due.`);
    ftruncateSync(file, start);
    let size = start;
    try {
      for await (const chunk of bodyOf(response, "").bytes) {
        for (let done = 0; done < chunk.length;) done += writeSync(file, chunk, done, undefined, size + done);
        size += chunk.length;
        onBytes?.(size);
        if (size > baseline.bytes) break;
      }
    } catch (error) {
      if (size <= before) throw error;
      if (size < baseline.bytes) return false;
    }
    if (await isIntact(file, baseline)) return true;
    ftruncateSync(file);
    throw new Error(`The baseline at sequence ${baseline.sequence} does not have the SHA-256 that is listed for it.`);
  };
  while (!(await feed.request(`/baselines/${baseline.sequence}.nt.gz`, {}, receive, ask)));
}

/** A file that the next run finds again or, when another client has that or there is no such folder, a private one. */
function openDownload(folder: string, sha256: string): Download {
  try {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    const path = join(folder, `${sha256}.nt.gz`);
    // Windows cannot truncate a file that is open for appending.
    const file = openSync(path, constants.O_RDWR | constants.O_CREAT);
    if (tryLockFile(file)) return { file, path };
    closeSync(file);
  } catch {
    // A service account often has no home.
  }
  return { file: temporaryFile() };
}

function sizeOf(file: number): number {
  return fstatSync(file).size;
}

async function isIntact(file: number, { sha256 }: Baseline): Promise<boolean> {
  const hash = createHash("sha256");
  for await (const chunk of bytesOf(file)) hash.update(chunk);
  return hash.digest("hex") === sha256;
}

/** Unlike a stream, this leaves the file open when its reader stops early. */
async function* bytesOf(file: number): AsyncGenerator<Uint8Array> {
  for (let position = 0; ;) {
    const { buffer, bytesRead } = await readAt(file, Buffer.allocUnsafe(1 << 18), 0, 1 << 18, position);
    if (bytesRead === 0) return;
    position += bytesRead;
    yield buffer.subarray(0, bytesRead);
  }
}
