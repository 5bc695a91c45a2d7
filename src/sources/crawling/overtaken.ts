import { chunks } from "../../base/collections.js";
import { Spool } from "../../base/spool.js";
import { withheldBy } from "../../log/intake/withhold.js";
import type { Context, Proposal } from "../../log/publish/proposal.js";
import { currentOf, listedOf } from "../../log/read/head.js";
import { isNode } from "../../rdf/blank/skolem.js";
import { type Entity, linesOf, type RawEntity, toEntity } from "../../rdf/description.js";
import { Dump } from "../../rdf/dump.js";
import { applyPatch } from "../../rdf/patch-reader.js";
import { iriOf, isIri, subjectOf } from "../../rdf/terms.js";
import { keyOf, underBothSchemes } from "../feeds/notice.js";
import { labelsOf } from "../records/record-document.js";
import type { News } from "../source.js";

const BATCH = 1000;

/**
 * A dump is older than its feed, and must not take a dataset back in time. So the feed's triples are applied to it
 * first, and the entities that the feed only names stay as they are until they have been fetched.
 */
export function withNews(context: Context, dump: Proposal, news: News): Proposal {
  const patched = withRows(context, dump, news);
  return { ...dump, entities: withHeld(context, patched, news.named) };
}

async function* withRows(context: Context, { entities, genidBase }: Proposal, news: News): Proposal["entities"] {
  const rows = await news.rows(context);
  const subjects = rows.map(([, line]) => subjectOf(line)).filter((term) => isIri(term) && !isNode(term, genidBase));
  const [touched, lines] = [new Set(subjects.map(iriOf)), new Set<string>()];
  for await (const batch of entities) {
    for (const entity of batch)
      if (touched.has(entity.iri)) for (const line of linesOf(toEntity(entity).description)) lines.add(line);
    yield batch.filter(({ iri }) => !touched.has(iri));
  }
  applyPatch(lines, { header: {}, rows });
  const result = new Dump();
  try {
    result.add([...lines], withheldBy(context.dataset.settings));
    yield* result.rawEntities(genidBase);
  } finally {
    result.close();
  }
}

/** A record's label entities go with it: those that it has now are held, and those that it has let go stay gone. */
async function* withHeld(context: Context, entities: Proposal["entities"], named: string[]): Proposal["entities"] {
  const labelsIn = (some: Entity[]): string[] =>
    some.flatMap(({ description }) => labelsOf(linesOf(description), context.lexicon));
  const held = new Set<string>();
  for (const some of chunks(named, BATCH)) {
    for (let iris = some; iris.length > 0;) {
      iris = iris.filter((iri) => !held.has(keyOf(iri)) && held.add(keyOf(iri)));
      const stored = [...(await currentOf(context, underBothSchemes(iris))).values()];
      yield stored.filter(({ description }) => description).map(({ iri, description }) => ({ iri, description }));
      iris = labelsIn(stored);
    }
  }
  const [returning, formerLabels] = [new Spool<Entity>(), new Set<string>()];
  const isHeld = ({ iri }: Entity | RawEntity): boolean => held.has(keyOf(iri));
  try {
    for await (const batch of entities) {
      for (const iri of labelsIn(batch.filter(isHeld).map(toEntity))) formerLabels.add(iri);
      const rest = batch.filter((entity) => !isHeld(entity));
      const listed = await listedOf(
        context,
        rest.map(({ iri }) => iri),
      );
      const gone = new Set(listed.filter(({ hash }) => hash === null).map(({ iri }) => iri));
      returning.add(rest.filter(({ iri }) => gone.has(iri)).map(toEntity));
      yield rest.filter(({ iri }) => !gone.has(iri));
    }
    for await (const batch of returning.batches()) yield batch.filter(({ iri }) => !formerLabels.has(iri));
  } finally {
    returning.close();
  }
}
