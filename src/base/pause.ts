import { setTimeout } from "node:timers/promises";

/** Waits so long, or until the signal. */
export function pause(milliseconds: number, signal?: AbortSignal): Promise<void> {
  return setTimeout(milliseconds, undefined, { signal }).catch(() => {});
}
