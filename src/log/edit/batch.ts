import { addTo } from "../../base/collections.js";
import { Problem } from "../../base/problem.js";
import { parsePeriod } from "../../base/time.js";
import { linesUnder } from "../../rdf/blank/reach.js";
import { refuseIgnoredKeys } from "../../rdf/read/failure.js";
import { readLines, type ReadOptions } from "../../rdf/read/index.js";
import { sourceOf } from "../../rdf/read/source.js";
import { syntaxOf } from "../../rdf/read/syntaxes.js";
import { iriTerm, objectOf, subjectOf } from "../../rdf/terms.js";
import type { Context, Proposal } from "../publish/proposal.js";
import type { Propose } from "../publish/publish.js";
import type { Batch, Operation } from "./operations.js";
import { replace, type Replacing, retire, targetsOf } from "./replace.js";
import { Workspace } from "./workspace.js";

type LoadContext = ReadOptions["loadContext"];

/** What an operation's description says, or why it cannot be read. */
type Described = string[] | Problem;

/** Reads the descriptions, which may mean fetching a JSON-LD context, before any lock is taken. */
export async function readBatch(batch: Batch, loadContext: LoadContext): Promise<Propose> {
  const descriptions: Described[] = [];
  try {
    for (const [index, operation] of batch.operations.entries())
      descriptions.push("description" in operation ? await readDescription(operation, `op${index}`, loadContext) : []);
  } catch (error) {
    if (!(error instanceof Problem)) throw error;
    // It is told in its turn, since an operation before it may fail too.
    descriptions.push(error);
  }
  return (context) => proposeBatch(context, batch, descriptions);
}

/** The entities that the batch names. Undefined if it replaces one, which takes a look at the dataset's namespaces. */
export function namedBy({ operations }: Batch): string[] | undefined {
  return operations.some(isReplacing) ? undefined : operations.map(({ iri }) => iri);
}

/** Applies the operations in order. The first that fails stops the whole batch. */
async function proposeBatch(context: Context, batch: Batch, descriptions: Described[]): Promise<Proposal> {
  const workspace = new Workspace(context);
  await workspace.load(
    batch.operations.flatMap((operation) => [operation.iri, ...(isReplacing(operation) ? targetsOf(operation) : [])]),
  );
  await workspace.load(
    batch.operations.flatMap(({ iri }) => workspace.before(iri)?.detail.successors ?? []).map(({ iri }) => iri),
  );
  const successors = new Map<string, string[]>();
  for (const [index, operation] of batch.operations.entries()) {
    try {
      checkVersion(
        operation.ifMatch,
        workspace.before(operation.iri)?.description ? workspace.before(operation.iri)?.sequence : undefined,
      );
      if (isReplacing(operation)) checkForCycle(operation, successors);
      await apply(workspace, operation, `op${index}`, descriptions[index]!);
      const { reason = batch.reason, actor = batch.actor, occurred = batch.occurred } = operation;
      workspace.state(operation.iri, {
        reason,
        actor,
        occurred: occurred && parsePeriod(occurred, "occurred").start.toISOString(),
      });
    } catch (error) {
      if (!(error instanceof Problem)) throw error;
      const place = `Operation ${index + 1} (${operation.op} <${operation.iri}>)`;
      throw new Problem(`${place}: ${error.message} Nothing was published.`, error.status, { operation: index + 1 });
    }
  }
  return workspace.propose();
}

/** Every ETag that guards a write starts with a sequence, whatever the representation that it came with. */
export function checkVersion(ifMatch: string | number | undefined, sequence: number | undefined): void {
  if (ifMatch === undefined) return;
  const versions = String(ifMatch)
    .split(",")
    .map((tag) => tag.trim().replace(/^(W\/)?"|["-].*$/g, ""));
  if (sequence === undefined) throw new Problem("If-Match is stale: there is no such entity now.", 412);
  if (!versions.includes("*") && !versions.includes(String(sequence))) {
    throw new Problem(`If-Match is stale: the latest change is sequence ${sequence}.`, 412);
  }
}

function isReplacing(operation: Operation): operation is Replacing {
  return "target" in operation || "targets" in operation;
}

function checkForCycle(operation: Replacing, successors: Map<string, string[]>): void {
  const reached = new Set(targetsOf(operation));
  if (reached.has(operation.iri)) throw new Problem("an entity cannot be its own successor.", 422);
  for (const iri of reached) for (const next of successors.get(iri) ?? []) reached.add(next);
  if (reached.has(operation.iri)) throw new Problem("with the operations before it, this makes a cycle.", 422);
  for (const target of targetsOf(operation)) addTo(successors, operation.iri, target);
}

async function apply(workspace: Workspace, operation: Operation, scope: string, description: Described): Promise<void> {
  const { iri, op } = operation;
  const described = workspace.lines(iri).length > 0;
  if (op === "create" && described) throw new Problem("the entity exists already.", 409);
  // Successors may still be named for an entity that is gone.
  if (op !== "create" && op !== "put" && !described && !(isReplacing(operation) && workspace.standing(iri))) {
    throw workspace.standing(iri)
      ? new Problem("the entity is gone.", 410)
      : new Problem("there is no such entity.", 404);
  }

  const retiring = isReplacing(operation) ? [iri, ...targetsOf(operation)] : op === "deprecate" ? [iri] : [];
  if (retiring.some((each) => each.startsWith(workspace.context.genidBase)))
    throw new Problem("a blank node is named by its content, so it can neither be retired nor be a successor.", 422);

  if (isReplacing(operation)) await replace(workspace, operation, scope);
  else if (op === "deprecate") retire(workspace, iri, []);
  else if (op === "notice") workspace.state(iri, { notice: true });
  else if ("description" in operation) {
    workspace.write(iri, ownLines(iri, description, workspace.context.genidBase));
    workspace.state(iri, { standing: undefined, type: undefined });
  } else {
    const { status, successors } = workspace.standing(iri)!;
    workspace.write(iri, []);
    workspace.state(iri, {
      standing: { status: "deleted", successors: status === "active" ? [] : successors },
      type: undefined,
    });
  }
}

async function readDescription(
  operation: Extract<Operation, { description: unknown }>,
  scope: string,
  loadContext: LoadContext,
): Promise<string[]> {
  const { iri, description, format = typeof description === "string" ? "turtle" : "jsonld" } = operation;
  const syntax = syntaxOf(format);
  if (!syntax) throw new Problem(`“${format}” is not an RDF syntax. Use Turtle, N-Triples, JSON-LD or RDF/XML.`, 415);
  const source = sourceOf(
    "the description",
    typeof description === "string" ? description : JSON.stringify(description),
  );
  const lines: string[] = [];
  const tally = { encodedIris: 0, droppedGraphNames: 0 };
  for await (const batch of readLines(source, { syntax, base: iri, scope, loadContext, tally }))
    for (const line of batch) lines.push(line);
  refuseIgnoredKeys(tally);
  return lines;
}

function ownLines(iri: string, lines: Described, genidBase: string): string[] {
  if (lines instanceof Problem) throw lines;
  const own = lines.filter((line) => subjectOf(line) === iriTerm(iri));
  if (own.length === 0) throw new Problem("the description has no triple with the entity as its subject.", 422);
  const belonging = new Set([...own, ...linesUnder(own.map(objectOf), lines, genidBase)]);
  const stray = lines.find((line) => !belonging.has(line));
  if (stray)
    throw new Problem(
      `the description also describes ${subjectOf(stray)}. Give each entity an edit of its own, or publish a partial release.`,
      422,
    );
  return lines;
}
