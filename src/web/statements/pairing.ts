export type Pair = [before: string | undefined, after: string | undefined];

export interface Traits {
  /** Only terms of one kind replace each other. */
  kindOf(term: string): string;
  featuresOf(term: string): Set<string>;
}

/** Each of more terms than this is not weighed against each other. */
const MOST_WEIGHED = 40;
const LEAST_LIKENESS = 0.3;

/** Puts each removed term beside the added one that most likely took its place, if any did. */
export function paired(removed: string[], added: string[], { kindOf, featuresOf }: Traits): Pair[] {
  const partners = new Map<string, string>();
  const taken = new Set<string>();
  const addedByKind = Map.groupBy(removed.length > 0 ? added : [], kindOf);
  for (const [kind, olds] of Map.groupBy(added.length > 0 ? removed : [], kindOf)) {
    const news = addedByKind.get(kind) ?? [];
    if (Math.max(olds.length, news.length) > MOST_WEIGHED) continue;
    const isOnly = olds.length === 1 && news.length === 1;
    const features = new Map([...olds, ...news].map((term) => [term, featuresOf(term)]));
    const candidates = olds
      .flatMap((old) => news.map((term) => ({ old, term, score: likeness(features.get(old)!, features.get(term)!) })))
      .filter(({ score }) => isOnly || score >= LEAST_LIKENESS)
      .sort((a, b) => b.score - a.score);
    for (const { old, term } of candidates) {
      if (partners.has(old) || taken.has(term)) continue;
      partners.set(old, term);
      taken.add(term);
    }
  }
  return [
    ...removed.map((old): Pair => [old, partners.get(old)]),
    ...added.filter((term) => !taken.has(term)).map((term): Pair => [undefined, term]),
  ];
}

function likeness(a: Set<string>, b: Set<string>): number {
  let shared = 0;
  for (const feature of a) if (b.has(feature)) shared++;
  return shared && shared / (a.size + b.size - shared);
}
