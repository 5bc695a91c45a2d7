import { z } from "zod";
import { factsOf } from "../../authority/facts.js";
import { plainText } from "../../authority/settings.js";
import { announces, describedStanding, namesSuccessors, type Standing } from "../../authority/standing.js";
import type { Context, Statement } from "../../log/publish/proposal.js";
import { type Current, standingOf } from "../../log/read/head.js";
import type { Entity } from "../../rdf/description.js";
import type { Activity } from "../../replica/documents.js";

const toldShape = z.object({
  inferred: z.literal(true).optional(),
  notice: z.literal(true).optional(),
  reason: plainText.optional(),
  occurred: plainText.optional(),
  actor: z.object({ name: plainText }).optional(),
});

/**
 * What a mirror must state so that its activity is the one that it copies, whatever it would infer itself.
 * Undefined when the description says it all, as in most of a first release, which then takes no memory.
 */
export function statementFor(
  { lexicon, genidBase }: Pick<Context, "lexicon" | "genidBase">,
  activity: Activity,
  before: Current | undefined,
  after: Entity,
  keepsDate: boolean,
): Statement | undefined {
  const { type, target, object } = activity;
  const { actor, ...told } = toldShape.safeParse(activity).data ?? {};
  const statement: Statement = { ...told, actor: actor?.name };
  if (!keepsDate) statement.occurred ??= activity.published;
  if (type !== "Create" && type !== "Update") {
    const successors = namesSuccessors(type) ? [target ?? []].flat().map(({ id }) => id) : [];
    return { ...statement, type, standing: { status: object.status, successors } };
  }

  const [was, is] = [before, after].map((each) => (each?.description ? factsOf(each, lexicon, genidBase) : undefined));
  const earlier = before && standingOf(before);
  const described = describedStanding(earlier, was, is);
  if (described.status !== object.status || announces(earlier, described)) {
    const kept: Standing = earlier?.status === object.status ? earlier : { status: object.status, successors: [] };
    return { ...statement, standing: kept };
  }
  const isDerived = statement.occurred === is?.marc?.occurred && statement.actor === is?.marc?.actor;
  return isDerived && !statement.notice && !statement.reason ? undefined : statement;
}
