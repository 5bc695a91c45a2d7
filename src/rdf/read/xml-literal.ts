import type { SaxesAttributeNS, SaxesTagNS } from "@rubensworks/saxes";

const ESCAPES: Record<string, string> = {
  "&": "&amp;",
  "<": "&lt;",
  ">": "&gt;",
  '"': "&quot;",
  "\t": "&#x9;",
  "\n": "&#xA;",
  "\r": "&#xD;",
};

/** Writes the content of `rdf:parseType="Literal"` as exclusive canonical XML, which is its lexical form. */
export class XmlLiteral {
  text = "";
  private readonly open: { name: string; declared: Map<string, string> }[] = [];

  get depth(): number {
    return this.open.length;
  }

  openTag(tag: SaxesTagNS): void {
    const attributes = Object.values(tag.attributes)
      .filter(({ name, prefix }) => name !== "xmlns" && prefix !== "xmlns")
      .sort(byExpandedName);
    const declared = new Map(this.open.at(-1)?.declared);
    const declarations: string[] = [];
    const used = [tag, ...attributes.filter(({ prefix }) => prefix)].sort((a, b) => (a.prefix < b.prefix ? -1 : 1));
    for (const { prefix, uri } of used) {
      if (prefix === "xml" || (declared.get(prefix) ?? "") === uri) continue;
      declared.set(prefix, uri);
      declarations.push(attribute(prefix ? `xmlns:${prefix}` : "xmlns", uri));
    }
    const written = attributes.map(({ name, value }) => attribute(name, value));
    this.text += `<${tag.name}${declarations.join("")}${written.join("")}>`;
    this.open.push({ name: tag.name, declared });
  }

  closeTag(): void {
    this.text += `</${this.open.pop()!.name}>`;
  }

  addText(text: string): void {
    this.text += text.replace(/[&<>\r]/g, (character) => ESCAPES[character]!);
  }

  addMarkup(markup: string): void {
    this.text += markup;
  }
}

function attribute(name: string, value: string): string {
  return ` ${name}="${value.replace(/[&<"\t\n\r]/g, (character) => ESCAPES[character]!)}"`;
}

function byExpandedName(a: SaxesAttributeNS, b: SaxesAttributeNS): number {
  return (a.uri === b.uri ? a.local < b.local : a.uri < b.uri) ? -1 : 1;
}
