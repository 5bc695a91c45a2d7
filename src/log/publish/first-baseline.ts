import { PassThrough } from "node:stream";
import { once } from "node:events";
import type { Transaction } from "../../store/store.js";
import { compress, storeFile } from "../baselines/files.js";
import type { Appended } from "./append.js";
import type { Draft } from "./drafts.js";

const WAITING_BYTES = 1 << 22;

/** Appends a first release together with its baseline, which is compressed on another thread as the drafts go by. */
export async function withFirstBaseline(
  transaction: Transaction,
  drafts: AsyncIterable<Draft[]>,
  append: (drafts: AsyncIterable<Draft[]>) => Promise<Appended>,
): Promise<Appended> {
  const text = new PassThrough({ highWaterMark: WAITING_BYTES });
  const compressing = compress(text);
  // A failure surfaces where it is awaited.
  compressing.catch(() => {});

  async function* copied(): AsyncGenerator<Draft[]> {
    for await (const batch of drafts) {
      yield batch;
      const chunk = Buffer.concat(batch.map(({ change }) => change.text));
      if (!text.write(chunk)) await Promise.race([once(text, "drain"), compressing]);
    }
    text.end();
  }

  try {
    const appended = await append(copied());
    if (appended.release) await storeFile(transaction, appended.release, await compressing);
    return appended;
  } finally {
    text.destroy();
    await compressing.then(
      ({ parts }) => parts.close(),
      () => {},
    );
  }
}
