import type { Version } from "../../log/read/states.js";
import { linesOf } from "../../rdf/description.js";
import { named } from "../../rdf/namespaces.js";
import { inGraph, iriTerm } from "../../rdf/terms.js";
import type { Addresses } from "../addresses.js";
import { about, dateTime, integer, link, text } from "../syntax/statements.js";

/** Canonical lines by the name of their graph, with "" for the default graph. */
export type Graphs = [name: string, lines: string[]][];

export interface EventStream {
  id: string;
  title: string;
  firstPage: string;
}

export interface StreamPage {
  id: string;
  versions: Version[];
  next?: string;
}

const [CREATE, UPDATE, DELETE] = [named("as:Create"), named("as:Update"), named("as:Delete")];

export function describeStream({ id, title, firstPage }: EventStream): string[] {
  return about(id, {
    "rdf:type": named("ldes:EventStream"),
    "dct:title": text(title),
    "ldes:timestampPath": named("dct:created"),
    "ldes:sequencePath": named("tracings:sequence"),
    "ldes:versionOfPath": named("dct:isVersionOf"),
    "ldes:versionCreateObject": CREATE,
    "ldes:versionUpdateObject": UPDATE,
    "ldes:versionDeleteObject": DELETE,
    "tree:view": link(firstPage),
  });
}

/** A member's description is the graph that bears its name, so that the entity's own triples stay as they are. */
export function toStreamPage(stream: EventStream, { id, versions, next }: StreamPage, addresses: Addresses): Graphs {
  const memberOf = ({ sequence }: Version): string => `${addresses.activity(sequence)}#version`;
  const relation = `${id}#next`;
  const lines = [
    ...describeStream(stream),
    ...about(stream.id, { "tree:member": versions.map(memberOf).map(link) }),
    ...about(id, {
      "rdf:type": named("tree:Node"),
      "tree:relation": next && link(relation),
      "ldes:immutable": next && `"true"^^${named("xsd:boolean")}`,
    }),
    ...(next
      ? about(relation, {
          "rdf:type": named("tree:GreaterThanOrEqualToRelation"),
          "tree:node": link(next),
          "tree:path": named("dct:created"),
          "tree:value": dateTime(versions.at(-1)!.published),
        })
      : []),
    ...versions.flatMap((version) =>
      about(memberOf(version), {
        "rdf:type": !version.description ? DELETE : version.appears ? CREATE : UPDATE,
        "dct:isVersionOf": link(version.iri),
        "dct:created": dateTime(version.published),
        "tracings:sequence": integer(version.sequence),
        "tracings:useInstead": version.detail.successors?.map(({ iri }) => link(iri)),
      }),
    ),
  ];
  return [["", lines], ...versions.map((version): Graphs[0] => [memberOf(version), linesOf(version.description)])];
}

/** By media type. The first is the default. */
export const graphWriters: Record<string, (name: string, lines: string[]) => string> = {
  "application/trig": (name, lines) =>
    name ? `${iriTerm(name)} {\n${lines.join("\n")}\n}\n` : `${lines.join("\n")}\n`,
  "application/n-quads": (name, lines) => {
    const graph = name && iriTerm(name);
    return lines.map((line) => `${inGraph(line, graph)}\n`).join("");
  },
};
