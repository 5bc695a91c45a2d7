import { sql } from "drizzle-orm";
import { Iris } from "../../authority/marc/iris.js";
import { parseNumber } from "../../authority/marc/numbers.js";
import type { View } from "../../log/datasets.js";
import { findNames } from "../../log/names/find.js";
import { hasPrefix } from "../../log/read/filter.js";
import { entities, facets } from "../../store/schema/log.js";
import { comparable, spellingsOf } from "./identifiers.js";

export interface Found {
  iri: string;
  /** It is in use, and names no successors. */
  settled: boolean;
}

/** Those of the IRIs that the dataset has ever had. */
export async function findIris({ db, dataset }: View, iris: string[]): Promise<Map<string, Found>> {
  if (iris.length === 0 || dataset.head === 0) return new Map();
  const settled = sql`select id from ${facets} where dataset_id = ${dataset.id} and status = 'active' and announced is null`;
  const rows = await db.select({ index: sql<number>`index::integer`, settled: sql<boolean>`facet in (${settled})` })
    .from(sql`unnest(${sql.param(iris)}::text[]) with ordinality wanted (iri, index) cross join lateral
      (select facet from ${entities} where dataset_id = ${dataset.id} and iri = wanted.iri limit 1) found`);
  return new Map(rows.map(({ index, settled }) => [iris[index - 1]!, { iri: iris[index - 1]!, settled }]));
}

/** Looks identifiers up in one dataset. */
export class IdentifierFinder {
  private readonly iris: Iris;
  /** Whether the dataset has any IRI with a scheme and host. Most misses end here, without a query. */
  private readonly hosts = new Map<string, boolean>();

  constructor(private readonly view: View) {
    this.iris = new Iris(view.dataset.settings.marc?.templates ?? []);
  }

  /** By the IRIs that they plainly stand for. The IRI as it was written comes first, since both schemes may be known. */
  async bySpelling(ids: string[]): Promise<Map<string, Found>> {
    const found = await findIris(this.view, await this.possible(ids));
    const rest = ids.filter((id) => !found.has(id)).map((id) => [id, spellingsOf(id, this.iris)] as const);
    const others = rest.flatMap(([id, spellings]) => spellings.filter((iri) => iri !== id));
    const known = await findIris(this.view, await this.possible(others));
    for (const [id, spellings] of rest) {
      const iri = spellings.find((each) => known.has(each));
      if (iri) found.set(id, known.get(iri)!);
    }
    return found;
  }

  /** By the index of names: in any letter case, or as a number that the entity states. */
  async byName(ids: string[]): Promise<Map<string, string[]>> {
    const forms = ids.map((id) => [id, ...spellingsOf(id, this.iris)]);
    const names = await findNames(this.view, [...new Set(forms.flat())]);
    const found = new Map<string, string[]>();
    for (const [index, id] of ids.entries()) {
      const named = forms[index]!.flatMap((form) => names.get(form) ?? []).filter(({ kind }) => kind === "identifier");
      if (named.length === 0) continue;
      const accepted = new Set(forms[index]!.map(comparable));
      // Another agency's number may equal one of ours by chance.
      const isOurs = parseNumber(id, "").agency.toLowerCase() === this.view.dataset.name;
      const fitting = named.filter(({ text }) => isOurs || accepted.has(comparable(text)));
      if (fitting.length > 0) found.set(id, [...new Set(fitting.map(({ iri }) => iri))]);
    }
    return found;
  }

  private async possible(iris: string[]): Promise<string[]> {
    const possible: string[] = [];
    for (const iri of iris) {
      const host = /^[a-z]+:(?:\/\/[^/#?]*)?/.exec(iri)?.[0];
      if (host === undefined) continue;
      // Past this many, asking costs more than it saves.
      if (!this.hosts.has(host) && this.hosts.size < 100) this.hosts.set(host, await hasPrefix(this.view, host));
      if (this.hosts.get(host) ?? true) possible.push(iri);
    }
    return possible;
  }
}
