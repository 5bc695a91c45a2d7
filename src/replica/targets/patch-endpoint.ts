import { mkdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { z } from "zod";
import { sha256 } from "../../base/hash.js";
import { Problem } from "../../base/problem.js";
import { Refusal } from "../../net/retry.js";
import { PATCH_TYPE, type PatchHeader, rdfPatch } from "../../rdf/patch.js";
import { inGraph } from "../../rdf/terms.js";
import { stateFolder } from "../folders.js";
import { Endpoint, type StoreOptions } from "../stores/endpoint.js";
import { Graph } from "../stores/graph.js";
import { type Change, type Checkpoint, checkpointShape, type TripleTarget, underway } from "../target.js";
import { lockBeside, readJson, writeJson } from "./durable.js";

export interface PatchEndpointOptions extends StoreOptions {
  /** The checkpoint's file. The default is in the user's state folder, named after the endpoint and the graph. */
  checkpoint?: string;
}

/** `sent` is the id of the last patch that the endpoint took. A log that began after a loaded baseline has none yet. */
const recordShape = checkpointShape.extend({ receiver: z.string(), sent: z.string().optional() });

/**
 * Fuseki's patch operation, or an RDF Delta log. Each step is one patch. Sending one twice is safe: Fuseki's rows have
 * set semantics, and Delta accepts a repeat of its latest patch.
 */
export class PatchEndpointTarget implements TripleTarget {
  readonly name: string;
  readonly byValue = true;
  private readonly endpoint: Endpoint;
  private readonly graph: Graph;
  private readonly path: string;

  constructor(
    address: string,
    private readonly options: PatchEndpointOptions = {},
  ) {
    this.endpoint = new Endpoint(address, options);
    // Fuseki takes queries at the dataset's own address.
    this.graph = new Graph(options.queryEndpoint ?? address.replace(/\/patch$/, ""), options);
    this.name = this.graph.term ? `The graph ${this.graph.term} at ${this.endpoint.name}` : this.endpoint.name;
    this.path = options.checkpoint ?? join(stateFolder(), `${sha256(this.name).slice(0, 16)}.checkpoint.json`);
  }

  async lock(): Promise<() => void> {
    mkdirSync(dirname(this.path), { recursive: true });
    return lockBeside(this.path, this.name);
  }

  async checkpoint(): Promise<Checkpoint | undefined> {
    const record = await this.readRecord();
    return record && checkpointShape.parse(record);
  }

  /** Unknown for a log, which guards itself: it takes a patch without `prev` only while it is empty. */
  async size(): Promise<number | undefined> {
    const { queryEndpoint } = this.options;
    if (!queryEndpoint && !this.endpoint.name.endsWith("/patch")) return undefined;
    return this.graph.count().catch((error: unknown) => {
      if (queryEndpoint || !(error instanceof Refusal) || [401, 403].includes(error.httpStatus ?? 0)) throw error;
      return undefined;
    });
  }

  async apply(change: Change): Promise<void> {
    const before = await this.readRecord();
    const isRepeat = before?.pending?.kind === "replace" && before.pending.to.patch === change.to.patch;
    if (change.kind === "replace" && !isRepeat) await this.requireEmpty(before);
    let sent = change.kind === "patch" ? before?.sent : undefined;
    const record = (checkpoint: Checkpoint): Promise<void> =>
      writeJson(this.path, { ...checkpoint, receiver: this.name, sent });
    // Nothing can be read back from here, so the only mend is the empty one that follows a loaded baseline.
    if (change.kind !== "mend" && change.to.patch) {
      await record(underway(change));
      const body = (): AsyncIterable<Uint8Array> => this.patch({ id: change.to.patch, prev: sent }, change);
      await this.endpoint.post({ headers: { "content-type": PATCH_TYPE }, body }, (response) => response.text());
      sent = change.to.patch;
    }
    await record(change.to);
  }

  private async requireEmpty(before: Checkpoint | undefined): Promise<void> {
    const size = await this.size();
    if (size === 0 || (size === undefined && !before)) return;
    throw new Problem(
      `${this.name} cannot be cleared by a patch. Empty it yourself, remove ${this.path}, and sync again.`,
      409,
    );
  }

  private async *patch(header: PatchHeader, { removed, added }: Change): AsyncGenerator<Uint8Array> {
    const { term } = this.graph;
    const placed = (lines: string[]): string[] => lines.map((line) => inGraph(line, term));
    yield Buffer.from(rdfPatch.start(header));
    for await (const lines of removed()) yield Buffer.from(rdfPatch.removed(placed(lines)));
    for await (const lines of added()) yield Buffer.from(rdfPatch.added(placed(lines)));
    yield Buffer.from(rdfPatch.end);
  }

  private async readRecord(): Promise<z.infer<typeof recordShape> | undefined> {
    const record = await readJson(this.path, recordShape);
    if (!record || record.receiver === this.name) return record;
    throw new Problem(`${this.path} is the checkpoint of another target: ${record.receiver}.`, 409);
  }
}
