import { isDeepStrictEqual } from "node:util";
import { linesIn } from "../support/graphs.js";
import { Replica } from "../support/replica.js";
import { Chance } from "./chance.js";
import type { Client } from "./client.js";
import type { Activity, Ledger, Write } from "./ledger.js";
import { Model, textOf, VALUE } from "./model.js";

interface Release {
  number: number;
  message: string;
  published: string;
  firstSequence: number;
  lastSequence: number;
  digest: string;
}

const SKOLEM = /<[^>]*\/\.well-known\/genid\/\w+>/g;

/** Holds one dataset's log against the ledger, once the faults are over. */
export class Audit {
  readonly replica = new Replica();
  private readonly model = new Model();
  private readonly ledger: Ledger;
  private readonly path: string;
  /** Each blank node's skolem IRI by its label in the model, and the other way round. */
  private readonly names = new Map<string, string>();
  private readonly published = new Map<string, Release>();

  constructor(
    private readonly dataset: string,
    private readonly client: Client,
  ) {
    this.ledger = client.ledger;
    this.path = `/datasets/${dataset}`;
  }

  async run() {
    const { response, text } = await this.client.read(this.path);
    const releases: Release[] = response.status === 404 ? [] : await this.client.walk(`${this.path}/releases`);
    if (response.ok && releases.length === 0) this.violate(3, "the dataset was made without its first release.");
    if (releases.length > 0) await this.checkLog(releases, JSON.parse(text));
    for (const write of this.ledger.writes.values()) if (write.dataset === this.dataset) this.checkWrite(write);
    const digests = new Set(releases.map(({ digest }) => digest));
    for (const digest of this.ledger.states.get(this.dataset) ?? [])
      if (!digests.has(digest)) this.violate(3, `a reader saw the state ${digest}, which no release ends in.`);
  }

  private async checkLog(releases: Release[], { head, digest }: { head: number; digest: string }) {
    const { client, ledger, path, replica } = this;
    const activities: Activity[] = await client.walk(`${path}/history?verbose=true`);
    const baselines = await client.walk(`${path}/baselines`);
    if (activities.length !== head || activities.some(({ sequence }, index) => sequence !== index + 1))
      this.violate(2, `its ${activities.length} activities are not numbered 1 to ${head}.`);
    if (baselines[0]?.release !== 1) this.violate(3, "the first release has no baseline.");

    for (const [index, release] of releases.entries()) {
      const before = releases[index - 1];
      if (release.number !== index + 1 || release.firstSequence !== (before?.lastSequence ?? 0) + 1)
        this.violate(2, `release ${release.number} does not follow on from the one before.`);
      if (before && release.published <= before.published)
        this.violate(7, `release ${release.number} is no later than the one before.`);
      this.checkRelease(release, activities.slice(release.firstSequence - 1, release.lastSequence));
      for (const baseline of baselines.filter((each: { release: number }) => each.release === release.number)) {
        if (!isDeepStrictEqual((await Replica.from(baseline)).lines, replica.lines))
          this.violate(1, `the baseline of release ${release.number} is not what the patches give.`);
        ledger.count("baselines checked");
      }
    }
    const exported = linesIn((await client.read(`${path}/export`)).text).sort();
    if (digest !== replica.digest || !isDeepStrictEqual(exported, replica.lines))
      this.violate(1, "the head is not what the patches give.");
    for (let number = 1; number * 100 < head; number++) {
      const page = `${path}/history/pages/${number}`;
      ledger.sawPublished(page, JSON.stringify(await client.json(page)));
    }
    const again = await client.json(`${path}/releases?format=ntriples`, {
      method: "POST",
      headers: client.bearer,
      body: textOf(this.model.entities.values(), new Chance(head)),
    });
    if (again.release !== null) this.violate(5, "the model's own graph gave a release.");
    ledger.count("releases checked", releases.length);
    ledger.count("activities checked", activities.length);
  }

  /** Its activities must be exactly what the write of that name does to the model. */
  private checkRelease(release: Release, activities: Activity[]) {
    const { number, message } = release;
    const write = this.ledger.writes.get(message);
    if (!write) return this.violate(3, `nobody wrote release ${number}.`);
    if (this.published.has(message)) this.violate(3, `${message} was published twice.`);
    this.published.set(message, release);

    const rows = new Map<string, string[]>();
    for (const activity of activities) {
      const { sequence, instrument } = activity;
      this.ledger.sawActivity(this.dataset, activity);
      if (activity.published !== release.published) this.violate(7, `${sequence} lacks its release's time.`);
      try {
        if (this.replica.apply(instrument.content!).digest !== activity.digest) throw new Error("Another digest");
      } catch (error) {
        this.violate(1, `the patch of ${sequence} does not apply. ${(error as Error).message.slice(0, 200)}`);
      }
      rows.set(activity.object.id, this.inModelTerms(instrument.content!));
    }
    const due = this.model.apply(write.change);
    const wrong = [...due.keys(), ...rows.keys()].find((iri) => !isDeepStrictEqual(rows.get(iri), due.get(iri)));
    if (wrong) {
      const [has, wanted] = [rows, due].map((each) => each.get(wrong)?.join(" ") ?? "nothing");
      this.violate(3, `release ${number} has ${has} where ${message} comes to ${wanted}`);
    }
    if (rows.size !== activities.length || release.digest !== activities.at(-1)?.digest)
      this.violate(3, `release ${number} does not sum up its activities.`);
  }

  private inModelTerms(patch: string) {
    const rows = linesIn(patch).filter((row) => /^[AD] /.test(row));
    for (const [, name, predicate, value] of rows.map((row) => row.split(" "))) {
      if (predicate !== VALUE) continue;
      const label = `_:${JSON.parse(value!)}`;
      if ((this.names.get(label) ?? name) !== name || (this.names.get(name!) ?? label) !== label)
        this.violate(6, `${label} and ${name} have not always stood for each other.`);
      this.names.set(label, name!).set(name!, label);
    }
    return rows.map((row) => row.replace(SKOLEM, (name) => this.names.get(name) ?? name)).sort();
  }

  private checkWrite({ id, outcome, answer }: Write) {
    const release = this.published.get(id);
    if (outcome === "in doubt") return this.ledger.count(`writes without an answer, ${release ? "whole" : "absent"}`);
    if (outcome === "refused") {
      if (release) this.violate(3, `${id} was refused or cut short, and yet is release ${release.number}.`);
      return this.ledger.count("writes refused or cut");
    }
    const told = [answer!.release, answer!.head, answer!.digest, answer!.published];
    if (!release) this.violate(3, `${id} was acknowledged as release ${answer!.release}, and is lost.`);
    else if (!isDeepStrictEqual(told, [release.number, release.lastSequence, release.digest, release.published]))
      this.violate(4, `release ${release.number} is not as ${id} was told.`);
  }

  private violate(promise: 1 | 2 | 3 | 4 | 5 | 6 | 7, how: string) {
    this.ledger.violate(promise, `In ${this.dataset}, ${how}`);
  }
}
