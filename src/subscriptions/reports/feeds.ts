/* A list's activities for feed readers. */
import { counted, someOf } from "../../base/wording.js";
import { toActivityStreams } from "../../formats/activitystreams/activity.js";
import { Addresses } from "../../formats/addresses.js";
import type { AtomEntry } from "../../formats/renderings/atom.js";
import { toAtomEntry } from "../../formats/renderings/atom-entry.js";
import type { List } from "../../store/schema/lists.js";
import type { ListActivity } from "./activities.js";

type Item = Omit<ListActivity, "cursor">;

export function readAddress(baseUrl: string, { readKey }: List): string {
  return `${baseUrl}/watchlists/${readKey}`;
}

export function titleOfList({ title }: List): string {
  return title ?? "Watch list";
}

export function toListActivity({ dataset, activity, records, wanted }: Item, baseUrl: string): object {
  const addresses = new Addresses(baseUrl, dataset);
  return { ...toActivityStreams(activity, { addresses }), records: records.length > 0 ? records : undefined, wanted };
}

export function toListEntry({ dataset, activity, records, wanted }: Item, baseUrl: string): AtomEntry {
  const entry = toAtomEntry(activity, { addresses: new Addresses(baseUrl, dataset) });
  const used = records.length > 0 ? `. Used in ${counted(records.length, "record")}: ${someOf(records, 20)}` : "";
  return { ...entry, summary: `${wanted ? `You asked for “${wanted}”. ` : ""}${entry.summary}${used}` };
}
