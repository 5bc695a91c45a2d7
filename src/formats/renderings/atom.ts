import { namespaces } from "../../rdf/namespaces.js";
import { element, textElement, XML_DECLARATION } from "../syntax/xml.js";

export const ATOM_TYPE = "application/atom+xml";

export interface AtomLink {
  rel: string;
  /** Without it there is no link. */
  href: string | undefined;
  type?: string;
  /** Markup in other namespaces. */
  content?: string;
}

export interface AtomEntry {
  id: string;
  title: string;
  updated: Date;
  /** Plain text, like the title. */
  summary: string;
  /** The page that a feed reader opens. */
  alternate: string;
  author?: string;
  categories?: string[];
  links?: AtomLink[];
  /** Markup, which may use the prefixes `tr` and `rdf`. */
  extensions?: string;
}

export interface AtomFeed {
  id: string;
  title: string;
  subtitle?: string;
  author: string;
  updated: Date;
  self: string;
  links?: AtomLink[];
  /** Its entries will never change (RFC 5005 section 4). */
  archive?: boolean;
  entries: AtomEntry[];
}

const NAMESPACES = {
  xmlns: "http://www.w3.org/2005/Atom",
  "xmlns:fh": "http://purl.org/syndication/history/1.0",
  "xmlns:rdf": namespaces.rdf,
  "xmlns:tr": namespaces.tracings,
};

/** A feed by RFC 4287. */
export function writeAtom(feed: AtomFeed): string {
  const content = [
    "\n",
    metadata(feed),
    textElement("subtitle", feed.subtitle),
    textElement("generator", "Tracings"),
    feed.archive ? element("fh:archive", {}) : "",
    links([{ rel: "self", href: feed.self, type: ATOM_TYPE }, ...(feed.links ?? [])]),
    ...feed.entries.map(writeEntry),
  ];
  return XML_DECLARATION + element("feed", NAMESPACES, content.join(""));
}

function writeEntry(entry: AtomEntry): string {
  const { summary, alternate, categories = [], extensions = "" } = entry;
  const terms = categories.map((term) => element("category", { term })).join("");
  const related = links([{ rel: "alternate", href: alternate }, ...(entry.links ?? [])]);
  return `<entry>\n${metadata(entry)}${textElement("summary", summary)}${terms}${related}${extensions}</entry>\n`;
}

function metadata({ id, title, updated, author }: AtomFeed | AtomEntry): string {
  const by = author ? element("author", {}, textElement("name", author).trim()) : "";
  return textElement("id", id) + textElement("title", title) + textElement("updated", updated.toISOString()) + by;
}

function links(all: AtomLink[]): string {
  return all
    .map(({ rel, href, type, content }) => (href ? element("link", { rel, type, href }, content) : ""))
    .join("");
}
