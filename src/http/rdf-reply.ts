import { rdfWriters } from "../formats/syntax/rdf-syntaxes.js";
import type { Activity } from "../log/read/activities.js";
import { within } from "../log/read/filter.js";
import { walkHistory } from "../log/read/history.js";
import type { Release } from "../store/schema/log.js";
import { inTurnIfLong } from "./costly.js";
import { negotiate, type ReplyOptions, sendStream, sendText } from "./reply.js";
import type { Call } from "./route.js";
import type { Selection } from "./selection.js";

export const TURTLE_FIRST = [...new Set(["text/turtle", ...Object.keys(rdfWriters)])];

/** Canonical lines are both, as they stand. */
export const LINE_TYPES = ["text/turtle", "application/n-triples"];

/** Canonical lines without blank nodes, in the syntax that the client asks for. `aliases` are further media types. */
export function sendRdf(
  call: Call,
  lines: string[],
  options?: ReplyOptions,
  aliases: Record<string, string> = {},
): Response {
  const type = negotiate(call, [...TURTLE_FIRST, ...Object.keys(aliases)]);
  return sendText(call, type, rdfWriters[aliases[type] ?? type]!.write(lines), options);
}

/** Whole releases, as one document. */
export interface ActivityLines {
  after: number;
  last: Release | undefined;
  /** No release can be added to it. */
  closed: boolean;
  head: string[];
  toLines(activity: Activity): string[];
}

/** Streamed, since one release may be a whole national file. */
export function sendActivityLines(
  call: Call,
  { view, filter, settled }: Selection,
  document: ActivityLines,
): Response | Promise<Response> {
  const { after, last, closed, head, toLines } = document;
  const part = within(filter, { after, until: last?.last ?? 0 });
  async function* text(): AsyncGenerator<string> {
    yield `${head.join("\n")}\n`;
    for await (const batch of walkHistory(view, part)) yield `${batch.flatMap(toLines).join("\n")}\n`;
  }
  const version = `${head[0]} ${last?.patchSeed} ${part.after} ${part.until}`;
  return inTurnIfLong(call, part, () =>
    sendStream(call, negotiate(call, LINE_TYPES), version, text, { immutable: closed && settled }),
  );
}
