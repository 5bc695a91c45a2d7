import { headingKey } from "../../authority/marc/heading-key.js";
import { limits } from "../../base/limits.js";
import { Problem } from "../../base/problem.js";
import { figure } from "../../base/wording.js";
import type { Entry } from "../../store/schema/lists.js";
import { cleanIdentifier, isIdentifier } from "./identifiers.js";

export type { Entry };

/** What a person typed or pasted: an identifier, a heading or, like `Q42`, possibly either. */
export function entryOf(typed: string, records: string[] = [], place?: string): Entry {
  const id = cleanIdentifier(typed);
  if (isIdentifier(id)) return { ids: [id], texts: [], records, place };
  const text = typed.replace(/\s+/g, " ").trim().normalize();
  const parts = text.split(/ ?--(?!-) ?|—| – /).slice(0, limits.headingParts);
  const shorter = parts.slice(1).map((_, index) => parts.slice(0, parts.length - 1 - index).join("--"));
  return { ids: [], texts: [text, ...shorter], records, place };
}

export function nameOf({ ids, texts }: Entry): string {
  return texts[0] ?? ids[0] ?? "";
}

/** Equal for entries that differ only in their records, their place, or the case and closing marks of their text. */
export function identityOf({ ids, texts, vocabularies, kind, wanted }: Entry): string {
  if (ids.length === 1 && texts.length === 0 && !wanted) return ids[0]!;
  return [ids.join("\t"), headingKey(texts[0] ?? ""), vocabularies?.join(), kind, wanted].join("\n");
}

/** Entries without repeats. Each keeps the record numbers of all its occurrences. */
export class Entries implements Iterable<Entry> {
  /** A lone identifier is kept as one text, its place and its records, which takes a third of the memory. */
  private readonly byIdentity = new Map<string, Entry | string>();
  private mentions = 0;

  get size(): number {
    return this.byIdentity.size;
  }

  add(entry: Entry): void {
    const identity = identityOf(entry);
    const known = this.byIdentity.get(identity);
    if (known === undefined) {
      const isLone = identity === entry.ids[0];
      this.byIdentity.set(identity, isLone ? [entry.place ?? "", ...entry.records].join("\0") : entry);
    } else if (typeof known === "string") {
      if (entry.records.length > 0) this.byIdentity.set(identity, `${known}\0${entry.records.join("\0")}`);
    } else {
      for (const record of entry.records) if (known.records.at(-1) !== record) known.records.push(record);
    }
    this.mentions += entry.records.length;
    if (this.size > limits.listEntries) throw tooMany(limits.listEntries, "different entries");
    if (this.mentions > limits.listMentions) throw tooMany(limits.listMentions, "uses of a heading in a record");
  }

  *[Symbol.iterator](): Iterator<Entry> {
    for (const [identity, kept] of this.byIdentity) {
      if (typeof kept !== "string") yield kept;
      else {
        const [place, ...records] = kept.split("\0");
        yield { ids: [identity], texts: [], records: [...new Set(records)], place: place || undefined };
      }
    }
  }
}

function tooMany(limit: number, what: string): Problem {
  return new Problem(`The input is past the limit of ${figure(limit)} ${what}. Make several lists of it.`, 413);
}
