import { factsOf } from "../../authority/facts.js";
import { describedStanding, type Standing } from "../../authority/standing.js";
import { Origins } from "../../rdf/blank/origins.js";
import { linesOf, toDescription } from "../../rdf/description.js";
import { objectOf } from "../../rdf/terms.js";
import { replacedEntities } from "../intake/partial.js";
import { mayOwnNodes } from "../intake/stored-nodes.js";
import type { Context, Proposal, Statement, Statements } from "../publish/proposal.js";
import { type Current, currentByKey, currentOf, standingOf } from "../read/head.js";

/** The entities that a batch of edits touches, as they stand between its operations. */
export class Workspace {
  private readonly stored = new Map<string, Current | undefined>();
  private readonly edited = new Map<string, string[]>();
  private readonly statements: Statements = new Map();

  constructor(readonly context: Context) {}

  async load(iris: Iterable<string>): Promise<void> {
    const missing = [...iris].filter((iri) => !this.stored.has(iri));
    const found = await currentOf(this.context, missing);
    for (const iri of missing) this.stored.set(iri, found.get(iri));
  }

  /** As it was before the batch. */
  before(iri: string): Current | undefined {
    return this.stored.get(iri);
  }

  lines(iri: string): string[] {
    return this.edited.get(iri) ?? linesOf(this.before(iri)?.description ?? "");
  }

  /** Undefined for an IRI that the dataset has never known. */
  standing(iri: string): Standing | undefined {
    const before = this.before(iri);
    if (!before && !this.edited.has(iri)) return undefined;
    const [was, is] = [before?.description, toDescription([...this.lines(iri)])].map((description) => {
      return description ? factsOf({ iri, description }, this.context.lexicon, this.context.genidBase) : undefined;
    });
    return this.statements.get(iri)?.standing ?? describedStanding(before && standingOf(before), was, is);
  }

  write(iri: string, lines: string[]): void {
    this.edited.set(iri, lines);
  }

  state(iri: string, statement: Statement): void {
    this.statements.set(iri, { ...this.statements.get(iri), ...statement });
  }

  async linkingTo(iri: string): Promise<string[]> {
    const found = await currentByKey(this.context, "link", [iri]);
    for (const entity of found) this.stored.set(entity.iri, entity);
    const candidates = new Set([...found.map((entity) => entity.iri), ...this.edited.keys()]);
    return [...candidates].filter((each) => this.lines(each).some((line) => objectOf(line) === `<${iri}>`));
  }

  /**
   * `loose` holds lines of new blank nodes, whose entity is yet to be worked out. The blank nodes in `rewritten` get
   * none of their stored lines back, even if they are left with no others.
   */
  propose(loose: string[] = [], rewritten: string[] = []): Proposal {
    const lines = [...[...this.edited.values()].flat(), ...loose];
    const origins = new Origins();
    origins.add(lines);
    const genidBase = this.context.dataset.settings.genidBase ?? origins.genidBase();
    const nodeless = new Set([...this.stored.keys()].filter((iri) => !mayOwnNodes(iri, this.before(iri), genidBase)));
    const entities = replacedEntities(
      { ...this.context, genidBase },
      { lines: [lines], removed: [...this.edited.keys(), ...rewritten], nodeless },
    );
    return { entities, complete: false, genidBase, statements: () => this.statements };
  }
}
