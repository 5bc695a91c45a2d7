/* What the difference between two states of an entity means for a catalog. No I/O. */
import { headingOf, type Headings } from "../../authority/headings.js";
import { sameMembers } from "../../base/collections.js";
import type { State } from "../lists/states.js";
import { sameText } from "../matching/find-headings.js";
import type { Way } from "./destinations.js";

export type ChangeName =
  | "Renamed"
  | "Moved"
  | "Merged"
  | "Split"
  | "Partly merged"
  | "Partly split"
  | "Deprecated"
  | "Deleted"
  | "Restored"
  | "Out of date"
  | "Appeared"
  | "Created"
  | "Updated";

/** "safe" can be applied as it stands, and "review" needs a person. */
export type Action = "safe" | "review" | "none";

export interface NetChange {
  change: ChangeName;
  action: Action;
  oldHeading?: string;
  newHeading?: string;
  successors: { iri: string; heading?: string }[];
  note?: string;
}

/** As much of the earlier state as matters. */
export interface Before {
  headings: Headings;
  active: boolean;
  successors: string[];
}

export function beforeOf({ detail, facet, successors }: State): Before {
  return { headings: detail.headings, active: facet.status === "active", successors: successors.map(({ iri }) => iri) };
}

/** Nothing, if the heading and the standing are as they were. */
export function netChange(before: Before, after: State, way: Way): NetChange | undefined {
  const now = beforeOf(after);
  const renamed = renaming(before.headings, now.headings);
  const sameStanding = before.active === now.active && sameMembers(before.successors, now.successors);
  if (!sameStanding && (!now.active || now.successors.length > 0))
    return retirement(headingOf(before.headings), after, way);
  if (!sameStanding) {
    const [oldHeading, newHeading] = [headingOf(before.headings), headingOf(now.headings)];
    const note = "It is in use again. Check any records that were changed because of it.";
    return { change: "Restored", action: "review", oldHeading, newHeading, successors: [], note };
  }
  // What a retired heading is called concerns no catalog.
  return now.active ? renamed : undefined;
}

function renaming(before: Headings, after: Headings): NetChange | undefined {
  const same = (a: string, b: string | undefined): boolean => a.normalize() === b?.normalize();
  const changed = Object.entries(before).filter(([language, old], index) =>
    // A translation that comes or goes renames nothing, and neither does a new language tag.
    Object.hasOwn(after, language)
      ? !same(old, after[language])
      : index === 0 && !Object.values(after).some((text) => same(old, text)),
  );
  if (changed.length === 0) return undefined;
  const newOf = (language: string): string | undefined =>
    Object.hasOwn(after, language) ? after[language] : headingOf(after);
  const [[language, oldHeading], ...others] = changed as [[string, string], ...[string, string][]];
  const newHeading = newOf(language);
  const notes = [
    newHeading === undefined ? "It has no heading any more." : "",
    language === Object.keys(before)[0] ? "" : `The heading in “${language}” changed.`,
    ...others.map(([tag, old]) => `In “${tag}”, “${old}” is now “${newOf(tag)}”.`),
  ];
  const note = notes.filter(Boolean).join(" ") || undefined;
  return {
    change: "Renamed",
    action: newHeading === undefined ? "review" : "safe",
    oldHeading,
    newHeading,
    successors: [],
    note,
  };
}

export function retirement(oldHeading: string | undefined, after: State, way: Way): NetChange {
  const { ends, plain, steps, inferred } = way;
  const successors = ends.map(({ iri, heading }) => ({ iri, heading }));
  const review = { action: "review", oldHeading, successors } as const;
  if (after.facet.status === "active") {
    const change = after.facet.announced === "Merge" ? "Partly merged" : "Partly split";
    const note = "It stays in use. Some of its records belong under a successor.";
    return { ...review, change, newHeading: headingOf(after.detail.headings), note };
  }
  if (ends.length === 0) {
    const candidates = after.detail.candidates?.map(({ iri, name }) => (name ? `${name} (${iri})` : iri)).join("; ");
    const cause = steps.size > 0 ? "Its successors were retired too." : "It has no successor.";
    const note = candidates ? `${cause} The publisher suggests: ${candidates}.` : cause;
    return { ...review, change: after.facet.status === "deleted" ? "Deleted" : "Deprecated", note };
  }
  if (!plain) return { ...review, change: "Split", note: "Choose a successor for each record." };

  const [{ heading: newHeading, home }] = ends as [Way["ends"][number]];
  const change = steps.has("Merge") ? "Merged" : "Moved";
  if (!home) return { ...review, change, newHeading, note: "Its successor is in another vocabulary." };
  const note = inferred ? "The move was detected by comparing releases, and not stated by the publisher." : undefined;
  return { change, action: "safe", oldHeading, newHeading, successors, note };
}

/** The catalog has a text that is not the entity's heading. */
export function outdatedText(
  text: string,
  doubtful: boolean,
  after: State,
  inLanguage?: string,
): NetChange | undefined {
  const { headings } = after.detail;
  if (Object.values(headings).some((heading) => sameText(heading, text))) return undefined;
  const newHeading =
    inLanguage !== undefined && Object.hasOwn(headings, inLanguage) ? headings[inLanguage] : headingOf(headings);
  const both = { oldHeading: text, newHeading, successors: [] };
  if (!doubtful && newHeading !== undefined) return { ...both, change: "Renamed", action: "safe" };
  return {
    ...both,
    change: "Out of date",
    action: "review",
    note: "The catalog's text is not the heading, and is not known to have been.",
  };
}
