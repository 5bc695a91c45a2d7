import { limits } from "../../base/limits.js";
import { Problem } from "../../base/problem.js";
import type { Answer, Validators } from "../../net/answer.js";
import { shallowJson } from "../../rdf/read/nesting.js";
import { wholeText } from "../../rdf/read/source.js";
import { iriIn, type Notice, timeOf } from "./notice.js";

/** An entry point or a page. Feeds are read as plain JSON, as their publishers mean them to be. */
export interface ActivityPage {
  url: string;
  validators: Validators;
  /** It holds activities itself, or could. */
  isPage: boolean;
  first?: string;
  last?: string;
  next?: string;
  prev?: string;
  notices: Notice[];
  /** Activities that name no object. */
  unreadable: number;
}

type Json = Record<string, unknown>;

export const ACTIVITY_STREAMS = "application/activity+json, application/ld+json;q=0.9, application/json;q=0.8";

/** In order of preference. RDF/XML leads because a copy that was cut off never parses. */
const RECORD_TYPES = [
  "application/rdf+xml",
  "application/n-triples",
  "text/turtle",
  "application/ld+json",
  "text/plain",
  "application/json",
];

/** The Getty's feed names a record by its address in the gateway, while the record goes by its vocabulary's IRI. */
const GETTY_GATEWAY = /^https:\/\/data\.getty\.edu\/vocab\/(?=(aat|tgn|ulan)\/)/;

export async function readActivityPage(url: string, answer: Answer): Promise<ActivityPage> {
  const json = objectOf(parsed(await wholeText(answer, limits.feedDocumentLength)));
  const types = typesOf(json);
  if (!types.some((type) => /^(Ordered)?Collection(Page)?$/.test(type)))
    throw new Problem(`${answer.name} is not an ActivityStreams collection, or a page of one.`, 502);
  const link = (name: string): string | undefined => linkIn(json[name], answer.url);
  const items = listOf(json.orderedItems ?? json.items).map(objectOf);
  // IIIF's Refresh has no object, and the activities after it say all.
  const notices = items.filter((item) => typesOf(item)[0] !== "Refresh").map((item) => toNotice(item, answer.url));
  return {
    url,
    validators: answer.validators,
    isPage: items.length > 0 || types.some((type) => type.endsWith("Page")),
    first: link("first"),
    last: link("last"),
    next: link("next"),
    prev: link("prev"),
    notices: notices.filter((notice) => notice !== undefined),
    unreadable: notices.filter((notice) => !notice).length,
  };
}

function toNotice(activity: Json, base: string): Notice | undefined {
  const named = linkIn(activity.object, base);
  if (!named) return undefined;
  const object = objectOf(activity.object);
  const types = typesOf(activity);
  // An extension type comes beside the core type that it overlaps.
  const type = types.find((each) => each !== "Update") ?? "Update";
  const targets = /^(Move|Merge|Split)$/.test(type) ? activity.target : undefined;
  const iri = named.replace(GETTY_GATEWAY, "http://vocab.getty.edu/");
  const actor = listOf(activity.actor)[0];
  return {
    iri,
    type,
    time: timeOf(activity.published) ?? timeOf(activity.endTime) ?? timeOf(object.updated),
    url: recordLink(listOf(object.url).map(objectOf), base) ?? (iri === named ? undefined : named),
    successors: listOf(targets ?? activity.useInstead ?? object.useInstead)
      .flatMap((target) => linkIn(target, base) ?? [])
      .filter((successor) => successor !== iri),
    actor: textOf(objectOf(actor).name) ?? textOf(objectOf(actor).id) ?? textOf(actor),
    name: textOf(object.name),
  };
}

function recordLink(links: Json[], base: string): string | undefined {
  const [best] = RECORD_TYPES.flatMap((type) => links.filter(({ mediaType }) => mediaType === type));
  return iriIn(best?.href, base);
}

/** A link is a string or an object. */
function linkIn(value: unknown, base: string): string | undefined {
  const object = objectOf(value);
  return iriIn(object.id ?? object["@id"] ?? object.href ?? value, base);
}

/** Without any prefix, and capitalised: Libris has written `update`. */
function typesOf(json: Json): string[] {
  return listOf(json.type ?? json["@type"])
    .flatMap((type) => textOf(type)?.split(/[:#/]/).at(-1) || [])
    .map((type) => type[0]!.toUpperCase() + type.slice(1));
}

function parsed(text: string): unknown {
  try {
    return shallowJson(text);
  } catch {
    return undefined;
  }
}

function objectOf(value: unknown): Json {
  return typeof value === "object" && value ? (value as Json) : {};
}

function listOf(value: unknown): unknown[] {
  return [value ?? []].flat();
}

function textOf(value: unknown): string | undefined {
  return typeof value === "string" ? value.toWellFormed().replaceAll("\0", "") : undefined;
}
