import { figure } from "../../base/wording.js";
import { SEMANTIC_SITEMAP, SITEMAP } from "../../formats/discovery/sitemap.js";
import { excerpt } from "../../rdf/read/failure.js";
import { sourceOf } from "../../rdf/read/source.js";
import { childrenOf, type XmlElement } from "../../rdf/read/xml-tree.js";
import { readSitemap } from "../sitemap.js";
import { type Document, type Inspection, sameAddress } from "./inspection.js";
import { checkDataset, probeDataset } from "./sitemap-dataset.js";
import { addressIn, checkChildren, checkTiming, placeOf, type Sitemap } from "./sitemap-elements.js";

const MOST_ENTRIES = 50_000;
const MOST_BYTES = 52_428_800;

export async function checkSitemap(inspection: Inspection, document: Document): Promise<void> {
  const sitemap = await opened(inspection, document);
  if (!sitemap) return;
  inspection.report.kind = "sitemap";
  const { root, url } = sitemap;
  if (root.local === "urlset" && !root.children.some(({ local }) => local === "dataset" || local === "subSitemap"))
    inspection.find("dataset-present", placeOf(sitemap, root), "It describes no dataset: this is a plain sitemap.");
  await checkTree(sitemap, new Set(url ? [url] : []), new Set());
  // Whoever finds a parent finds its children.
  if (url && delegationsIn(root, "parentSitemap").length === 0) {
    const { origin } = new URL(url);
    const robots = { url, place: `${origin}/robots.txt`, rule: "sitemap-announced" } as const;
    const named = await inspection.attempt(robots, () => inspection.fetcher.sitemapsOf(origin));
    if (named && !named.some((each) => sameAddress(each, url)))
      inspection.find(robots.rule, robots.place, `It does not name ${url}.`);
  }
}

async function opened(inspection: Inspection, document: Document): Promise<Sitemap | undefined> {
  const read = await inspection.parse(document, () => readSitemap(sourceOf(document.name, document.text)));
  return read && { ...document, root: read.root, inspection };
}

/** The sitemap and those below it. `probed` spares a dataset that two of them describe alike. */
async function checkTree(sitemap: Sitemap, seen: Set<string>, probed: Set<string>): Promise<void> {
  const { root, inspection } = sitemap;
  checkForm(sitemap);
  for (const dataset of childrenOf(root, SEMANTIC_SITEMAP, "dataset")) {
    checkDataset(sitemap, dataset);
    await probeDataset(sitemap, dataset, probed);
  }
  const parts = childrenOf(root, root.uri, "sitemap").flatMap((entry) => childrenOf(entry, root.uri, "loc"));
  const delegations = ["subSitemap", "parentSitemap"].flatMap((name) => delegationsIn(root, name));
  for (const element of [...parts, ...delegations]) {
    const url = addressIn(sitemap, element);
    if (!url || seen.has(url)) continue;
    seen.add(url);
    const document = await inspection.open({ url, place: placeOf(sitemap, element), rule: "sitemap-fetch" });
    const other = document && (await opened(inspection, document));
    if (!other) continue;
    if (element.local !== "loc") checkBothWays(sitemap, element, other);
    if (element.local !== "parentSitemap") await checkTree(other, seen, probed);
  }
}

/** They count at the top and within a dataset alike. */
function delegationsIn(root: XmlElement, name: string): XmlElement[] {
  const parents = [root, ...childrenOf(root, SEMANTIC_SITEMAP, "dataset")];
  return parents.flatMap((parent) => childrenOf(parent, SEMANTIC_SITEMAP, name));
}

function checkBothWays(sitemap: Sitemap, element: XmlElement, other: Sitemap): void {
  const answer = element.local === "subSitemap" ? "parentSitemap" : "subSitemap";
  const back = delegationsIn(other.root, answer);
  // A pasted sitemap has no address to look for.
  if (back.some(({ text }) => !sitemap.url || sameAddress(text.trim(), sitemap.url))) return;
  const message = `${other.name} has no sc:${answer} that leads back.`;
  sitemap.inspection.find("sitemap-both-ways", placeOf(sitemap, element), message);
}

function checkForm(sitemap: Sitemap): void {
  const { root, inspection, text, url } = sitemap;
  const place = placeOf(sitemap, root);
  // White space around a pasted document is the pasting's.
  if (url && /^\s+<\?xml/.test(text))
    inspection.find("well-formed", `${sitemap.name}, line 1`, "White space comes before the XML declaration.");
  if (root.uri !== SITEMAP) inspection.find("sitemap-namespace", place, `<${root.local}> is not in ${SITEMAP}.`);
  const isIndex = root.local === "sitemapindex";
  const entries = childrenOf(root, root.uri, isIndex ? "sitemap" : "url");
  if (entries.length > MOST_ENTRIES || Buffer.byteLength(text) > MOST_BYTES)
    inspection.find(
      "sitemap-size",
      place,
      `It has over ${figure(MOST_ENTRIES)} entries or ${figure(MOST_BYTES)} bytes.`,
    );
  const semantic = ["dataset", "authority", "subSitemap", "parentSitemap"];
  checkChildren(sitemap, root, [isIndex ? "sitemap" : "url"], isIndex ? [] : semantic);
  for (const authority of childrenOf(root, SEMANTIC_SITEMAP, "authority")) addressIn(sitemap, authority, "any");
  for (const entry of entries) checkEntry(sitemap, entry, isIndex);
}

function checkEntry(sitemap: Sitemap, entry: XmlElement, isIndex: boolean): void {
  const { root, inspection, url } = sitemap;
  checkChildren(sitemap, entry, isIndex ? ["loc", "lastmod"] : ["loc", "lastmod", "changefreq", "priority"], []);
  checkTiming(sitemap, entry);
  for (const priority of childrenOf(entry, root.uri, "priority")) {
    if (!/^(0?\.\d+|0\.?|1(\.0*)?)$/.test(priority.text.trim()))
      inspection.find("sitemap-priority", placeOf(sitemap, priority), `“${excerpt(priority.text)}” is no priority.`);
  }
  const [loc, ...more] = childrenOf(entry, root.uri, "loc");
  if (!loc || more.length > 0 || loc.text.trim().length >= 2048) {
    const fault = !loc ? "no loc" : more.length > 0 ? "more than one loc" : "a loc that is too long";
    return inspection.find("sitemap-loc", placeOf(sitemap, entry), `<${entry.local}> has ${fault}.`);
  }
  // The parts of an index are checked when they are fetched.
  const address = !isIndex && addressIn(sitemap, loc);
  const directory = url && new URL(".", url).href;
  if (address && directory && !new URL(address).href.startsWith(directory))
    inspection.find("sitemap-scope", placeOf(sitemap, loc), `${excerpt(address)} lies outside ${directory}.`);
}
