import { headingOf } from "../../authority/headings.js";
import { headingKey, withoutClosingMarks } from "../../authority/marc/heading-key.js";
import type { NameKind } from "../../authority/names.js";
import type { View } from "../../log/datasets.js";
import { findNames, type FoundName } from "../../log/names/find.js";
import { currentOf } from "../../log/read/head.js";
import { descriptionsAt } from "../../log/read/states.js";
import type { Entry } from "./entries.js";
import { headingFieldIn, vocabulariesIn, vocabulariesOf } from "./vocabularies.js";

/** An entity that has, or had, a text as one of its names. */
export interface Bearer {
  view: View;
  iri: string;
  kind: NameKind;
  /** The name, as the dataset spells it. */
  name: string;
  language: string;
  heading?: string;
  settled: boolean;
  /** The lower, the likelier it is meant. A heading that passed from one entity in use to another may mean either. */
  rank: number;
}

/** As much of an entity as matching needs. */
interface Known extends Pick<Bearer, "heading" | "settled"> {
  active: boolean;
  successors: string[];
  vocabularies: string[];
  /** The last two digits of its heading's tag. */
  kind?: string;
}

const MOST_KEPT = 300_000;
const NOBODY: Bearer[] = [];

/** What one dataset knows of texts. It is kept from batch to batch, since a catalog repeats its main headings. */
export class Bearers {
  private readonly byText = new Map<string, Bearer[]>();
  private readonly entities = new Map<string, Known>();
  private codes?: Promise<string[] | undefined>;

  constructor(private readonly view: View) {}

  /** Call it before the other methods. `identified` are entities that `belongs` will be asked about. */
  async load(entries: Entry[], identified: Map<Entry, string[]>): Promise<void> {
    if (this.byText.size + this.entities.size > MOST_KEPT) [this.byText, this.entities].forEach((kept) => kept.clear());
    const codes = entries.some((entry) => entry.vocabularies)
      ? await (this.codes ??= vocabulariesIn(this.view))
      : undefined;
    const possible = entries.filter(
      (entry) => identified.has(entry) || !codes || (entry.vocabularies?.some((code) => codes.includes(code)) ?? true),
    );
    const texts = [...new Set(possible.flatMap((entry) => entry.texts))].filter((text) => !this.byText.has(text));
    const names = [...(await findNames(this.view, texts))].map(
      ([text, found]) => [text, fitting(text, found)] as const,
    );
    await this.loadEntities([
      ...[...identified.values()].flat(),
      ...names.flatMap(([, found]) => found.map(({ iri }) => iri)),
    ]);
    for (const text of texts) this.byText.set(text, NOBODY);
    for (const [text, found] of names) this.byText.set(text, this.ranked(found));
  }

  /** The likeliest first. */
  of(text: string): Bearer[] {
    return this.byText.get(text) ?? NOBODY;
  }

  /** Whether the entity is of the vocabulary that the entry's field names. */
  belongs(iri: string, { vocabularies }: Entry): boolean {
    return vocabularies?.some((code) => this.entities.get(iri)?.vocabularies.includes(code)) ?? true;
  }

  /** A topic is no place, name or subdivision of the same spelling. A former heading may have been of another kind. */
  fits({ iri, kind }: Bearer, entry: Entry): boolean {
    if (!entry.kind) return true;
    const tag = kind === "heading" && this.entities.get(iri)?.kind;
    return kind !== "identifier" && (!tag || isAlike(entry.kind, tag)) && this.belongs(iri, entry);
  }

  private async loadEntities(iris: string[]): Promise<void> {
    const { view } = this;
    for (const [iri, current] of await currentOf(view, new Set(iris.filter((iri) => !this.entities.has(iri))))) {
      const { facet, detail, sequence } = current;
      // A deleted record's last version says which vocabulary it was of.
      const last =
        !current.description && view.dataset.settings.marc && (await descriptionsAt(view, [iri], sequence - 1));
      const description = last ? (last.get(iri) ?? "") : current.description;
      this.entities.set(iri, {
        heading: headingOf(detail.headings),
        active: facet.status === "active",
        successors: detail.successors?.map(({ iri }) => iri) ?? [],
        settled: facet.status === "active" && !facet.announced,
        vocabularies: vocabulariesOf(view.dataset, iri, description),
        kind: headingFieldIn(iri, description)?.tag.slice(1),
      });
    }
  }

  private ranked(names: FoundName[]): Bearer[] {
    const headings = names.filter(({ kind }) => kind === "heading" || kind === "former");
    const inUse = headings.filter(({ iri }) => this.entities.get(iri)?.active);
    const isGivenUp = inUse.length > 0 && inUse.every(({ kind }) => kind === "former");
    // A retired entity yields to one that has the heading today, and to its own successor.
    const rankOfRetired = ({ successors }: Known): number =>
      successors.length === 1 && headings.some(({ iri }) => iri === successors[0]) ? 2 : isGivenUp ? 0 : 1;
    const bearers = names.flatMap(({ iri, kind, text: name, language }) => {
      const entity = this.entities.get(iri);
      if (!entity) return [];
      const rank = kind === "variant" ? 4 : kind === "identifier" ? 3 : entity.active ? 0 : rankOfRetired(entity);
      return { view: this.view, iri, kind, name, language, heading: entity.heading, settled: entity.settled, rank };
    });
    // An entity that has its old heading back is found by both.
    bearers.sort((a, b) => a.rank - b.rank || Number(b.kind === "heading") - Number(a.kind === "heading"));
    return [...Map.groupBy(bearers, ({ iri }) => iri).values()].map(([best]) => best!);
  }
}

/** The index ignores diacritics and punctuation, which tell headings apart. Only a bare word can be a number. */
function fitting(text: string, names: FoundName[]): FoundName[] {
  const exact = new Set(
    names.filter((name) => (name.kind === "heading" || name.kind === "former") && sameText(name.text, text)),
  );
  const spelledSo = new Set([...exact].map(({ iri }) => iri));
  return names.filter((name) => {
    if (name.kind === "identifier") return !/[ /]/.test(text);
    // A change of case alone is a change of heading too.
    return exact.has(name) || (!spelledSo.has(name.iri) && spelling(name.text) === spelling(text));
  });
}

/** A ligature or a double tilde is written as one mark, or in two halves. */
function spelling(text: string): string {
  return headingKey(
    text
      .replaceAll("\ufe20", "\u0361")
      .replaceAll("\ufe22", "\u0360")
      .replace(/[\ufe21\ufe23]/g, ""),
  );
}

/** By the last digits of a bibliographic and an authority tag. Topics serve as genres, and places as corporate names. */
export function isAlike(bibliographic: string, authority: string): boolean {
  return bibliographic === authority || ["5550", "5650", "5750", "1051"].includes(bibliographic + authority);
}

/** Letter for letter, but for Unicode forms and closing marks. */
export function sameText(a: string, b: string): boolean {
  const plain = (text: string): string => text.normalize().split("--").map(withoutClosingMarks).join("--");
  return a === b || plain(a) === plain(b);
}
