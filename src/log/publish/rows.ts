import { headingKey } from "../../authority/marc/heading-key.js";
import { sha256, textHash } from "../../base/hash.js";
import { entityTag } from "../../rdf/blank/skolem.js";
import { descriptionIn, linesOf } from "../../rdf/description.js";
import { digestOfText } from "../../rdf/digest.js";
import { iriOf, isIri, objectOf } from "../../rdf/terms.js";
import { Load } from "../../store/copy.js";
import { packLines } from "../../store/packed-lines.js";
import { activities, type Dataset, entities, type Facet, type facets } from "../../store/schema/log.js";
import { genidBaseOf } from "../datasets.js";
import { keyOf } from "../keys.js";
import type { Draft } from "./drafts.js";

export interface Rows {
  facets: (typeof facets.$inferInsert)[];
  activities: Load<typeof activities>;
  entities: Load<typeof entities>;
  /** The facet of each entity. */
  facetIds: number[];
  /** Entities that have a row already. */
  replaced: string[];
}

/** Gives drafts their sequences and rolls the digest forward, collecting the rows to write. */
export class RowMaker {
  head: number;
  digest: bigint;
  /** The number of the release that drafts go to. */
  release: number;
  private rows = noRows();
  private readonly facetIds = new Map<string, number>();
  private readonly genidBase: string;

  constructor(private readonly dataset: Dataset) {
    this.head = dataset.head;
    this.digest = dataset.digest;
    this.release = dataset.releases + 1;
    this.genidBase = genidBaseOf(dataset);
  }

  get size(): number {
    return this.rows.activities.bytes + this.rows.entities.bytes;
  }

  take(): Rows {
    const { rows } = this;
    this.rows = noRows();
    return rows;
  }

  /** Gives the keys that the entity will have. */
  add(draft: Draft): number[] {
    const { change, delta, detail } = draft;
    const { iri, before, text } = change;
    const datasetId = this.dataset.id;
    const entityDigest = BigInt.asIntN(64, digestOfText(text));
    this.digest = BigInt.asIntN(64, this.digest + entityDigest - (before?.digest ?? 0n));
    const [sequence, facet] = [++this.head, this.facetId(draft.facet)];
    const [removed, added] = [packLines(iri, delta.removed), packLines(iri, delta.added)];
    const lines = before ? linesOf(descriptionIn(text)) : delta.added;
    const keys = this.keysOf(draft, lines);
    const previous = before?.sequence ?? null;
    this.rows.activities.add({
      datasetId,
      sequence,
      release: this.release,
      previous,
      facet,
      digest: this.digest,
      entityDigest,
      iri,
      detail,
      removed,
      added,
    });
    this.rows.entities.add({
      datasetId,
      iri,
      sequence,
      facet,
      digest: entityDigest,
      tag: entityTag(iri, this.genidBase),
      hash: textHash(text),
      inputHash: change.inputHash,
      description: before ? packLines(iri, lines) : null,
      keys,
    });
    if (before) this.rows.replaced.push(iri);
    this.rows.facetIds.push(facet);
    return keys;
  }

  private facetId(facet: Facet): number {
    const text = `${facet.type} ${facet.status} ${facet.renamed} ${facet.everRenamed} ${facet.announced} ${facet.classes.join(" ")}\n${facet.formerClasses.join(" ")}`;
    let id = this.facetIds.get(text);
    if (id === undefined) {
      this.facetIds.set(text, (id = parseInt(sha256(JSON.stringify(facet)).slice(0, 13), 16)));
      this.rows.facets.push({ ...facet, id, datasetId: this.dataset.id });
    }
    return id;
  }

  private keysOf({ change: { iri, facts }, detail }: Draft, lines: string[]): number[] {
    const { dataset, genidBase } = this;
    const keys = new Set(detail.successors?.map((successor) => keyOf(dataset.id, "successor", successor.iri)));
    if (!facts) return [...keys];
    const use = (target: string): void => {
      const isNode = target.startsWith(genidBase);
      keys.add(isNode ? keyOf(dataset.id, "blank", entityTag(target, genidBase)) : keyOf(dataset.id, "link", target));
    };
    if (iri.startsWith(genidBase)) use(iri);
    for (const object of lines.map(objectOf)) if (isIri(object)) use(iriOf(object));
    for (const old of [...facts.retires, ...facts.replaces]) keys.add(keyOf(dataset.id, "claim", old));
    for (const heading of facts.marc ? Object.values(detail.headings) : [])
      keys.add(keyOf(dataset.id, "heading", headingKey(heading)));
    return [...keys];
  }
}

function noRows(): Rows {
  return { facets: [], activities: new Load(activities), entities: new Load(entities), facetIds: [], replaced: [] };
}
