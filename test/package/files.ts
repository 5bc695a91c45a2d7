import { gzipSync } from "node:zlib";
import { bibliographic, concept } from "../support/lists.js";
import { authority, toBinary, toXml } from "../support/marc.js";
import { EX, PREFIXES } from "../support/service.js";
import { blocksOf } from "./pages.js";
import { SITEMAP } from "./web.js";

/* The files that the manual's commands name. */

const dump = (headings: Record<string, string>) =>
  PREFIXES +
  concept("s100", "Dairy products") +
  concept("s102", "Milk", "skos:broader :s100") +
  Array.from({ length: 10 }, (_, number) => concept(`s9${number}`, `Subject ${number}`)).join("") +
  Object.entries(headings)
    .map(([id, heading]) => concept(id, heading))
    .join("");

export const EARLIER = dump({ s103: "Cookery", s105: "Cow milk", s203: "Sport and games", s303: "Telex" });
export const TODAY = dump({ s103: "Cooking", s206: "Sport", s207: "Games" });

const subject = (heading: string, year: number) =>
  authority(["001sh85031766", "003DLC", `005${year}0102030405.0`, `150  $a${heading}`]);
const catalog = toBinary(bibliographic("b1", [`650 7$aCookery.$0${EX}s103`]));

export const FILES: Record<string, string | Buffer> = {
  "2025.ttl.gz": gzipSync(EARLIER),
  "2025-03.ttl.gz": gzipSync(EARLIER),
  "today.ttl.gz": gzipSync(TODAY),
  "today.ttl": TODAY,
  "replaced.csv": blocksOf("docs/publishing.md", "csv")[0]!.text,
  "full.mrc": toBinary(subject("Cookery", 2020)),
  "week-12.xml": toXml(subject("Cooking", 2021)),
  "export.dat": toBinary(subject("Cooking", 2022)),
  "IN.mrc": toBinary(authority(["001sh1", "150  $aMilk"], { encoding: " " })),
  "catalog.mrc": catalog,
  "export.mrc": catalog,
  "articles.ttl": `${PREFIXES} :article dct:subject :s105 .`,
  "query.rq": blocksOf("docs/streams.md", "sparql")[0]!.text,
  "sitemap.xml": SITEMAP,
};
