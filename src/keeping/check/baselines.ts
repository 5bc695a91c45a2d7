import { createHash } from "node:crypto";
import { pipeline } from "node:stream/promises";
import { createGunzip } from "node:zlib";
import { countLines, wholeLines } from "../../base/lines.js";
import { messageOf } from "../../base/problem.js";
import { type BaselineFile, listFiles, readFile } from "../../log/baselines/files.js";
import type { View } from "../../log/datasets.js";
import { readReleases } from "../../log/read/releases.js";
import { digestOfText } from "../../rdf/digest.js";
import { differences, type Fault, type Finding } from "./finding.js";

/** Reads each file through. Its digest ties it to the log, which was replayed to the same value. */
export async function* checkBaselines(view: View): AsyncGenerator<Finding> {
  const files = (await listFiles(view)).filter(({ sequence }) => sequence <= view.dataset.head);
  if (view.dataset.head > 0 && files[0]?.release !== 1) yield { where: "release 1", what: "Its baseline is missing." };
  for (const [done, file] of files.entries()) {
    yield { step: "the baselines", done, total: files.length };
    yield* await checkFile(view, file);
  }
}

async function checkFile(view: View, file: BaselineFile): Promise<Fault[]> {
  const where = `baseline ${file.sequence}`;
  const [release] = await readReleases(view, file.release - 1, 1);
  if (release?.last !== file.sequence) return [{ where, what: `Release ${file.release} does not end there.` }];
  const hash = createHash("sha256");
  const found = { triples: 0, digest: 0n };
  async function* hashed(): AsyncGenerator<Uint8Array> {
    for await (const part of readFile(view, file, 0, file.bytes)) {
      hash.update(part);
      yield part;
    }
  }
  try {
    await pipeline(hashed, createGunzip({ chunkSize: 1 << 20 }), async (text: AsyncIterable<Buffer>) => {
      for await (const lines of wholeLines(text)) {
        found.triples += countLines(lines);
        found.digest += digestOfText(lines);
      }
    });
  } catch (error) {
    // A failed query has a cause, and says nothing of the file.
    if ((error as Error).cause) throw error;
    return [{ where, what: `Its file cannot be read: ${messageOf(error).replace(/\.?$/, ".")}` }];
  }
  const faults = differences(where, found, { triples: release.triples, digest: release.digest });
  if (hash.digest("hex") !== file.sha256) faults.push({ where, what: "Its file does not have its SHA-256." });
  return faults;
}
