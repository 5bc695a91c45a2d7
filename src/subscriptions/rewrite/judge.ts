/* Decides for each heading field whether it stays, is corrected, or goes to a person. Nothing is guessed. */
import { headingOf } from "../../authority/headings.js";
import { Iris } from "../../authority/marc/iris.js";
import { labelOf } from "../../authority/marc/labels.js";
import type { Field } from "../../authority/marc/record.js";
import type { View } from "../../log/datasets.js";
import { descriptionsAt } from "../../log/read/states.js";
import type { Description } from "../../rdf/description.js";
import { type HeadingField, joinSubfields } from "../input/heading-field.js";
import { type State, statesAt } from "../lists/states.js";
import { sameText } from "../matching/find-headings.js";
import { cleanIdentifier } from "../matching/identifiers.js";
import { isOutdated, isRenamed, type Match, type Matcher } from "../matching/match.js";
import { headingFieldIn, vocabulariesOf } from "../matching/vocabularies.js";
import { type Destination, Destinations, type Way } from "../reports/destinations.js";
import { retirement } from "../reports/net-change.js";
import { type Draft, misfit, obstacle, withHeading, withIdentifier } from "./field.js";

export interface Doubt {
  reason: string;
  iri?: string;
  /** What it may have to become. */
  candidates: { iri: string; heading?: string }[];
}

/** The field's new data, or why a person has to look. Neither, if it is in order. */
export type Verdict = { data?: string; doubt?: Doubt; matched: boolean };

export interface Question {
  field: HeadingField;
  punctuated: boolean;
}

interface Standing {
  state: State;
  way: Way;
}

const [IN_ORDER, UNKNOWN]: [Verdict, Verdict] = [{ matched: true }, { matched: false }];

/** Where some entities of one dataset lead today. `views` are all datasets, in which successors are looked for. */
export async function standingsOf(view: View, views: View[], iris: string[]): Promise<Map<string, Standing>> {
  const states = await statesAt(view, iris, view.dataset.head);
  const others = views.filter(({ dataset }) => dataset.id !== view.dataset.id);
  const moments = [view, ...others].map((each) => ({ view: each, until: each.dataset.head }));
  const destinations = await Destinations.read(moments, [...states.values()]);
  return new Map([...states].map(([iri, state]) => [iri, { state, way: destinations.from(state) }]));
}

export function doubtAbout({ state, way }: Standing): Doubt {
  const { change, note, successors } = retirement(undefined, state, way);
  return { reason: `${change}. ${note}`, iri: state.iri, candidates: successors };
}

/** `matcher` has the one dataset that is corrected against. */
export async function judge(questions: Question[], matcher: Matcher, views: View[]): Promise<Verdict[]> {
  const view = matcher.views[0]!;
  const outcomes = await matcher.match(questions.map(({ field }) => field.entry));
  const outdated = outcomes.flatMap(({ matches }) => matches.filter(isOutdated));
  const standings = await standingsOf(view, views, [...new Set(outdated.map(({ iri }) => iri))]);
  const targets = new Map([...standings].map(([iri, standing]) => [iri, targetOf(view, standing)]));
  const descriptions = new Map<string, Description>();
  for (const [home, some] of Map.groupBy([...targets.values()], (target) => target?.home?.view)) {
    const iris = some.flatMap((target) => target?.iri ?? []);
    for (const entry of home ? await descriptionsAt(home, iris, home.dataset.head) : []) descriptions.set(...entry);
  }

  return outcomes.map(({ matches, candidates }, index) => {
    const doubt = (reason: string, more: Partial<Doubt>): Verdict => ({
      matched: true,
      doubt: { reason, candidates: [], ...more },
    });
    if (matches.length === 0)
      return candidates.length > 0 ? doubt("Several headings fit its text.", { candidates }) : UNKNOWN;
    const match = matches.find(isOutdated);
    if (!match) return IN_ORDER;
    const { iri } = match;
    if (matches.some((other) => other.iri !== iri))
      return doubt("Its identifiers name different headings.", {
        iri,
        candidates: matches.map(({ iri }) => ({ iri })),
      });
    const target = targets.get(iri);
    if (!target?.home) return { matched: true, doubt: doubtAbout(standings.get(iri)!) };
    const ids = matches.flatMap(({ id }) => id ?? []);
    const result = corrected(questions[index]!, match, ids, {
      ...target.home,
      description: descriptions.get(target.iri) ?? "",
    });
    if (typeof result === "string")
      return doubt(result, { iri, candidates: [{ iri: target.iri, heading: target.heading }] });
    const data = joinSubfields(result.indicators, result.subfields);
    const { indicators, subfields } = questions[index]!.field;
    return data === joinSubfields(indicators, subfields) ? IN_ORDER : { matched: true, data };
  });
}

/** The one entity that takes its place, which may be itself. */
function targetOf(view: View, { state, way }: Standing): Destination | undefined {
  if (!state.facet.announced)
    return { iri: state.iri, heading: headingOf(state.detail.headings), home: { view, state } };
  return way.plain ? way.ends[0] : undefined;
}

interface Target {
  view: View;
  state: State;
  description: Description;
}

/** The corrected field, or why there is none. */
function corrected({ field, punctuated }: Question, match: Match, ids: string[], target: Target): Draft | string {
  const { view, state, description } = target;
  const { entry, extents } = field;
  if (match.textIs === "unknown")
    return "Its text is not the heading that its identifier names, and is not known to have been.";
  if (match.textIs === "variant" && ids.length === 0)
    return "Its text is a variant of a heading, and no identifier confirms that.";
  const isOfVocabulary = vocabulariesOf(view.dataset, state.iri, description).some((code) =>
    entry.vocabularies?.includes(code),
  );
  const wasOfVocabulary = match.text !== undefined && !match.isForeign;
  if ((view !== match.view || wasOfVocabulary) && !isOfVocabulary) return "Its successor is in another vocabulary.";
  if (entry.texts.length === 0 && field.subfields.some(({ code }) => code === "a"))
    return "Its identifier has a successor, and its text cannot be compared with a heading.";

  const moves = state.iri !== match.iri;
  const isPart = match.text !== undefined && match.text !== entry.texts[0];
  if (isPart && ids.length > 0 && (moves || match.isOvertaken))
    return "Its identifier stands for only the start of its text.";
  const draft = moves
    ? withIdentifier(field, ids, state.iri, new Iris(view.dataset.settings.marc?.templates ?? []))
    : field;
  if (match.text === undefined || !(moves || isRenamed(match))) return draft;
  const { headings } = state.detail;
  const heading =
    (Object.hasOwn(headings, match.language ?? "") ? headings[match.language ?? ""] : headingOf(headings)) ?? "";
  const isSame = sameText(match.text, heading);
  if (!isSame && match.isForeign && isWordedElsewhere(field, ids))
    return "The heading that it links to has changed, but the field may be worded by another vocabulary.";
  const authority = fieldOf(state.iri, description, heading);
  const unfit = authority && misfit(field, authority);
  if (unfit) return unfit;
  if (isSame) return draft;
  if (!authority || sameText(labelOf(authority), match.text)) return "The subfields of the new heading are not known.";
  const extent = extents[entry.texts.indexOf(match.text)]!;
  return obstacle(draft, extent, authority) ?? withHeading(draft, extent, authority, punctuated);
}

/** A name field without $2 is LC's by default, but many catalogs name their own authority file only by its $0. */
function isWordedElsewhere({ tag, subfields, entry }: HeadingField, ids: string[]): boolean {
  const isNamed = tag[0] === "6" ? !!entry.vocabularies?.length : subfields.some(({ code }) => code === "2");
  const isAuthority = subfields.some(({ code, value }) => code === "0" && ids.includes(cleanIdentifier(value)));
  return isNamed || !isAuthority || entry.ids.some((id) => !ids.includes(id) && /^\(DLC\)|id\.loc\.gov/i.test(id));
}

/** An edit may have changed the heading and left its MARC form as it was. */
function fieldOf(iri: string, description: Description, heading: string): Field | undefined {
  const field = headingFieldIn(iri, description);
  const letters = (text: string): string => text.normalize().replace(/[^\p{L}\p{N}\p{M}]/gu, "");
  return field && letters(labelOf(field)) === letters(heading) && heading ? field : undefined;
}
