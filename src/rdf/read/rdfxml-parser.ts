import { ParseType, RdfXmlParser, type IActiveTag } from "rdfxml-streaming-parser";
import type { SaxesParser, SaxesTagNS } from "@rubensworks/saxes";
import { limits } from "../../base/limits.js";
import { expand, namespaces } from "../namespaces.js";
import { isAbsoluteIri } from "../terms.js";
import type { LineFactory } from "./factory.js";
import { excerpt, tooLong } from "./failure.js";
import { tooDeep } from "./nesting.js";
import { checkRoot, isRdf, rdfAttribute, tidied } from "./rdfxml-tags.js";
import { declaredEntities } from "./xml-entities.js";
import { XmlLiteral } from "./xml-literal.js";

type Emitted = Parameters<RdfXmlParser["emitTriple"]>;
type NamedNode = ReturnType<RdfXmlParser["valueToUri"]>;

/** rdfxml-streaming-parser, driven synchronously, and mended wherever it would lose or misread content in silence. */
export class StrictRdfXmlParser extends RdfXmlParser {
  readonly triples: string[] = [];
  readonly sax = this["saxParser"] as SaxesParser<{ xmlns: true }>;
  hasRoot = false;
  private readonly openTags = this["activeTagStack"] as IActiveTag[];
  /** The subject of the one triple that a property's `rdf:ID` reifies. */
  private readonly reified = new WeakMap<NamedNode, unknown>();
  /** Property elements whose object is settled, so that a node inside them would be a second one. */
  private readonly filled = new WeakSet<IActiveTag>();
  private literal?: XmlLiteral;
  private text = "";
  private lastTagAt = 0;
  private fed = 0;
  private expanded = 0;

  constructor(
    private readonly lines: LineFactory,
    base?: string,
  ) {
    super({ dataFactory: lines as never, baseIRI: base, validateUri: false });
    this.sax.on("error", (error) => {
      throw new Error(`The XML is malformed: ${excerpt(error.message.replace(/^\d+:\d+: /, ""))}`);
    });
    // Not by `on`: with a seventh handler set that way, V8 turns the parser into a dictionary, at half its speed.
    this.sax["commentHandler"] = (comment: string): void => this.literal?.addMarkup(`<!--${comment}-->`);
    this.sax["piHandler"] = ({ target, body }: { target: string; body: string }): void =>
      this.literal?.addMarkup(`<?${target}${body && ` ${body}`}?>`);
  }

  feed(text: string): void {
    this.fed += text.length;
    this.lines.expect(text);
    this.sax.write(text);
    if (this.fed - this.lastTagAt > limits.lineLength) throw tooLong("The text between two tags", limits.lineLength);
  }

  override push(triple: string): boolean {
    this.triples.push(triple);
    return true;
  }

  override valueToUri(value: string, tag: IActiveTag): NamedNode {
    // A relative IRI without a base is left for the factory to refuse.
    return isAbsoluteIri(value) || !tag.baseIRI ? this.uriToNamedNode(value) : super.valueToUri(value, tag);
  }

  protected override onDoctype(doctype: string): void {
    if (/^\s*html\b/i.test(doctype)) throw new Error("It is an HTML page.");
    if (/<!ATTLIST[^<>]*["']/.test(doctype)) throw new Error("Attribute defaults in a DOCTYPE are not supported.");
    for (const [name, value] of declaredEntities(doctype)) {
      Object.defineProperty(this.sax.ENTITIES, name, { get: () => this.counted(value()) });
    }
  }

  protected override onTag(tag: SaxesTagNS): void {
    if (this.openTags.length + (this.literal?.depth ?? 0) >= limits.nesting) throw tooDeep("Elements", limits.nesting);
    if (this.literal) return this.literal.openTag(tag);
    if (!this.hasRoot) {
      checkRoot(tag);
      this.hasRoot = true;
      // The parser ignores the attributes of a node element at the root, even rdf:about.
      if (!isRdf(tag, "RDF")) super.onTag({ ...tag, uri: namespaces.rdf, local: "RDF", attributes: {} });
    }
    this.passText(false);
    super.onTag(tidied(tag));
    if (this.openTags.at(-1)!.childrenTagsToString) this.literal = new XmlLiteral();
  }

  protected override onTagResource(tag: SaxesTagNS, active: IActiveTag, parent: IActiveTag, root: boolean): void {
    if (parent?.predicate && !parent.childrenCollectionSubject) {
      if (this.filled.has(parent)) throw new Error(`<${tag.name}> is a second object in one property element.`);
      this.filled.add(parent);
    }
    // The parser leaves an rdf:type attribute unresolved.
    const type = rdfAttribute(tag, "type");
    if (type) type.value = this.valueToUri(type.value, { baseIRI: this.baseOf(tag, active) }).value;
    super.onTagResource(tag, active, parent, root);
  }

  protected override onTagProperty(tag: SaxesTagNS, active: IActiveTag, parent: IActiveTag): void {
    active.baseIRI = this.baseOf(tag, active);
    // The parser makes a literal of an rdf:type attribute.
    const type = rdfAttribute(tag, "type");
    if (type) delete tag.attributes[type.name];
    super.onTagProperty(tag, active, parent);
    if (type) this.addType(this.valueToUri(type.value, active), active);
    if (active.reifiedStatementId) this.reified.set(active.reifiedStatementId, parent.subject);
    if (active.hadChildren || active.datatype) this.filled.add(active);
  }

  protected override emitTriple(...[subject, predicate, object, statement]: Emitted): void {
    // The parser also applies a property's rdf:ID to the type and attributes of the node inside it.
    const reifies = statement && (this.reified.get(statement) ?? subject) === subject;
    super.emitTriple(subject, predicate, object, reifies ? statement : undefined);
  }

  protected override onText(text: string): void {
    if (this.literal) this.literal.addText(text);
    else this.text += text;
  }

  protected override onCloseTag(): void {
    if (this.literal?.depth) return this.literal.closeTag();
    if (this.literal) this.text = this.literal.text;
    this.literal = undefined;
    const tag = this.openTags.at(-1)!;
    this.passText(Boolean(tag.predicate) && !tag.hadChildren && tag.childrenParseType === ParseType.RESOURCE);
    super.onCloseTag();
  }

  private baseOf(tag: SaxesTagNS, active: IActiveTag): string | undefined {
    const base = tag.attributes["xml:base"];
    return base ? this.valueToUri(base.value, active).value : active.baseIRI;
  }

  private addType(type: NamedNode, property: IActiveTag): void {
    const predicate = this.uriToNamedNode(expand("rdf:type"));
    // With rdf:resource or rdf:nodeID the object is known already, and the parser keeps it as the tag's subject.
    if (property.predicateEmitted || !property.predicate) return this.emitTriple(property.subject!, predicate, type);
    property.hadChildren = true;
    property.predicateSubPredicates!.push(predicate);
    property.predicateSubObjects!.push(type);
  }

  /** Hands on the text since the last tag in one piece, where the parser would keep only its last part. */
  private passText(isValue: boolean): void {
    // Text directly inside rdf:RDF says nothing about any subject. Real dumps have such slips, and Raptor reads them.
    const stray = !isValue && this.openTags.length > 1 && this.text.trim();
    if (stray) throw new Error(`The text "${excerpt(stray)}" stands where it cannot be a property's value.`);
    if (isValue) super.onText(this.text);
    this.text = "";
    this.lastTagAt = this.fed;
  }

  private counted(expansion: string): string {
    this.expanded += expansion.length;
    if (this.expanded > limits.lineLength + this.fed * limits.xmlEntityGrowth) {
      throw new Error(`Entities expand the document past the limit of ${limits.xmlEntityGrowth} times its size.`);
    }
    return expansion;
  }
}
