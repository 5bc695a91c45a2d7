import { messageOf, Problem } from "../../base/problem.js";
import { excerpt, problemAt } from "./failure.js";
import { shallowJson } from "./nesting.js";
import { countLineEnds } from "./source.js";

export function parseJson(text: string, name: string, firstLine: number): unknown {
  try {
    return shallowJson(text);
  } catch (error) {
    if (error instanceof Problem) throw problemAt(name, firstLine, error);
    const message = messageOf(error);
    const line = firstLine + countLineEnds(text.slice(0, errorPosition(message, text)));
    throw problemAt(name, line, `The JSON is malformed: ${excerpt(message.replace(/\s+/g, " "))}.`);
  }
}

export function isJson(text: string): boolean {
  try {
    shallowJson(text);
    return true;
  } catch {
    return false;
  }
}

/** A copy with every key and string changed. */
export function mapStrings(value: unknown, change: (text: string) => string): unknown {
  if (typeof value === "string") return change(value);
  if (Array.isArray(value)) return value.map((item) => mapStrings(item, change));
  if (typeof value !== "object" || value === null) return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [change(key), mapStrings(item, change)]));
}

/** RFC 8785, the lexical form of an `rdf:JSON` literal. */
export function canonicalJson(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(canonicalJson).join(",")}]`;
  if (typeof value !== "object" || value === null) return JSON.stringify(value);
  const members = Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1));
  return `{${members.map(([key, item]) => `${JSON.stringify(key)}:${canonicalJson(item)}`).join(",")}}`;
}

/** V8 gives a position, or quotes ten characters on either side of the place, or has reached the end. */
function errorPosition(message: string, text: string): number {
  const [, token, cut, quoted] = /^Unexpected token '(.+?)', (\.\.\.)?"(.*)"/s.exec(message) ?? [];
  if (token && quoted) return text.indexOf(quoted) + (cut ? 10 : quoted.indexOf(token));
  return Number(/at position (\d+)/.exec(message)?.[1] ?? text.trimEnd().length);
}
