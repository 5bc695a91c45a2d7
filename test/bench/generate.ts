import { createWriteStream } from "node:fs";
import { pipeline } from "node:stream/promises";
import { rdfWriters } from "../../src/formats/syntax/rdf-syntaxes.js";
import { authority, toBinary } from "../support/marc.js";

export interface DumpShape {
  entities: number;
  seed?: number;
  /** The share of entities that differ from the dump with 0: of those, a sixth go, a sixth come and the rest change. */
  changed?: number;
  namespace?: string;
  /** Puts three of each entity's twelve triples on a blank node, labelled afresh for each value of `changed`. */
  blankNodes?: boolean;
  /** Scatters each entity's lines over the whole file, differently for each value of `changed`. */
  shuffled?: boolean;
  syntax?: keyof typeof SYNTAXES;
}

export const NAMESPACE = "https://authorities.example.org/subjects/";

const SKOS = "http://www.w3.org/2004/02/skos/core#";
const DCT = "http://purl.org/dc/terms/";
const SYLLABLES = "ba ce di fo gu ha je ki lo mu na pe qui ro su ta ve wi xo zu mé rö ša li".split(" ");
const WORDS = SYLLABLES.map((a) => SYLLABLES.map((b) => SYLLABLES.map((c) => a + b + c)));

/** Mulberry32: numbers from 0 to 1 that follow from the seed alone. */
export function randomFrom(seed: number) {
  return () => {
    seed = (seed + 0x6d2b79f5) | 0;
    let mixed = Math.imul(seed ^ (seed >>> 15), 1 | seed);
    mixed = (mixed + Math.imul(mixed ^ (mixed >>> 7), 61 | mixed)) ^ mixed;
    return ((mixed ^ (mixed >>> 14)) >>> 0) / 2 ** 32;
  };
}

export function words(random: () => number, count: number) {
  const syllable = () => Math.floor(random() * SYLLABLES.length);
  const word = () => WORDS[syllable()][syllable()][syllable()];
  let text = word();
  while (--count > 0) text += ` ${word()}`;
  return text;
}

function describe(number: number, revised: boolean, shape: DumpShape) {
  const { entities, seed = 1, changed = 0, namespace = NAMESPACE } = shape;
  const random = randomFrom(seed * 1_000_003 + number * 7919);
  const iri = (index: number) => `<${namespace}s${index}>`;
  const other = () => iri(Math.floor(random() * entities));
  const self = iri(number);
  const node = shape.blankNodes ? `_:n${changed * 100}x${number}` : self;
  const day = new Date(1e12 + Math.floor(random() * 6e11) + (revised ? 1e11 : 0)).toISOString().slice(0, 10);
  return [
    `${self} <http://www.w3.org/1999/02/22-rdf-syntax-ns#type> <${SKOS}Concept>`,
    `${self} <${SKOS}prefLabel> "${words(random, 3)}${revised ? " (revised)" : ""}"@en`,
    `${self} <${SKOS}prefLabel> "${words(random, 2)}"@de`,
    `${self} <${SKOS}altLabel> "${words(random, 3)}"@en`,
    `${self} <${SKOS}broader> ${other()}`,
    `${self} <${SKOS}related> ${other()}`,
    `${self} <${SKOS}notation> "s${number}"`,
    `${self} <${DCT}modified> "${day}"^^<http://www.w3.org/2001/XMLSchema#date>`,
    node === self ? `${self} <${SKOS}inScheme> <${namespace}>` : `${self} <${DCT}source> ${node}`,
    `${node} <${SKOS}altLabel> "${words(random, 2)}"@fr`,
    `${node} <${SKOS}scopeNote> "${words(random, 5)}"@en`,
    `${node} <${SKOS}exactMatch> <https://other.example.net/id/${Math.floor(random() * 1e9)}>`,
    "",
  ].join(" .\n");
}

/** One entity's N-Triples in each syntax, and what stands before and after all of them. */
const SYNTAXES = {
  nt: { start: "", entity: (text: string) => text, end: "" },
  ttl: {
    start: `@prefix skos: <${SKOS}> .\n@prefix dct: <${DCT}> .\n`,
    entity: (text: string) =>
      written("text/turtle", text).replace(/^@prefix.*\n/gm, (line) => (/skos:|dct:/.test(line) ? "" : line)),
    end: "",
  },
  rdf: {
    start: `<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">\n`,
    entity: (text: string) => `${written("application/rdf+xml", text).split("\n").slice(2, -2).join("\n")}\n`,
    end: "</rdf:RDF>\n",
  },
  ndjson: { start: "", entity: (text: string) => `${written("application/ld+json", text)}\n`, end: "" },
};

function written(type: string, text: string) {
  return rdfWriters[type].write(text.split("\n").slice(0, -1));
}

function* descriptions(shape: DumpShape) {
  const { entities, seed = 1, changed = 0 } = shape;
  const random = randomFrom(seed);
  for (let number = 0; number < entities; number++) {
    const draw = random();
    if (draw >= changed / 6) yield describe(number, draw >= changed / 3 && draw < changed, shape);
    if (draw >= changed / 6 && draw < changed / 3) yield describe(entities + number, false, shape);
  }
}

export function* dumpText(shape: DumpShape) {
  const { start, entity, end } = SYNTAXES[shape.syntax ?? "nt"];
  let chunk = start;
  for (const text of descriptions(shape)) {
    chunk += entity(text);
    if (chunk.length < 1 << 20) continue;
    yield chunk;
    chunk = "";
  }
  yield chunk + end;
}

function* shuffledText(shape: DumpShape) {
  const random = randomFrom((shape.changed ?? 0) * 1000);
  const piles = Array.from({ length: 256 }, (): Buffer[] => []);
  for (const chunk of dumpText(shape)) {
    const dealt = piles.map(() => "");
    for (const line of chunk.split(/(?<=\n)/)) dealt[Math.floor(random() * piles.length)] += line;
    dealt.forEach((text, index) => piles[index].push(Buffer.from(text)));
  }
  for (const pile of piles) {
    const drawn = Buffer.concat(pile.splice(0))
      .toString()
      .split(/(?<=\n)/)
      .map((line) => ({ line, place: random() }));
    yield drawn
      .sort((a, b) => a.place - b.place)
      .map(({ line }) => line)
      .join("");
  }
}

/** An invented vocabulary, twelve triples an entity. The same shape always gives the same bytes. */
export function writeDump(path: string, shape: DumpShape) {
  return pipeline((shape.shuffled ? shuffledText : dumpText)(shape), createWriteStream(path));
}

/** Invented subject records of about 600 bytes, each with a broader heading that is named by its text alone. */
export function writeMarc(path: string, records: number, changed = 0) {
  const heading = (number: number) => `${words(randomFrom(number), 2)} ${number}`;
  function* bytes() {
    for (let number = 0; number < records; number++) {
      const random = randomFrom(number + 1e9);
      const id = `sh${2000000000 + number}`;
      yield toBinary(
        authority([
          `001${id}`,
          "003DLC",
          "00520240312101500.0",
          "008240312i| anannbabn          |a ana     c",
          `010  $a${id}`,
          "040  $aDLC$beng$cDLC",
          `150  $a${heading(number)}`,
          `450  $a${words(random, 3)}${random() < changed ? " (revised)" : ""}`,
          `450  $a${words(random, 2)}$x${words(random, 1)}`,
          `550  $wg$a${heading(Math.floor(number / 10))}`,
          `670  $a${words(random, 6)}$b${words(random, 10)}`,
          `670  $a${words(random, 6)}`,
        ]),
      );
    }
  }
  return pipeline(bytes(), createWriteStream(path));
}
