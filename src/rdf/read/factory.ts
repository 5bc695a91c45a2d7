import { limits } from "../../base/limits.js";
import { Problem } from "../../base/problem.js";
import { figure } from "../../base/wording.js";
import { expand } from "../namespaces.js";
import { encodeIri, isAbsoluteIri, literalTerm, toLine } from "../terms.js";
import { excerpt, tooLong } from "./failure.js";
import type { ReadOptions } from "./options.js";

/** A language tag in lower case, as the source of a regular expression. */
export const LANGUAGE = "[a-z]{1,8}(?:-[a-z0-9]{1,8})*";
/** An absolute IRI that needs no encoding, likewise. */
export const CLEAN_IRI = /[A-Za-z][A-Za-z0-9+.-]*:[^\x00-\x20<>"{}|^`\\]*/.source;
export const TAGGED_TYPES = [expand("rdf:langString"), expand("rdf:dirLangString")];

const WHOLLY_CLEAN_IRI = new RegExp(`^${CLEAN_IRI}$`);
const LANGUAGE_TAG = new RegExp(`^${LANGUAGE}$`, "i");

/** A blank node label in safe characters. Different labels stay different. */
export function plainLabel(label: string): string {
  return label.replace(/[^\w-]/g, (character) => `.${character.charCodeAt(0).toString(16)}-`);
}

/** As much of an RDF/JS term as the parsers use. The value of a blank node or a literal is its canonical text. */
export class Term {
  /** An IRI's canonical text, once it is checked. A subject serves many triples. */
  text?: string;

  constructor(
    readonly termType: "NamedNode" | "BlankNode" | "Literal" | "DefaultGraph",
    readonly value: string,
  ) {}

  equals(other?: Term): boolean {
    return this.termType === other?.termType && this.value === other.value;
  }
}

function literalOf(text: string): Term {
  if (text.length > limits.literalLength) throw tooLong("The literal", limits.literalLength);
  return new Term("Literal", text);
}

interface Tagged {
  language: string;
  direction?: string;
}

/**
 * An RDF/JS data factory whose quads are canonical lines. Every syntax's terms pass through it, so all are checked
 * alike. Its errors name no place: the readers add that.
 */
export class LineFactory {
  private readonly encoded = new Set<string>();
  private generated = 0;
  private scope: string;
  /** Characters that lines may yet take. */
  private room = Infinity;

  constructor(private readonly options: ReadOptions) {
    this.scope = options.scope;
  }

  /** Keeps the blank nodes that follow apart from those of the file's other documents. */
  startDocument(number: number): void {
    this.scope = `${this.options.scope}.${number}`;
  }

  /** The next piece of the input. Its lines are held together, and a long prefix could make gigabytes of them. */
  expect(text: string): void {
    this.room = 2 * limits.lineLength + text.length * limits.prefixGrowth;
  }

  defaultGraph(): Term {
    return new Term("DefaultGraph", "");
  }

  /** The IRI is checked only once it is in a triple, since a graph name or an unused prefix may be relative. */
  namedNode(iri: string): Term {
    return new Term("NamedNode", iri);
  }

  /** Written labels follow a `_` and generated ones a `-`, so the two never meet. */
  blankNode(label?: string): Term {
    if (label === undefined) return new Term("BlankNode", `_:${this.scope}-${this.generated++}`);
    return new Term("BlankNode", `_:${this.scope}_${plainLabel(label)}`);
  }

  literal(value: string, kind?: string | Tagged | Term): Term {
    if (kind === undefined) return literalOf(literalTerm(value));
    if (kind instanceof Term) {
      if (TAGGED_TYPES.includes(kind.value)) throw new Error(`A literal of type <${kind.value}> needs a language tag.`);
      return literalOf(literalTerm(value, "", this.checked(kind.value)));
    }
    const { language, direction }: Tagged = typeof kind === "string" ? { language: kind } : kind;
    if (!LANGUAGE_TAG.test(language)) {
      throw new Error(`"${excerpt(language)}" is not a well-formed language tag, such as "en" or "en-US".`);
    }
    return literalOf(literalTerm(value, direction ? `${language}--${direction}` : language));
  }

  quad(subject: Term, predicate: Term, object: Term, graph?: Term): string {
    const isNamed = graph && graph.termType !== "DefaultGraph";
    if (isNamed) this.options.tally.droppedGraphNames++;
    const line = toLine(this.text(subject), this.text(predicate), this.text(object));
    if ((this.room -= line.length) < 0)
      throw new Problem(
        `Written out, the triples are past the limit of ${figure(limits.prefixGrowth)} times their size.`,
        413,
      );
    this.options.onQuad?.(line, isNamed ? this.text(graph) : undefined);
    return line;
  }

  private text(term: Term): string {
    return term.termType === "NamedNode" ? (term.text ??= `<${this.checked(term.value)}>`) : term.value;
  }

  private checked(iri: string): string {
    if (iri.length > limits.iriLength) throw tooLong("The IRI", limits.iriLength);
    if (WHOLLY_CLEAN_IRI.test(iri)) return iri;
    if (!isAbsoluteIri(iri)) throw new Error(`The IRI <${excerpt(iri)}> is relative. Give a base IRI with --base.`);
    const encoded = encodeIri(iri);
    if (!this.encoded.has(encoded)) {
      this.encoded.add(encoded);
      this.options.tally.encodedIris++;
    }
    return encoded;
  }
}
