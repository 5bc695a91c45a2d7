import { Readable } from "node:stream";
import { setTimeout } from "node:timers/promises";
import { LRUCache } from "lru-cache";
import type { Lexicon } from "../../authority/lexicon.js";
import { Slots } from "../../base/parallel.js";
import { Problem } from "../../base/problem.js";
import type { Answer, Validators } from "../../net/answer.js";
import type { Ask } from "../../net/fetcher.js";
import { readLines } from "../../rdf/read/index.js";
import { syntaxOf } from "../../rdf/read/syntaxes.js";
import type { Copy, FollowedRecord } from "../../store/schema/records.js";
import { keyOf, withoutFragment } from "../feeds/notice.js";
import type { Crawl } from "../source.js";
import { RecordDocument } from "./record-document.js";

export type Finding =
  | { is: "unchanged" | "missing" | "gone" }
  | { is: "described"; document: RecordDocument; copy: Copy; movedTo?: string };

interface Fetched extends Pick<Answer, "status" | "url" | "redirects" | "validators"> {
  document?: RecordDocument;
}

type Client = Pick<Crawl, "fetcher" | "loadContext">;

/** In the order of `RECORD_TYPES`, so that a record is read in the same syntax however it was come by. */
const ACCEPT =
  "application/rdf+xml, application/n-triples;q=0.9, text/turtle;q=0.8, application/ld+json;q=0.7, */*;q=0.1";

/** The client takes a few turns of the event loop to send the next request, and parsing would hold those up. */
const HEAD_START_MS = 3;

/** Fetches records, and says what the answers mean. It throws for an answer that proves nothing. */
export class RecordReader {
  /** Many entities may live in one document, as its fragments. */
  private readonly recent = new LRUCache<string, Promise<Fetched>>({ max: 8 });
  private readonly slots: Slots;
  private documents = 0;

  constructor(
    private readonly client: Client,
    private readonly lexicon: Lexicon,
  ) {
    this.slots = new Slots(client.fetcher.concurrency);
  }

  /** `mayBeIndex` allows a document that only links to entities. */
  async read(record: FollowedRecord, mayBeIndex: boolean): Promise<Finding> {
    const { iri, copy, word } = record;
    // Any other word is weighed against what the record says.
    const isPlain = !word || /^(Create|Add|Update)$/.test(word.type);
    let fetched = await this.fetch(record, isPlain ? copy?.validators : undefined);
    if (fetched.status === 304) {
      if (routeOf(fetched) === copy?.route) return { is: "unchanged" };
      // The validators were another document's.
      fetched = await this.fetch(record);
    }
    const { document, status, validators, url } = fetched;
    if (!document) return { is: status === 410 ? "gone" : "missing" };
    const found = (entities: string[], movedTo?: string): Finding => {
      const lines = entities.reduce((sum, entity) => sum + document.linesOf(entity).length, 0);
      return { is: "described", document, movedTo, copy: { validators, route: routeOf(fetched), entities, lines } };
    };

    if (record.isDocument) {
      const entities = [iri, ...fetched.redirects.map(({ to }) => to)]
        .map((address) => document.entitiesAt(address))
        .find((some) => some.length > 0);
      const isDetour = !!copy?.entities.length && permanentAddress(fetched) !== fetched.redirects.at(-1)?.to;
      if (entities && isDetour && !entities.some((each) => copy.entities.includes(each)))
        throw new Problem(`${iri} leads for now to the record of ${entities[0]}.`);
      if (entities) return found(entities);
      if (mayBeIndex && !copy?.entities.length && document.links().length > 0) return found([]);
      throw new Problem(`${url} describes no entity of its own.`);
    }
    // A sitemap may list the page of an entity.
    const topics = document.topicsOf(iri).filter((topic) => record.sitemap ?? copy?.entities.includes(topic));
    if (topics.length > 0) return found(topics);
    const own = document.described(iri);
    const heir = otherEntityAt(permanentAddress(fetched), document, iri);
    if (heir && (!own || document.isRecordOf(heir, own))) return found([heir], heir);
    if (own) {
      const other = otherEntityAt(fetched.redirects.at(-1)?.to, document, iri);
      if (other && document.isStubBeside(other, own))
        throw new Problem(`${iri} leads for now to the record of ${other}.`);
      return found([own]);
    }
    const entities = iri.includes("#") ? [] : document.entitiesAt(iri);
    if (entities.length > 0) return found(entities);
    if (iri.includes("#") && document.fragmentsOf(iri).length > 0) return { is: "missing" };
    throw new Problem(`${url} does not describe ${iri}.`);
  }

  private fetch({ iri, url }: FollowedRecord, validators?: Validators): Promise<Fetched> {
    const address = withoutFragment(url ?? iri);
    const ask: Ask = { accept: ACCEPT, validators, allow: [404, 410] };
    if (!iri.includes("#")) return this.download(address, ask);
    const key = JSON.stringify([address, validators]);
    if (!this.recent.has(key)) this.recent.set(key, this.download(address, ask));
    return this.recent.get(key)!;
  }

  /** A slot is held only while the network is, and the next request goes out before this answer is parsed. */
  private async download(address: string, ask: Ask): Promise<Fetched> {
    const { fetcher, loadContext } = this.client;
    const answer = await this.slots.run(() => fetcher.fetch(address, ask, heldWhole));
    const { status, url, redirects, validators } = answer;
    if (status >= 300) return { status, url, redirects, validators };
    await setTimeout(HEAD_START_MS);
    const lines = await readFetched(answer, `r${this.documents++}`, loadContext);
    return { status, url, redirects, validators, document: new RecordDocument(lines, this.lexicon) };
  }
}

/** The triples of a small document. `scope` keeps its blank nodes apart from others'. */
export async function readFetched(
  answer: Answer,
  scope: string,
  loadContext: Client["loadContext"],
): Promise<string[]> {
  const { name, mediaType, url } = answer;
  if (mediaType.includes("html")) throw new Problem(`${name} answered with a web page, not with RDF.`, 502);
  // The Library of Congress serves N-Triples as text/plain.
  const syntax = syntaxOf(mediaType) ?? syntaxOf(name) ?? "turtle";
  const tally = { encodedIris: 0, droppedGraphNames: 0 };
  const lines: string[] = [];
  for await (const some of readLines(answer, { syntax, base: url, scope, loadContext, tally })) lines.push(...some);
  return lines;
}

async function heldWhole(answer: Answer): Promise<Answer> {
  return { ...answer, bytes: Readable.from(await Array.fromAsync(answer.bytes)) };
}

function routeOf({ redirects, url }: Fetched): string {
  return [...redirects.map(({ from, status }) => `${from} ${status}`), url].join(" ");
}

/** Where the redirects have led while all of them are permanent. */
function permanentAddress({ redirects }: Fetched): string | undefined {
  const temporary = redirects.findIndex(({ status }) => status !== 301 && status !== 308);
  return redirects.slice(0, temporary < 0 ? undefined : temporary).at(-1)?.to;
}

/** The entity that an address stands for, if that is another one than `iri`. */
function otherEntityAt(address: string | undefined, document: RecordDocument, iri: string): string | undefined {
  if (!address || keyOf(address) === keyOf(withoutFragment(iri))) return undefined;
  // A fragment stays on through a redirect that names none (RFC 9110, 10.2.2).
  const fragment = /#.*/s.exec(address)?.[0] ?? /#.*/s.exec(iri)?.[0];
  const named = fragment && document.described(withoutFragment(address) + fragment);
  const entities = named ? [named] : document.entitiesAt(address);
  return entities.length === 1 && keyOf(entities[0]!) !== keyOf(iri) ? entities[0] : undefined;
}
