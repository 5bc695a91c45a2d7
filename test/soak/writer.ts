import { setTimeout } from "node:timers/promises";
import { words } from "../bench/generate.js";
import { Chance } from "./chance.js";
import { type Client, Unanswered } from "./client.js";
import type { Write } from "./ledger.js";
import { type Change, describe, textOf } from "./model.js";

const ENTITIES = 120;
const DUMP = "releases?format=ntriples&allowShrink";

interface Request {
  method?: string;
  path: string;
  body: string;
  /** The statuses with which it may rightly be refused. */
  refusals?: number[];
}

/** Each of its writes changes something, whatever was published before, so each has a release to look for. */
export class Writer {
  private made = 0;

  constructor(
    private readonly name: string,
    private readonly client: Client,
    private readonly chance: Chance,
  ) {}

  async writeAnything(dataset: string) {
    const { edit, batch, part, dump, badDump, cutDump } = this;
    const kind = this.chance.pick([...Array(10).fill(edit), batch, batch, batch, part, part, dump, badDump, cutDump]);
    await this.chance.pause(40);
    await kind.call(this, this.next(dataset));
    if (this.chance.oneIn(100))
      await this.client.json(`/datasets/${dataset}/baselines`, { method: "POST", headers: this.client.bearer });
  }

  /** A heavy one takes several statements to write, and megabytes of the write-ahead log. */
  firstRelease(dataset: string, isHeavy: boolean) {
    const write = this.next(dataset);
    const label = () => words(() => this.chance.below(1000) / 1000, isHeavy ? 4000 : 2);
    const all = Array.from({ length: ENTITIES }, (_, index) => describe(`e${index}`, label(), this.chance));
    write.change = { entities: new Map(all), isComplete: true };
    return this.send(write, { path: DUMP, body: this.textOf(write.change) });
  }

  private edit(write: Write) {
    write.change = this.some(1, write);
    const path = `entity?format=ntriples&iri=${encodeURIComponent([...write.change.entities.keys()][0]!)}`;
    return this.send(write, { method: "PUT", path, body: this.textOf(write.change) });
  }

  private batch(write: Write) {
    const { entities } = (write.change = this.some(6, write));
    const deletes = this.chance.oneIn(2);
    if (deletes) entities.set([...entities.keys()][0]!, []);
    const operations = Array.from(entities, ([iri, lines]) =>
      lines.length > 0 ? { op: "put", iri, description: textOf([lines], this.chance) } : { op: "delete", iri },
    );
    // Another writer may have deleted it already.
    return this.send(write, {
      path: "changes?",
      body: JSON.stringify({ operations }),
      refusals: deletes ? [404, 410] : [],
    });
  }

  private part(write: Write) {
    write.change = this.some(10, write);
    return this.send(write, { path: `${DUMP}&partial`, body: this.textOf(write.change) });
  }

  private dump(write: Write) {
    return this.send(write, { path: DUMP, body: this.wholeText(write) });
  }

  private async badDump(write: Write) {
    const body = `${this.wholeText(write)}<urn:x:a> <urn:x:b> "open`;
    // Even without an answer it is not in doubt: its good part must not be published.
    await this.send(write, { path: DUMP, body, refusals: [400] }).finally(() => (write.outcome = "refused"));
  }

  /** What arrives is a good dump, which lacks only the mark that the request has ended. */
  private async cutDump(write: Write) {
    const lines = this.wholeText(write).split(/(?<=\n)/);
    const sent = Buffer.from(lines.slice(0, 1 + this.chance.below(lines.length)).join(""));
    const body = new ReadableStream({ start: (stream) => stream.enqueue(sent) });
    write.outcome = "refused";
    if (this.client.site.servers.every(({ url }) => url)) this.client.ledger.count("uploads cut");
    await this.post(write, DUMP, { body, duplex: "half", signal: hangUpAfter(5 + this.chance.below(50)) });
  }

  private next(dataset: string) {
    const id = `${this.name}-${++this.made}`;
    const write: Write = { id, dataset, change: { entities: new Map(), isComplete: false }, outcome: "in doubt" };
    this.client.ledger.writes.set(id, write);
    return write;
  }

  private some(count: number, { id }: Write): Change {
    const one = () => describe(`e${this.chance.below(ENTITIES)}`, id, this.chance);
    return { entities: new Map(Array.from({ length: count }, one)), isComplete: false };
  }

  /** Most entities are the same in every dump. A few are missing, and a few are new. */
  private wholeText(write: Write) {
    const usual = Array.from({ length: ENTITIES }, (_, index) => describe(`e${index}`, `${index}`, new Chance(index)));
    const entities = new Map([...usual.filter(() => !this.chance.oneIn(30)), ...this.some(5, write).entities]);
    return this.textOf((write.change = { entities, isComplete: true }));
  }

  private textOf({ entities }: Change) {
    return textOf(entities.values(), this.chance);
  }

  /** Most writes that get no answer are repeated until they do. The rest stay in doubt. */
  private async send(write: Write, { method = "POST", path, body, refusals = [] }: Request) {
    const { ledger, site } = this.client;
    // One that hangs up always asks again, or its write might arrive after the end of the soak.
    const patience = refusals.length === 0 && this.chance.oneIn(12) ? this.chance.below(40) : undefined;
    const persists = !this.chance.oneIn(3) || patience !== undefined;
    await site.until("a server listens", () => site.servers.some(({ url }) => url));
    for (let attempt = 0; ; attempt++) {
      try {
        const signal = attempt === 0 && patience !== undefined ? hangUpAfter(patience) : undefined;
        const { response, text } = await this.post(write, path, { method, body, signal });
        if (refusals.includes(response.status)) return void (attempt === 0 && (write.outcome = "refused"));
        if (!response.ok) throw new Error(`${method} ${path}: ${text}`);
        Object.assign(write, { outcome: "acknowledged", answer: JSON.parse(text) });
        ledger.sawHead(write.dataset, write.answer!.head);
        ledger.count("writes acknowledged");
        if (attempt > 0) ledger.count("writes acknowledged only when repeated");
        return;
      } catch (error) {
        if (!(error instanceof Unanswered) || !persists || site.isRemoved) throw error;
        await setTimeout(50);
      }
    }
  }

  private post({ id, dataset }: Write, path: string, init: RequestInit) {
    const type = path.startsWith("changes") ? "application/json" : "application/n-triples";
    const headers = { ...this.client.bearer, "idempotency-key": id, "content-type": type };
    return this.client.read(`/datasets/${dataset}/${path}&message=${id}`, { method: "POST", headers, ...init });
  }
}

function hangUpAfter(milliseconds: number) {
  const controller = new AbortController();
  void setTimeout(milliseconds).then(() => controller.abort());
  return controller.signal;
}
