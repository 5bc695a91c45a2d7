import { Problem } from "../../base/problem.js";
import type { Period } from "../../base/time.js";
import type { Answer, Validators } from "../../net/answer.js";
import { namespaces } from "../../rdf/namespaces.js";
import { plainTriple } from "../../rdf/read/canonical.js";
import { excerpt, problemAt } from "../../rdf/read/failure.js";
import { childrenOf, readXmlTree, type XmlElement } from "../../rdf/read/xml-tree.js";
import { iriTerm, isAbsoluteIri, literalTerm, toLine } from "../../rdf/terms.js";
import { iriIn, timeOf } from "./notice.js";
import { isAhead, orderOf } from "./order.js";

/** Triples that were removed or added: in the entry itself, or else behind a link. */
export interface Data {
  code: "D" | "A";
  href?: string;
  lines?: string[];
}

export interface Entry {
  /** Its id and time. An entry that is edited counts as another. */
  key: string;
  time: Period;
  sequence?: number;
  title: string;
  category?: string;
  /** The resource that changed. */
  about?: string;
  alternate?: string;
  /** Removals come first. Absent when the feed only names resources. */
  data?: Data[];
  /** Its time comes from its place in the feed, since its own cannot be right. */
  isMended?: boolean;
}

export interface AtomPage {
  validators: Validators;
  /** As the document has them, with its newest end last. */
  entries: Entry[];
  /** The document of the entries before these. */
  earlier?: string;
  /** `earlier` never changes. */
  isArchived: boolean;
}

const ATOM = "http://www.w3.org/2005/Atom";
const TOMBSTONES = "http://purl.org/atompub/tombstones/1.0";
const SIDES = [
  ["D", "data-removed"],
  ["A", "data-added"],
] as const;

export async function readAtomPage(answer: Answer, now: Date): Promise<AtomPage> {
  const feed = await readXmlTree(answer);
  if (feed.uri !== ATOM || feed.local !== "feed") throw new Problem(`${answer.name} is not an Atom feed.`, 502);
  const base = baseOf(feed, answer.url);
  const listed = childrenOf(feed, ATOM, "entry").map((entry) => toEntry(entry, baseOf(entry, base), answer.name));
  // In a feed of triples, an entry without any changes nothing.
  if (listed.some(({ data }) => data)) for (const entry of listed) entry.data ??= [];
  const believable = listed.filter(({ time }) => !isAhead(time, now));
  const order = orderOf(believable) ?? orderOf(listed);
  const withdrawn = childrenOf(feed, TOMBSTONES, "deleted-entry").flatMap(fromTombstone);
  const entries = [...(order === "oldest first" ? listed : listed.reverse()), ...withdrawn];
  const archive = hrefOf(linksOf(feed, "prev-archive")[0], base);
  const earlier = archive ?? hrefOf(linksOf(feed, "next")[0], base);
  return { validators: answer.validators, entries, earlier, isArchived: !!archive };
}

function toEntry(entry: XmlElement, base: string, name: string): Entry {
  const textOf = (local: string, uri = ATOM): string | undefined => childrenOf(entry, uri, local)[0]?.text.trim();
  const time = timeOf(textOf("updated"));
  if (!time) throw problemAt(name, entry.line, "The entry has no readable <updated>, so it cannot be put in order.");
  const data = SIDES.flatMap(([code, rel]) =>
    linksOf(entry, rel).map((link): Data => {
      const [href, lines] = [hrefOf(link, base), statementsIn(link, base)];
      if (!href && !lines) throw problemAt(name, link.line, `The ${rel} link has neither an address nor statements.`);
      return { code, href, lines };
    }),
  );
  const sequence = Number(textOf("sequence", namespaces.tracings)) || undefined;
  return {
    key: `${textOf("id")} ${textOf("updated")}`,
    time,
    sequence,
    title: excerpt(textOf("title") ?? ""),
    category: childrenOf(entry, ATOM, "category")[0]?.attributes.term,
    about: hrefOf(linksOf(entry, "about")[0], base),
    alternate: hrefOf(linksOf(entry, "alternate")[0], base),
    data: data.length > 0 || sequence ? data : undefined,
  };
}

/** A tombstone withdraws an entry, not a resource (RFC 6721). So it is only a reason to look. */
function fromTombstone({ attributes: { ref = "", when } }: XmlElement): Entry[] {
  const time = timeOf(when);
  const about = /^https?:\/\//.test(ref) ? iriIn(ref, ref) : undefined;
  return time && about ? [{ key: `${ref} ${when}`, time, title: "An entry was withdrawn", about }] : [];
}

/** Undefined unless there are some, and all can be read. */
function statementsIn(link: XmlElement, base: string): string[] | undefined {
  const lines = link.children.map((child) => {
    if (child.uri === namespaces.tracings && child.local === "triple") return plainTriple(child.text);
    const [subject, predicate, object] = ["subject", "predicate", "object"].map((local) =>
      termOf(childrenOf(child, namespaces.rdf, local)[0], base, local === "object"),
    );
    return subject && predicate && object && toLine(subject, predicate, object);
  });
  return lines.length > 0 && lines.every(Boolean) ? (lines as string[]) : undefined;
}

function termOf(element: XmlElement | undefined, base: string, mayBeText: boolean): string | undefined {
  if (!element || element.children.length > 0 || element.attributes.nodeID) return undefined;
  const { resource, datatype, "xml:lang": language = "" } = element.attributes;
  if (resource === undefined && mayBeText)
    return /^([a-z]+(-[a-z\d]+)*)?$/i.test(language) ? literalTerm(element.text, language, datatype) : undefined;
  const reference = resource ?? element.text.trim();
  return isAbsoluteIri(reference) ? iriTerm(reference) : iriIn(reference, base)?.replace(/.+/s, iriTerm);
}

function linksOf(parent: XmlElement, rel: string): XmlElement[] {
  return childrenOf(parent, ATOM, "link").filter(({ attributes }) => (attributes.rel ?? "alternate") === rel);
}

function hrefOf(link: XmlElement | undefined, base: string): string | undefined {
  return iriIn(link?.attributes.href, base);
}

function baseOf(element: XmlElement, outer: string): string {
  return iriIn(element.attributes["xml:base"], outer) ?? outer;
}
