import { ACTIVITY_STREAMS } from "../../formats/activitystreams/context.js";
import { excerpt } from "../../rdf/read/failure.js";
import { isAbsoluteIri } from "../../rdf/terms.js";
import { type Document, type Inspection, isRealDate, isWebAddress, sameAddress } from "./inspection.js";

/* The rules that one document of an EMM feed can be held to by itself. */

export type Json = Record<string, unknown>;

export interface FeedDocument extends Document {
  json: Json;
  inspection: Inspection;
}

export interface Entry {
  links: Record<"first" | "last", string | undefined>;
  downloads: string[];
}

export interface Page {
  links: Record<"partOf" | "prev" | "next", string | undefined>;
  /** Each has a key that tells it from the others. */
  items: { key: string; place: string; time?: number }[];
}

const EMM_CONTEXT = "https://emm-spec.org/1.0/context.json";
const EMM_TYPES = ["Create", "Add", "Update", "Deprecate", "Delete", "Remove"];
/** The other activity types of ActivityStreams that can tell of a change. */
const CORE_TYPES = ["Move", "Announce", "Undo", "Activity"];
const DATE_TIME = /^\d{4}-\d\d-\d\dT\d\d:\d\d(:\d\d(\.\d+)?)?(Z|[+-]\d\d:\d\d)$/;

export function isObject(value: unknown): value is Json {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

export function at({ name }: Document, pointer: string): string {
  return `${name}, at /${pointer}`;
}

export function shown(value: unknown): string {
  if (value === undefined) return "missing";
  if (typeof value === "object" && value !== null) return Array.isArray(value) ? "an array" : "an object";
  return excerpt(JSON.stringify(value));
}

export function idOf(link: unknown): unknown {
  return isObject(link) ? link.id : link;
}

function contextsOf({ json }: FeedDocument): unknown[] {
  // ActivityStreams allows its context's address with http, and with a final hash.
  const plain = (each: unknown): unknown =>
    typeof each === "string" ? each.replace(/^http:/, "https:").replace(/#$/, "") : each;
  return [json["@context"] ?? []].flat().map(plain);
}

function checkCommon(document: FeedDocument, needsOwnContext: boolean): void {
  const { json, inspection, mediaType } = document;
  const [contexts, place] = [contextsOf(document), at(document, "@context")];
  const start = contexts.findIndex((each) => each === ACTIVITY_STREAMS || each === EMM_CONTEXT);
  if (!contexts.includes(ACTIVITY_STREAMS)) inspection.find("emm-context", place, `It lacks ${ACTIVITY_STREAMS}.`);
  else if (contexts.slice(start).some((each) => each !== ACTIVITY_STREAMS && each !== EMM_CONTEXT))
    inspection.find("emm-context", place, "An extension's context follows a standard one.");
  if (!contexts.includes(EMM_CONTEXT)) {
    if (needsOwnContext) inspection.find("emm-context", place, `Deprecate is used without ${EMM_CONTEXT}.`);
    else inspection.find("emm-own-context", place, "It lacks EMM's context.");
  }
  if (mediaType !== undefined && !mediaType.endsWith("json"))
    inspection.find("emm-media-type", document.name, `It is served as ${excerpt(mediaType) || "no media type"}.`);
  if (!isWebAddress(json.id)) inspection.find("emm-id", at(document, "id"), `id is ${shown(json.id)}.`);
  const totalItems = json.totalItems ?? undefined;
  if (totalItems !== undefined && !(Number.isInteger(totalItems) && Number(totalItems) >= 0))
    inspection.find("emm-count", at(document, "totalItems"), `totalItems is ${shown(totalItems)}.`);
}

function linkOf(document: FeedDocument, name: string, type = "OrderedCollectionPage"): string | undefined {
  const link = document.json[name] ?? undefined;
  if (link === undefined) return undefined;
  const id = idOf(link);
  const fault = !isWebAddress(id)
    ? `leads to ${shown(id)}`
    : isObject(link) && link.type !== type && `lacks the type ${type}`;
  if (fault) document.inspection.find("emm-link", at(document, name), `${name} ${fault}.`);
  return isWebAddress(id) ? id : undefined;
}

function recommend(document: FeedDocument, object: Json, pointer: string, names: string[]): void {
  for (const name of names.filter((each) => (object[each] ?? undefined) === undefined))
    document.inspection.find("emm-recommended", at(document, pointer + name), `${name} is missing.`);
}

export function checkEntry(document: FeedDocument): Entry {
  const { json } = document;
  checkCommon(document, false);
  recommend(document, json, "", json.totalItems === 0 ? ["summary"] : ["summary", "first", "last"]);
  return {
    links: { first: linkOf(document, "first"), last: linkOf(document, "last") },
    downloads: [json.url]
      .flat()
      .map((link) => (isObject(link) ? link.href : link))
      .filter(isWebAddress),
  };
}

/** `extensions` holds the types beyond EMM's that have been reported, since once is enough. */
export function checkPage(document: FeedDocument, extensions: Set<string>): Page {
  const { json, inspection } = document;
  const { orderedItems, totalItems } = json;
  const items: unknown[] = Array.isArray(orderedItems) ? orderedItems : [];
  checkCommon(
    document,
    items.some((item) => isObject(item) && item.type === "Deprecate"),
  );
  if (json.type !== "OrderedCollectionPage")
    inspection.find("emm-page-type", at(document, "type"), `type is ${shown(json.type)}.`);
  if (!json.partOf) inspection.find("emm-part-of", at(document, "partOf"), "partOf is missing.");
  if (items.length === 0) {
    const state = Array.isArray(orderedItems) ? "empty" : shown(orderedItems);
    inspection.find("emm-items", at(document, "orderedItems"), `orderedItems is ${state}.`);
  }
  recommend(document, json, "", ["totalItems"]);
  if (Number.isInteger(totalItems) && totalItems !== items.length)
    inspection.find(
      "emm-count",
      at(document, "totalItems"),
      `totalItems is ${totalItems}, but the page has ${items.length}.`,
    );
  return {
    links: {
      partOf: linkOf(document, "partOf", "OrderedCollection"),
      prev: linkOf(document, "prev"),
      next: linkOf(document, "next"),
    },
    items: items.flatMap((item, index) => {
      const pointer = `orderedItems/${index}`;
      if (isObject(item)) return checkActivity(document, item, pointer, extensions);
      inspection.find("emm-items", at(document, pointer), `The activity is ${shown(item)}.`);
      return [];
    }),
  };
}

export function keyOf({ id, type, object, published, endTime }: Json): string {
  return [id, type, idOf(object), published, endTime].map((part) => (typeof part === "string" ? part : "")).join(" ");
}

function checkActivity(
  document: FeedDocument,
  activity: Json,
  pointer: string,
  extensions: Set<string>,
): Page["items"] {
  const { inspection } = document;
  const { object, published, endTime, partOf } = activity;
  const place = (name: string): string => at(document, `${pointer}/${name}`);
  checkType(document, activity.type, place("type"), extensions);
  recommend(document, activity, `${pointer}/`, ["summary"]);

  const times = { published, endTime, "object/updated": isObject(object) ? object.updated : undefined };
  for (const [name, time] of Object.entries(times)) {
    if (time !== undefined && time !== null && !(typeof time === "string" && DATE_TIME.test(time) && isRealDate(time)))
      inspection.find("emm-time", place(name), `${shown(time)} is no date and time with a time zone.`);
  }
  const time = published ?? endTime ?? undefined;
  if (time === undefined) inspection.find("emm-time", place("published"), "It has neither published nor endTime.");

  if (!isObject(object)) inspection.find("emm-object", place("object"), `object is ${shown(object)}.`);
  else if (typeof object.id !== "string" || !isAbsoluteIri(object.id))
    inspection.find("emm-object", place("object/id"), `The object's id is ${shown(object.id)}.`);
  if (isObject(object)) recommend(document, object, `${pointer}/object/`, ["type", "updated"]);

  const page = idOf(partOf);
  if (partOf && !(isWebAddress(page) && (sameAddress(page, document.url) || page === document.json.id)))
    inspection.find("emm-activity-part-of", place("partOf"), `partOf leads to ${shown(page)}.`);
  const instant = typeof time === "string" ? Date.parse(time) : NaN;
  return [{ key: keyOf(activity), place: at(document, pointer), time: Number.isNaN(instant) ? undefined : instant }];
}

/** EMM 2.2 allows values of extensions, but a consumer that knows only EMM passes them by. */
function checkType(document: FeedDocument, type: unknown, place: string, extensions: Set<string>): void {
  const { inspection } = document;
  if (typeof type !== "string") return inspection.find("emm-type", place, `type is ${shown(type)}.`);
  if (EMM_TYPES.includes(type) || extensions.has(type)) return;
  const isDeclared = contextsOf(document).some((context) => isObject(context) && Object.hasOwn(context, type));
  if (!isDeclared && !CORE_TYPES.includes(type))
    return inspection.find("emm-type", place, `${shown(type)} is no type of activity.`);
  extensions.add(type);
  inspection.find(
    "emm-extension",
    place,
    `${shown(type)} is not one of EMM's types, so its consumers will miss the change.`,
  );
}
