import type { Format } from "../../log/intake/formats.js";
import { fileNameOf, formatByName } from "../sniff.js";

/** The quickest to read comes first. */
const PREFERRED: Format[] = ["ntriples", "nquads", "turtle", "trig", "rdfxml", "ndjsonld", "jsonld", "marc", "marcxml"];
const PACKED = /\.(gz|zip)$/i;
const UNREADABLE = /\.(bz2|xz|7z|zst|tar|tgz|hdt|csv|tsv|xlsx?|pdf|html?|obo|sql)(\.gz|\.zip)?$/i;

/** Lower is better. A file that cannot be read ranks at infinity, and one of unknown format last before it. */
export function rankOf(address: string, format = formatByName(address.replace(/\.zip$/i, ""))): number {
  const name = fileNameOf(address);
  if (UNREADABLE.test(name)) return Infinity;
  return (format ? PREFERRED.indexOf(format) : PREFERRED.length) + (PACKED.test(name) ? 0 : 0.5);
}

/** Files that differ only by the name of their syntax hold the same data, and reading two would double its blank nodes. */
export function withoutVariants(addresses: string[]): string[] {
  const variants = Map.groupBy(new Set(addresses), stemOf).values();
  return [...variants].map((same) => same.reduce((best, next) => (rankOf(next) < rankOf(best) ? next : best)));
}

function stemOf(address: string): string {
  const bare = address.replace(/\.(gz|zip|bz2|xz|7z|zst)$/i, "");
  const stem = rankOf(bare) < PREFERRED.length || UNREADABLE.test(bare) ? bare.replace(/\.\w+$/, "") : bare;
  return stem
    .replace(/(^|\/)(nt|n-?triples|nq|ttl|turtle|rdf-?(xml)?|xml|json-?ld|hdt)(?=\/)/gi, "")
    .replace(/([?&]format=)[^&]*/, "$1");
}
