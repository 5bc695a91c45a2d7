import { addTo, chunks } from "../../base/collections.js";
import { Problem } from "../../base/problem.js";
import { Spool } from "../../base/spool.js";
import type { View } from "../../log/datasets.js";
import { checkFilter } from "../../log/read/filter.js";
import type { Rule, Watch } from "../../store/schema/lists.js";
import { type Entry, entryOf } from "../matching/entries.js";
import { isOutdated, type Matcher, type Outcome } from "../matching/match.js";
import { Tally } from "../matching/tally.js";
import { membersOf } from "./hierarchy.js";
import { successorsOf, type Watches } from "./successors.js";
import type { Pending } from "./waiting.js";
import { candidateWatches, MEMBER, newWatch, watchOf } from "./watches.js";

/** What is put on a list. */
export interface Contents {
  entries?: Iterable<Entry>;
  /** A rule needs no dataset where the list has only one. */
  rules?: (Rule & { dataset?: string })[];
}

/**
 * All that has to be read before a list is written, so that the writing holds the database briefly. Its rows wait on
 * disk, since a list may have millions.
 */
export class Plan {
  readonly watches = new Map<View, Spool<Watch>>();
  readonly pending = new Spool<Omit<Pending, "id">>();
  readonly rules = new Map<View, Rule[]>();
  readonly tally = new Tally();

  watch(watches: Watches): void {
    for (const [view, rows] of watches) {
      for (const some of chunks(rows, BATCH)) this.watches.getOrInsertComputed(view, () => new Spool()).add(some);
    }
  }

  close(): void {
    for (const spool of [...this.watches.values(), this.pending]) spool.close();
  }
}

const BATCH = 1500;

/** Hands the plan to `use`. An entry that `standsAlone` is kept only if it is out of date. */
export async function withPlan<T>(
  matcher: Matcher,
  contents: Contents & { standsAlone?: (entry: Entry) => boolean },
  use: (plan: Plan) => Promise<T>,
): Promise<T> {
  const { views } = matcher;
  const { standsAlone } = contents;
  const [plan, leading]: [Plan, Watches] = [new Plan(), new Map()];
  try {
    for (const { dataset, ...rule } of contents.rules ?? []) {
      const view = viewForRule(views, dataset);
      addTo(plan.rules, view, await checkedRule(matcher, view, rule));
    }
    for (const [view, rules] of plan.rules)
      for (const iri of await membersOf(view, rules)) addTo(leading, view, newWatch(iri, { reason: MEMBER }));
    plan.watch(leading);
    for await (const batch of matcher.all(contents.entries ?? [])) {
      const [outcomes, watches]: [Outcome[], Watches] = [batch.map(stillWanted), new Map()];
      for (const outcome of outcomes) {
        const { entry, matches } = outcome;
        plan.tally.count(outcome);
        for (const [view, watch] of standsAlone?.(entry) ? [] : candidateWatches(outcome, views))
          addTo(watches, view, watch);
        for (const match of entry.wanted ? [] : matches) {
          if (standsAlone?.(entry) && !isOutdated(match)) continue;
          const watch = watchOf(match, entry, 1);
          addTo(watches, match.view, watch);
          if (!match.settled) addTo(leading, match.view, watch);
        }
      }
      plan.watch(watches);
      plan.pending.add(outcomes.filter(({ matches }) => matches.length === 0));
    }
    plan.watch(await successorsOf(views, leading, ({ dataset }) => dataset.head));
    return await use(plan);
  } finally {
    plan.close();
  }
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
