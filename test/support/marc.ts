import { type BadRecord, readMarc } from "../../src/authority/marc/index.js";
import { Mapper, type Outline } from "../../src/authority/marc/mapper.js";
import type { MarcSettings } from "../../src/authority/marc/settings.js";
import { type Curie, named } from "../../src/rdf/namespaces.js";
import { iriOf, isIri, literalOf, toTriple } from "../../src/rdf/terms.js";

/** A field is written `150  $aMilk$xAnalysis` or `001sh 85000001`. `¤` stands for a literal dollar sign. */
export interface TestRecord {
  leader: string;
  fields: string[];
}

export function authority(fields: string[], { status = "n", type = "z", encoding = "a" } = {}): TestRecord {
  return { leader: `00000${status}${type}  ${encoding}2200000n  4500`, fields };
}

const digits = (number: number, width: number) => String(number).padStart(width, "0");

export function toBinary({ leader, fields }: TestRecord, encoding: BufferEncoding = "utf8"): Buffer {
  let directory = "";
  let data = Buffer.alloc(0);
  for (const field of fields) {
    const bytes = Buffer.from(`${field.slice(3).replaceAll("$", "\x1f").replaceAll("¤", "$")}\x1e`, encoding);
    directory += field.slice(0, 3) + digits(bytes.length, 4) + digits(data.length, 5);
    data = Buffer.concat([data, bytes]);
  }
  const base = 24 + directory.length + 1;
  const head = digits(base + data.length + 1, 5) + leader.slice(5, 12) + digits(base, 5) + leader.slice(17);
  return Buffer.concat([Buffer.from(`${head}${directory}\x1e`), data, Buffer.from("\x1d")]);
}

const escape = (text: string) =>
  text
    .replaceAll("&", "&amp;")
    .replaceAll("<", "&lt;")
    .replaceAll("¤", () => "$");

export function toXml({ leader, fields }: TestRecord, prefix = ""): string {
  const element = (name: string, attributes: string, content: string) => {
    const qualified = prefix ? `${prefix}:${name}` : name;
    return `<${qualified}${attributes}>${content}</${qualified}>\n`;
  };
  const elements = fields.map((field) => {
    const tag = ` tag="${field.slice(0, 3)}"`;
    if (field.startsWith("00")) return element("controlfield", tag, escape(field.slice(3)));
    const subfields = field.split("$").slice(1);
    const content = subfields.map((text) => element("subfield", ` code="${text[0]}"`, escape(text.slice(1))));
    return element("datafield", `${tag} ind1="${field[3]}" ind2="${field[4]}"`, content.join(""));
  });
  const namespace = ` xmlns${prefix && `:${prefix}`}="http://www.loc.gov/MARC21/slim"`;
  return element("record", namespace, element("leader", "", leader) + elements.join(""));
}

/** A source that delivers its content in chunks of the given size. */
export function marcSource(content: Buffer | string, size = 65_536, name = "test") {
  const bytes = Buffer.from(content);
  async function* chunks() {
    for (let at = 0; at < bytes.length; at += size) yield bytes.subarray(at, at + size);
  }
  return { name, bytes: chunks() };
}

export type MarcDescription = Omit<Outline, "source"> & { lines: string[] };

export async function readAll(
  content: Buffer | string,
  syntax: "marc" | "marcxml",
  settings: MarcSettings = {},
  size?: number,
) {
  const records: MarcDescription[] = [];
  const bad: BadRecord[] = [];
  const mapper = new Mapper(settings);
  for await (const batch of readMarc(marcSource(content, size), syntax, mapper, (record) => bad.push(record))) {
    records.push(...batch.map(({ source, ...rest }) => ({ ...rest, lines: mapper.linesOf({ ...rest, source }) })));
  }
  return { records, bad };
}

/** The IRIs and texts that a description gives for a predicate. */
export function valuesFor({ lines }: MarcDescription, predicate: Curie): string[] {
  return lines
    .map(toTriple)
    .filter((triple) => triple[1] === named(predicate))
    .map(([, , object]) => (isIri(object) ? iriOf(object) : literalOf(object).value));
}
