/* What the routes of watch lists share. */
import { Problem } from "../../base/problem.js";
import type { View } from "../../log/datasets.js";
import type { Upload } from "../../log/intake/formats.js";
import { contextLoader } from "../../net/contexts.js";
import { wholeText } from "../../rdf/read/source.js";
import { limits } from "../../base/limits.js";
import { type Bound, readCursor } from "../../subscriptions/lists/cursor.js";
import type { InputOptions } from "../../subscriptions/input/index.js";
import { type List, openList } from "../../subscriptions/lists/lists.js";
import { outboundFor } from "../access.js";
import { bodyOf, mediaTypeOf } from "../body.js";
import type { ReplyOptions } from "../reply.js";
import type { Call } from "../route.js";
import { positionOf, startOf } from "../selection.js";
import { partsOf } from "../upload.js";

export const INPUT_OPTIONS = ["format", "base", "column", "records", "vocabulary"] as const;
export const RECORD_TYPES = [
  "application/marc",
  "application/marcxml+xml",
  "text/turtle",
  "application/zip",
  "multipart/form-data",
];

/** No shared cache keeps it, no search engine lists it, and no link passes its address on. */
export function secretly(headers: Record<string, string> = {}, status?: number): ReplyOptions {
  const secret = { "cache-control": "private, no-cache", "referrer-policy": "no-referrer", "x-robots-tag": "noindex" };
  return { status, headers: { ...secret, ...headers } };
}

export function saveAs(name: string): Record<string, string> {
  return { "content-disposition": `attachment; filename="${name}"` };
}

export function listOf(call: Call): Promise<{ list: List; manages: boolean }> {
  return openList(call.service.store.db, call.path.key ?? "");
}

export async function managedList(call: Call): Promise<List> {
  const { list, manages } = await listOf(call);
  if (!manages) throw new Problem("This is the list's read-only address. Use the one for managing it.", 403);
  return list;
}

/** A cursor, or a date or sequence that is worked out for each dataset. */
export function boundOf(call: Call, name: "since" | "until"): Bound | undefined {
  const text = call.query.text(name)?.trim();
  if (text === undefined) return undefined;
  if (/^[\w.-]+:\d+(,|$)/.test(text) && !/^\d{4}-\d\d-\d\dT/i.test(text)) return readCursor(text);
  // To a cataloger it is a year, and to the feeds a sequence.
  if (/^(19|20)\d\d$/.test(text))
    throw new Problem(
      `${name}: write the year as ${text}-${name === "since" ? "01-01" : "12-31"}, or a sequence as DATASET:${text}.`,
    );
  return async (view: View) =>
    (await (name === "since" ? startOf(call, view, name) : positionOf(call, view, name))).sequence;
}

/** The request's files, and how to read them. A JSON-LD context must come before the files that use it. */
export function uploadsOf(call: Call): { uploads: AsyncIterable<Upload>; options: InputOptions } {
  const { query } = call;
  const contexts = new Map<string, string>();
  async function* uploads(): AsyncGenerator<Upload> {
    if (mediaTypeOf(call) !== "multipart/form-data") return yield { ...bodyOf(call), mediaType: mediaTypeOf(call) };
    for await (const { field, ...part } of partsOf(bodyOf(call), call.header("content-type")!)) {
      if (field === "context") contexts.set(part.name, await wholeText(part, limits.contextBytes));
      else yield part;
    }
  }
  const options = {
    format: query.text("format"),
    base: query.text("base"),
    column: query.text("column"),
    records: query.text("records"),
    vocabularies: query.list("vocabulary"),
    loadContext: contextLoader(contexts, outboundFor(call)),
  };
  return { uploads: uploads(), options };
}
