import { existsSync } from "node:fs";
import { join } from "node:path";

/** Public test data lies beside the checkout. Tests that read it skip where it is absent. */
export const sharedFolder = join(import.meta.dirname, "../../../shared");
export const hasSharedData = existsSync(join(sharedFolder, "data"));

/** Some suites take minutes over their largest inputs, which `FULL_SIZE=1` adds. */
export const isFullSize = !!process.env.FULL_SIZE;

export function sharedData(...path: string[]): string {
  return join(sharedFolder, "data", ...path);
}
