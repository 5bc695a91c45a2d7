import type { Activity } from "../../log/read/activities.js";
import { PATCH_TYPE } from "../../rdf/patch.js";
import type { Addresses } from "../addresses.js";
import { sitemapDocument } from "../discovery/sitemap.js";
import { type Attributes, element, textElement } from "../syntax/xml.js";

const RS = "http://www.openarchives.org/rs/terms/";
const PREFIXES = { "xmlns:rs": RS };

/** The time that a change list covers. One that is still open has no `until`. */
export interface Span {
  from: Date;
  until?: Date;
}

function ln(rel: string, href: string | undefined, type?: string): string {
  return href ? element("rs:ln", { rel, href, type }) : "";
}

function entry(name: "url" | "sitemap", loc: string, rest: string): string {
  return `<${name}>\n${textElement("loc", loc)}${rest}</${name}>\n`;
}

function capability(name: string): string {
  return element("rs:md", { capability: name });
}

function timesOf({ from, until }: Span): Attributes {
  return { from: from.toISOString(), until: until?.toISOString() };
}

export function sourceDescription(baseUrl: string, datasets: Addresses[]): string {
  return sitemapDocument("urlset", PREFIXES, [
    ln("describedby", `${baseUrl}/.well-known/void`),
    capability("description"),
    ...datasets.map((addresses) =>
      entry(
        "url",
        addresses.to("capabilitylist.xml"),
        capability("capabilitylist") + ln("describedby", addresses.to("void")),
      ),
    ),
  ]);
}

export function capabilityList(baseUrl: string, addresses: Addresses): string {
  return sitemapDocument("urlset", PREFIXES, [
    ln("describedby", addresses.to("void")),
    ln("up", `${baseUrl}/.well-known/resourcesync`),
    capability("capabilitylist"),
    entry("url", addresses.to("changelist.xml"), capability("changelist")),
  ]);
}

function changeListHead(addresses: Addresses, span: Span): string {
  return (
    ln("up", addresses.to("capabilitylist.xml")) + element("rs:md", { capability: "changelist", ...timesOf(span) })
  );
}

export function changeListIndex(addresses: Addresses, span: Span, parts: (Span & { url: string })[]): string {
  return sitemapDocument("sitemapindex", PREFIXES, [
    changeListHead(addresses, span),
    ...parts.map((part) => entry("sitemap", part.url, element("rs:md", timesOf(part)))),
  ]);
}

export function changeList(addresses: Addresses, span: Span, activities: Activity[], index?: string): string {
  return sitemapDocument("urlset", PREFIXES, [
    ln("index", index),
    changeListHead(addresses, span),
    ...activities.map((activity) => toChange(activity, addresses)),
  ]);
}

/** The resource is the description here, since a sitemap may list only its own host. */
function toChange({ sequence, iri, previous, published, facet }: Activity, addresses: Addresses): string {
  const datetime = published.toISOString();
  const gone = facet.status === "deleted";
  const change = gone ? "deleted" : facet.type === "Create" || previous === null ? "created" : "updated";
  // Version 1.0 has the time in `lastmod`, and 1.1 in `datetime`.
  const rest =
    textElement("lastmod", datetime) +
    element("rs:md", { change, datetime }) +
    ln("about", iri) +
    ln("memento", gone ? undefined : addresses.entity(iri, sequence)) +
    ln(`${RS}patch`, `${addresses.activity(sequence)}/patch`, PATCH_TYPE);
  return entry("url", addresses.entity(iri), rest);
}
