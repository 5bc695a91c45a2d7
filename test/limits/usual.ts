/* The main kinds of input other than plain dumps, at a usual size and at ten times that. */
import { authority, toBinary, toXml } from "../support/marc.js";
import { EX, FORM, form, type Input, joined, numbered, RDF_XML, row, SKOS, workbook } from "./inputs.js";
import type { Rig } from "./rig.js";

export interface Kind {
  name: string;
  usual: number;
  /** Gives the work that is measured. */
  prepare(size: number, rig: Rig): Promise<() => Promise<unknown>>;
}

const iri = (index: number) => `${EX}c${index}`;
const heading = (index: number) => `Heading number ${index}`;
const concept = (index: number, more = "") =>
  `<${iri(index)}> <${SKOS}prefLabel> "${heading(index)}"@en .\n<${iri(index)}> <${SKOS}broader> <${iri(index >> 3)}> .\n${more}`;
const withNodes = (year: number) => (index: number) =>
  concept(
    index,
    `<${iri(index)}> <${SKOS}note> _:n${index} .\n_:n${index} <${EX}text> "Note ${index}" .\n_:n${index} <${EX}year> "${year}" .\n`,
  );
const node = (index: number) =>
  `{"@id":"${iri(index)}","@type":"Concept","prefLabel":"${heading(index)}","altLabel":["Other ${index}","Another ${index}"],"broader":{"@id":"${iri(index >> 3)}"}},\n`;
const element = (index: number) =>
  `<skos:Concept rdf:about="${iri(index)}"><skos:prefLabel>${heading(index)}</skos:prefLabel><skos:broader rdf:resource="${iri(index >> 3)}"/></skos:Concept>\n`;
const record = (index: number) =>
  authority([`001sh ${85e6 + index}`, `010  $ash ${85e6 + index}`, `150  $a${heading(index)}`]);
const book = (index: number) => ({
  leader: "00000cam a2200000 i 4500",
  fields: [`001b${index}`, "24510$aA title.", `650 7$a${heading(index % KNOWN)}$0${iri(index % KNOWN)}`],
});

const KNOWN = 50_000;
const kept = new WeakMap<Rig, Promise<string>>();

/** The name of a dataset whose headings are indexed. */
function known(rig: Rig) {
  const publish = async () => {
    const path = await rig.publish(
      "ntriples",
      numbered(KNOWN, (index) => concept(index)),
    );
    await rig.send("POST", `${path}/report`, heading(1));
    return path.split("/").at(-1)!;
  };
  if (!kept.has(rig)) kept.set(rig, publish());
  return kept.get(rig)!;
}

function dump(name: string, usual: number, format: string, input: (size: number) => Input): Kind {
  return { name, usual, prepare: async (size, rig) => () => rig.publish(format, input(size)) };
}

function catalog(name: string, usual: number, path: string, input: (size: number) => Input): Kind {
  return {
    name,
    usual,
    async prepare(size, rig) {
      const dataset = await known(rig);
      return () => rig.send("POST", path.replace("NAME", dataset), input(size));
    },
  };
}

const NEW_LIST = "/watchlists?dataset=NAME";

export const kinds: Kind[] = [
  dump("Concepts in one JSON-LD document", 5000, "jsonld", (size) =>
    joined(`{"@context":{"@vocab":"${SKOS}"},"@graph":[\n`, numbered(size, node), "{}]}"),
  ),
  dump("Concepts in RDF/XML", 5000, "rdfxml", (size) => joined(RDF_XML, numbered(size, element), "</rdf:RDF>")),
  dump("Authority records in MARCXML", 5000, "marcxml", (size) =>
    joined(
      "<collection>",
      numbered(size, (index) => toXml(record(index))),
      "</collection>",
    ),
  ),
  {
    name: "Entities with blank nodes, in a partial release",
    usual: 5000,
    async prepare(size, rig) {
      const path = await rig.publish("ntriples", numbered(size, withNodes(2025)));
      return () => rig.send("POST", `${path}/releases?format=ntriples&partial=true`, numbered(size, withNodes(2026)));
    },
  },
  {
    name: "Rows in an RDF Patch",
    usual: 10_000,
    prepare: async (size, rig) => () =>
      rig.send(
        "POST",
        `/datasets/${rig.newName()}/changes`,
        joined(
          "TX .\n",
          numbered(size / 2, (index) => concept(index).replace(/^</gm, "A <")),
          "TC .\n",
        ),
        {
          "content-type": "application/rdf-patch",
        },
      ),
  },
  {
    name: "Rows in a table of successors",
    usual: 2000,
    async prepare(size, rig) {
      const path = await rig.publish("ntriples", numbered(2 * size, concept));
      const rows = numbered(size, (index) => `${iri(size + index)},${iri(index)}\n`);
      const parts = form([
        ["file", "dump.nt", numbered(size, concept)],
        ["successors", "table.csv", joined("old,new\n", rows)],
      ]);
      return () => rig.send("POST", `${path}/releases?allowShrink=true`, parts, FORM);
    },
  },
  catalog("Identifiers on a new list", 5000, NEW_LIST, (size) => numbered(size, (index) => `${iri(index)}\n`)),
  catalog("Headings on a new list, in XLSX", 5000, NEW_LIST, (size) =>
    workbook(numbered(size, (index) => row(heading(index)))),
  ),
  catalog("Bibliographic records to rewrite, in MARC", 5000, "/datasets/NAME/rewrite", (size) =>
    numbered(size, (index) => toBinary(book(index)).toString()),
  ),
];
