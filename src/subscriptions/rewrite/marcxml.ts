/* Changes fields of MARCXML in the text as it came, so that prefixes, attributes, comments and layout stay. */
import type { Reading } from "../../authority/marc/record.js";
import { escapeMarkup } from "../../formats/syntax/markup.js";
import { rawSubfields } from "../input/heading-field.js";

const DECLARATION = /\sxmlns:([\w.-]+)\s*=\s*(?:"[^"<]*"|'[^'<]*')/g;
const SUBFIELD = /(?<!\s)(\s*)(<((?:[\w.-]+:)?subfield)\s[^<>]*(?:\/>|>.*?<\/\3\s*>))/gs;

/** The part of a document's text whose records are still being worked on. */
export class XmlText {
  private text = "";
  private offset = 0;

  /** `prefixes` gains the declarations outside records, which a record needs once it is taken out. */
  constructor(private readonly prefixes: Map<string, string>) {}

  async *keeping(texts: AsyncIterable<string>): AsyncGenerator<string> {
    for await (const text of texts) {
      this.text += text;
      yield text;
    }
  }

  /** Lets go of all up to the end of a record. */
  pass({ span }: Reading): void {
    if (!span || span[1] <= this.offset) return;
    this.text = this.text.slice(span[1] - this.offset);
    this.offset = span[1];
  }

  /** Call it before the record is passed. */
  noteDeclarations({ span }: Reading): void {
    if (!span || this.offset > 0) return;
    for (const [declaration, prefix] of this.text.slice(0, this.startOf(span[0])).matchAll(DECLARATION))
      this.prefixes.set(prefix!, declaration);
  }

  /** The record with new data in some fields, by their position. */
  rewritten({ record, span, fieldSpans }: Reading, replacements: Map<number, string>): string {
    let [result, at] = ["", this.startOf(span![0])];
    for (const [position, data] of [...replacements].sort(([a], [b]) => a - b)) {
      const [opened, end] = fieldSpans![position]!.map((each) => each - this.offset) as [number, number];
      const start = this.startOf(opened + this.offset);
      result +=
        this.text.slice(at, start) +
        fieldElement(this.text.slice(start, opened), this.text.slice(opened, end), record.fields[position]!.data, data);
      at = end;
    }
    return `${result}${this.text.slice(at, span![1] - this.offset)}\n`;
  }

  /** No attribute holds a "<". */
  private startOf(endOfStartTag: number): number {
    return this.text.lastIndexOf("<", endOfStartTag - this.offset - 1);
  }
}

/** A subfield that stays keeps its own markup. */
function fieldElement(startTag: string, rest: string, old: string, data: string): string {
  const elements = [...rest.matchAll(SUBFIELD)];
  const before = rawSubfields(old);
  const kept = new Map(
    before.length === elements.length ? before.map(({ code, value }, at) => [code + value, elements[at]![2]]) : [],
  );
  const close = rest.slice(rest.slice(0, rest.lastIndexOf("<")).trimEnd().length);
  const subfields = rawSubfields(data).map(({ code, value }, at) => {
    const [, indent, , name] = elements[at] ?? elements.at(-1)!;
    return (
      indent! + (kept.get(code + value) ?? `<${name} code="${escapeMarkup(code)}">${escapeMarkup(value)}</${name}>`)
    );
  });
  const withIndicators = startTag.replace(
    /(\sind([12])\s*=\s*["'])[ \d]?(?=["'])/g,
    (old, start: string, which: string) =>
      /\d/.test(data[Number(which) - 1]!) ? start + data[Number(which) - 1] : old,
  );
  return withIndicators + subfields.join("") + close;
}
