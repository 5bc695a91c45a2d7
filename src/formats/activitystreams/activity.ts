import type { Reference } from "../../authority/detail.js";
import { headingOf, type Headings } from "../../authority/headings.js";
import { namesSuccessors } from "../../authority/standing.js";
import { limits } from "../../base/limits.js";
import type { Activity } from "../../log/read/activities.js";
import { formatDigest } from "../../rdf/digest.js";
import { PATCH_TYPE, writePatch } from "../../rdf/patch.js";
import type { Addresses } from "../addresses.js";
import { summarise } from "../summary.js";
import { escapeMarkup } from "../syntax/markup.js";

export const PROFILES = ["emm", "basic"] as const;
export type Profile = (typeof PROFILES)[number];

export interface Rendering {
  addresses: Addresses;
  profile?: Profile;
  /** A collapsed activity stands for several, so no one patch belongs to it. */
  collapsed?: boolean;
}

/** An activity in ActivityStreams 2.0. Members that are undefined do not reach the JSON. */
export function toActivityStreams(activity: Activity, { addresses, profile, collapsed }: Rendering): object {
  const { sequence, iri, facet, detail } = activity;
  const [id, published] = [addresses.activity(sequence), timeOf(activity.published)];
  const successors = namesSuccessors(facet.type) ? detail.successors?.map(toObject) : undefined;
  return {
    id,
    type: typeIn(profile, activity),
    sequence,
    release: activity.release,
    published,
    endTime: published,
    summary: escapeMarkup(summarise(activity)),
    object: {
      id: iri,
      type: facet.classes[0],
      name: headingOf(detail.headings),
      nameMap: Object.keys(detail.headings).some(Boolean) ? languageMap(detail.headings) : undefined,
      classes: facet.classes.length > 1 ? facet.classes : undefined,
      formerClasses: facet.formerClasses.length > 0 ? facet.formerClasses : undefined,
      status: facet.status,
      updated: published,
      url: [{ type: "Link", href: addresses.entity(iri), mediaType: "application/json" }],
    },
    target: profile ? undefined : facet.type === "Split" ? successors : successors?.[0],
    useInstead: profile ? successors : undefined,
    candidates: detail.candidates?.map(toObject),
    partial: (successors && facet.status === "active") || undefined,
    inferred: detail.inferred,
    notice: detail.notice,
    oldHeadings: detail.oldHeadings && languageMap(detail.oldHeadings),
    newHeadings: detail.oldHeadings && languageMap(detail.headings),
    changes: detail.changes?.length ? detail.changes : undefined,
    level: detail.level ?? "instance",
    occurred: detail.occurred,
    actor: detail.actor ? { type: "Object", name: detail.actor } : undefined,
    reason: detail.reason,
    digest: collapsed ? undefined : formatDigest(activity.digest),
    instrument: collapsed
      ? undefined
      : { type: "Document", id: `${id}/patch`, mediaType: PATCH_TYPE, content: inlinePatch(activity) },
  };
}

let last = { time: NaN, text: "" };

/** Writing a time is slow, and a release's activities share theirs. */
function timeOf(date: Date): string {
  if (date.getTime() !== last.time) last = { time: date.getTime(), text: date.toISOString() };
  return last.text;
}

export function toObject(reference: Reference): object {
  return { id: reference.iri, type: reference.class, name: reference.name };
}

export function typeIn(profile: Profile | undefined, { facet, release, previous }: Activity): string {
  if (!profile) return facet.type;
  if (facet.type === "Create") return profile === "emm" && release === 1 ? "Add" : "Create";
  if (facet.status === "deleted") return "Delete";
  if (facet.type === "Update" || facet.status === "active") return "Update";
  return profile === "emm" ? "Deprecate" : previous === null ? "Create" : "Update";
}

/** ActivityStreams writes "und" for an unknown language. */
function languageMap(headings: Headings): Headings {
  if (headings[""] === undefined) return headings;
  const { "": und, ...tagged } = headings;
  return { ...tagged, und };
}

function inlinePatch({ patch, delta }: Activity): string | undefined {
  const text = delta && writePatch(patch, delta);
  return text && text.length <= limits.inlinePatchLength ? text : undefined;
}
