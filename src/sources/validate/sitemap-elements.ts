import { FREQUENCIES } from "../../authority/frequencies.js";
import { DAY } from "../../base/duration.js";
import { SEMANTIC_SITEMAP } from "../../formats/discovery/sitemap.js";
import { excerpt } from "../../rdf/read/failure.js";
import { childrenOf, type XmlElement } from "../../rdf/read/xml-tree.js";
import { encodeIri, isAbsoluteIri } from "../../rdf/terms.js";
import { type Document, type Inspection, isRealDate, isWebAddress } from "./inspection.js";

export interface Sitemap extends Document {
  root: XmlElement;
  inspection: Inspection;
}

const W3C_DATETIME = /^\d{4}(-\d\d(-\d\d(T\d\d:\d\d(:\d\d(\.\d+)?)?(Z|[+-]\d\d:\d\d))?)?)?$/;
const CHANGEFREQS: string[] = ["always", ...FREQUENCIES];

export function placeOf({ name }: Sitemap, { line }: XmlElement): string {
  return `${name}, line ${line}`;
}

/** Elements of other extensions are let be, unless they bear a name of these two. */
export function checkChildren(sitemap: Sitemap, parent: XmlElement, plain: string[], semantic: string[]): void {
  const { root, inspection } = sitemap;
  for (const child of parent.children) {
    const { uri, local } = child;
    const home = semantic.includes(local) ? SEMANTIC_SITEMAP : plain.includes(local) ? root.uri : undefined;
    if (home !== undefined && uri !== home)
      inspection.find("sitemap-namespace", placeOf(sitemap, child), `<${local}> is not in ${home}.`);
    if (home === undefined && (uri === SEMANTIC_SITEMAP || uri === root.uri)) {
      const known = [...plain, ...semantic.map((name) => `sc:${name}`)].join(", ");
      const message = `<${excerpt(local)}> has no place in <${parent.local}>, which takes ${known}.`;
      inspection.find("sitemap-element", placeOf(sitemap, child), message);
    }
  }
}

export function checkTiming(sitemap: Sitemap, parent: XmlElement): void {
  const { root, inspection } = sitemap;
  const now = inspection.fetcher.manners.clock?.() ?? new Date();
  for (const element of childrenOf(parent, root.uri, "lastmod")) {
    const [text, place] = [element.text.trim(), placeOf(sitemap, element)];
    if (!W3C_DATETIME.test(text) || !isRealDate(text))
      inspection.find("sitemap-lastmod", place, `“${excerpt(text)}” is no date in the W3C's form.`);
    else if (Date.parse(text) > now.getTime() + DAY)
      inspection.find("sitemap-future", place, `${text} is in the future.`);
  }
  for (const element of childrenOf(parent, root.uri, "changefreq")) {
    if (!CHANGEFREQS.includes(element.text.trim()))
      inspection.find("sitemap-changefreq", placeOf(sitemap, element), `“${excerpt(element.text)}” is no frequency.`);
  }
}

/** The element's address, if it is a sound one. */
export function addressIn(sitemap: Sitemap, element: XmlElement, schemes: "web" | "any" = "web"): string | undefined {
  const text = element.text.trim();
  if (schemes === "web" ? isWebAddress(text) : isAbsoluteIri(text) && encodeIri(text) === text) return text;
  const message = `<${element.local}> holds “${excerpt(text)}”, which is no full address.`;
  sitemap.inspection.find("sitemap-address", placeOf(sitemap, element), message);
  return undefined;
}
