import { chunks, detached } from "../../base/collections.js";
import { Problem } from "../../base/problem.js";
import type { Spool } from "../../base/spool.js";
import { linesUnder } from "../../rdf/blank/reach.js";
import { entityTag, isNode } from "../../rdf/blank/skolem.js";
import { linesOf } from "../../rdf/description.js";
import { iriOf, isIri, objectOf, subjectOf, toTriple } from "../../rdf/terms.js";
import type { Context } from "../publish/proposal.js";
import { type Current, currentByKey, currentOf } from "../read/head.js";

const BATCH = 2000;

/** An entity reaches the nodes that it owns, so nobody shares any with one whose description names none. */
export function mayOwnNodes(iri: string, stored: Current | undefined, genidBase: string): boolean {
  return iri.startsWith(genidBase) || !!stored?.description.includes(genidBase);
}

/**
 * The stored entities that a partial input hangs together with, at any remove, through blank nodes. Most are replaced
 * and share no node, so only their IRIs are held.
 */
export class StoredNodes {
  readonly entities = new Set<string>();
  inputNamesNodes = false;
  private readonly tags = new Set<string>();
  /** The tags of the entities whose nodes may outlive their description. */
  private readonly shared = new Set<string>();
  /** The named nodes that the input links to and does not describe. */
  private readonly used = new Set<string>();

  private constructor(
    private readonly context: Context,
    private readonly replaced: Set<string>,
  ) {}

  /** `input` is the lines with blank nodes. `replaced` may grow afterwards. */
  static async around(
    context: Context,
    input: Spool<string>,
    replaced: Set<string>,
    nodeless?: Set<string>,
  ): Promise<StoredNodes> {
    const stored = new StoredNodes(context, replaced);
    const borrowed = new Set<string>();
    for await (const lines of input.batches()) {
      for (const line of lines) {
        const [subject, , object] = toTriple(line);
        stored.inputNamesNodes ||= subject.startsWith(context.genidBase, 1);
        if (!isIri(object) || !isNode(object, context.genidBase)) continue;
        if (!replaced.has(iriOf(object))) stored.used.add(detached(object));
        if (stored.isBorrowing(line)) borrowed.add(detached(object));
      }
    }
    for (const term of [...stored.used, ...borrowed]) stored.shared.add(stored.tagOf(term));
    const owners = [...replaced].filter((iri) => !nodeless?.has(iri));
    await stored.include([...owners, ...[...stored.used].map(iriOf)]);
    if (context.dataset.head > 0 && borrowed.size > 0) await stored.checkBorrowed(borrowed, input);
    return stored;
  }

  get hasParentless(): boolean {
    return [...this.entities].some((iri) => iri.startsWith(this.context.genidBase));
  }

  /** Takes in the entities that these hang together with. */
  async include(iris: string[]): Promise<void> {
    const { context, tags } = this;
    const isNew = (tag: string): boolean => !tags.has(tag) && !!tags.add(detached(tag));
    for (let fresh = iris.map((iri) => entityTag(iri, context.genidBase)).filter(isNew); fresh.length > 0;) {
      for (const some of chunks(fresh.splice(0), BATCH)) {
        for (const { iri, description } of await currentByKey(context, "blank", some)) {
          const own = entityTag(iri, context.genidBase);
          const nodes = linesOf(description)
            .map(objectOf)
            .filter((term) => isNode(term, context.genidBase));
          const used = new Set([own, ...nodes.map((term) => this.tagOf(term))]);
          if (![...used].some((tag) => tags.has(tag))) continue;
          this.entities.add(detached(iri));
          for (const tag of used) {
            if (tag !== own) this.shared.add(detached(tag));
            if (isNew(tag)) fresh.push(detached(tag));
          }
        }
      }
    }
  }

  /** The stored lines that stay: those of entities that are not replaced, and of the blank nodes that are still used. */
  async carriedLines(): Promise<string[]> {
    const standing = (await this.linesThatMayStay()).filter((line) => !this.replaced.has(iriOf(subjectOf(line))));
    const own = standing.filter((line) => this.entities.has(iriOf(subjectOf(line))));
    return own.concat(linesUnder([...own.map(objectOf), ...this.used], standing, this.context.genidBase));
  }

  private async linesThatMayStay(): Promise<string[]> {
    const iris = [...this.entities].filter(
      (iri) => !this.replaced.has(iri) || this.shared.has(entityTag(iri, this.context.genidBase)),
    );
    return [...(await currentOf(this.context, iris)).values()].flatMap(({ description }) => linesOf(description));
  }

  /** A link to another entity's blank node must lead somewhere: names change with content, so it may be stale. */
  private async checkBorrowed(unknown: Set<string>, input: Spool<string>): Promise<void> {
    const note = (line: string): void => {
      unknown.delete(subjectOf(line));
      // A node with no triples of its own is known by its owner's link alone.
      if (!this.isBorrowing(line)) unknown.delete(objectOf(line));
    };
    (await this.linesThatMayStay()).forEach(note);
    for await (const lines of input.batches()) lines.forEach(note);
    for (const term of unknown)
      throw new Problem(
        `The blank node ${term} is neither in the input nor in the dataset. It may have changed, and so been renamed.`,
        409,
      );
  }

  private isBorrowing(line: string): boolean {
    const [subject, , object] = toTriple(line);
    return isIri(object) && isNode(object, this.context.genidBase) && this.tagOf(object) !== this.tagOf(subject);
  }

  private tagOf(term: string): string {
    return entityTag(iriOf(term), this.context.genidBase);
  }
}
