import { MoveDetector } from "../../authority/moves/index.js";
import { announces, type Standing } from "../../authority/standing.js";
import { addTo, detached } from "../../base/collections.js";
import { descriptionIn, linesOf } from "../../rdf/description.js";
import { checkedIri } from "../../rdf/dump.js";
import { currentByKey, standingOf } from "../read/head.js";
import type { Change, Changes } from "./changes.js";
import type { Context, Statement, Statements } from "./proposal.js";

export interface Fate extends Standing {
  inferred?: true;
}

/** Who goes where in a release. */
export interface Succession {
  /** For each entity whose standing is announced, or is not what its description says. */
  fates: Map<string, Fate>;
  /** Entities that vanish with no successor. */
  lost: Set<string>;
  /** Where some of those may have gone. */
  candidates: Map<string, string[]>;
}

export function isAnnounced(change: Change, standing: Standing): boolean {
  // An old IRI that was never seen is news only if it leads somewhere.
  if (!change.before && standing.status === "deleted") return standing.successors.length > 0;
  return announces(change.before && standingOf(change.before), standing);
}

/** Successors that the publisher, the entity or a survivor states, in that order of trust. */
export async function statedSuccession(
  context: Context,
  changes: Changes,
  statements: Statements,
): Promise<Succession> {
  const succession: Succession = { fates: new Map(), lost: new Set(), candidates: new Map() };
  if (!changes.announcing && changes.claims.size === 0 && statements.size === 0) return succession;
  for await (const batch of changes.batches()) {
    const unsettled = batch.filter(
      (change) =>
        changes.claims.has(change.iri) ||
        (change.standing.successors.length === 0 && isAnnounced(change, change.standing)),
    );
    const earlierClaims = await storedClaims(context, changes, unsettled);
    for (const change of batch) {
      const fate =
        byStatement(change, statements.get(change.iri)) ??
        bySurvivors(change, changes, earlierClaims) ??
        change.standing;
      if (fate === change.standing && !isAnnounced(change, fate)) continue;
      const iri = detached(change.iri);
      if (isAnnounced(change, fate)) checkedIri(iri);
      const { inferred } = statements.get(iri) ?? {};
      succession.fates.set(iri, { status: fate.status, successors: fate.successors.map(detached), inferred });
      const vanishes = change.before?.description && !change.facts && fate.successors.length === 0;
      if (vanishes && !iri.startsWith(context.genidBase)) succession.lost.add(iri);
    }
  }
  return succession;
}

function retiredFor({ facts }: Change, successors: string[]): Standing {
  return { status: facts ? "deprecated" : "deleted", successors };
}

function byStatement(change: Change, statement: Statement | undefined): Standing | undefined {
  // An edit cannot foresee all: its lines may be withheld, or its blank nodes renamed. The description decides.
  const fits = (statement?.standing?.status === "deleted") === !change.facts;
  if (!statement?.successors) return fits ? statement?.standing : undefined;
  const stays = statement.successors.length === 0 && change.standing.status === "active";
  return stays ? undefined : retiredFor(change, statement.successors);
}

function bySurvivors(change: Change, changes: Changes, earlierClaims: Map<string, string[]>): Standing | undefined {
  const [claims, earlier] = [changes.claims.get(change.iri), earlierClaims.get(change.iri)];
  if ((!claims && !earlier) || change.facts?.successors.length) return undefined;
  const { status, successors } = change.standing;
  const retiredNow = [...(claims?.values() ?? [])].includes("retires");
  const awaitsSuccessor = (change.before || change.facts) && status !== "active" && successors.length === 0;
  const reinstated = change.facts && status !== "active" && successors.some((iri) => claims?.get(iri) === "reinstates");
  if (!retiredNow && !awaitsSuccessor && !reinstated) return undefined;
  const survivors = [...new Set([...(claims?.keys() ?? []), ...(earlier ?? [])])]
    .filter((iri) => claims?.get(iri) !== "withdrawn" && claims?.get(iri) !== "reinstates")
    .sort();
  const returns = reinstated && survivors.length === 0 && !change.facts?.retired;
  return returns ? { status: "active", successors: [] } : retiredFor(change, survivors);
}

/** Survivors that named these entities in an earlier release. */
async function storedClaims(context: Context, changes: Changes, retiring: Change[]): Promise<Map<string, string[]>> {
  const claims = new Map<string, string[]>();
  const iris = new Set(retiring.map(({ iri }) => iri));
  for (const survivor of await currentByKey(context, "claim", iris)) {
    const { retires = [], replaces = [] } = changes.factsOf(survivor) ?? {};
    for (const old of [...retires, ...replaces]) if (iris.has(old)) addTo(claims, old, survivor.iri);
  }
  return claims;
}

/** Looks among the new entities for the lost ones. */
export async function detectMoves(
  context: Context,
  changes: Changes,
  statements: Statements,
  succession: Succession,
): Promise<void> {
  const { fates, lost } = succession;
  if (lost.size === 0 || changes.tally.created === 0) return;
  const detector = new MoveDetector();
  for await (const batch of changes.batches()) {
    for (const change of batch) {
      const { iri, before, facts } = change;
      if (before && lost.has(iri) && !statements.has(iri)) {
        const { identifiers } = changes.factsOf(before)!;
        detector.vanished({ iri, lines: linesOf(before.description), headings: before.detail.headings, identifiers });
      } else if (facts && !before?.description && !iri.startsWith(context.genidBase)) {
        detector.appeared({
          iri,
          lines: linesOf(descriptionIn(change.text)),
          headings: changes.headingsOf(change),
          identifiers: facts.identifiers,
        });
      }
    }
  }
  const stated = [...fates].flatMap(([iri, { successors }]) =>
    successors.length === 1 ? [[iri, successors[0]!] as const] : [],
  );
  const { moves, candidates } = detector.detect(new Map(stated));
  for (const [iri, target] of moves) {
    fates.set(iri, { status: "deleted", successors: [target], inferred: true });
    lost.delete(iri);
  }
  succession.candidates = candidates;
}
