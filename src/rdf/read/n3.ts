import { EventEmitter } from "node:events";
import { Lexer, Parser, type ParserOptions } from "n3";
import { limits } from "../../base/limits.js";
import { messageOf } from "../../base/problem.js";
import type { LineFactory } from "./factory.js";
import { excerpt, noTripleTerms, problemAt } from "./failure.js";
import { tooDeep } from "./nesting.js";
import type { ReadOptions } from "./options.js";

interface Token {
  type: string;
  value: string;
  line: number;
}

/** Anything up to `>` on one line. A `<` or a stray backslash suggests a broken line, so it is still refused. */
const LENIENT_IRI = /<([^<>\\\r\n]*(?:\\(?:u[\da-fA-F]{4}|U[\da-fA-F]{8})[^<>\\\r\n]*)*)>[ \t]*/y;
const TRIPLE_TERM_TOKENS = new Set(["<<(", "<<", "~", "{|"]);
/** The lexer alone keeps the line-based syntaxes strict: their own formats would refuse to resolve against a base. */
const FORMATS: Record<string, string> = { ntriples: "Turtle", nquads: "", turtle: "Turtle", trig: "TriG" };

/** Feeds text to N3.js, synchronously, and reports each triple as a canonical line. */
export class N3Reader {
  /** Grows whenever the lexer gets on. */
  tokens = 0;
  private readonly input = new EventEmitter();
  private readonly lineMode: boolean;
  private line = 1;
  private depth = 0;
  private inStatement = false;
  private afterVersion = false;

  constructor(
    private readonly place: { name: string; firstLine: number },
    options: ReadOptions,
    private readonly factory: LineFactory,
    onTriple: (triple: string, line: number) => void,
  ) {
    this.lineMode = options.syntax === "ntriples" || options.syntax === "nquads";
    const lexer = Object.assign(new Lexer({ lineMode: this.lineMode, n3: false }), { _unescapedIri: LENIENT_IRI });
    const settings = { format: FORMATS[options.syntax], baseIRI: options.base, blankNodePrefix: "_:", factory, lexer };
    const callbacks = {
      onToken: (token: Token): void => this.onToken(token),
      onQuad: (error: Error | null, triple: string | null): void => {
        if (error) throw error;
        if (triple) onTriple(triple, this.line);
      },
    };
    // The published types know neither a factory of another shape nor these callbacks.
    const parser = new Parser(settings as unknown as ParserOptions);
    // Without a base, N3.js would resolve </path> to <undefined/path>.
    if (!options.base) Object.assign(parser, { _baseRoot: "" });
    parser.parse(this.input as never, callbacks as never);
  }

  write(text: string): void {
    this.factory.expect(text);
    this.emit("data", text);
  }

  end(): void {
    this.emit("data", "\n");
    this.emit("end");
  }

  /** The failure, placed at the line of the last token unless it is the parser's, which has a line of its own. */
  problem(error: unknown): Error {
    const { name, firstLine } = this.place;
    const { context } = error as { context?: { line: number } };
    if (!context) return problemAt(name, firstLine + this.line - 1, error);
    const message = excerpt(messageOf(error).replace(/ on line \d+\.$/, "."));
    return problemAt(
      name,
      firstLine + context.line - 1,
      message.startsWith('Unexpected "<<') ? noTripleTerms() : message,
    );
  }

  private emit(event: string, text?: string): void {
    try {
      this.input.emit(event, text);
    } catch (error) {
      throw this.problem(error);
    }
  }

  private onToken(token: Token): void {
    this.tokens++;
    if (this.lineMode) this.checkOneStatementPerLine(token);
    // A statement that is cut off is reported where it stops, not after the blank lines that follow.
    if (token.type === "eof") token.line = this.line;
    this.line = token.line;
    if (token.type === "]" || token.type === ")") this.depth--;
    else if ((token.type === "[" || token.type === "(") && ++this.depth > limits.nesting)
      throw tooDeep("Brackets", limits.nesting);
    if (TRIPLE_TERM_TOKENS.has(token.type)) throw noTripleTerms();
    if ((token.type === "IRI" || token.type === "typeIRI") && token.value.includes("\\")) {
      token.value = token.value.replace(/\\u.{4}|\\U.{8}/g, unescapeCharacter);
    }
  }

  /** N3.js lets a statement run on, which would join a cut-off line to another. */
  private checkOneStatementPerLine(token: Token): void {
    if (token.line === this.line) {
      if (this.tokens > 1 && !this.inStatement) throw new Error("A line holds only one statement.");
    } else if (this.inStatement) {
      throw new Error('The line ends before the "." that closes its statement.');
    }
    const isVersion = token.type === "literal" && this.afterVersion;
    this.afterVersion = token.type === "VERSION";
    this.inStatement = token.type !== "." && token.type !== "eof" && !isVersion;
  }
}

function unescapeCharacter(escape: string): string {
  const code = parseInt(escape.slice(2), 16);
  if (code > 0x10ffff || (code >= 0xd800 && code <= 0xdfff)) throw new Error(`${escape} is not a Unicode character.`);
  return String.fromCodePoint(code);
}
