import { limits } from "../../base/limits.js";
import { Problem } from "../../base/problem.js";
import type { Answer } from "../../net/answer.js";
import { namespaces } from "../../rdf/namespaces.js";
import { readLines } from "../../rdf/read/index.js";
import { shallowJson } from "../../rdf/read/nesting.js";
import { bareOptions } from "../../rdf/read/options.js";
import { peek, sourceOf } from "../../rdf/read/source.js";
import type { Syntax } from "../../rdf/read/syntaxes.js";
import { readSitemap, type Sitemap } from "../sitemap.js";
import { shapeOf, SNIFFED_BYTES } from "../sniff.js";
import { Description } from "./description.js";
import { type Offer, type OfferedFeed, offerOf } from "./offer.js";

export const ANYTHING =
  "text/turtle, application/activity+json, application/rdf+xml;q=0.9, application/n-triples;q=0.9, application/ld+json;q=0.8, application/atom+xml;q=0.8, application/json;q=0.7, application/xml;q=0.7, */*;q=0.1";

/** What an address turned out to hold. */
export type Sight =
  | { is: "page" | "data" | "endpoint" }
  | { is: "sitemap"; sitemap: Sitemap }
  | { is: "feeds"; offers: Offer[] }
  | { is: "rdf"; description: Description };

export type LoadContext = (url: string) => Promise<unknown>;

const COLLECTION = /^(as:)?(Ordered)?Collection(Page)?$/;

export async function look(answer: Answer, loadContext: LoadContext): Promise<Sight> {
  const { name, url } = answer;
  if (answer.mediaType === "text/event-stream") return { is: "page" };
  const first = await peek(answer.bytes, SNIFFED_BYTES);
  const shape = shapeOf(first.start);
  switch (shape) {
    case "html":
    case "xml":
    case "nothing":
      return { is: "page" };
    case "results":
      return { is: "endpoint" };
    case "sitemap":
      return { is: "sitemap", sitemap: await readSitemap({ name, url, bytes: first.bytes }) };
    case "atom":
      return feedAt(url, "atom");
    case "turtle":
    case "rdfxml":
    case "jsonld":
      break;
    default:
      return { is: "data" };
  }
  const { start, ended } = await peek(first.bytes, limits.descriptionBytes);
  if (!ended) return start.includes('"orderedItems"') ? feedAt(url, "activitystreams") : { is: "data" };
  const text = new TextDecoder().decode(start);
  const known = shape === "jsonld" && inJson(text, url);
  if (known) return known;
  try {
    const lines: string[] = [];
    const syntax: Syntax = shape === "turtle" ? "trig" : shape;
    const options = { ...bareOptions("turtle"), syntax, base: url, loadContext };
    for await (const some of readLines(sourceOf(name, text), options)) lines.push(...some);
    return lines.length > 0 ? { is: "rdf", description: new Description(lines) } : { is: "page" };
  } catch (error) {
    if (!(error instanceof Problem)) throw error;
    // A damaged description must not pass for a dump. Of a damaged dump, its own reader says more.
    if (/void#|dcat#/.test(text)) throw error;
    return { is: (shape === "jsonld" ? /"@\w+"/ : /[<@]/).test(text) ? "data" : "page" };
  }
}

function feedAt(url: string, kind: OfferedFeed["kind"]): Sight {
  return { is: "feeds", offers: [offerOf({ feeds: [{ url, kind }] })] };
}

interface Json {
  "@context"?: unknown;
  id?: string;
  type?: string;
  "@type"?: string;
  name?: string;
  head?: number;
  entities?: number;
  orderedItems?: Json[];
}

function inJson(text: string, url: string): Sight | undefined {
  let json: Json;
  try {
    json = shallowJson(text) as Json;
  } catch {
    return undefined;
  }
  if (json.head && ("boolean" in json || "results" in json)) return { is: "endpoint" };
  if (JSON.stringify(json["@context"] ?? "").includes(namespaces.tracings)) {
    const mirrored = ({ id, name, entities }: Json, address: string): Offer =>
      offerOf({ iri: id, label: name, entities, feeds: [{ url: address, kind: "tracings" }] });
    // The address that led here is kept, since a service's own idea of it may not be reachable.
    const [, dataset] = /^(.*\/datasets\/[^/?#]+)(\/history|\/recent)?\/?(#.*)?$/.exec(url) ?? [];
    if (dataset) return { is: "feeds", offers: [mirrored(json.type === "Dataset" ? json : {}, dataset)] };
    if (/\/datasets\/?$/.test(url) && Array.isArray(json.orderedItems))
      return {
        is: "feeds",
        offers: json.orderedItems.map((item) => mirrored(item, `${url.replace(/\/$/, "")}/${item.name}`)),
      };
  }
  const types = [json.type ?? json["@type"]].flat();
  const isFeed =
    types.some((type) => COLLECTION.test(String(type))) &&
    ["first", "last", "orderedItems", "totalItems"].some((key) => key in json);
  return isFeed ? feedAt(url, "activitystreams") : undefined;
}
