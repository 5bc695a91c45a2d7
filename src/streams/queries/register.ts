import { randomBytes } from "node:crypto";
import { eq, isNull } from "drizzle-orm";
import { DAY, formatDuration } from "../../base/duration.js";
import { limits } from "../../base/limits.js";
import { Problem } from "../../base/problem.js";
import { DATASET_NAME, datasetOrNew, type View } from "../../log/datasets.js";
import { FALLBACK_GENID_BASE } from "../../rdf/blank/skolem.js";
import { type Narrowing, type Plan, streamQueries, streams, type Window } from "../../store/schema/streams.js";
import type { Database } from "../../store/store.js";
import { asRegistrar, createStream, findStream, type Holder, QUERIES_TOPIC, streamIri } from "../registry.js";
import { Engine, QueryFailure } from "./engine.js";
import { explain, withSpace } from "./faults.js";
import type { Site } from "./sources.js";
import { edited } from "./tokens.js";
import { Translation } from "./translate.js";

export interface Registration {
  text: string;
  holder: Holder;
  name?: string;
  /** How long results are kept. */
  keep?: number;
  /** Reads the filters in the address of a dataset's stream. */
  narrow(view: View, parameters: URLSearchParams): Promise<Narrowing>;
}

const DEFAULT_KEEP = 90 * DAY;

/** Not the runner's engine, so that a registration never waits for a slow query. */
const checker = new Engine();

/** Gives the name of the new stream of results. */
export async function registerQuery(site: Site, registration: Registration): Promise<string> {
  const { text, holder, keep = DEFAULT_KEEP } = registration;
  if (text.includes("\0")) throw new Problem("The query holds a NUL character. Save it as UTF-8.");
  const translation = new Translation(text, `${site.baseUrl}/`);
  const { sparql, operator, usesNow } = translation;
  const variables = await variablesOf(translation);
  const repeats = operator === "RSTREAM" && translation.windows.some(({ isStepped }) => isStepped);
  const wished = translation.output?.replace(/^.*[/#:]/, "").toLowerCase() ?? "";
  const name = registration.name ?? (DATASET_NAME.test(wished) ? wished : `query-${randomBytes(6).toString("hex")}`);

  await asRegistrar(site.store, async (db) => {
    const windows: Window[] = [];
    for (const stated of translation.windows) {
      const { range, step, offset } = stated;
      const source = await sourceOf(db, site.baseUrl, stated, registration).catch((error) => {
        throw error instanceof Problem ? translation.tokens.problem(stated.at, error.message, 422) : error;
      });
      windows.push({ source, range, step, offset });
    }
    if ((await db.$count(streamQueries, isNull(streamQueries.failure))) >= limits.queries)
      throw new Problem(`The service runs ${limits.queries} queries, which is its limit. Remove one first.`, 409);
    const { id } = await createStream(db, name, holder, { keep, lateness: 0 });
    const plan: Plan = { sparql, windows, operator, repeats, usesNow, variables };
    await db.insert(streamQueries).values({ id, text, plan, position: site.clock().getTime() });
  });
  await site.store.signals.send(QUERIES_TOPIC);
  return name;
}

/** Runs the query over empty windows, which also finds what the engine cannot parse or do. */
async function variablesOf({ tokens, edits, windows }: Translation): Promise<string[] | undefined> {
  const spaced = withSpace(tokens, edits);
  const [sparql, starts] = [edited(tokens.text, spaced), windows.map(() => 0)];
  const step = { query: 0, sparql, starts, previous: 0, instant: 0, genidBase: FALLBACK_GENID_BASE };
  try {
    return (await checker.evaluate({ ...step, entering: () => [] })).variables;
  } catch (error) {
    throw error instanceof QueryFailure ? explain(tokens, spaced, error.message) : error;
  }
}

async function sourceOf(
  db: Database,
  baseUrl: string,
  { stream: iri, range, offset }: Translation["windows"][number],
  { narrow }: Registration,
): Promise<Window["source"]> {
  const root = new URL(`${baseUrl}/`).href;
  const address = /^(?:datasets\/([^/?]+)\/stream|streams\/([^/?]+))(?:\/(?:in|out)put)?\/?(\?.*)?$/;
  const [, datasetName, name, search] = (iri.startsWith(root) && address.exec(iri.slice(root.length))) || [];
  const dataset = datasetName === undefined ? undefined : await datasetOrNew(db, datasetName);
  if (dataset?.id) {
    const narrowing = await narrow({ db, dataset }, new URLSearchParams(search));
    return { kind: "dataset", name: dataset.name, id: dataset.id, narrowing };
  }
  const stream = name === undefined ? undefined : await findStream(db, name);
  if (!stream)
    throw new Problem(`<${iri}> is no stream of this service. They are ${root}datasets/…/stream and ${root}streams/….`);
  if (search) throw new Problem("Only a dataset's stream takes filters.");
  if (range + offset > stream.keep)
    throw new Problem(`The window reaches further back than “${name}” keeps elements: ${formatDuration(stream.keep)}.`);
  return { kind: "stream", name: stream.name, id: stream.id };
}

export interface QueryDocument {
  id: string;
  name: string;
  stream: string;
  output: string;
  status: "running" | "stopped";
  failure?: string;
  operator: Plan["operator"];
  /** The last step that was evaluated. */
  evaluated?: string;
  results: number;
  query: string;
}

export async function listQueries({ store, baseUrl }: Site): Promise<QueryDocument[]> {
  const { text, plan, position, cursors, failure } = streamQueries;
  const rows = await store.db
    .select({ text, plan, position, cursors, failure, name: streams.name, head: streams.head })
    .from(streamQueries)
    .innerJoin(streams, eq(streams.id, streamQueries.id))
    .orderBy(streams.name);
  return rows.map(({ name, failure, ...row }) => ({
    id: `${baseUrl}/queries/${name}`,
    name,
    stream: streamIri(baseUrl, name),
    output: `${streamIri(baseUrl, name)}/output`,
    status: failure ? "stopped" : "running",
    failure: failure ?? undefined,
    operator: row.plan.operator,
    evaluated: row.cursors ? new Date(row.position).toISOString() : undefined,
    results: row.head,
    query: row.text,
  }));
}
