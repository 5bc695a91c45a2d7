import { type Facts, factsOf } from "../../authority/facts.js";
import { hasHeading, type Headings, inOrderOfPreference } from "../../authority/headings.js";
import { announces, describedStanding, type Standing } from "../../authority/standing.js";
import { detached } from "../../base/collections.js";
import { TextSpool } from "../../base/spool.js";
import { outcomeOf } from "../../rdf/compare-dumps.js";
import { type Entity, toDocument } from "../../rdf/description.js";
import { checkEntitySize } from "../../rdf/entity-size.js";
import { countLineEnds } from "../../rdf/read/source.js";
import { type Current, currentByKey, currentOf, standingOf } from "../read/head.js";
import type { Context } from "./proposal.js";

export interface Incoming extends Entity {
  /** The description as a document, encoded once for all that hash and store it. */
  text: Buffer;
  inputHash: string | null;
}

export function toIncoming({ iri, description }: Entity, inputHash: string | null = null): Incoming {
  return { iri, description, text: Buffer.from(toDocument(description)), inputHash };
}

/** An entity that the release may have something to say about, with its new text. */
export interface Change extends Omit<Incoming, "description"> {
  before?: Current;
  /** Absent when it has no description. */
  facts?: Facts;
  /** As far as its own descriptions tell. */
  standing: Standing;
  /** Successors that its last description suggests. */
  candidates: string[];
}

/**
 * How a survivor speaks of an old IRI: it has just retired it, names it as replaced, or no longer names it. One that
 * had retired it, and stays described without naming it, reinstates it.
 */
export type Claim = "retires" | "replaces" | "withdrawn" | "reinstates";

type Spooled = [Omit<Change, "text">, Buffer];

const FEW = 4;

/** The changes of one release, which may not fit in memory, and what they say about each other, which does. */
export class Changes {
  readonly tally = { created: 0, changed: 0, deleted: 0, triples: 0 };
  /** By old IRI, then by survivor. */
  readonly claims = new Map<string, Map<string, Claim>>();
  /** Whether any description speaks of a retirement or of successors that are news. */
  announcing = false;
  /** The first, while they are as few as an edit's. */
  private readonly few: Change[] = [];
  private readonly spool = new TextSpool<Omit<Change, "text">>();
  private readonly labels = new Map<string, Headings>();
  private readonly labelsWanted = new Set<string>();

  constructor(private readonly context: Context) {}

  async *batches(): AsyncGenerator<Change[]> {
    if (this.few.length > 0) yield [...this.few];
    for await (const batch of this.spool.batches()) yield batch.map(withText);
  }

  add(entities: Incoming[], current: Map<string, Current>): void {
    const made = entities.map((entity): Spooled => [this.toChange(entity, current.get(entity.iri)), entity.text]);
    if (this.spool.length === 0 && this.few.length + made.length <= FEW) this.few.push(...made.map(withText));
    else this.spool.add(made);
  }

  /** Adds entities with their descriptions as they are, for what may have changed around them. */
  async include(iris: Iterable<string>): Promise<void> {
    const missing = new Set(iris);
    if (missing.size === 0) return;
    for await (const batch of this.batches()) for (const { iri } of batch) missing.delete(iri);
    const current = await currentOf(this.context, missing);
    this.add(
      [...missing].map((iri) => toIncoming({ iri, description: current.get(iri)?.description ?? "" })),
      current,
    );
  }

  /** The entities whose heading may lie in a label entity that changed. */
  async labelled(): Promise<string[]> {
    const linking = await currentByKey(this.context, "link", this.labels.keys());
    return linking
      .filter((entity) => this.factsOf(entity)?.labels.some((iri) => this.labels.has(iri)))
      .map(({ iri }) => iri);
  }

  /** Reads the unchanged label entities, which `headingsOf` needs. */
  async loadLabels(): Promise<void> {
    const unchanged = [...this.labelsWanted].filter((iri) => !this.labels.has(iri));
    for (const [iri, current] of await currentOf(this.context, unchanged))
      this.labels.set(iri, this.factsOf(current)?.headings ?? {});
  }

  headingsOf({ facts, before }: Change): Headings {
    const last = before?.detail.headings ?? {};
    if (!facts) return last;
    const headings = { ...facts.headings };
    for (const label of facts.labels) {
      for (const [language, text] of Object.entries(this.labels.get(label) ?? {}))
        if (!Object.hasOwn(headings, language)) headings[language] = text;
    }
    const found = hasHeading(headings) ? headings : facts.otherNames;
    return facts.retired && !hasHeading(found)
      ? last
      : inOrderOfPreference(found, this.context.dataset.settings.language);
  }

  factsOf(entity: Entity | undefined): Facts | undefined {
    return entity?.description ? factsOf(entity, this.context.lexicon, this.context.genidBase) : undefined;
  }

  close(): void {
    this.spool.close();
  }

  private toChange(entity: Incoming, before: Current | undefined): Omit<Change, "text"> {
    const { iri, description, inputHash } = entity;
    const [was, facts] = [this.factsOf(before), this.factsOf(entity)];
    const old = before?.description ?? "";
    if (description !== old) {
      this.tally[outcomeOf(old, description)]++;
      const triples = lineCount(description);
      checkEntitySize(`<${iri}>`, triples, description);
      this.tally.triples += triples - lineCount(old);
      if (was?.isLabel || facts?.isLabel) this.labels.set(detached(iri), structuredClone(facts?.headings ?? {}));
      this.noteClaims(iri, was, facts);
    }
    if (this.context.dataset.head > 0) for (const label of facts?.labels ?? []) this.labelsWanted.add(detached(label));
    const earlier = before && standingOf(before);
    // An unchanged description says nothing new, even if a later setting would read it differently.
    const standing = earlier && description === old ? earlier : describedStanding(earlier, was, facts);
    this.announcing ||= announces(earlier, standing);
    return { iri, inputHash, before, facts, standing, candidates: (facts ?? was)?.candidates ?? [] };
  }

  private noteClaims(survivor: string, was: Facts | undefined, is: Facts | undefined): void {
    const note = (old: string, claim: Claim): void => {
      if (!this.claims.has(old)) this.claims.set(detached(old), new Map());
      this.claims.get(old)!.set(detached(survivor), claim);
    };
    for (const old of was?.replaces ?? []) note(old, "withdrawn");
    for (const old of was?.retires ?? []) note(old, is ? "reinstates" : "withdrawn");
    for (const old of is?.replaces ?? []) note(old, "replaces");
    for (const old of is?.retires ?? []) note(old, was?.retires.includes(old) ? "replaces" : "retires");
  }
}

function lineCount(description: string): number {
  return description ? countLineEnds(description) + 1 : 0;
}

function withText([change, text]: Spooled): Change {
  return Object.assign(change, { text });
}
