import type { HttpBindings } from "@hono/node-server";
import type { ZodType } from "zod";
import { limits } from "../base/limits.js";
import { messageOf, Problem } from "../base/problem.js";
import { figure } from "../base/wording.js";
import { shallowJson } from "../rdf/read/nesting.js";
import { sourceOf, type Source, wholeText } from "../rdf/read/source.js";
import type { Call } from "./route.js";

const NAME = "The request body";
/** Of a longer body only the first fault is sought, since a note on each of a million takes gigabytes. */
const LONG = 20_000;

export function bodyOf(call: Call): Source {
  const { incoming } = (call.http.env ?? {}) as Partial<HttpBindings>;
  // A web stream that is made of a closed connection is empty, and an empty dump or description deletes.
  if (incoming?.destroyed) throw new Problem(`${NAME} was cut short.`);
  // Making a web stream of a body that has all arrived would cost more than an edit does.
  if (incoming?.complete && incoming.readableFlowing === null) return { name: NAME, bytes: incoming };
  const { body } = call.http.req.raw;
  return body ? { name: NAME, bytes: body } : sourceOf(NAME, "");
}

/** A body that is refused past `most` bytes: at once, if it says how long it is. */
export function bodyUpTo(call: Call, most: number): Source {
  const check = (size: number): void => {
    if (size > most) throw new Problem(`${NAME} is past the limit of ${figure(most)} bytes.`, 413);
  };
  check(Number(call.header("content-length")));
  async function* bytes(): AsyncGenerator<Uint8Array> {
    let size = 0;
    for await (const chunk of bodyOf(call).bytes) {
      check((size += chunk.length));
      yield chunk;
    }
  }
  return { name: NAME, bytes: bytes() };
}

export function bodyText(call: Call): Promise<string> {
  return wholeText(bodyOf(call), limits.editLength);
}

export function mediaTypeOf(call: Call): string {
  return (call.header("content-type") ?? "").replace(/;.*/s, "").trim().toLowerCase();
}

export function parseJson<T>(text: string, schema: ZodType<T>): T {
  let value: unknown;
  try {
    value = shallowJson(text);
  } catch (error) {
    if (error instanceof Problem) throw error;
    throw new Problem(`${NAME} is not JSON: ${messageOf(error)}.`);
  }
  return checked(value, schema, text.length > LONG);
}

export function checked<T>(value: unknown, schema: ZodType<T>, abortEarly = false): T {
  const { data, error } = schema.safeParse(value, { abortEarly } as object);
  if (!error) return data;
  const faults = error.issues.slice(0, 5).map(({ path, message }) => {
    const place = path.map((step) => (typeof step === "number" ? `#${step + 1}` : String(step))).join(" ");
    return place ? `${place}: ${message}` : message;
  });
  throw new Problem(`${faults.join("; ")}.`);
}
