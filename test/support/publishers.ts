import { createHash } from "node:crypto";
import { once } from "node:events";
import { createServer, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { afterAll, beforeAll, beforeEach } from "vitest";
import { createOutbound, type Outbound } from "../../src/net/client.js";
import { PREFIXES, succeeded, type TestDataset, useService } from "./service.js";

export interface Reply {
  status?: number;
  type?: string;
  body?: string | Buffer;
  headers?: Record<string, string>;
}

/** A function that gives nothing has answered by itself. */
type Page = Reply | ((url: URL, response: ServerResponse) => Reply | undefined | Promise<Reply | undefined>);

export const turtle = (text: string): Reply => ({ type: "text/turtle", body: PREFIXES + text });
export const json = (value: unknown): Reply => ({ type: "application/json", body: JSON.stringify(value) });
export const redirect = (status: number, location: string): Reply => ({ status, headers: { location } });
/** A description of `:all.ttl` and its feed. */
export const dumpAndFeed = (feed: string): Reply =>
  turtle(`@prefix void: <http://rdfs.org/ns/void#> . @prefix dady: <http://purl.org/NET/dady#> .
    :set a void:Dataset; void:dataDump :all.ttl; dady:dynamics [ dady:update [ dady:notification <${feed}> ] ] .`);
export const ERROR_PAGE: Reply = { type: "text/html", body: "<!doctype html><title>Sorry</title><p>Try later." };
export const SILENT: Page = () => undefined;
export const CUT_OFF: Page = (_, response) => {
  response.writeHead(200, { "content-type": "text/turtle", "content-length": 5000 });
  response.write(PREFIXES, () => response.destroy());
  return undefined;
};

/** A service whose every request, to whatever host, ends at one loopback listener that serves `pages`. */
export function usePublishers(parts: Parameters<typeof useService>[0] = {}) {
  const web = {
    /** By address, with or without its query. */
    pages: new Map<string, Page>(),
    requests: [] as { url: string; status: number }[],
    /** The requests since it was last asked, as "STATUS URL". */
    asked: () => web.requests.splice(0).map(({ url, status }) => `${status} ${url}`),
  };
  const server = createServer(async (request, response) => {
    const url = new URL(decodeURIComponent(request.url!.slice(1)));
    const page = web.pages.get(url.href) ?? web.pages.get(url.origin + url.pathname) ?? { status: 404 };
    const reply = typeof page === "function" ? await page(url, response) : page;
    if (!reply) return;
    const { type = "text/plain", body = "", headers } = reply;
    const etag = `"${createHash("sha256").update(body).digest("hex")}"`;
    const status = reply.status ?? (request.headers["if-none-match"] === etag ? 304 : 200);
    if (url.pathname !== "/robots.txt") web.requests.push({ url: url.href, status });
    response.writeHead(status, { "content-type": type, etag, ...headers }).end(status === 304 ? undefined : body);
  });
  beforeAll(() => once(server.listen(0, "127.0.0.1"), "listening"));
  afterAll(() => void server.close().closeAllConnections());
  beforeEach(() => {
    web.pages.clear();
    web.requests.length = 0;
  });

  const resolve = () => Promise.reject(new Error("tests look up no names"));
  const direct = createOutbound({ allowPrivate: true, resolve, timeout: 10_000 });
  const impatient = createOutbound({ allowPrivate: true, resolve, timeout: 50 });
  const local = (url: string) =>
    new URL(url).hostname === "127.0.0.1"
      ? url
      : `http://127.0.0.1:${(server.address() as AddressInfo).port}/${encodeURIComponent(url)}`;
  const outbound: Outbound = {
    fetch: (url, init) => direct.fetch(local(url), init),
    exchange: (url, request) => (web.pages.get(url) === SILENT ? impatient : direct).exchange(local(url), request),
  };
  const service = useService({ outbound, manners: { rate: 100_000, retries: 0 }, ...parts });
  return { web, service, outbound };
}

/** Crawls once, after storing any definition. The point comes with the activities that it published. */
export async function crawl(dataset: TestDataset, definition?: object, query = {}) {
  const before = await dataset.fetch("");
  const since = before.ok ? ((await before.json()) as { head: number }).head : 0;
  const body = definition && JSON.stringify({ every: "never", ...definition });
  const point = JSON.parse(await succeeded(dataset.write("POST", "/crawls", body, query)));
  const activities = (await dataset.fetch("")).ok ? await dataset.walk("/history", { since }) : [];
  const local = (iri: string) => iri.replace(/.*[/#]/, "");
  const changes = activities.map(({ type, object, target = [] }) =>
    [type, ...[object, target].flat().map(({ id }) => local(id))].join(" "),
  );
  return { ...point, activities, changes } as { failure?: string; notes: string[]; changes: string[] } & {
    activities: typeof activities;
  };
}

export const SHAPES = ["Library of Congress", "Getty", "Libris", "EMM"] as const;
export type Shape = (typeof SHAPES)[number];

/** A feed with three activities a page, in the shape of one publisher's. */
export class PublishedFeed {
  /** Oldest first. */
  events: { type: string; iri: string; time: string; more: object }[] = [];
  readonly url: string;
  /** Called as each page is asked for. */
  onPage?: (page: number) => Reply | void;
  private served = 0;

  constructor(
    pages: Map<string, Page>,
    private readonly shape: Shape,
    private readonly base = "https://feed.example/stream",
    /** What an activity's object is made from. */
    private readonly objectOf = (iri: string): object => ({ id: iri }),
  ) {
    this.url = shape === "Library of Congress" ? `${base}/1.json` : base;
    pages.set(base, (url) => this.answer(url));
    for (let page = 1; page < 100; page++) pages.set(this.link(page), (url) => this.answer(url, page));
  }

  add(type: string, iri: string, time: string, more = {}) {
    // The Library of Congress lists each entity once.
    if (this.shape === "Library of Congress") this.events = this.events.filter((event) => event.iri !== iri);
    this.events.push({ type, iri, time: new Date(time).toISOString(), more });
  }

  private link = (page: number) => `${this.base}/${page}.json`;

  private answer({ searchParams }: URL, page?: number): Reply {
    const until = searchParams.get("until");
    if (page || until) {
      const instead = this.onPage?.(++this.served);
      if (instead) return instead;
    }
    const last = Math.max(1, Math.ceil(this.events.length / 3));
    const link = (number: number) => {
      if (number < 1 || number > last) return undefined;
      return this.shape === "Getty" ? { id: this.link(number), type: "OrderedCollectionPage" } : this.link(number);
    };
    if (until) {
      const items = this.events
        .filter(({ time }) => Date.parse(time) <= Number(until))
        .toReversed()
        .slice(0, 3);
      return this.page(items, { next: `${this.base}?until=${items[0] ? Date.parse(items.at(-1)!.time) : until}` });
    }
    if (!page) {
      const newest = { id: `${this.base}?until=${Date.parse(this.events.at(-1)!.time)}` };
      const ends = this.shape === "Libris" ? { first: newest } : { first: link(1), last: link(last) };
      return json({ type: "OrderedCollection", id: this.base, ...ends });
    }
    if (page > last) return { status: 404 };
    const ordered = this.shape === "Library of Congress" ? this.events.toReversed() : this.events;
    const prev = this.shape === "Getty" ? link(page - 1) : undefined;
    return this.page(ordered.slice(page * 3 - 3, page * 3), { prev, next: link(page + 1) });
  }

  private page(events: PublishedFeed["events"], links: object): Reply {
    const orderedItems = events.map(({ type, iri, time, more }) => {
      const activity = { type, object: this.objectOf(iri), ...more };
      if (this.shape === "Getty") return { ...activity, endTime: time };
      if (this.shape === "Libris") return { ...activity, type: type.toLowerCase(), published: time };
      if (this.shape === "EMM") return { ...activity, published: time };
      return { ...activity, type: { Create: "Add", Delete: "Remove" }[type] ?? type, published: time.slice(0, 10) };
    });
    return json({
      "@context": "https://www.w3.org/ns/activitystreams",
      type: "OrderedCollectionPage",
      ...links,
      orderedItems,
    });
  }
}
