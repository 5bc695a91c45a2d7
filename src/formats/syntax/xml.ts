import { escapeMarkup } from "./markup.js";

export const XML_DECLARATION = '<?xml version="1.0" encoding="utf-8"?>\n';

/** XML 1.0 has no way to write these, not even as references (section 2.2). */
const BEYOND_XML = /[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]/g;

export function fitsXml(text: string): boolean {
  return text.search(BEYOND_XML) < 0;
}

/** For text that people read. What XML cannot carry shows as U+FFFD, so data must pass `fitsXml` first. */
export function xmlText(text: string): string {
  return escapeMarkup(text).replace(BEYOND_XML, "\ufffd");
}

export type Attributes = Record<string, string | number | undefined>;

/** `content` is markup. Attributes that are undefined are left out. */
export function element(name: string, attributes: Attributes, content = ""): string {
  let start = name;
  for (const key in attributes) {
    if (attributes[key] !== undefined) start += ` ${key}="${xmlText(String(attributes[key]))}"`;
  }
  return content ? `<${start}>${content}</${name}>\n` : `<${start}/>\n`;
}

/** Nothing, when there is no text. */
export function textElement(name: string, text: string | number | undefined): string {
  return text === undefined ? "" : `<${name}>${xmlText(String(text))}</${name}>\n`;
}
