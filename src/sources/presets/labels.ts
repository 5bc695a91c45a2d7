import { and, eq, sql } from "drizzle-orm";
import { chunks } from "../../base/collections.js";
import { DAY } from "../../base/duration.js";
import { sha256 } from "../../base/hash.js";
import { mapInParallel } from "../../base/parallel.js";
import { Problem } from "../../base/problem.js";
import { counted, someOf } from "../../base/wording.js";
import { among } from "../../store/conditions.js";
import { labelLookups } from "../../store/schema/records.js";
import type { Crawl } from "../source.js";

export interface LabelService {
  /** A heading, appended to this, redirects to its record or gives 404. */
  url: string;
  /** The IRI that a redirect's address stands for. */
  recordAt(address: string): string | undefined;
}

/** A heading that was not found may have been established since. */
const ASK_AGAIN = 30 * DAY;
const BATCH = 100;
/** So many failures, with no answer between them, mean that the service is down. */
const OUTAGE = 10;

/** Finds records by their headings' text. Each text is asked for once, and the answer is kept. */
export class Labels {
  private readonly unknown: string[] = [];
  private failures = 0;

  constructor(
    private readonly crawl: Crawl,
    private readonly service: LabelService,
  ) {}

  /** Each heading comes as its forms, of which the first that is known counts. */
  async find(headings: string[][]): Promise<string[]> {
    const found: string[] = [];
    for (const some of chunks(headings, BATCH)) {
      const { log, name, fetcher } = this.crawl;
      const rows = await log.store.db
        .select()
        .from(labelLookups)
        .where(and(eq(labelLookups.dataset, name), among(labelLookups.key, some.flat().map(keyOf))));
      const current = rows.filter(({ iri, asked }) => iri ?? log.clock().getTime() - asked.getTime() < ASK_AGAIN);
      const answers = new Map(current.map(({ key, iri }) => [key, Promise.resolve(iri)]));
      const iris = await mapInParallel(some, fetcher.concurrency, (forms) => this.first(forms, answers));
      found.push(...iris.filter((iri) => iri !== undefined));
    }
    return found;
  }

  report(): void {
    const { unknown } = this;
    const names = unknown.map((text) => `“${text}”`);
    if (unknown.length > 0)
      this.crawl.note(`The source does not know ${counted(unknown.length, "heading")}: ${someOf(names)}.`);
  }

  private async first(forms: string[], answers: Map<string, Promise<string | null>>): Promise<string | undefined> {
    try {
      for (const text of forms) {
        if (!answers.has(keyOf(text))) answers.set(keyOf(text), this.ask(text));
        const iri = await answers.get(keyOf(text));
        if (iri) return iri;
      }
      this.unknown.push(forms[0]!);
    } catch (error) {
      if (!(error instanceof Problem) || ++this.failures >= OUTAGE) throw error;
      this.crawl.note(`“${forms[0]}” could not be looked up, and will be again: ${error.message}`);
    }
    return undefined;
  }

  private async ask(text: string): Promise<string | null> {
    const { fetcher, log, name } = this.crawl;
    const url = this.service.url + encodeURIComponent(text);
    // A heading that the server cannot take as part of a path gets 400.
    const iri = await fetcher.fetch(url, { method: "HEAD", redirect: "manual", allow: [400, 404] }, (answer) => {
      const { status, headers } = answer;
      if (status < 300) throw new Problem(`${answer.name} answered ${status}, and not with a redirect.`, 502);
      return status >= 400
        ? null
        : (this.service.recordAt(headers.get("x-uri") ?? headers.get("location") ?? "") ?? null);
    });
    this.failures = 0;
    await log.store.db
      .insert(labelLookups)
      .values({ dataset: name, key: keyOf(text), asked: log.clock(), iri })
      .onConflictDoUpdate({
        target: [labelLookups.dataset, labelLookups.key],
        set: { iri, asked: sql`excluded.asked` },
      });
    return iri;
  }
}

function keyOf(text: string): string {
  return sha256(text.toLowerCase()).slice(0, 32);
}
