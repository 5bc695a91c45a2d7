import { limits } from "../../base/limits.js";
import { tooLong } from "./failure.js";

const PREDEFINED: Record<string, string> = { amp: "&", lt: "<", gt: ">", quot: '"', apos: "'" };
const DECLARATION = /<!--.*?-->|<!ENTITY\s+([^\s%]+)\s+(?:"([^"]*)"|'([^']*)')?/gs;
const CHARACTER_REFERENCE = /&#(x[\da-fA-F]+|\d+);/g;
const REFERENCE = /&(?:#(x[\da-fA-F]+|\d+)|([^\s&;]+));/g;

/** The general entities that a DOCTYPE declares. Each is expanded when first used, and none is ever loaded. */
export function declaredEntities(doctype: string): Map<string, () => string> {
  const declared = new Map<string, string | undefined>();
  for (const [, name, double, single] of doctype.matchAll(DECLARATION)) {
    // In XML the first declaration of a name holds.
    if (name && !declared.has(name)) declared.set(name, double ?? single);
  }
  const expanded = new Map(Object.entries(PREDEFINED));

  function expand(name: string, depth: number): string {
    const known = expanded.get(name);
    if (known !== undefined) return known;
    if (!declared.has(name)) throw new Error(`The entity &${name}; is not declared.`);
    if (depth >= limits.xmlEntityDepth)
      throw new Error(
        `The entity &${name}; refers to itself, or is nested past the limit of ${limits.xmlEntityDepth} levels.`,
      );
    const text = declared.get(name)?.replace(CHARACTER_REFERENCE, (_, code: string) => character(code));
    if (text === undefined) throw new Error(`The entity &${name}; is external, and those are never loaded.`);
    if (text.includes("<")) throw new Error(`The entity &${name}; holds markup, which is not supported.`);
    let length = text.length;
    const value = text.replace(REFERENCE, (reference, code: string | undefined, inner: string) => {
      const part = code ? character(code) : expand(inner, depth + 1);
      length += part.length - reference.length;
      if (length > limits.xmlEntityLength) throw tooLong(`The entity &${name};`, limits.xmlEntityLength);
      return part;
    });
    expanded.set(name, value);
    return value;
  }

  return new Map([...declared.keys()].map((name) => [name, () => expand(name, 0)]));
}

function character(code: string): string {
  const text = String.fromCodePoint(Number(`0${code}`));
  if (!text.isWellFormed()) throw new Error(`&#${code}; is not a Unicode character.`);
  return text;
}
