/* Headings and record numbers, as the tables of a list show them. */
import type { Child } from "hono/jsx";
import { headingOf } from "../../authority/headings.js";
import { someOf } from "../../base/wording.js";
import { Addresses } from "../../formats/addresses.js";
import { viewOf } from "../../log/datasets.js";
import { latestActivities } from "../../log/read/latest.js";
import type { Database } from "../../store/store.js";
import { IriText, Outside, Text } from "../components/text.js";
import type { Known } from "../labels.js";
import { type Html, useReader } from "../reader.js";
import { clipped } from "../wording.js";

export const PER_PAGE = 50;
export const LONGEST = 300;

export interface Place {
  dataset: string;
  iri: string;
}

/** What is known of some entities, by dataset. */
export type Names = Map<string, Known>;

export async function namesOf(db: Database, places: Place[]): Promise<Names> {
  const names: Names = new Map();
  for (const [name, some] of Map.groupBy(places, ({ dataset }) => dataset))
    names.set(name, await latestActivities(await viewOf(db, name), [...new Set(some.map(({ iri }) => iri))]));
  return names;
}

interface TermProps extends Place {
  names: Names;
  /** Without it, today's heading. */
  text?: string;
  /** The same text, marked up. */
  children?: Child;
}

/** A heading as a catalog has to spell it, so never in another of its languages. */
export function Term({ names, dataset, iri, text, children }: TermProps): Html {
  const headings = names.get(dataset)?.get(iri)?.detail.headings;
  const shown = text ?? (headings && headingOf(headings));
  const languages = Object.keys(headings ?? {});
  const language = languages.find((each) => headings![each] === shown) ?? languages[0];
  const words = shown ? <Text language={language}>{children ?? clipped(shown, LONGEST)}</Text> : <IriText iri={iri} />;
  if (!headings) return <Outside iri={iri}>{words}</Outside>;
  return (
    <a class="term" href={new Addresses(useReader().root, dataset).entity(iri)}>
      {words}
    </a>
  );
}

export function Records({ records }: { records: string[] }): Html {
  const shown = records.map((record, index) => (index < 5 ? clipped(record, 60) : record));
  return <td data-label="Your records">{records.length > 0 && <small>{someOf(shown)}</small>}</td>;
}

/** On a phone, each row becomes a block, and each cell says its `data-label`. */
export function Table({ columns, children }: { columns: string[]; children: Child }): Html {
  return (
    <table class="worksheet">
      <thead>
        <tr>
          {columns.map((title) => (
            <th scope="col">{title}</th>
          ))}
        </tr>
      </thead>
      <tbody>{children}</tbody>
    </table>
  );
}
