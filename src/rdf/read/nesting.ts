import { limits } from "../../base/limits.js";
import { Problem } from "../../base/problem.js";

const [QUOTE, BACKSLASH, BRACKET, BRACE, END_BRACKET, END_BRACE] = Buffer.from('"\\[{]}');

export function tooDeep(what: string, limit: number): Problem {
  return new Problem(`${what} are nested past the limit of ${limit} levels.`, 413);
}

/** For JSON from outside. Its depth is measured first, since `JSON.parse` would take gigabytes to find it out. */
export function shallowJson(text: string): unknown {
  for (let at = 0, depth = 0; at < text.length; at++) {
    const code = text.charCodeAt(at);
    if (code === QUOTE) {
      while (++at < text.length && text.charCodeAt(at) !== QUOTE) if (text.charCodeAt(at) === BACKSLASH) at++;
    } else if (code === END_BRACKET || code === END_BRACE) {
      depth--;
    } else if ((code === BRACKET || code === BRACE) && ++depth > limits.nesting) {
      throw tooDeep("Arrays and objects", limits.nesting);
    }
  }
  return JSON.parse(text);
}
