import { textHash } from "../../base/hash.js";
import { entityTag } from "../../rdf/blank/skolem.js";
import { toDocument } from "../../rdf/description.js";
import { genidBaseOf, type View } from "../datasets.js";
import { mayOwnNodes } from "../intake/stored-nodes.js";
import { keyOf } from "../keys.js";
import { type Current, currentOf, type HeadReader, type Keyed, type Listed, withKeys } from "../read/head.js";

/** An edit has asked for what an earlier one of its group changes, and must wait until that is written. */
export class Overtaken extends Error {}

/**
 * The head as a group of edits reads it: fetched for all of them at once, and remembered. It knows nothing of what
 * they change but where, and refuses to answer for that.
 */
export class Lookahead implements HeadReader {
  private readonly entities = new Map<string, Current | undefined>();
  private readonly byKey = new Map<number, Keyed[]>();
  private readonly changed = new Set<string | number>();

  constructor(private readonly view: View) {}

  /** Fetches what every edit of these entities asks for: themselves, and who uses their blank nodes. */
  async expect(iris: string[]): Promise<void> {
    const { dataset } = this.view;
    const genidBase = genidBaseOf(dataset);
    await this.fetch(iris);
    const owners = iris.filter((iri) => mayOwnNodes(iri, this.entities.get(iri), genidBase));
    await this.fetchByKey(owners.map((iri) => keyOf(dataset.id, "blank", entityTag(iri, genidBase))));
  }

  /** Keys that the entity had need no note: they lead to it. */
  noteChange(iri: string, newKeys: number[]): void {
    for (const each of [iri, ...newKeys]) this.changed.add(each);
  }

  async currentOf(iris: string[]): Promise<Current[]> {
    this.refuseChanged(iris);
    await this.fetch(iris);
    return iris.flatMap((iri) => this.entities.get(iri) ?? []);
  }

  async listedOf(iris: string[]): Promise<Listed[]> {
    return (await this.currentOf(iris)).map(({ iri, sequence, description }) => {
      return { iri, sequence, hash: textHash(toDocument(description)), inputHash: null };
    });
  }

  async withKeys(keys: number[]): Promise<Keyed[]> {
    this.refuseChanged(keys);
    await this.fetchByKey(keys);
    return keys.flatMap((key) => this.byKey.get(key)!);
  }

  private refuseChanged(wanted: (string | number)[]): void {
    if (wanted.some((each) => this.changed.has(each))) throw new Overtaken();
  }

  private async fetch(iris: string[]): Promise<void> {
    const missing = iris.filter((iri) => !this.entities.has(iri));
    if (missing.length === 0) return;
    const found = await currentOf(this.view, missing);
    for (const iri of missing) this.entities.set(iri, found.get(iri));
  }

  private async fetchByKey(keys: number[]): Promise<void> {
    const missing = keys.filter((key) => !this.byKey.has(key));
    if (missing.length === 0) return;
    const found = Map.groupBy(await withKeys(this.view, missing), ({ key }) => key);
    for (const key of missing) this.byKey.set(key, found.get(key) ?? []);
  }
}
