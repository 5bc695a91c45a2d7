/* Which vocabulary an entity belongs to, in the codes that a bibliographic field uses for it in $2. */
import { and, eq, gt } from "drizzle-orm";
import { controlValue, type Field, type MarcRecord, valuesIn } from "../../authority/marc/record.js";
import { recordFromText } from "../../authority/marc/text.js";
import type { View } from "../../log/datasets.js";
import type { Description } from "../../rdf/description.js";
import { named } from "../../rdf/namespaces.js";
import { literalOf, objectOf } from "../../rdf/terms.js";
import { type Dataset, entities } from "../../store/schema/log.js";

const BY_NAMESPACE: [address: string, codes: string[]][] = [
  ["id.loc.gov/authorities/names/", ["naf"]],
  ["id.loc.gov/authorities/subjects/", ["lcsh"]],
  ["id.loc.gov/authorities/childrensSubjects/", ["lcshac", "cyac"]],
  ["id.loc.gov/authorities/genreForms/", ["lcgft"]],
  ["id.loc.gov/authorities/performanceMediums/", ["lcmpt"]],
  ["id.loc.gov/authorities/demographicTerms/", ["lcdgt"]],
  ["id.loc.gov/vocabulary/graphicMaterials/", ["lctgm", "gmgpc"]],
  ["id.worldcat.org/fast/", ["fast"]],
  ["id.nlm.nih.gov/mesh/", ["mesh"]],
  ["lod.nal.usda.gov/nalt/", ["nal"]],
  ["d-nb.info/gnd/", ["gnd", "gnd-content", "gnd-carrier", "gnd-music"]],
  ["vocab.getty.edu/aat/", ["aat"]],
  ["vocab.getty.edu/tgn/", ["tgn"]],
  ["vocab.getty.edu/ulan/", ["ulan"]],
];
/** By position 11 of an authority record's 008. */
const THESAURI: Record<string, string> = { a: "lcsh", b: "lcshac", c: "mesh", d: "nal", k: "cash", v: "rvm" };

const MARC = named("tracings:marc");
const MARC_KEY = named("bflc:marcKey");

const NAMESPACES = BY_NAMESPACE.flatMap(([address, codes]) =>
  ["http", "https"].map((scheme) => ({ start: `${scheme}://${address}`, codes })),
);

function ownCodes({ name, settings }: Dataset): string[] {
  return [name, ...(settings.marc?.vocabularies ?? []).map((code) => code.toLowerCase())];
}

export function vocabulariesOf(dataset: Dataset, iri: string, description: Description): string[] {
  const known = NAMESPACES.find(({ start }) => iri.startsWith(start))?.codes;
  return [...ownCodes(dataset), ...(known ?? declaredBy(recordIn(iri, description)))];
}

/** The codes of all of a dataset's entities, if their namespaces tell. It hops from one namespace to the next. */
export async function vocabulariesIn({ db, dataset }: View): Promise<string[] | undefined> {
  const codes = ownCodes(dataset);
  for (let after = ""; ;) {
    const [next] = await db
      .select({ iri: entities.iri })
      .from(entities)
      .where(and(eq(entities.datasetId, dataset.id), gt(entities.iri, after)))
      .orderBy(entities.iri)
      .limit(1);
    if (!next) return codes;
    const known = NAMESPACES.find(({ start }) => next.iri.startsWith(start));
    if (!known) return undefined;
    codes.push(...known.codes);
    after = `${known.start}\u{10FFFF}`;
  }
}

function declaredBy(record: MarcRecord | undefined): string[] {
  if (!record) return [];
  const fixed = controlValue(record, "008") ?? "";
  const thesaurus = THESAURI[fixed.charAt(11)] ?? valuesIn(record, "040", "f")[0]?.toLowerCase();
  // Position 14 says that it may be a main or added entry.
  return thesaurus === "lcsh" && fixed[14] === "a" ? ["lcsh", "naf"] : thesaurus ? [thesaurus] : [];
}

function textsOf(iri: string, description: Description, predicate: string): string[] {
  const start = `<${iri}> ${predicate} "`;
  if (!description.includes(start)) return [];
  return description.split("\n").flatMap((line) => (line.startsWith(start) ? literalOf(objectOf(line)).value : []));
}

/** The authority record that an entity was made from. */
export function recordIn(iri: string, description: Description): MarcRecord | undefined {
  const [text] = textsOf(iri, description, MARC);
  return text === undefined ? undefined : recordFromText(text);
}

/** The entity's heading as a 1XX field, where its subfields are known. */
export function headingFieldIn(iri: string, description: Description): Field | undefined {
  const keys = textsOf(iri, description, MARC_KEY).filter((key) => /^1\d\d.{0,2}\$/.test(key));
  if (keys.length !== 1) return undefined;
  // White space in a key is often collapsed on its way through XML.
  const [head, rest] = [keys[0]!.slice(0, keys[0]!.indexOf("$")), keys[0]!.slice(keys[0]!.indexOf("$"))];
  return recordFromText(`\n${head.replaceAll("#", " ").padEnd(5)}${rest}`).fields[0];
}
