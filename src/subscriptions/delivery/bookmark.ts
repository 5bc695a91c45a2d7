import { Problem } from "../../base/problem.js";
import type { View } from "../../log/datasets.js";
import { type Activity, patchId, readActivity } from "../../log/read/activities.js";
import { type Bound, sequenceOf } from "../lists/cursor.js";

/** A point in one log. Sequences are used again after an older backup is restored, so a part of the patch id goes with it. */
export interface Place {
  sequence: number;
  mark: string;
}

/** How far a subscriber has come in each dataset, as in `names:4711:9f86d081,subjects:0:0`. */
export type Bookmark = string;

const BEGINNING: Place = { sequence: 0, mark: "0" };

export function placeOf({ sequence, patch }: Pick<Activity, "sequence" | "patch">): Place {
  return { sequence, mark: patch.id.slice("urn:uuid:".length).slice(0, 8) };
}

async function placeAt(view: View, sequence: number): Promise<Place> {
  const { head, patchSeed } = view.dataset;
  if (sequence === 0) return BEGINNING;
  if (sequence === head) return placeOf({ sequence, patch: { id: patchId(patchSeed!, head) } });
  return placeOf(await readActivity(view, sequence));
}

export async function isInLog(view: View, { sequence, mark }: Place): Promise<boolean> {
  return sequence <= view.dataset.head && (await placeAt(view, sequence)).mark === mark;
}

export function toBookmark(places: Iterable<[name: string, place: Place]>): Bookmark {
  return Array.from(places, ([name, { sequence, mark }]) => `${name}:${sequence}:${mark}`).join();
}

export function placesOf(bookmark: Bookmark): Map<string, Place> {
  const parts = bookmark === "" ? [] : bookmark.split(",");
  return new Map(
    parts.map((part) => {
      const [, name, sequence, mark] = /^([^:]+):(\d{1,15}):([\da-f]+)$/.exec(part) ?? [];
      if (!name) throw new Problem(`“${bookmark}” is not the id of an event. To start after a sequence, use since.`);
      return [name, { sequence: Number(sequence), mark: mark! }];
    }),
  );
}

/** At the head, for a dataset that `bound` does not name. */
export async function bookmarkAt(views: View[], bound?: Bound): Promise<Bookmark> {
  const places = new Map<string, Place>();
  for (const view of views)
    places.set(view.dataset.name, await placeAt(view, (await sequenceOf(bound, view)) ?? view.dataset.head));
  return toBookmark(places);
}

/** Refuses a bookmark that was not made from these logs, since going on from it would skip changes unnoticed. */
export async function checkBookmark(views: View[], bookmark: Bookmark): Promise<void> {
  const places = placesOf(bookmark);
  const known = views.filter(({ dataset }) => places.has(dataset.name));
  if (known.length === 0) throw new Problem(`The event “${bookmark}” belongs to another dataset.`, 409);
  for (const view of known) {
    const place = places.get(view.dataset.name)!;
    if (await isInLog(view, place)) continue;
    throw new Problem(
      `The event at sequence ${place.sequence} is not in the log of “${view.dataset.name}”, which has been restored from a backup or replaced. Read the dataset anew.`,
      409,
    );
  }
}
