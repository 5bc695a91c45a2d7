import type { SaxesAttributeNS, SaxesTagNS } from "@rubensworks/saxes";
import { namespaces } from "../namespaces.js";
import { noTripleTerms } from "./failure.js";

/** RDF/XML still reads these without a prefix, as its first version wrote them. */
const UNQUALIFIED = ["ID", "about", "resource", "parseType", "type"];
/** The parser applies attributes in order, so these must come before the ones that they affect. */
const EARLY = ["base", "lang", "version", "dir", "ID", "nodeID"];

export function isRdf(name: { uri: string; local: string }, local: string): boolean {
  return name.local === local && name.uri === namespaces.rdf;
}

export function rdfAttribute(tag: SaxesTagNS, local: string): SaxesAttributeNS | undefined {
  for (const name in tag.attributes) if (isRdf(tag.attributes[name]!, local)) return tag.attributes[name];
  return undefined;
}

/** Nearly any XML could pass for a lone node element, so one has to declare the RDF namespace. */
export function checkRoot(tag: SaxesTagNS): void {
  if (tag.local.toLowerCase() === "html" || !Object.values(tag.ns).includes(namespaces.rdf)) {
    throw new Error(`Its root element is <${tag.name}>, where <rdf:RDF> is expected.`);
  }
}

/** The tag in the form that the parser reads rightly. What it would pass over in silence is refused. */
export function tidied(tag: SaxesTagNS): SaxesTagNS {
  if (!tag.uri) throw new Error(`The element <${tag.name}> has no namespace.`);
  const given = Object.values(tag.attributes);
  const attributes = given.map(tidiedAttribute);
  if (attributes.length > 1) attributes.sort((a, b) => rank(a) - rank(b));
  if (attributes.every((attribute, index) => attribute === given[index])) return tag;
  return { ...tag, attributes: Object.fromEntries(attributes.map((attribute) => [attribute.name, attribute])) };
}

function tidiedAttribute(attribute: SaxesAttributeNS): SaxesAttributeNS {
  const { uri, local, value } = attribute;
  if (!uri && !/^xml/i.test(local)) {
    if (!UNQUALIFIED.includes(local)) throw new Error(`The attribute "${local}" has no namespace.`);
    return tidiedAttribute({ ...attribute, uri: namespaces.rdf });
  }
  if (isRdf(attribute, "annotation") || isRdf(attribute, "annotationNodeID")) throw noTripleTerms();
  if (!isRdf(attribute, "parseType") || value === "Resource" || value === "Collection") return attribute;
  if (value === "Triple") throw noTripleTerms();
  return { ...attribute, value: "Literal" };
}

function rank({ local }: SaxesAttributeNS): number {
  return EARLY.includes(local) ? EARLY.indexOf(local) : EARLY.length;
}
