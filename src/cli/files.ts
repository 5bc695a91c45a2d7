import { createReadStream } from "node:fs";
import { access, constants, stat } from "node:fs/promises";
import { limits } from "../base/limits.js";
import { Problem } from "../base/problem.js";
import { type Source, wholeText } from "../rdf/read/source.js";
import { megabytes, plainCause, showProgress } from "./output/terminal.js";

let standardInputTaken = false;

/** A file, or standard input for "-", that shows its progress as it is read. */
export async function inputFile(path: string): Promise<Source> {
  const name = path === "-" ? "standard input" : path;
  if (path === "-" && standardInputTaken) throw new Problem("Name standard input only once.");
  standardInputTaken ||= path === "-";
  const size = path === "-" ? 0 : await readableSize(path);
  async function* bytes(): AsyncGenerator<Uint8Array> {
    let done = 0;
    for await (const chunk of path === "-" ? process.stdin : createReadStream(path, { highWaterMark: 1 << 16 })) {
      done += (chunk as Buffer).length;
      showProgress(
        `Reading ${name}: ${size > 0 ? `${Math.floor((100 * done) / size)}% of ${megabytes(size)}` : megabytes(done)}`,
      );
      yield chunk as Buffer;
    }
  }
  return { name, bytes: bytes() };
}

async function readableSize(path: string): Promise<number> {
  try {
    await access(path, constants.R_OK);
    const stats = await stat(path);
    if (stats.isDirectory()) throw new Error("it is a directory");
    return stats.size;
  } catch (error) {
    throw new Problem(`${path} cannot be read: ${plainCause(error)}.`);
  }
}

/** The files of `--context URL=FILE`, each named by its URL. */
export function contextFiles(pairs: string[] = []): Promise<Source[]> {
  return Promise.all(
    pairs.map(async (pair) => {
      const [, url, path] = /^(.+)=(.+)$/s.exec(pair) ?? [];
      if (!url || !path) throw new Problem(`--context: write “${pair}” as URL=FILE.`);
      return { ...(await inputFile(path)), name: url };
    }),
  );
}

/** Their texts, by URL. */
export async function contextTexts(pairs?: string[]): Promise<Map<string, string>> {
  const texts = new Map<string, string>();
  for (const file of await contextFiles(pairs)) texts.set(file.name, await wholeText(file, limits.contextBytes));
  return texts;
}
