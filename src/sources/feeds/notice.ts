import { limits } from "../../base/limits.js";
import { parsePeriod, type Period } from "../../base/time.js";
import { encodeIri } from "../../rdf/terms.js";

/** A source's word that something happened to a resource. */
export interface Notice {
  iri: string;
  /** Capitalised, as in `Update`. */
  type: string;
  time?: Period;
  /** Where its record is, if not at its IRI. */
  url?: string;
  successors: string[];
  actor?: string;
  name?: string;
  /** Its place in the feed shows that it is news, though its time does not. */
  isLate?: boolean;
}

export function timeOf(text: unknown): Period | undefined {
  try {
    return typeof text === "string" ? parsePeriod(text, "") : undefined;
  } catch {
    return undefined;
  }
}

/** The absolute IRI that a document's text stands for. One that is absolute already stays as it was written. */
export function iriIn(text: unknown, base: string): string | undefined {
  if (typeof text !== "string" || !text.trim() || !text.isWellFormed() || !URL.canParse(text, base)) return undefined;
  const iri = encodeIri(URL.canParse(text) ? text.trim() : new URL(text, base).href);
  return isStorable(iri) ? iri : undefined;
}

export function isStorable(iri: string): boolean {
  return Buffer.byteLength(iri) <= limits.entityIriBytes;
}

/** What the `http` and `https` forms of an IRI have in common. */
export function keyOf(iri: string): string {
  return iri.replace(/^https:/, "http:");
}

export function underBothSchemes(iris: string[]): string[] {
  return [...new Set(iris.flatMap((iri) => ["http:", "https:"].map((scheme) => iri.replace(/^https?:/, scheme))))];
}

/** Whether an IRI starts with one of the prefixes, under either scheme. */
export function isUnder(prefixes: readonly string[], iri: string): boolean {
  return prefixes.some((prefix) => keyOf(iri).startsWith(keyOf(prefix)));
}

export function withoutFragment(iri: string): string {
  return iri.replace(/#.*/s, "");
}
