import { Readable } from "node:stream";
import { limits } from "../base/limits.js";
import { messageOf, Problem } from "../base/problem.js";
import { shallowJson } from "../rdf/read/nesting.js";
import { wholeText } from "../rdf/read/source.js";
import type { Outbound } from "./client.js";
import type { Fetcher } from "./fetcher.js";

const TIMEOUT_MS = 10_000;
const ACCEPT = "application/ld+json, application/json;q=0.9";
const GIVE_A_COPY = "Give a copy with --context URL=FILE or, over HTTP,";

type Loader = (url: string) => Promise<unknown>;

/**
 * Loads JSON-LD contexts: from `given`, which holds JSON text by URL, or else from the web, once each.
 * It is undefined where the sender has no way to give any.
 */
export function contextLoader(given: Map<string, string> | undefined, outbound: Outbound): Loader {
  const remedy = given
    ? `${GIVE_A_COPY} in a multipart field “context” whose file name is the URL.`
    : "Write the context into the document.";
  return loaderOf(given ?? new Map(), remedy, (url) => download(url, outbound));
}

/** The same, with the manners of a crawl. */
export function politeContextLoader(fetcher: Fetcher, given: Record<string, string> = {}): Loader {
  return loaderOf(new Map(Object.entries(given)), `${GIVE_A_COPY} in the definition's “contexts”.`, (url) =>
    fetcher.fetch(url, { accept: ACCEPT }, (answer) => wholeText(answer, limits.contextBytes)),
  );
}

function loaderOf(given: Map<string, string>, remedy: string, fetchText: (url: string) => Promise<string>): Loader {
  const loaded = new Map<string, Promise<unknown>>();

  async function load(url: string): Promise<unknown> {
    try {
      const context: unknown = shallowJson(given.get(url)?.replace(/^\ufeff/, "") ?? (await fetchText(url)));
      if (typeof context === "object" && context && "@context" in context) return context;
      throw new Error('it has no "@context" member');
    } catch (error) {
      const cause = messageOf(error).replace(`Cannot fetch ${url}: `, "").replace(/\.$/, "");
      const state = given.has(url) ? "cannot be read from the file given" : "is missing";
      throw new Problem(`The JSON-LD context ${url} ${state} (${cause}). ${remedy}`);
    }
  }

  return (url) => {
    return loaded.getOrInsertComputed(url, () => load(url));
  };
}

async function download(url: string, outbound: Outbound): Promise<string> {
  const response = await outbound.fetch(url, {
    headers: { accept: ACCEPT },
    signal: AbortSignal.timeout(TIMEOUT_MS),
  });
  if (!response.ok) {
    await response.body?.cancel();
    throw new Error(`the server answered ${response.status}`);
  }
  return wholeText({ name: url, bytes: response.body ?? Readable.from([]) }, limits.contextBytes);
}
