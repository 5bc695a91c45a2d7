import { factsOf } from "../../authority/facts.js";
import type { Context, Proposal } from "../../log/publish/proposal.js";
import { listedOf } from "../../log/read/head.js";
import { type Entity, type RawEntity, toEntity } from "../../rdf/description.js";
import type { Definition } from "../../store/schema/crawls.js";
import { isUnder, keyOf } from "../feeds/notice.js";
import { withBorrowedNodes } from "./borrowed.js";

/** Which entities a definition keeps: those named by `iris` or `prefixes`, if any, that have one of the `classes`, if any. */
export class Keep {
  private readonly iris?: Set<string>;

  constructor(private readonly definition: Pick<Definition, "classes" | "prefixes" | "iris">) {
    this.iris = definition.iris && new Set(definition.iris.map(keyOf));
  }

  wants(iri: string): boolean {
    const { prefixes } = this.definition;
    if (!prefixes && !this.iris) return true;
    return !!this.iris?.has(keyOf(iri)) || isUnder(prefixes ?? [], iri);
  }

  narrow(context: Context, proposal: Proposal): Proposal {
    const { classes, prefixes, iris } = this.definition;
    if (!(classes ?? prefixes ?? iris)) return proposal;
    const choose = (entities: Proposal["entities"]): Proposal["entities"] =>
      this.kept(context, { ...proposal, entities });
    const { entities, complete, genidBase } = proposal;
    return { ...proposal, entities: complete ? withBorrowedNodes(entities, choose, genidBase) : choose(entities) };
  }

  private async *kept(
    context: Context,
    { entities, complete, genidBase }: Proposal,
  ): AsyncGenerator<(Entity | RawEntity)[]> {
    const { classes } = this.definition;
    for await (const batch of entities) {
      const wanted = batch.filter(({ iri }) => this.wants(iri));
      if (!classes) {
        if (wanted.length > 0) yield wanted;
        continue;
      }
      const kept: Entity[] = [];
      const others = new Map<string, Entity>();
      for (const entity of wanted.map(toEntity)) {
        const facts = factsOf(entity, context.lexicon, genidBase);
        if (facts.classes.some((each) => classes.includes(each))) kept.push(entity);
        // Retirement often takes the class away, and must not look like a deletion.
        else if (facts.retired) others.set(entity.iri, entity);
        else if (!complete) others.set(entity.iri, { iri: entity.iri, description: "" });
      }
      const listed = others.size > 0 ? await listedOf(context, [...others.keys()]) : [];
      for (const { iri, hash } of listed) if (hash !== null) kept.push(others.get(iri)!);
      if (kept.length > 0) yield kept;
    }
  }
}
