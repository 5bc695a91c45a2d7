import { headingOf } from "../../authority/headings.js";
import type { View } from "../../log/datasets.js";
import { type State, statesAt } from "../lists/states.js";

/** A dataset, and the sequence at which it is looked at. */
export interface Moment {
  view: View;
  until: number;
}

export interface Destination {
  iri: string;
  heading?: string;
  /** Absent for an entity that none of the datasets has. */
  home?: { view: View; state: State };
}

/** Where an entity leads. */
export interface Way {
  /** Entities in use, or outside the datasets. */
  ends: Destination[];
  /** There is one successor at every step, and each step is whole. */
  plain: boolean;
  /** A step was detected, and not stated by the publisher. */
  inferred: boolean;
  /** The types that announced its steps. */
  steps: Set<string>;
}

/** Follows successors through chains and across datasets, for many entities at once. */
export class Destinations {
  private readonly known = new Map<string, Destination>();

  private constructor() {}

  /** The first moment is that of the entities' own dataset. */
  static async read(moments: Moment[], starts: State[]): Promise<Destinations> {
    const destinations = new Destinations();
    const { known } = destinations;
    for (let level = starts; level.length > 0;) {
      const named = level.flatMap(({ successors }) => successors).filter(({ iri }) => !known.has(iri));
      for (const { iri, name } of named) known.set(iri, { iri, heading: name });
      let rest = [...new Set(named.map(({ iri }) => iri))];
      level = [];
      for (const { view, until } of moments) {
        for (const [iri, state] of await statesAt(view, rest, until)) {
          known.set(iri, { iri, heading: headingOf(state.detail.headings), home: { view, state } });
          level.push(state);
        }
        rest = rest.filter((iri) => !known.get(iri)!.home);
      }
    }
    return destinations;
  }

  /** Each entity is visited once, so a cycle ends. */
  from(start: State): Way {
    const way: Way = { ends: [], plain: true, inferred: false, steps: new Set() };
    const met = new Set([start.iri]);
    const queue = [start];
    for (const { successors, facet, detail } of queue) {
      if (successors.length > 0) way.steps.add(facet.announced ?? "Merge");
      way.inferred ||= !!detail.inferred;
      way.plain &&= successors.length === (facet.status === "active" ? 0 : 1);
      for (const { iri } of successors.filter(({ iri }) => !met.has(iri))) {
        met.add(iri);
        const next = this.known.get(iri)!;
        if (next.home) queue.push(next.home.state);
        if (!next.home || next.home.state.facet.status === "active") way.ends.push(next);
      }
    }
    way.plain &&= way.ends.length === 1;
    return way;
  }
}
