import { hash } from "node:crypto";
import { pipeline } from "node:stream";
import { ReadableStream } from "node:stream/web";
import { createGzip, gzipSync } from "node:zlib";
import type { HttpBindings } from "@hono/node-server";
import { accepts } from "hono/accepts";
import { Problem } from "../base/problem.js";
import { version as software } from "../base/version.js";
import type { Rendering } from "../formats/activitystreams/activity.js";
import { type ActivityPage, writePage } from "../formats/activitystreams/collections.js";
import { ACTIVITY_STREAMS } from "../formats/activitystreams/context.js";
import { isDropped } from "../log/datasets.js";
import { whileWanted } from "./connection.js";
import { offerFinished } from "./finished.js";
import type { Call } from "./route.js";

export interface ReplyOptions {
  status?: number;
  /** The answer at this address will never change. */
  immutable?: boolean;
  /** Starts the ETag, which `If-Match` can then be checked against. */
  sequence?: number;
  headers?: Record<string, string>;
}

/** Thirty days at most, since erasing personal data must reach caches too. */
export const IMMUTABLE = "public, max-age=2592000, immutable";
export const JSON_TYPES = ["application/activity+json", "application/ld+json", "application/json"];

const SMALLEST_COMPRESSED = 1024;
const GZIP = { level: 1 };

/** The offered media type that the client likes best, or else the first. */
export function negotiate(call: Call, offered: readonly string[]): string {
  return preferred(call, "Accept", offered) ?? offered[0]!;
}

function preferred(call: Call, header: "Accept" | "Accept-Encoding", offered: readonly string[]): string | undefined {
  const match = (wishes: { type: string; q: number }[]): string => {
    const possible = wishes.filter(({ type, q }) => q > 0 && offered.includes(type.toLowerCase()));
    return possible.sort((a, b) => b.q - a.q)[0]?.type.toLowerCase() ?? "";
  };
  return accepts(call.http, { header, supports: [...offered], default: "", match }) || undefined;
}

export function isFresh(call: Call, etag: string): boolean {
  const tags = call.header("if-none-match")?.split(",") ?? [];
  return tags.some((tag) => [etag, "*"].includes(tag.trim().replace(/^W\//, "")));
}

function reply(
  call: Call,
  type: string,
  version: string,
  compressible: boolean,
  options: ReplyOptions,
  body: (gzip: boolean) => Buffer | ReadableStream,
): Response {
  const { status = 200, immutable, sequence } = options;
  const gzip = compressible && !!preferred(call, "Accept-Encoding", ["gzip"]);
  const headers: Record<string, string> = {
    vary: "Accept, Accept-Encoding",
    "cache-control": "no-store",
    ...options.headers,
  };
  const { method } = call.http.req;
  if (method === "GET" || method === "HEAD") {
    headers["cache-control"] = immutable ? IMMUTABLE : (options.headers?.["cache-control"] ?? "no-cache");
    headers.etag = `"${sequence === undefined ? "" : `${sequence}-`}${hash("sha1", type + version, "base64url")}${gzip ? "-gzip" : ""}"`;
    if (status === 200 && isFresh(call, headers.etag)) return new Response(null, { status: 304, headers });
  }
  headers["content-type"] = type.startsWith("text/") ? `${type}; charset=utf-8` : type;
  if (gzip) headers["content-encoding"] = "gzip";
  return new Response(method === "HEAD" ? null : body(gzip), { status, headers });
}

export function sendText(call: Call, type: string, text: string | Buffer, options: ReplyOptions = {}): Response {
  const bytes = Buffer.from(text);
  const compressible = bytes.length >= SMALLEST_COMPRESSED;
  return reply(call, type, hash("sha1", bytes), compressible, options, (gzip) => encoded(call, bytes, gzip, options));
}

function encoded(call: Call, bytes: Buffer, gzip: boolean, options: ReplyOptions): Buffer {
  const body = gzip ? gzipSync(bytes, GZIP) : bytes;
  const connection = call.http.env as HttpBindings | undefined;
  if (connection && options.immutable && !options.headers?.vary) offerFinished(connection.outgoing, body);
  return body;
}

export function sendJson(call: Call, document: unknown, options?: ReplyOptions): Response {
  return sendText(call, "application/json", JSON.stringify(document), options);
}

function activityStreamsType(call: Call): string {
  const type = negotiate(call, JSON_TYPES);
  return type === "application/ld+json" ? `${type}; profile="${ACTIVITY_STREAMS}"` : type;
}

export function sendActivityStreams(call: Call, document: object, options?: ReplyOptions): Response {
  return sendText(call, activityStreamsType(call), JSON.stringify(document), options);
}

/** The ETag needs no body, so a client that has the page costs no writing: a patch id stands for the log up to there. */
export function sendActivityPage(
  call: Call,
  page: ActivityPage,
  rendering: Rendering,
  options: ReplyOptions = {},
): Response {
  const { id, prev, next, items } = page;
  const ends = [items[0]?.patch.id, items.at(-1)?.patch.id];
  const version = [software, id, prev, next, ...ends, ...items.map(({ sequence }) => sequence)].join(" ");
  return reply(call, activityStreamsType(call), version, true, options, (gzip) =>
    encoded(call, writePage(page, rendering), gzip, options),
  );
}

/** For what may not fit in memory. `version` tells it from every other answer of the same type. */
export function sendStream(
  call: Call,
  type: string,
  version: string,
  text: () => AsyncIterable<string>,
  options: ReplyOptions = {},
): Response {
  async function* whole(): AsyncGenerator<string> {
    yield* text();
    // The rows of a dropped dataset just end, as if there had been no more.
    if (call.viewed && (await isDropped(await call.viewed))) throw new Problem("The dataset has been dropped.", 410);
  }
  return reply(call, type, version, true, options, (gzip) => {
    const bytes = whileWanted(call, whole());
    // A failure destroys the last stream, and so cuts the connection: the client cannot take a part for the whole.
    return ReadableStream.from(gzip ? pipeline(bytes, createGzip({ ...GZIP, chunkSize: 1 << 16 }), () => {}) : bytes);
  });
}
