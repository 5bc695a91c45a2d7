import { addTo } from "../../base/collections.js";
import { Problem } from "../../base/problem.js";
import type { View } from "../../log/datasets.js";
import { checkFilter } from "../../log/read/filter.js";
import type { Rule } from "../../store/schema/lists.js";
import { type Entry, entryOf } from "../matching/entries.js";
import { membersOf } from "./hierarchy.js";
import { isOutdated, type Matcher, type Outcome } from "../matching/match.js";
import { successorsOf, type Watches } from "./successors.js";
import { Tally } from "../matching/tally.js";
import { candidateWatches, MEMBER, newWatch, type Pending, watchOf } from "./watches.js";

/** What is put on a list. */
export interface Contents {
  entries?: Iterable<Entry>;
  /** A rule needs no dataset where the list has only one. */
  rules?: (Rule & { dataset?: string })[];
}

/** All that has to be read before a list is written, so that the writing holds the database briefly. */
export interface Plan {
  watches: Watches;
  pending: Omit<Pending, "id">[];
  rules: Map<View, Rule[]>;
  tally: Tally;
}

/** An entry that `standsAlone` is kept only if it is out of date. */
export async function planOf(
  matcher: Matcher,
  views: View[],
  contents: Contents,
  standsAlone?: (entry: Entry) => boolean,
): Promise<Plan> {
  const plan: Plan = { watches: new Map(), pending: [], rules: new Map(), tally: new Tally() };
  const leading: Watches = new Map();
  for (const { dataset, ...rule } of contents.rules ?? []) {
    const view = viewForRule(views, dataset);
    addTo(plan.rules, view, await checkedRule(matcher, view, rule));
  }
  for (const [view, rules] of plan.rules) {
    for (const iri of await membersOf(view, rules))
      for (const rows of [plan.watches, leading]) addTo(rows, view, newWatch(iri, { reason: MEMBER }));
  }
  for await (const outcomes of matcher.all(contents.entries ?? [])) {
    for (const outcome of outcomes.map(stillWanted)) {
      const { entry, matches } = outcome;
      plan.tally.count(outcome);
      if (matches.length === 0) plan.pending.push(outcome);
      for (const [view, watch] of standsAlone?.(entry) ? [] : candidateWatches(outcome, views))
        addTo(plan.watches, view, watch);
      for (const match of entry.wanted ? [] : matches) {
        if (standsAlone?.(entry) && !isOutdated(match)) continue;
        const watch = watchOf(match, entry, 1);
        addTo(plan.watches, match.view, watch);
        if (!match.settled) addTo(leading, match.view, watch);
      }
    }
  }
  for (const [view, rows] of await successorsOf(views, leading, ({ dataset }) => dataset.head))
    for (const row of rows) addTo(plan.watches, view, row);
  return plan;
}

/** A heading that is retired, or only a variant, can still be wanted. */
function stillWanted(outcome: Outcome): Outcome {
  return outcome.entry.wanted
    ? { ...outcome, matches: outcome.matches.filter((match) => !isOutdated(match)) }
    : outcome;
}

function viewForRule(views: View[], name: string | undefined): View {
  const fitting = views.filter(({ dataset }) => name === undefined || dataset.name === name);
  if (fitting.length === 1) return fitting[0]!;
  const names = views.map(({ dataset }) => dataset.name).join(", ") || "none";
  throw new Problem(`A rule is about one of the list's datasets. Name it. They are: ${names}.`);
}

async function checkedRule(matcher: Matcher, view: View, rule: Rule): Promise<Rule> {
  const listed = (value: string | undefined): string[] => (value === undefined ? [] : [value]);
  await checkFilter(view, { classes: listed(rule.class), prefixes: listed(rule.prefix) });
  if (rule.under === undefined) return rule;
  const entry = entryOf(rule.under);
  const [outcome] = await matcher.match([
    { ...entry, texts: entry.texts.slice(0, 1), vocabularies: [view.dataset.name] },
  ]);
  const match = outcome!.matches.find((each) => each.view === view);
  if (match) return { ...rule, under: match.iri };
  const candidates = outcome!.candidates.map(({ iri }) => iri).join(", ");
  const cause = candidates ? `is ambiguous. Give one of ${candidates}` : `names nothing in “${view.dataset.name}”`;
  throw new Problem(`under: “${rule.under}” ${cause}.`);
}
