import { LRUCache } from "lru-cache";
import { Gathering } from "../base/gathering.js";
import { limits } from "../base/limits.js";
import { Problem } from "../base/problem.js";
import { contextLoader } from "../net/contexts.js";
import { expand } from "../rdf/namespaces.js";
import { wholeText } from "../rdf/read/source.js";
import { syntaxOf } from "../rdf/read/syntaxes.js";
import { type Cut, erasuresOf } from "../store/erasures.js";
import { type Resource, STREAM_TYPES, writeElement, writeResource } from "../streams/documents.js";
import type { Element, Feed, Span } from "../streams/element.js";
import { type Posted, readPosted } from "../streams/intake.js";
import { bodyOf, mediaTypeOf } from "./body.js";
import { EVENT_STREAM, sendEvents, type ServerEvent } from "./events.js";
import { wholeNumber } from "./parameters.js";
import { negotiate, sendText } from "./reply.js";
import { anyOf, type Call, type Route } from "./route.js";

/* What a dataset's stream and a free-standing one have in common. */

export interface Inbox {
  /** The stream's. */
  iri: string;
  topic: string;
  /** What the request selects, as it stands now. */
  open(): Promise<Feed>;
}

export const PAGING = ["size", "after", "before", "lastEventId"] as const;
export const INBOX_TYPES = [...STREAM_TYPES, EVENT_STREAM];
export const GRAPH_TYPES: Route["takes"] = anyOf(...STREAM_TYPES.filter((type) => type !== "application/json"));

const PAGE_SIZE = 100;

export function describeStream(call: Call, iri: string, more: Partial<Resource>): Response {
  const type = negotiate(call, STREAM_TYPES);
  // LDN 3.1: a resource has only one inbox. Nobody posts to a query's results.
  const input = more.query ? undefined : `${iri}/input`;
  const stream: Resource = { iri, type: "rsp:Stream", inbox: input, input, output: `${iri}/output`, ...more };
  const headers = input ? { link: `<${input}>; rel="${expand("ldp:inbox")}"` } : undefined;
  return sendText(call, type, writeResource(type, stream), { headers });
}

export function sendElement(call: Call, element: Element): Response {
  const type = negotiate(call, STREAM_TYPES);
  return sendText(call, type, writeElement(type, element));
}

/** Lists an inbox, or pushes it. Without a place to start, the page is the latest and pushing starts now. */
export async function sendInbox(call: Call, inbox: Inbox, side: "input" | "output"): Promise<Response> {
  const { query } = call;
  const [type, feed] = [negotiate(call, INBOX_TYPES), await inbox.open()];
  const [after, before, size = PAGE_SIZE] = [query.number("after"), query.number("before"), query.number("size")];
  const isPlaced = after !== undefined || query.text("since") !== undefined;
  const start = Math.max(feed.after, after ?? 0);
  if (type === EVENT_STREAM) return push(call, inbox, feed, isPlaced ? start : feed.until);
  if (size < 1 || size > limits.pageElements) throw new Problem(`size: a page holds 1 to ${limits.pageElements}.`);

  const span = { after: start, until: Math.min(feed.until, (before ?? Infinity) - 1) };
  const elements = await feed.read(span, size, before === undefined ? !isPlaced : after === undefined);
  const iri = `${inbox.iri}/${side}`;
  const link = async (key: "after" | "before", sequence: number, rest: Span): Promise<string | undefined> => {
    if (rest.after >= rest.until || (await feed.read(rest, 1, key === "before")).length === 0) return undefined;
    const kept = [...query.search].filter(([name]) => !/^(after|before)$/i.test(name));
    return `${iri}?${new URLSearchParams([...kept, [key, String(sequence)]])}`;
  };
  const [first, last] = [elements[0]?.sequence, elements.at(-1)?.sequence];
  const pages = {
    prev: first ? await link("before", first, { after: feed.after, until: first - 1 }) : undefined,
    next: last ? await link("after", last, { after: last, until: feed.until }) : undefined,
  };
  const links = Object.entries({ type: expand("ldp:Container"), ...pages })
    .filter(([, href]) => href)
    .map(([rel, href]) => `<${href}>; rel="${rel}"`);
  const container: Resource = { iri, type: side === "input" ? "rsp:InputStream" : "rsp:OutputStream", ...pages };
  return sendText(call, type, writeResource(type, container, elements), { headers: { link: links.join(", ") } });
}

interface News {
  events: ServerEvent[];
  cursor: number;
  isLast: boolean;
}

/** One signal wakes all listeners. */
const reads = new Gathering<News>();

async function push(call: Call, inbox: Inbox, { id, until: head }: Feed, start: number): Promise<Response> {
  const last = call.header("last-event-id") || call.query.text("lastEventId");
  const erasures = await erasuresOf(call.service.store.db, inbox.topic);
  // Numbers are used again after a restore or a drop, so from then on an id also says which one it follows.
  const idOf = (sequence: number): string => [sequence, ...erasures.slice(-1).map(({ mark }) => mark)].join(":");
  let cursor = last ? numberIn(last, erasures) : start;
  if (call.query.text("until") !== undefined) throw new Problem("until: pushing has no end. Pull that range instead.");
  if (cursor > head) throw new Problem(`There is no element ${cursor} in this stream, whose last is ${head}.`, 404);

  async function read(after: number): Promise<News> {
    const feed = await inbox.open();
    if (feed.id !== id || feed.until < after) throw new Problem("The stream is gone.", 410);
    const elements = after < feed.until ? await feed.read({ after, until: feed.until }, PAGE_SIZE) : [];
    const events = elements.map((each) => ({ id: idOf(each.sequence), data: writeElement("json", each) }));
    const cursor = elements.at(-1)?.sequence ?? feed.until;
    return { events, cursor, isLast: cursor === feed.until };
  }

  return sendEvents(call, async function* (stop) {
    yield [{ id: idOf(cursor) }];
    for await (const _ of call.service.store.signals.watch([inbox.topic], stop)) {
      for (let isLast = false; !isLast;) {
        const news = await reads.share(call.service, `${call.http.req.url} ${id} ${cursor}`, () => read(cursor));
        ({ cursor, isLast } = news);
        yield news.events;
      }
    }
  });
}

/** Refuses the id of an event that has been erased since, as going on from it would skip elements unnoticed. */
function numberIn(eventId: string, erasures: Cut[]): number {
  const [number, mark] = eventId.split(/:(.*)/s);
  const sequence = wholeNumber(number!, "Last-Event-ID");
  const passed = erasures.findIndex((erasure) => erasure.mark === mark) + 1;
  if ((mark === undefined || passed > 0) && erasures.slice(passed).every(({ kept }) => sequence <= kept))
    return sequence;
  throw new Problem(
    `The event “${eventId}” is not in this stream, which has been restored from a backup or replaced. Read it anew.`,
    409,
  );
}

/** A sender names the same context in every element. */
const contexts = new LRUCache<string, object>({ max: 20, ttl: 600_000 });

/** Relative IRIs are resolved within the `container`. */
export async function postedTo(call: Call, container: string): Promise<{ text: string; posted: Posted[] }> {
  const syntax = syntaxOf(mediaTypeOf(call));
  if (!syntax) {
    const accepted = Object.keys(GRAPH_TYPES!).join(", ");
    throw new Problem(`Set Content-Type to one of ${accepted}.`, 415, {}, { "accept-post": accepted });
  }
  const load = contextLoader(undefined, call.service.outbound);
  const loadContext = async (url: string): Promise<unknown> => {
    const context = contexts.get(url) ?? ((await load(url)) as object);
    contexts.set(url, context, { noUpdateTTL: true });
    return context;
  };
  const text = await wholeText(bodyOf(call), limits.elementLength);
  return { text, posted: await readPosted(text, container, { syntax, loadContext }) };
}
