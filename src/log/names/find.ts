import { givesVariant, type Name } from "../../authority/names.js";
import { chunks } from "../../base/collections.js";
import { linesOf } from "../../rdf/description.js";
import { iriOf, toTriple } from "../../rdf/terms.js";
import { among } from "../../store/conditions.js";
import { names } from "../../store/schema/names.js";
import type { View } from "../datasets.js";
import { currentByKey } from "../read/head.js";
import { identifierKey, textKey } from "./keys.js";

export interface FoundName extends Name {
  iri: string;
  key: string;
}

export const nameColumns = {
  key: names.key,
  iri: names.iri,
  kind: names.kind,
  text: names.text,
  language: names.language,
};

/** The names that equal each text but for case, diacritics and punctuation. Call `indexNames` first. */
export async function findNames(view: View, texts: readonly string[]): Promise<Map<string, FoundName[]>> {
  const found = new Map<string, FoundName[]>();
  for (const some of chunks(texts, 1000)) {
    const keys = some.map((text) => [textKey(view, text), identifierKey(view, text)]);
    const rows = await view.db.select(nameColumns).from(names).where(among(names.key, keys.flat()));
    const byKey = Map.groupBy(await withLabelsResolved(view, rows), ({ key }) => key);
    for (const [index, text] of some.entries()) {
      const matches = keys[index]!.flatMap((key) => byKey.get(key) ?? []);
      if (matches.length > 0) found.set(text, matches);
    }
  }
  return found;
}

/** A label entity stands for those whose variant it is today. Where it holds their heading, they have that already. */
export async function withLabelsResolved(view: View, found: FoundName[]): Promise<FoundName[]> {
  const labels = found.filter(({ kind }) => kind === "label").map(({ iri }) => iri);
  const links = (await currentByKey(view, "link", labels)).flatMap(({ iri, description }) =>
    linesOf(description)
      .map(toTriple)
      .filter(([subject, predicate]) => subject === `<${iri}>` && givesVariant(predicate)),
  );
  const byLabel = Map.groupBy(links, (link) => iriOf(link[2]));
  return found.flatMap((name) =>
    name.kind === "label"
      ? (byLabel.get(name.iri) ?? []).map(([owner]) => ({ ...name, iri: iriOf(owner), kind: "variant" as const }))
      : name,
  );
}
