import { SaxesParser } from "@rubensworks/saxes";
import { limits } from "../../base/limits.js";
import { messageOf, Problem } from "../../base/problem.js";
import { figure } from "../../base/wording.js";
import { problemAt } from "./failure.js";
import { tooDeep } from "./nesting.js";
import { countLineEnds, type Source, textOf } from "./source.js";

export interface XmlElement {
  /** Its namespace. */
  uri: string;
  local: string;
  line: number;
  /** By local name, or as `xml:lang` and `xml:base`. */
  attributes: Record<string, string | undefined>;
  children: XmlElement[];
  /** Its own text, without its children's. */
  text: string;
}

/** The root of a document that is small enough to hold. Saxes neither loads nor expands a declared entity. */
export async function readXmlTree(source: Source): Promise<XmlElement> {
  const parser = new SaxesParser({ xmlns: true });
  const open: XmlElement[] = [];
  let root: XmlElement | undefined;
  let count = 0;
  parser.on("opentag", ({ uri, local, attributes }) => {
    if (open.length >= limits.xmlDepth) throw tooDeep("Elements", limits.xmlDepth);
    if (++count > limits.xmlElements)
      throw new Problem(`It is past the limit of ${figure(limits.xmlElements)} elements.`, 413);
    const element: XmlElement = { uri, local, line: parser.line, attributes: {}, children: [], text: "" };
    for (const { prefix, name, local, value } of Object.values(attributes))
      if (prefix !== "xmlns") element.attributes[prefix === "xml" ? name : local] = value;
    open.at(-1)?.children.push(element);
    open.push(element);
    root ??= element;
  });
  parser.on("closetag", () => open.pop());
  const addText = (text: string): void => {
    if (open.length > 0) open.at(-1)!.text += text;
  };
  parser.on("text", addText);
  parser.on("cdata", addText);

  const parse = (step: () => void): void => {
    try {
      step();
    } catch (error) {
      if (error instanceof Problem) throw problemAt(source.name, parser.line, error);
      const cause = messageOf(error).replace(/^\d+:\d+: /, "");
      throw problemAt(source.name, parser.line, `The XML is malformed or cut off: ${cause}`);
    }
  };
  let started = false;
  for await (const chunk of textOf(source)) {
    // XML allows nothing before its declaration, not even a blank line.
    const text: string = started ? chunk : chunk.trimStart();
    if (!started) parser.line += countLineEnds(chunk.slice(0, chunk.length - text.length));
    started ||= text !== "";
    parse(() => parser.write(text));
  }
  parse(() => parser.close());
  return root!;
}

export function childrenOf({ children }: XmlElement, uri: string, local: string): XmlElement[] {
  return children.filter((child) => child.uri === uri && child.local === local);
}
