import { z } from "zod";
import { Problem } from "../../base/problem.js";
import { Spool } from "../../base/spool.js";
import type { Context, Statements } from "../../log/publish/proposal.js";
import type { PublishOptions } from "../../log/publish/publish.js";
import { currentOf } from "../../log/read/head.js";
import { type Entity, linesOf, toDescription } from "../../rdf/description.js";
import { digestOf, formatDigest } from "../../rdf/digest.js";
import { checkedIri } from "../../rdf/dump.js";
import { applyPatch, parsePatch, type Patch } from "../../rdf/patch-reader.js";
import { sourceOf } from "../../rdf/read/source.js";
import type { Activity } from "../../replica/documents.js";
import { bodyOf, Diverged, type Feed } from "../../replica/feed.js";
import { readTriples } from "../../replica/rows.js";
import type { Crawl } from "../source.js";
import { statementFor } from "./copies.js";

/** An activity of the source, and its patch's id. */
export interface Place {
  sequence: number;
  patch?: string;
}

const inlineShape = z.object({ content: z.string() });

export function diverged({ url }: Feed, { sequence }: Place): Diverged {
  const cause = "It was restored from an older backup, or made anew";
  return new Diverged(
    `The history of ${url} is no longer the one that was mirrored up to sequence ${sequence}. ${cause}. Harvest it under a new name.`,
    409,
  );
}

/** One release of the source. It is fetched and checked in full before the dataset is locked. */
export class ReleaseCopy {
  readonly release: number;
  private readonly entities = new Spool<Entity>();
  private readonly statements: Statements = new Map();
  /** The release's own time, if it can be kept. */
  private readonly date?: Date;
  private readonly isWhole: boolean;
  private digest: bigint;

  /** `backfills` keeps the source's dates, which only a dataset that nobody follows yet can afford. */
  constructor(
    private readonly crawl: Crawl,
    private readonly feed: Feed,
    private readonly context: Context,
    first: Activity,
    public place: Place,
    backfills: boolean,
  ) {
    const { classes, prefixes, iris } = crawl.definition;
    const [date, { published, digest }] = [new Date(first.published), context.dataset];
    this.date = backfills && date <= crawl.log.clock() && (!published || date > published) ? date : undefined;
    this.release = first.release;
    this.isWhole = !classes?.length && !prefixes?.length && !iris?.length;
    this.digest = digest;
  }

  async add(activities: Activity[]): Promise<void> {
    const stored = await currentOf(
      this.context,
      activities.map(({ object }) => checkedIri(object.id)),
    );
    const entities: Entity[] = [];
    for (const activity of activities) {
      const iri = activity.object.id;
      const [patch, before] = [await this.patchOf(activity), stored.get(iri)];
      if (!this.isWhole && !before && !this.isWanted(activity)) continue;
      const entersPart = !before && activity.type !== "Create" && !!this.crawl.definition.classes?.length;
      const description = entersPart
        ? await this.stateAt(activity)
        : this.patched(before?.description ?? "", patch, activity);
      entities.push({ iri, description });
      const statement = statementFor(this.context, activity, before, { iri, description }, !!this.date);
      if (statement) this.statements.set(iri, statement);
    }
    this.entities.add(entities);
  }

  async publish(idempotency: PublishOptions["idempotency"]): Promise<void> {
    if (this.entities.length === 0) return;
    const { entities, statements, context, date } = this;
    await this.crawl.publish(
      async ({ dataset, genidBase }) => {
        if (dataset.head !== context.dataset.head)
          throw new Problem(`“${dataset.name}” was written to while it was being mirrored.`, 409);
        return { entities: entities.batches(), complete: false, genidBase, statements: () => statements };
      },
      // The source's own guard has seen the release, and its patches cannot be a broken export.
      { date, idempotency, allowShrink: true, message: `Release ${this.release} of ${this.feed.url}` },
    );
  }

  close(): void {
    this.entities.close();
  }

  private isWanted({ object: { id, type, classes = [type ?? ""] } }: Activity): boolean {
    const kept = this.crawl.definition.classes;
    return this.crawl.wants(id) && (!kept?.length || kept.some((each) => classes.includes(each)));
  }

  private async patchOf({ sequence, instrument }: Activity): Promise<Patch> {
    const text = inlineShape.safeParse(instrument).data?.content;
    const patch = await (text
      ? parsePatch(sourceOf(`Patch ${sequence} of ${this.feed.url}`, text), { fromLog: true })
      : this.feed.patchOf(sequence));
    if (patch.header.prev !== this.place.patch) throw diverged(this.feed, this.place);
    this.place = { sequence, patch: patch.header.id };
    return patch;
  }

  private patched(before: string, patch: Patch, { sequence, digest }: Activity): string {
    const lines = new Set(linesOf(before));
    const rows = (code: string): string[] => patch.rows.flatMap(([each, line]) => (each === code ? line : []));
    const [removed, added] = [rows("D"), rows("A")];
    const fits = removed.every((line) => lines.has(line)) && added.every((line) => !lines.has(line));
    this.digest += digestOf(added) - digestOf(removed);
    if (!fits || (this.isWhole && formatDigest(this.digest) !== digest))
      throw new Problem(
        `Patch ${sequence} of ${this.feed.url} does not lead to the state that it should. It was not applied.`,
        502,
      );
    applyPatch(lines, patch);
    return toDescription([...lines]);
  }

  private stateAt({ object, sequence }: Activity): Promise<string> | string {
    if (object.status === "deleted") return "";
    const read = async (response: Response): Promise<string> => {
      const lines: string[] = [];
      for await (const some of readTriples(bodyOf(response, object.id))) lines.push(...some);
      return toDescription(lines);
    };
    const ask = (): RequestInit => ({ headers: { accept: "application/n-triples" } });
    return this.feed.request("/entity", { iri: object.id, at: sequence }, read, ask);
  }
}
