import { createRequire } from "node:module";
import jsonld, { type Options } from "jsonld";
import { LRUCache } from "lru-cache";
import { excerpt } from "./failure.js";
import { mapStrings } from "./json.js";
import type { ReadOptions } from "./options.js";

/** A node, value or list object in expanded form. */
export type Expanded = Record<string, unknown>;

interface JsonLdEvent {
  code: string;
  details: { property?: string; expandedProperty?: string | null };
}

const KEYS_LISTED = 100;

const ContextResolver = createRequire(import.meta.url)("jsonld/lib/ContextResolver.js") as new (options: {
  sharedCache: unknown;
}) => unknown;

/** Expands the documents of one file, and adds the keys and types that no context defines to `ignoredKeys`. */
export function createExpander(
  options: ReadOptions,
  ignoredKeys: Set<string>,
): (document: unknown) => Promise<Expanded[]> {
  // Processed contexts are kept for this file only: the next may give another text for the same URL.
  const sharedCache = new LRUCache({ max: 100 });
  let loadFailure: unknown;

  async function documentLoader(url: string): Promise<object> {
    try {
      return { documentUrl: url, document: mapStrings(await options.loadContext(unmask(url)), mask), tag: "static" };
    } catch (error) {
      // The library buries the cause under a long message of its own.
      throw (loadFailure = error);
    }
  }

  function eventHandler({ event }: { event: JsonLdEvent }): void {
    // A key that the context maps to null is left out on purpose.
    if (event.code !== "invalid property" || event.details.expandedProperty === null) return;
    ignore(event.details.property!);
  }

  function ignore(term: string): void {
    if (ignoredKeys.size < KEYS_LISTED) ignoredKeys.add(unmask(term));
  }

  /** With no base to resolve it against, a bare word as a node's type is a term that the context lacks. */
  function dropUndefinedTypes(item: unknown): void {
    if (typeof item !== "object" || item === null || "@value" in item) return;
    const node = item as { "@type"?: string[] };
    const terms = node["@type"]?.filter((type) => /^[^/#:]+$/.test(type)) ?? [];
    if (terms.length > 0) node["@type"] = node["@type"]!.filter((type) => !terms.includes(type));
    terms.forEach(ignore);
    Object.values(item).forEach(dropUndefinedTypes);
  }

  return async (document) => {
    if (typeof document !== "object" || document === null) throw new Error("JSON-LD must be an object or an array.");
    const contextResolver = new ContextResolver({ sharedCache });
    const settings = { base: mask(options.base ?? ""), documentLoader, eventHandler, contextResolver };
    try {
      const expanded = await jsonld.expand(mapStrings(document, mask) as object, settings as Options.Expand);
      if (!options.base) dropUndefinedTypes(expanded);
      return expanded as Expanded[];
    } catch (error) {
      throw loadFailure ?? error;
    }
  };
}

/**
 * The library takes an IRI with white space for a relative one, and mangles or drops it. Which strings are IRIs is
 * known only after expansion, so all white space is hidden behind a lone surrogate, which no accepted text holds.
 */
function mask(text: string): string {
  if (!text.isWellFormed()) throw new Error(`${excerpt(JSON.stringify(text))} holds a lone surrogate.`);
  return text.replace(/\s/g, (space) => `\udc00${space.charCodeAt(0)};`);
}

export function unmask(text: string): string {
  if (!text.includes("\udc00")) return text;
  return text.replace(/\udc00(\d+);/gu, (_, code: string) => String.fromCharCode(Number(code)));
}
