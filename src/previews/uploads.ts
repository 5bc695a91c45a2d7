import { randomUUID } from "node:crypto";
import { and, eq, gt, lte } from "drizzle-orm";
import { HOUR } from "../base/duration.js";
import { limits } from "../base/limits.js";
import { inParts } from "../base/parts.js";
import { Problem } from "../base/problem.js";
import { figure } from "../base/wording.js";
import type { Log } from "../log/datasets.js";
import { type UploadedFile, uploadParts, uploads, type WaitingUpload } from "../store/schema/previews.js";
import type { Database } from "../store/store.js";

/* Uploads wait in the database, so that any server can preview and publish them. */

const SWEEP_MS = 600_000;

export interface ArrivingFile extends Omit<UploadedFile, "bytes"> {
  bytes: AsyncIterable<Uint8Array>;
}

/** Oldest first. */
export function listUploads({ store, clock }: Log, name: string, db = store.db): Promise<WaitingUpload[]> {
  return db
    .select()
    .from(uploads)
    .where(and(eq(uploads.dataset, name), gt(uploads.expires, clock())))
    .orderBy(uploads.expires);
}

export async function readUpload(log: Log, name: string, id: string): Promise<WaitingUpload> {
  const upload = (await listUploads(log, name)).find((each) => each.id === id);
  if (upload) return upload;
  throw gone();
}

function gone(): Problem {
  return new Problem(
    `This upload waits no longer: it was published or discarded, or its ${limits.uploadHours} hours are over.`,
    404,
  );
}

/** Takes one of the dataset's places for uploads. */
export function openUpload(log: Log, name: string): Promise<WaitingUpload> {
  return log.store.locked(`uploads ${name}`, async ({ db }) => {
    if ((await listUploads(log, name, db)).length >= limits.waitingUploads)
      throw new Problem(`${limits.waitingUploads} uploads are waiting already. Publish or discard one first.`, 409);
    const expires = new Date(log.clock().getTime() + limits.uploadHours * HOUR);
    const [upload] = await db.insert(uploads).values({ id: randomUUID(), dataset: name, expires }).returning();
    return upload!;
  });
}

/** Stores a file after the `earlier` ones. */
export async function addFile(
  log: Log,
  upload: WaitingUpload,
  earlier: UploadedFile[],
  { bytes, ...file }: ArrivingFile,
): Promise<UploadedFile> {
  if (earlier.length >= limits.dumpParts)
    throw new Problem(`An upload is limited to ${figure(limits.dumpParts)} files.`, 413);
  const room = earlier.reduce<number>((left, { bytes }) => left - bytes, limits.uploadBytes);
  let [total, number] = [0, 0];
  for await (const data of inParts(bytes)) {
    if ((total += data.length) > room) throw tooLarge();
    const part = { upload: upload.id, file: earlier.length, number: number++, data };
    await whileWaiting(log, upload, log.store.db.insert(uploadParts).values(part));
  }
  return { ...file, bytes: total };
}

export function tooLarge(): Problem {
  return new Problem(
    `An upload is limited to ${figure(limits.uploadBytes)} bytes. Gzip it, or use \`tracings publish\`, which takes far more.`,
    413,
  );
}

/** A write fails if someone has discarded the upload meanwhile, and should say so. */
export async function whileWaiting(log: Log, { dataset, id }: WaitingUpload, write: Promise<unknown>): Promise<void> {
  try {
    await write;
  } catch (error) {
    await readUpload(log, dataset, id);
    throw error;
  }
}

export async function* bytesOf(db: Database, { id, order }: WaitingUpload, file: number): AsyncGenerator<Uint8Array> {
  for (let [number, left] = [0, order!.files[file]!.bytes]; left > 0; number++) {
    const [part] = await db
      .select({ data: uploadParts.data })
      .from(uploadParts)
      .where(and(eq(uploadParts.upload, id), eq(uploadParts.file, file), eq(uploadParts.number, number)));
    if (!part) throw gone();
    left -= part.data.length;
    yield part.data;
  }
}

export async function discardUpload({ store }: Log, { id }: WaitingUpload): Promise<void> {
  await store.db.delete(uploads).where(eq(uploads.id, id));
}

export async function expireUploads({ store, clock, stopping }: Log & { stopping: AbortSignal }): Promise<void> {
  for await (const _ of store.signals.watch([], stopping, SWEEP_MS))
    await store.db.delete(uploads).where(lte(uploads.expires, clock()));
}
