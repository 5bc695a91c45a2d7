import { titleOf } from "../records.js";
import { type Attributes, element, textElement, XML_DECLARATION, xmlText } from "../syntax/xml.js";
import { authorityOf, dumpOf, ownSpaceOf, type Portrait } from "./portrait.js";

export const XML_TYPE = "application/xml";
export const SITEMAP = "http://www.sitemaps.org/schemas/sitemap/0.9";
export const SEMANTIC_SITEMAP = "http://sw.deri.org/2007/07/sitemapextension/scschema.xsd";

export function sitemapDocument(root: "urlset" | "sitemapindex", prefixes: Attributes, content: string[]): string {
  return XML_DECLARATION + element(root, { xmlns: SITEMAP, ...prefixes }, `\n${content.join("")}`);
}

/** Every dataset, each with a sub-sitemap of its own that can name another authority. */
export function hostSitemap(baseUrl: string, portraits: Portrait[]): string {
  const [authority, ...others] = new Set(portraits.map(authorityOf));
  return sitemapDocument("urlset", { "xmlns:sc": SEMANTIC_SITEMAP }, [
    element("url", {}, textElement("loc", `${baseUrl}/`)),
    ...portraits.map((portrait) => urlElement(portrait.addresses.dataset, portrait)),
    textElement("sc:authority", others.length === 0 ? authority : undefined),
    ...portraits.map(({ addresses }) => textElement("sc:subSitemap", addresses.to("sitemap.xml"))),
    ...portraits.map(datasetElement),
  ]);
}

export function datasetSitemap(baseUrl: string, portrait: Portrait): string {
  return sitemapDocument("urlset", { "xmlns:sc": SEMANTIC_SITEMAP }, [
    urlElement(portrait.addresses.to("void"), portrait),
    textElement("sc:authority", authorityOf(portrait)),
    textElement("sc:parentSitemap", `${baseUrl}/sitemap.xml`),
    textElement("sc:parentSitemap", portrait.provenance ? undefined : portrait.dataset.settings.parentSitemap),
    datasetElement(portrait),
  ]);
}

function timing({ dataset, dynamics }: Portrait): string {
  return textElement("lastmod", dataset.published?.toISOString()) + textElement("changefreq", dynamics.frequency);
}

function urlElement(url: string, portrait: Portrait): string {
  return element("url", {}, `\n${textElement("loc", url)}${timing(portrait)}`);
}

/** Samples are addresses here, which answer wherever the entities' own IRIs lead. */
function datasetElement(portrait: Portrait): string {
  const { dataset, addresses, provenance, examples } = portrait;
  const origin = provenance ? ` (${provenance.isPart ? "a part" : "a copy"} of ${provenance.source})` : "";
  const space = ownSpaceOf(portrait);
  const content = [
    textElement("sc:datasetLabel", titleOf(dataset) + origin),
    textElement("sc:datasetURI", addresses.dataset),
    textElement("sc:linkedDataPrefix", space && /^https?:/.test(space) ? space : undefined),
    element("sc:linkedDataPrefix", { slicing: "CBD" }, xmlText(addresses.entity(""))),
    ...examples.map((iri) => textElement("sc:sampleURI", addresses.entity(iri))),
    textElement("sc:sparqlEndpointLocation", dataset.settings.sparqlEndpoint),
    textElement("sc:dataDumpLocation", dumpOf(portrait)),
    timing(portrait),
  ];
  return element("sc:dataset", {}, `\n${content.join("")}`);
}
