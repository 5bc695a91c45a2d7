import {
  EX,
  FORM,
  form,
  gzippedDump,
  type Input,
  joined,
  listOf,
  longDump,
  numbered,
  padded,
  RDF_XML,
  repeated,
  SKOS,
  TRIPLE,
} from "../inputs.js";
import type { Rig } from "../rig.js";
import type { Trial } from "../trial.js";

const START = `<${EX}s> <${EX}p> `;
const MARC = `<record><leader>00000nz  a2200000n  4500</leader><controlfield tag="001">sh 85000001</controlfield><datafield tag="010" ind1=" " ind2=" "><subfield code="a">sh 85000001</subfield></datafield><datafield tag="150" ind1=" " ind2=" "><subfield code="a">Milk</subfield></datafield>`;
const NOTE = `<datafield tag="680" ind1=" " ind2=" "><subfield code="i">${"A note. ".repeat(10)}</subfield></datafield>`;

function nested(open: string, depth: number, inner: string, close: string) {
  return joined(repeated(open, depth), inner, repeated(close, depth));
}

function withEntities(rig: Rig, declarations: string, text: Input) {
  const start = `<!DOCTYPE rdf:RDF [${declarations}]>${RDF_XML}<rdf:Description rdf:about="${EX}s">`;
  return rig.publish("rdfxml", joined(start, text, "</rdf:Description></rdf:RDF>"));
}

/** Blank nodes that nothing tells apart, each linked to the `links` after it. */
function tangle(rig: Rig, nodes: number, links: number) {
  const lines = (from: number) =>
    `${START}_:n${from} .\n${listOf(links, (step) => `_:n${from} <${EX}p> _:n${(from + step + 1) % nodes} .\n`).join("")}`;
  return rig.publish("ntriples", numbered(nodes, lines));
}

const concept = (index: number) => `{"@id":"${EX}c${index}","${SKOS}note":"${"A long note".padEnd(1900, ".")}"},\n`;

export const dumpTrials: Trial[] = [
  {
    limit: "dumpBytes",
    lowered: 200e6,
    quick: 300_000,
    attempt: (size, rig) => rig.publish("ntriples", longDump(size)),
  },
  {
    limit: "dumpBytes",
    by: "declared",
    lowered: 1e6,
    over: 1e6,
    attempt: (size, rig) => rig.publish("ntriples", longDump(size), { "content-length": String(size) }),
  },
  {
    limit: "unpackedBytes",
    lowered: 200e6,
    quick: 1e6,
    attempt: (size, rig) => rig.publish("ntriples", gzippedDump(size)),
  },
  {
    limit: "documentLength",
    by: "JSON-LD",
    quick: 200_000,
    async attempt(size, rig) {
      const nodes = numbered(Math.floor(size / 2000), concept);
      await rig.send(
        "POST",
        `/datasets/${rig.newName()}/releases?format=jsonld&dryRun=true`,
        joined("[\n", nodes, "{}]"),
      );
    },
  },
  {
    limit: "contextBytes",
    quick: 100_000,
    attempt: (size, rig) =>
      rig.publish(
        "jsonld",
        form([
          ["context", `${EX}context`, padded(`{"@context":{"p":"${EX}p"}}`, size)],
          ["file", "dump", `{"@context":"${EX}context","@id":"${EX}s","p":"o"}`],
        ]),
        FORM,
      ),
  },
  {
    limit: "marcRecordLength",
    quick: 200_000,
    attempt: (size, rig) => rig.publish("marcxml", padded(MARC, size, "</record>", NOTE)),
  },
  {
    limit: "lineLength",
    quick: 200_000,
    attempt: (size, rig) => rig.publish("ntriples", joined(TRIPLE, padded("#", size))),
  },
  {
    limit: "lineLength",
    by: "a term of Turtle",
    quick: 200_000,
    attempt: (size, rig) => rig.publish("turtle", padded(`${START}"""`, size, '""" .', "A line\n")),
    others: { literalLength: 1e9 },
  },
  {
    limit: "lineLength",
    by: "between XML tags",
    quick: 200_000,
    attempt: (size, rig) => withEntities(rig, "", padded("<e:p>o</e:p>", size - 500)),
  },
  {
    limit: "literalLength",
    quick: 200_000,
    attempt: (size, rig) =>
      rig.publish("jsonld", joined(`{"@id":"${EX}s","${EX}p":`, padded('"', size, '"', "words"), "}")),
  },
  {
    limit: "iriLength",
    attempt: (size, rig) => rig.publish("ntriples", joined(START, padded(`<${EX}`, size, "> .", "a"))),
  },
  {
    limit: "entityIriBytes",
    attempt: (size, rig) => rig.publish("ntriples", `<${EX.padEnd(size, "a")}> <${EX}p> "o" .`),
  },
  {
    limit: "entityTriples",
    quick: 2000,
    attempt: (size, rig) =>
      rig.publish(
        "ntriples",
        numbered(size, (index) => `<${EX}all> <${SKOS}member> <${EX}${index}> .\n`),
      ),
  },
  {
    limit: "entityBytes",
    quick: 300_000,
    attempt: (size, rig) =>
      rig.publish(
        "ntriples",
        numbered(size / 1000 - 1, (index) => `${`${START}"${index}`.padEnd(996, "-")}" .\n`),
      ),
  },
  {
    limit: "blankNodeSteps",
    quick: 500,
    others: { blankNodeMilliseconds: 600_000 },
    // A ring takes about as many steps as the square of its size. Where all link to all, there is no end.
    attempt: (size, rig, isOver) => (isOver ? tangle(rig, 14, 13) : tangle(rig, Math.floor(Math.sqrt(size)) - 1, 1)),
  },
  {
    limit: "blankNodeMilliseconds",
    quick: false,
    others: { blankNodeSteps: 1e12 },
    attempt: (_, rig, isOver) => (isOver ? tangle(rig, 14, 13) : tangle(rig, 6, 5)),
    says: (limit) => `${limit / 1000} s`,
  },
  {
    limit: "nesting",
    by: "Turtle",
    over: 100_000,
    attempt: (size, rig) => rig.publish("turtle", joined(START, nested(`[ <${EX}p> `, size, "1", "]"), ".")),
  },
  {
    limit: "nesting",
    by: "JSON-LD",
    over: 1000,
    attempt: (size, rig) => rig.publish("jsonld", nested(`{"${EX}p":`, size, "1", "}")),
  },
  {
    limit: "nesting",
    by: "RDF/XML",
    over: 100_000,
    attempt: (size, rig) => withEntities(rig, "", nested('<e:p rdf:parseType="Resource">', size - 2, "", "</e:p>")),
  },
  {
    limit: "nesting",
    by: "a JSON request",
    over: 1000,
    async attempt(size, rig) {
      const operation = nested(`{"${EX}p":`, size - 4, "1", "}");
      const entity = joined(`{"@id":"${EX}s","${EX}p":`, operation, "}");
      await rig.send("PUT", `/datasets/${rig.newName()}/entity?iri=${EX}s`, entity, {
        "content-type": "application/ld+json",
      });
    },
  },
  {
    limit: "xmlDepth",
    by: "MARCXML",
    over: 100_000,
    attempt: (size, rig) =>
      rig.publish("marcxml", nested("<collection>", size - 3, `${MARC}</record>`, "</collection>")),
  },
  {
    limit: "xmlEntityLength",
    over: 1000,
    attempt: (size, rig) =>
      withEntities(
        rig,
        `<!ENTITY a "${"a".repeat(1000)}"><!ENTITY b "${"&a;".repeat(size / 1000)}">`,
        "<e:p>&b;</e:p>",
      ),
  },
  {
    limit: "xmlEntityDepth",
    attempt: (size, rig) =>
      withEntities(
        rig,
        listOf(size, (at) => `<!ENTITY e${at} "${at < size - 1 ? `&e${at + 1};` : "a"}">`).join(""),
        "<e:p>&e0;</e:p>",
      ),
  },
  {
    limit: "xmlEntityGrowth",
    // The first line's worth of expansion is free.
    others: { lineLength: 100_000 },
    attempt: (size, rig) =>
      withEntities(rig, `<!ENTITY a "${"a".repeat(size * 14)}">`, repeated("<e:p>&a;</e:p>", 2000)),
  },
  {
    limit: "prefixGrowth",
    others: { lineLength: 100_000 },
    attempt: (size, rig) =>
      rig.publish(
        "turtle",
        joined(`@prefix : <${EX.padEnd(3 * size - 100, "a")}> . ${START}`, repeated(":o,", 5000), "1 ."),
      ),
  },
  {
    limit: "editLength",
    quick: 200_000,
    async attempt(size, rig) {
      const rows = numbered(
        size / 200,
        (index) => `${`A <${EX}c${index >> 3}> <${SKOS}note> "${index}`.padEnd(196, ".")}" .\n`,
      );
      await rig.send("POST", `/datasets/${rig.newName()}/changes`, joined("TX .\n", rows, "TC .\n"), {
        "content-type": "application/rdf-patch",
      });
    },
  },
  {
    limit: "idempotencyKeyLength",
    attempt: (size, rig) => rig.publish("ntriples", TRIPLE, { "idempotency-key": "k".repeat(size) }),
  },
];
