import { Problem } from "../../base/problem.js";
import { entityTag, isNode } from "../../rdf/blank/skolem.js";
import { linesOf } from "../../rdf/description.js";
import type { Patch } from "../../rdf/patch-reader.js";
import { iriOf, isIri, objectOf, subjectOf } from "../../rdf/terms.js";
import type { Context, Proposal } from "../publish/proposal.js";
import { patchId } from "../read/activities.js";
import { currentByKey } from "../read/head.js";
import { Workspace } from "./workspace.js";

/**
 * Applies the rows in order. As the format has it, adding a triple that is there, or deleting one that is not, does
 * nothing. With `exact`, the latter is a conflict.
 */
export async function proposePatch(
  context: Context,
  { header, rows }: Patch,
  { exact = false } = {},
): Promise<Proposal> {
  const { head, patchSeed } = context.dataset;
  const latest = patchSeed ? patchId(patchSeed, head) : undefined;
  if (header.prev && header.prev.replace(/^uuid:/, "urn:uuid:") !== latest) {
    throw new Problem(
      `The patch follows <${header.prev}>, but the dataset's last patch is ${latest ? `<${latest}>` : "none"}. Nothing was published.`,
      409,
    );
  }

  const owners = await ownersOf(context, new Set(rows.map(([, line]) => subjectOf(line))));
  const workspace = new Workspace(context);
  await workspace.load(new Set(owners.values()));
  const graphs = new Map([...new Set(owners.values())].map((iri) => [iri, new Set(workspace.lines(iri))]));
  const ofNewNodes = new Set<string>();
  for (const [code, line] of rows) {
    const owner = owners.get(subjectOf(line));
    const graph = owner === undefined ? ofNewNodes : graphs.get(owner)!;
    if (code === "A") graph.add(line);
    else if (graph.delete(line)) continue;
    else if ([subjectOf(line), objectOf(line)].some((term) => term.startsWith("_:"))) {
      throw new Problem(
        `The row “D ${line}” can delete nothing: the dataset's blank nodes go by their IRIs under ${context.genidBase}. Nothing was published.`,
        422,
      );
    } else if (exact) throw new Problem(`“${line}” is not there to be removed. Nothing was published.`, 409);
  }
  for (const [iri, lines] of graphs) workspace.write(iri, [...lines]);
  return workspace.propose([...ofNewNodes], [...owners.keys()].map(iriOf));
}

export function subjectsOf({ rows }: Patch): string[] {
  return [...new Set(rows.map(([, line]) => subjectOf(line)))].filter(isIri).map(iriOf);
}

/** The entity that each subject's triples belong to. A blank node that is new has none yet. */
async function ownersOf(context: Context, subjects: Set<string>): Promise<Map<string, string>> {
  const { genidBase } = context;
  const owners = new Map<string, string>();
  const tags = new Set<string>();
  for (const subject of [...subjects].filter(isIri)) {
    if (isNode(subject, genidBase)) tags.add(entityTag(iriOf(subject), genidBase));
    else owners.set(subject, iriOf(subject));
  }
  for (const { iri, description } of await currentByKey(context, "blank", tags)) {
    const tag = entityTag(iri, genidBase);
    for (const term of linesOf(description).flatMap((line) => [subjectOf(line), objectOf(line)])) {
      if (subjects.has(term) && isNode(term, genidBase) && entityTag(iriOf(term), genidBase) === tag)
        owners.set(term, iri);
    }
  }
  return owners;
}
