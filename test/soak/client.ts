import { setTimeout } from "node:timers/promises";
import type { Ledger } from "./ledger.js";
import { PATIENCE_MS, type Site } from "./site.js";

/** The request may have done anything or nothing: the server died, or said that it could not go on. */
export class Unanswered extends Error {}

const CLEAR = { 503: /database does not answer/, 507: /disk is full/ } as Record<number, RegExp>;

/** Requests to the site's servers in turn. */
export class Client {
  constructor(
    readonly site: Site,
    readonly ledger: Ledger,
  ) {}

  get bearer() {
    return { authorization: `Bearer ${this.site.token}` };
  }

  /** `target` is a path, or a link to the public address. */
  async open(target: string, init: RequestInit = {}) {
    const server = this.site.nextServer();
    if (!server) throw new Unanswered();
    const signal = init.signal ?? AbortSignal.timeout(PATIENCE_MS);
    const url = server + target.replace(this.site.url, "");
    const response = await this.orUnanswered(target, fetch(url, { ...init, signal }));
    if (response.status < 500) return response;
    const text = await this.orUnanswered(target, response.text());
    if (CLEAR[response.status]?.test(text)) this.ledger.count(`answers of ${response.status}`);
    else {
      const log = this.site.servers.find(({ url }) => url === server)?.current?.lastWords;
      this.ledger.violate("errors", `${init.method ?? "GET"} ${target}: ${text}\n${log}`);
    }
    throw new Unanswered(`${target}: ${text}`);
  }

  async read(target: string, init?: RequestInit) {
    const response = await this.open(target, init);
    return { response, text: await this.orUnanswered(target, response.text()) };
  }

  async json(target: string, init?: RequestInit) {
    const { response, text } = await this.read(target, init);
    if (!response.ok) throw new Error(`${target}: ${text}`);
    return JSON.parse(text);
  }

  /** Every item of a collection, whether it is paged or not. */
  async walk(target: string) {
    const { orderedItems = [], first } = await this.json(target);
    for (let link = orderedItems.length === 0 && first?.id; link;) {
      const page = await this.json(link);
      orderedItems.push(...page.orderedItems);
      link = page.next;
    }
    return orderedItems;
  }

  async orUnanswered<T>(target: string, exchange: Promise<T>) {
    try {
      return await exchange;
    } catch (error) {
      if ((error as Error).name === "TimeoutError") this.ledger.violate("survival", `${target} got no answer.`);
      throw new Unanswered(`${target}: ${(error as Error).cause ?? error}`);
    }
  }

  /** An outage is no failure, but any other error is. */
  async attempt(work: Promise<unknown>) {
    try {
      await work;
    } catch (error) {
      if (!(error instanceof Unanswered) && !this.site.isRemoved) this.ledger.violate("errors", String(error));
      await setTimeout(40);
    }
  }

  async keepAt(stop: AbortSignal, work: () => Promise<unknown>) {
    while (!stop.aborted) await this.attempt(work());
  }
}

/** For when the faults are over, though a server may not have noticed yet. */
export class PatientClient extends Client {
  override async read(target: string, init?: RequestInit) {
    for (let attempt = 1; ; attempt++) {
      try {
        return await super.read(target, init);
      } catch (error) {
        if (attempt === 10) throw error;
        await setTimeout(200);
      }
    }
  }
}
