import { setImmediate } from "node:timers/promises";
import { Iris } from "../../authority/marc/iris.js";
import type { NameKind } from "../../authority/names.js";
import { addTo } from "../../base/collections.js";
import type { View } from "../../log/datasets.js";
import type { Candidate } from "../../store/schema/lists.js";
import type { Entry } from "./entries.js";
import { type Bearer, Bearers } from "./find-headings.js";
import { findIris, type Found, IdentifierFinder } from "./find-identifiers.js";
import { spellingsOf } from "./identifiers.js";

export interface Match extends Found {
  view: View;
  /** The entry's identifier for it. Without one, it was found by its text. */
  id?: string;
  /** The one of the entry's texts that stands for it, and which of its names that is, if any. */
  text?: string;
  textIs?: NameKind | "unknown";
  name?: string;
  language?: string;
  /** The entry's field names a vocabulary that the entity is not known to be of. */
  isForeign?: boolean;
  /** More of the entry's text is the name of another entity. */
  isOvertaken?: boolean;
}

export interface Outcome {
  entry: Entry;
  /** Several where its identifiers name entities of several vocabularies. */
  matches: Match[];
  /** Where there is no match, those that it may mean. */
  candidates: Candidate[];
}

const BATCH = 1500;
const MOST_CANDIDATES = 20;

export function isRenamed({ textIs }: Match): boolean {
  return textIs === "former" || textIs === "variant" || textIs === "unknown";
}

export function isOutdated(match: Match): boolean {
  return !match.settled || isRenamed(match);
}

/** Finds what entries name: by their identifiers and, failing those, by their text. */
export class Matcher {
  private readonly finders: Map<View, IdentifierFinder>;
  private readonly bearers: Map<View, Bearers>;
  private indexed?: Promise<unknown>;

  /** `index` brings a dataset's names up to date. A list of plain IRIs does not wait for that. */
  constructor(
    readonly views: View[],
    private readonly index: (view: View) => Promise<void>,
  ) {
    this.finders = new Map(this.views.map((view) => [view, new IdentifierFinder(view)]));
    this.bearers = new Map(views.map((view) => [view, new Bearers(view)]));
  }

  async *all(entries: Iterable<Entry>): AsyncGenerator<Outcome[]> {
    let batch: Entry[] = [];
    for (const entry of entries) {
      if (batch.push(entry) < BATCH) continue;
      yield await this.match(batch);
      batch = [];
      // The embedded database never lets other requests in by itself.
      await setImmediate();
    }
    if (batch.length > 0) yield await this.match(batch);
  }

  async match(entries: Entry[]): Promise<Outcome[]> {
    const outcomes = entries.map((entry): Outcome => ({ entry, matches: [], candidates: [] }));
    await this.byIdentifiers(outcomes.filter(({ entry }) => entry.ids.length > 0));
    await this.byTexts(outcomes.filter(({ entry }) => entry.texts.length > 0));
    return outcomes;
  }

  private async byIdentifiers(outcomes: Outcome[]): Promise<void> {
    const ids = outcomes.flatMap(({ entry }) => entry.ids);
    for (const [view, finder] of this.finders) {
      const found = await finder.bySpelling(ids);
      for (const { entry, matches } of outcomes)
        for (const id of entry.ids) if (found.has(id)) matches.push({ ...found.get(id)!, view, id });
    }
    const rest = outcomes.filter(({ matches }) => matches.length === 0);
    if (rest.length > 0) await this.namesIndexed();
    for (const [view, finder] of rest.length > 0 ? this.finders : []) {
      const named = await finder.byName(rest.flatMap(({ entry }) => entry.ids));
      const found = await findIris(view, [...named.values()].flat());
      for (const { entry, matches, candidates } of rest) {
        for (const id of entry.ids) {
          const all = (named.get(id) ?? []).flatMap((iri) => found.get(iri) ?? []);
          // An entity that moved has taken its numbers along.
          const inUse = all.filter(({ settled }) => settled);
          const best = inUse.length > 0 ? inUse : all;
          if (best.length === 1) matches.push({ ...best[0]!, view, id });
          else
            candidates.push(...best.slice(0, MOST_CANDIDATES).map(({ iri }) => ({ dataset: view.dataset.name, iri })));
        }
      }
    }
  }

  private async byTexts(outcomes: Outcome[]): Promise<void> {
    if (outcomes.length === 0) return;
    await this.namesIndexed();
    for (const [view, bearers] of this.bearers) {
      const identified = new Map<Entry, string[]>();
      for (const { entry, matches } of outcomes)
        for (const match of matches) if (match.view === view) addTo(identified, entry, match.iri);
      const open = outcomes.filter(({ entry, matches }) => matches.length === 0 || identified.has(entry));
      await bearers.load(
        open.map(({ entry }) => entry),
        identified,
      );
    }
    const datasets = [...this.bearers.values()];
    for (const outcome of outcomes) {
      if (outcome.matches.length === 0) searchText(outcome, datasets);
      else for (const match of outcome.matches) judgeText(match, outcome.entry, this.bearers.get(match.view)!);
    }
  }

  private namesIndexed(): Promise<unknown> {
    return (this.indexed ??= Promise.all(this.views.map(this.index)));
  }
}

/** Says how the entry's text stands to the entity that its identifier names. */
function judgeText(match: Match, entry: Entry, bearers: Bearers): void {
  const belongs = bearers.belongs(match.iri, entry);
  let isOvertaken = false;
  for (const text of entry.texts) {
    const { kind, name, language } =
      bearers.of(text).find(({ iri, kind }) => iri === match.iri && kind !== "identifier") ?? {};
    // A field may link to other vocabularies, whose wording is no concern of its own.
    if (kind && (belongs || kind !== "variant"))
      return void Object.assign(match, { text, textIs: kind, name, language, isForeign: !belongs, isOvertaken });
    isOvertaken ||= bearers.of(text).some((bearer) => bearers.fits(bearer, entry));
  }
  if (belongs) Object.assign(match, { text: entry.texts[0], textIs: "unknown" });
}

/** The longest text that anything bears decides. */
function searchText(outcome: Outcome, datasets: Bearers[]): void {
  const { entry } = outcome;
  for (const text of entry.wanted ? entry.texts.slice(0, 1) : entry.texts) {
    const bearers = datasets
      .flatMap((known) => known.of(text).filter((bearer) => known.fits(bearer, entry)))
      .filter((bearer) => (text === entry.texts[0] ? !isDenied(bearer, entry) : bearer.kind !== "identifier"));
    if (bearers.length === 0) continue;
    const rank = bearers.reduce((least, bearer) => Math.min(least, bearer.rank), Infinity);
    const best = bearers.filter((bearer) => bearer.rank === rank);
    // Whoever wants a heading is told of it, however many bear it.
    if (entry.wanted || best.every(({ iri }) => iri === best[0]!.iri)) {
      outcome.candidates = [];
      outcome.matches = best.map(({ view, iri, settled, kind, name, language }) =>
        kind === "identifier"
          ? { view, iri, settled, id: text }
          : { view, iri, settled, text, textIs: kind, name, language },
      );
    } else {
      outcome.candidates = best
        .slice(0, MOST_CANDIDATES)
        .map(({ view, iri, heading }) => ({ dataset: view.dataset.name, iri, heading }));
    }
    return;
  }
}

/** A field that names another entity of the same vocabulary does not mean this one, whatever its text says. */
function isDenied({ view, iri }: Bearer, { ids }: Entry): boolean {
  if (ids.length === 0) return false;
  const iris = new Iris(view.dataset.settings.marc?.templates ?? []);
  const namespace = iri.replace(/^https?:|[^/#]*$/g, "");
  return (
    namespace.length > 2 && ids.flatMap((id) => [id, ...spellingsOf(id, iris)]).some((id) => id.includes(namespace))
  );
}
