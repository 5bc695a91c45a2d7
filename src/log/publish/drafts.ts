import type { Detail, Reference } from "../../authority/detail.js";
import { hasHeading, headingOf, sameHeadings } from "../../authority/headings.js";
import { kindsOfChange, levelOf } from "../../authority/kinds.js";
import {
  type ActivityType,
  announcedType,
  type Arrival,
  sameStanding,
  type Standing,
} from "../../authority/standing.js";
import { chunks, sameMembers } from "../../base/collections.js";
import { type Delta, deltaBetween, descriptionIn } from "../../rdf/description.js";
import type { Facet } from "../../store/schema/log.js";
import { currentOf, standingOf } from "../read/head.js";
import type { Change, Changes } from "./changes.js";
import type { Context, Statements } from "./proposal.js";
import { type Fate, isAnnounced } from "./succession.js";

/** An activity that has no sequence yet. */
export interface Draft {
  change: Change;
  facet: Facet;
  detail: Detail;
  delta: Delta;
}

/** Turns changes into activities. */
export class Drafter {
  /** How many entities name each successor in this release. */
  private readonly namings = new Map<string, number>();
  /** The successors and candidates that the dataset knows. */
  private readonly known = new Map<string, { reference: Reference; isNew: boolean }>();
  /** Announced entities that are successors themselves. */
  private readonly links = new Map<string, Change>();

  constructor(
    private readonly context: Context,
    private readonly changes: Changes,
    private readonly statements: Statements,
    private readonly fates: Map<string, Fate>,
  ) {}

  /** Reads all that `drafts` needs from the database, so that drafting and writing can overlap. */
  async prepare(): Promise<void> {
    if (this.fates.size === 0) return;
    const wanted = new Set<string>();
    for await (const batch of this.changes.batches()) {
      for (const change of batch.filter((each) => this.announces(each))) {
        for (const iri of this.fateOf(change).successors) this.namings.set(iri, (this.namings.get(iri) ?? 0) + 1);
        for (const iri of [...this.fateOf(change).successors, ...change.candidates]) wanted.add(iri);
      }
    }
    for await (const batch of this.changes.batches()) {
      for (const change of batch) {
        const { iri, facts, before } = change;
        if (this.namings.has(iri) && this.announces(change)) this.links.set(iri, change);
        if (!facts || !wanted.delete(iri)) continue;
        const reference = structuredClone({
          iri,
          name: headingOf(this.changes.headingsOf(change)),
          class: facts.classes[0],
        });
        this.known.set(reference.iri, { reference, isNew: !before?.description });
      }
    }
    for (const [iri, { detail, facet }] of await currentOf(this.context, wanted)) {
      this.known.set(iri, {
        reference: { iri, name: headingOf(detail.headings), class: facet.classes[0] },
        isNew: false,
      });
    }
  }

  /** In publishing order: successors come before the entities that they replace. */
  async *drafts(): AsyncGenerator<Draft[]> {
    yield* this.draftWhere(this.changes.batches(), (change) => !this.announces(change));
    if (this.fates.size === 0) return;
    yield* this.draftWhere([this.linksInOrder()], () => true);
    yield* this.draftWhere(this.changes.batches(), (change) => this.announces(change) && !this.links.has(change.iri));
  }

  private async *draftWhere(
    batches: AsyncIterable<Change[]> | Change[][],
    wanted: (change: Change) => boolean,
  ): AsyncGenerator<Draft[]> {
    for await (const batch of batches) {
      for (const some of chunks(batch.filter(wanted), 100)) yield some.flatMap((change) => this.draft(change) ?? []);
    }
  }

  /** Depth first without recursion. A cycle is broken where it is entered. */
  private linksInOrder(): Change[] {
    const [ordered, entered] = [new Set<Change>(), new Set<Change>()];
    const stack = [...this.links.values()].reverse();
    for (let change = stack.pop(); change; change = stack.pop()) {
      if (entered.has(change)) {
        ordered.add(change);
        continue;
      }
      entered.add(change);
      const successors = this.fateOf(change).successors.flatMap((iri) => this.links.get(iri) ?? []);
      stack.push(change, ...successors.filter((successor) => !entered.has(successor)));
    }
    return [...ordered];
  }

  private fateOf(change: Change): Fate {
    return this.fates.get(change.iri) ?? change.standing;
  }

  private announces(change: Change): boolean {
    return this.fates.has(change.iri) && isAnnounced(change, this.fateOf(change));
  }

  private draft(change: Change): Draft | undefined {
    const { iri, before, facts } = change;
    const description = descriptionIn(change.text);
    const fate = this.fateOf(change);
    const statement = this.statements.get(iri) ?? {};
    const announcing = this.announces(change);
    const headings = this.changes.headingsOf(change);
    const renamed =
      !!before &&
      (!!before.description || hasHeading(before.detail.headings)) &&
      !sameHeadings(before.detail.headings, headings);
    const sameAsBefore = before ? sameStanding(standingOf(before), fate) : !announcing;
    // Without a change of description, only a label entity can change a heading: a new setting does not.
    const relabelled = renamed && !!facts?.labels.length;
    const unchanged = description === (before?.description ?? "") && sameAsBefore;
    // A notice says that what changed is unknown, so any real change takes its place.
    const notice = (statement.notice && unchanged && !!description) || undefined;
    if (unchanged && !relabelled && !notice) return undefined;

    const delta = deltaBetween(before?.description ?? "", description);
    const type = announcing
      ? (statement.type ?? this.typeFor(change, fate))
      : before?.description
        ? "Update"
        : "Create";
    const classes = facts?.classes ?? before?.facet.classes ?? [];
    const oldClasses = before ? classesSoFar(before.facet, fate) : [];
    const level = levelOf(classes);
    const described = delta.added.length > 0 ? facts?.marc : undefined;
    return {
      change,
      delta,
      facet: {
        type,
        status: fate.status,
        classes,
        formerClasses: oldClasses.filter((each) => !classes.includes(each)),
        renamed,
        everRenamed: renamed || (before?.facet.everRenamed ?? false),
        announced: announcing ? type : before && sameAsBefore ? before.facet.announced : null,
      },
      detail: {
        headings,
        oldHeadings: renamed ? before.detail.headings : undefined,
        successors: before && sameAsBefore ? before.detail.successors : this.references(fate.successors),
        candidates: type === "Deprecate" || type === "Delete" ? this.references(change.candidates) : undefined,
        inferred: fate.inferred,
        notice,
        changes:
          before?.description && description ? kindsOfChange(iri, delta, renamed, this.context.lexicon) : undefined,
        level: level === "instance" ? undefined : level,
        occurred: statement.occurred ?? described?.occurred,
        actor: statement.actor ?? described?.actor,
        reason: statement.reason,
      },
    };
  }

  private typeFor({ before }: Change, fate: Standing): ActivityType {
    const { announced, status } = before?.facet ?? {};
    const sameSuccessors =
      before && fate.successors.length > 0 && sameMembers(standingOf(before).successors, fate.successors);
    // A Move does not turn into a Merge because the retired description goes in a later release.
    if (announced && status !== "active" && sameSuccessors) return announced;
    return announcedType(fate, this.arrivalOf(fate.successors[0] ?? ""));
  }

  private arrivalOf(successor: string): Arrival {
    const known = this.known.get(successor);
    if (!known) return "outside";
    if (!known.isNew) return "existing";
    return this.namings.get(successor) === 1 ? "new" : "shared";
  }

  private references(iris: string[]): Reference[] | undefined {
    return iris.length > 0 ? iris.map((iri) => this.known.get(iri)?.reference ?? { iri }) : undefined;
  }
}

/** Retirement often takes a class away. Who follows that class must still hear where the entity leads later. */
function classesSoFar({ status, classes, formerClasses }: Facet, fate: Standing): string[] {
  return status === "active" || fate.status === "active" ? classes : [...classes, ...formerClasses].sort();
}
