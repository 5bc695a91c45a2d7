import { levelOf } from "../authority/kinds.js";
import { Summariser } from "../log/counts.js";
import type { EntityDifference } from "../log/read/difference.js";
import type { Range } from "../log/read/net-patch.js";
import { named } from "../rdf/namespaces.js";
import type { ChangeCounts } from "../store/schema/log.js";
import type { Addresses } from "./addresses.js";
import { countLines, summaryLines } from "./crawls.js";
import { reified } from "./renderings/changesets.js";
import { toJsonLdNodes } from "./syntax/rdf-syntaxes.js";
import { about, integer, link, text } from "./syntax/statements.js";

export interface Difference {
  range: Range;
  entities: AsyncIterable<EntityDifference[]>;
  /** Leaves the entities out, and gives only their counts. */
  summary: boolean;
  genidBase: string;
  addresses: Addresses;
}

type Writer = (difference: Difference) => AsyncIterable<string>;

/** The counts come last, since they are known only when every entity has been written. */
async function* asJson({ range, entities, summary, genidBase, addresses }: Difference): AsyncGenerator<string> {
  const summariser = new Summariser();
  const start = {
    id: addresses.to("difference", range),
    type: "Difference",
    ...range,
    patch: range.after <= range.until ? addresses.to("patch", range) : undefined,
  };
  yield `${JSON.stringify(start).slice(0, -1)}${summary ? "" : ',"entities":['}`;
  let written = 0;
  for await (const batch of entities) {
    const items = batch.map((entity) => {
      const { triples } = summariser.count(entity, genidBase)!;
      const { iri, classes, delta } = entity;
      const item = { iri, level: levelOf(classes), classes, change: changeOf(entity), triples, ...delta };
      return summary ? "" : `${written++ > 0 ? "," : ""}\n${JSON.stringify(item)}`;
    });
    yield items.join("");
  }
  yield `${summary ? "" : "]"},"counts":${JSON.stringify(summariser.summary())}}`;
}

/** Each entity's difference is a Talis Changeset. */
async function* asLines({ range, entities, summary, genidBase, addresses }: Difference): AsyncGenerator<string[]> {
  const id = addresses.to("difference", range);
  const summariser = new Summariser();
  yield about(id, {
    "rdf:type": named("tracings:Difference"),
    "tracings:dataset": link(addresses.dataset),
    "tracings:after": integer(range.after),
    "tracings:until": integer(range.until),
  });
  let number = 0;
  const changeset = (entity: EntityDifference, counts: ChangeCounts): string[] => {
    const node = `${id}#entity${++number}`;
    return [
      ...about(id, { "tracings:changeSet": link(node) }),
      ...about(node, {
        "rdf:type": named("cs:ChangeSet"),
        "cs:subjectOfChange": link(entity.iri),
        "tracings:level": text(levelOf(entity.classes)),
        "tracings:class": entity.classes.map(link),
      }),
      ...countLines(node, counts),
      ...reified(node, entity.delta),
    ];
  };
  for await (const batch of entities) {
    const counts = batch.map((entity) => summariser.count(entity, genidBase)!);
    yield summary ? [] : batch.flatMap((entity, at) => changeset(entity, counts[at]!));
  }
  yield summaryLines(id, summariser.summary());
}

async function* asNTriples(difference: Difference): AsyncGenerator<string> {
  for await (const lines of asLines(difference)) yield lines.map((line) => `${line}\n`).join("");
}

async function* asJsonLd(difference: Difference): AsyncGenerator<string> {
  let start = "[";
  for await (const lines of asLines(difference)) {
    yield lines.length === 0 ? "" : start + JSON.stringify(toJsonLdNodes(lines)).slice(1, -1);
    start = ",";
  }
  yield "]";
}

function changeOf({ existed, exists }: EntityDifference): string {
  return !existed ? "inserted" : exists ? "updated" : "deleted";
}

/** By media type. The first is the default, and N-Triples is Turtle too. */
export const differenceWriters: Record<string, Writer> = {
  "application/json": asJson,
  "text/turtle": asNTriples,
  "application/n-triples": asNTriples,
  "application/ld+json": asJsonLd,
};
