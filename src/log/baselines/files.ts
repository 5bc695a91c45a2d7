import { createHash } from "node:crypto";
import { pipeline } from "node:stream/promises";
import { createGzip } from "node:zlib";
import { and, eq, gt } from "drizzle-orm";
import { inParts, PART_BYTES } from "../../base/parts.js";
import { Problem } from "../../base/problem.js";
import { Spool } from "../../base/spool.js";
import { baselineParts, baselines, type Dataset, type Release } from "../../store/schema/log.js";
import type { Store, Transaction } from "../../store/store.js";
import type { View } from "../datasets.js";
import { linesAt } from "../read/states.js";

export type BaselineFile = typeof baselines.$inferSelect;

export function listFiles({ db, dataset }: View): Promise<BaselineFile[]> {
  return db.select().from(baselines).where(eq(baselines.datasetId, dataset.id)).orderBy(baselines.sequence);
}

export async function findFile(view: View, sequence: number): Promise<BaselineFile> {
  const file = (await listFiles(view)).find((each) => each.sequence === sequence);
  if (!file) throw new Problem(`There is no baseline of “${view.dataset.name}” at sequence ${sequence}.`, 404);
  return file;
}

/** A baseline's file before it is stored. */
export interface Compressed {
  parts: Spool<Buffer>;
  sha256: string;
}

export async function compress(text: AsyncIterable<string | Buffer>): Promise<Compressed> {
  const [parts, hash] = [new Spool<Buffer>(), createHash("sha256")];
  try {
    await pipeline(text, createGzip({ level: 2, chunkSize: PART_BYTES }), async (chunks: AsyncIterable<Buffer>) => {
      for await (const data of inParts(chunks)) {
        hash.update(data);
        parts.add([data]);
      }
    });
    return { parts, sha256: hash.digest("hex") };
  } catch (error) {
    parts.close();
    throw error;
  }
}

/** The file lives in the database, so that any server can send it. */
export async function storeFile(
  { db }: Transaction,
  release: Release,
  { parts, sha256 }: Compressed,
  requested = false,
): Promise<void> {
  const key = { datasetId: release.datasetId, sequence: release.last };
  let bytes = 0;
  for await (const batch of parts.batches()) {
    for (const data of batch) await db.insert(baselineParts).values({ ...key, end: (bytes += data.length), data });
  }
  await db.insert(baselines).values({ ...key, release: release.number, sha256, bytes, requested });
}

/** Makes the file for the end of a release, unless it is there. */
export function ensureFile(store: Store, dataset: Dataset, release: Release, requested = false): Promise<void> {
  return store.locked(`baselines ${dataset.name}`, async ({ db, atomically }) => {
    const thisFile = and(eq(baselines.datasetId, dataset.id), eq(baselines.sequence, release.last));
    const [existing] = await db.select().from(baselines).where(thisFile);
    if (existing && requested) await db.update(baselines).set({ requested }).where(thisFile);
    if (existing) return;
    const file = await compress(textAt({ db, dataset }, release.last));
    await atomically((transaction) => storeFile(transaction, release, file, requested)).finally(() =>
      file.parts.close(),
    );
  });
}

async function* textAt(view: View, sequence: number): AsyncGenerator<string> {
  for await (const lines of linesAt(view, sequence)) if (lines.length > 0) yield `${lines.join("\n")}\n`;
}

/** The bytes from `start` up to, and without, `end`. */
export async function* readFile(
  { db }: View,
  file: BaselineFile,
  start: number,
  end: number,
): AsyncGenerator<Uint8Array> {
  for (let position = start; position < end;) {
    const [part] = await db
      .select()
      .from(baselineParts)
      .where(
        and(
          eq(baselineParts.datasetId, file.datasetId),
          eq(baselineParts.sequence, file.sequence),
          gt(baselineParts.end, position),
        ),
      )
      .orderBy(baselineParts.end)
      .limit(1);
    if (!part) throw new Error(`The baseline at sequence ${file.sequence} lacks its bytes from ${position}.`);
    const offset = part.end - part.data.length;
    yield part.data.subarray(position - offset, end - offset);
    position = part.end;
  }
}
