/* A read needs several turns of the event loop, and would wait for a slice of any long job in each of them. */
import { setImmediate, setTimeout } from "node:timers/promises";

const SLICE_MS = 5;
/** A read that takes longer is a long job itself, and perhaps the one that would pause. */
const SHORT_READ_MS = 50;

const reads = { underWay: 0, lastStart: 0 };
let sliceStart = 0;

/** Long jobs of this process pause for it. */
export async function goingFirst<T>(read: () => Promise<T>): Promise<T> {
  reads.underWay++;
  reads.lastStart = performance.now();
  try {
    return await read();
  } finally {
    reads.underWay--;
  }
}

/** For a long job to call between its steps. It keeps half of the time, however many readers there are. */
export async function giveWay(): Promise<void> {
  if (performance.now() - sliceStart < SLICE_MS) return;
  await setImmediate();
  const end = Math.min(performance.now() + SLICE_MS, reads.lastStart + SHORT_READ_MS);
  while (reads.underWay > 0 && performance.now() < end) await setTimeout(1);
  sliceStart = performance.now();
}
