import { LRUCache } from "lru-cache";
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
import type { JsonBytes } from "./json-bytes.js";
import { Stencils } from "./stencils.js";

export const PROFILES = ["emm", "basic"] as const;
export type Profile = (typeof PROFILES)[number];

export interface Rendering {
  addresses: Addresses;
  profile?: Profile;
  /** A collapsed activity stands for several, so no one patch belongs to it. */
  collapsed?: boolean;
}

/** An activity in ActivityStreams 2.0. Members that are undefined do not reach the JSON. */
export function toActivityStreams(activity: Activity, rendering: Rendering): object {
  return layout(particularsOf(activity, rendering), rendering.addresses);
}

const stencilsByDataset = new LRUCache<string, Stencils<Particulars>>({ max: 100 });

/** The same for many, as JSON with commas between them. */
export function writeActivities(activities: Activity[], rendering: Rendering, out: JsonBytes): void {
  const { addresses } = rendering;
  let stencils = stencilsByDataset.get(addresses.dataset);
  if (!stencils) stencilsByDataset.set(addresses.dataset, (stencils = new Stencils((said) => layout(said, addresses))));
  activities.forEach((activity, index) => {
    if (index > 0) out.addText(",");
    stencils.write(particularsOf(activity, rendering), out);
  });
}

type Particulars = ReturnType<typeof particularsOf>;

// eslint-disable-next-line @typescript-eslint/explicit-function-return-type -- it would repeat every member
function particularsOf(activity: Activity, { profile, collapsed }: Rendering) {
  const { iri, facet, detail } = activity;
  const successors = namesSuccessors(facet.type) ? detail.successors?.map(toObject) : undefined;
  return {
    type: typeIn(profile, activity),
    sequence: activity.sequence,
    release: activity.release,
    published: timeOf(activity.published),
    summary: escapeMarkup(summarise(activity)),
    iri,
    iriInQuery: encodeURIComponent(iri),
    class: facet.classes[0],
    name: headingOf(detail.headings),
    nameMap: Object.keys(detail.headings).some(Boolean) ? languageMap(detail.headings) : undefined,
    classes: facet.classes.length > 1 ? facet.classes : undefined,
    formerClasses: facet.formerClasses.length > 0 ? facet.formerClasses : undefined,
    status: facet.status,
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
    content: inlinePatch(activity),
  };
}

/** It only places the particulars, so that stencils can be cut from it. */
function layout(said: Particulars, addresses: Addresses): object {
  const id = addresses.activity(said.sequence);
  return {
    id,
    type: said.type,
    sequence: said.sequence,
    release: said.release,
    published: said.published,
    endTime: said.published,
    summary: said.summary,
    object: {
      id: said.iri,
      type: said.class,
      name: said.name,
      nameMap: said.nameMap,
      classes: said.classes,
      formerClasses: said.formerClasses,
      status: said.status,
      updated: said.published,
      url: [{ type: "Link", href: addresses.entity("") + said.iriInQuery, mediaType: "application/json" }],
    },
    target: said.target,
    useInstead: said.useInstead,
    candidates: said.candidates,
    partial: said.partial,
    inferred: said.inferred,
    notice: said.notice,
    oldHeadings: said.oldHeadings,
    newHeadings: said.newHeadings,
    changes: said.changes,
    level: said.level,
    occurred: said.occurred,
    actor: said.actor,
    reason: said.reason,
    digest: said.digest,
    instrument: said.digest && { type: "Document", id: `${id}/patch`, mediaType: PATCH_TYPE, content: said.content },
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
