import { counted } from "../base/wording.js";
import { irisOf } from "../sources/records/wanted.js";
import { readEntries } from "../subscriptions/input/index.js";
import { nameOf } from "../subscriptions/matching/entries.js";
import { inputFile } from "./files.js";
import { tell } from "./output/terminal.js";

/** What a cataloger's file names: each entry's IRIs or, where it has none, its number or heading. */
export async function listedIn(path: string, column?: string): Promise<string[]> {
  const input = await readEntries(await inputFile(path), { column });
  input.requireEntries();
  if (input.skippedCount > 0) tell(`Left out ${counted(input.skippedCount, "entry", "entries")}. ${input.skipped[0]}`);
  const listed = [...input.entries].flatMap((entry) => {
    const iris = irisOf(entry);
    return iris.length > 0 ? iris : nameOf(entry);
  });
  return [...new Set(listed)].sort();
}
