import { SEMANTIC_SITEMAP } from "../../formats/discovery/sitemap.js";
import type { Ask } from "../../net/fetcher.js";
import { excerpt } from "../../rdf/read/failure.js";
import { syntaxOf } from "../../rdf/read/syntaxes.js";
import { childrenOf, type XmlElement } from "../../rdf/read/xml-tree.js";
import { isWebAddress } from "./inspection.js";
import type { Rule } from "./rules.js";
import { addressIn, checkChildren, checkTiming, placeOf, type Sitemap } from "./sitemap-elements.js";

const ONCE = ["datasetLabel", "datasetURI", "sparqlEndpointLocation", "sparqlGraphName"];
const ACCESS = ["linkedDataPrefix", "dataDumpLocation", "sparqlEndpointLocation"];
/** Publishers put the last three here as well as at the top. */
const CHILDREN = [...new Set([...ONCE, ...ACCESS, "sampleURI", "authority", "subSitemap", "parentSitemap"])];
const SLICINGS = ["subject", "subject-object", "cbd", "scbd", "msgs"];
const RDF = "text/turtle, application/rdf+xml, application/n-triples, application/ld+json, */*;q=0.1";

/** What can be told of an `sc:dataset` without asking anyone. */
export function checkDataset(sitemap: Sitemap, dataset: XmlElement): void {
  const { inspection } = sitemap;
  const all = (...names: string[]): XmlElement[] =>
    names.flatMap((name) => childrenOf(dataset, SEMANTIC_SITEMAP, name));
  const place = placeOf(sitemap, dataset);
  checkChildren(sitemap, dataset, ["lastmod", "changefreq"], CHILDREN);
  checkTiming(sitemap, dataset);
  if (all(...ACCESS).length === 0) inspection.find("dataset-access", place, "The dataset names no way to its data.");
  for (const name of ["datasetLabel", "datasetURI"])
    if (!all(name)[0]?.text.trim()) inspection.find("dataset-label", place, `The dataset has no sc:${name}.`);
  for (const name of ONCE) {
    const second = all(name)[1];
    if (second) inspection.find("dataset-once", placeOf(sitemap, second), `sc:${name} is given more than once.`);
  }
  for (const element of all("datasetURI", "sparqlGraphName", "authority")) addressIn(sitemap, element, "any");
  for (const element of all(...ACCESS)) {
    const { slicing } = element.attributes;
    if (slicing !== undefined && !SLICINGS.includes(slicing.toLowerCase()))
      inspection.find("dataset-slicing", placeOf(sitemap, element), `“${excerpt(slicing)}” is no way of slicing.`);
  }
  for (const element of all("dataDumpLocation", "sparqlEndpointLocation"))
    addressIn(sitemap, element, element.text.trim().startsWith("ftp:") ? "any" : "web");
  const prefixes = all("linkedDataPrefix").flatMap((element) => addressIn(sitemap, element) ?? []);
  for (const element of all("sampleURI")) {
    const sample = addressIn(sitemap, element);
    if (sample && prefixes.length > 0 && !prefixes.some((prefix) => sample.startsWith(prefix)))
      inspection.find(
        "sample-prefix",
        placeOf(sitemap, element),
        `${excerpt(sample)} lies under no sc:linkedDataPrefix.`,
      );
  }
}

/** Asks for its dumps, its samples and its endpoint, but for none that is among the `probed`. */
export async function probeDataset(sitemap: Sitemap, dataset: XmlElement, probed: Set<string>): Promise<void> {
  const { inspection } = sitemap;
  for (const element of dataset.children.filter(({ uri }) => uri === SEMANTIC_SITEMAP)) {
    const [address, place] = [element.text.trim(), placeOf(sitemap, element)];
    if (address.startsWith("ftp:")) inspection.leave("Addresses that are reached by FTP.");
    if (!isWebAddress(address) || probed.has(`${element.local} ${address}`)) continue;
    probed.add(`${element.local} ${address}`);
    const expect = async (
      url: string,
      ask: Ask,
      rule: Rule,
      fits: (type: string) => boolean,
      misfit = rule,
    ): Promise<void> => {
      const type = await inspection.probe({ url, place, rule }, ask);
      if (type !== undefined && !fits(type))
        inspection.find(misfit, place, `${excerpt(address)} answers with ${excerpt(type) || "no media type"}.`);
    };
    const isData = (type: string): boolean => !type.includes("html");
    if (element.local === "dataDumpLocation")
      await expect(address, { method: "HEAD", accept: RDF }, "dump-fetch", isData);
    if (element.local === "sampleURI")
      await expect(
        address,
        { accept: RDF },
        "sample-fetch",
        (type) => !!syntaxOf(type) || type === "text/n3",
        "sample-rdf",
      );
    if (element.local === "sparqlEndpointLocation") {
      const query = new URL(address);
      query.searchParams.set("query", "ASK {}");
      const accept = "application/sparql-results+json, application/sparql-results+xml";
      await expect(query.href, { accept }, "endpoint-answers", isData);
    }
  }
}
