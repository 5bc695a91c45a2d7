import { checkedAddress } from "../../net/client.js";
import type { Fetcher } from "../../net/fetcher.js";
import { checkFeed } from "./emm.js";
import { type Bounds, type Document, Inspection, type Report } from "./inspection.js";
import { checkSitemap } from "./sitemap.js";

export type { Bounds, Finding, Report } from "./inspection.js";

/** An address, where a bare host stands for its sitemap, or a document's text. */
export type Subject = { url: string } | { text: string; name?: string };

/** Checks a Semantic Sitemap or an EMM feed, and what it links to. Fails if the subject itself cannot be had. */
export async function validate(subject: Subject, fetcher: Fetcher, bounds: Bounds): Promise<Report> {
  const inspection = new Inspection(fetcher, bounds);
  const document: Document =
    "url" in subject
      ? await inspection.download(await addressOf(subject.url, fetcher))
      : { name: subject.name ?? "The document", text: subject.text };
  const start = document.text.trimStart();
  if (/^<(!doctype html|html)/i.test(start)) inspection.find("known-document", document.name, "It is a web page.");
  else if (start[0] === "<") await checkSitemap(inspection, document);
  else if (start[0] === "{" || start[0] === "[") await checkFeed(inspection, document);
  else inspection.find("known-document", document.name, start ? "It is neither XML nor JSON." : "It is empty.");
  return inspection.report;
}

async function addressOf(url: string, fetcher: Fetcher): Promise<string> {
  const { origin, href } = checkedAddress(url.trim());
  return href === `${origin}/` ? ((await fetcher.sitemapsOf(origin))[0] ?? `${origin}/sitemap.xml`) : href;
}
