import { counted, figure } from "../../base/wording.js";
import {
  type Comparison,
  Feed,
  FileTarget,
  LabelsTarget,
  PatchEndpointTarget,
  Problem,
  type Progress,
  type RemoteOptions,
  SparqlTarget,
  sync as syncTarget,
  type Target,
  type TripleTarget,
  verify as verifyTarget,
} from "../../index.js";
import { megabytes, print, printJson, showProgress, tell, untilInterrupted } from "../output/terminal.js";

interface ReplicaOptions {
  file?: string;
  sparql?: string;
  labels?: string;
  patchEndpoint?: string;
  graph?: string;
  queryEndpoint?: string;
  batchSize?: number;
  checkpoint?: string;
  class?: string[];
  prefix?: string[];
  retries?: number;
  timeout?: number;
  json?: boolean;
}

interface SyncOptions extends ReplicaOptions {
  follow?: boolean;
  interval?: number;
  until?: string;
  adopt?: boolean;
  replace?: boolean;
  loadedBaseline?: number;
  dryRun?: boolean;
}

const NAMED_IN_TEXT = 100;

export async function sync(url: string, options: SyncOptions): Promise<void> {
  const signal = options.follow ? untilInterrupted() : undefined;
  const remote = { ...remoteOf(options), signal };
  const target = targetOf(options, remote, "--file, --labels, --sparql or --patch-endpoint");
  const result = await syncTarget(new Feed(url, remote), target, {
    ...options,
    classes: options.class,
    prefixes: options.prefix,
    interval: options.interval && options.interval * 1000,
    signal,
    onNotice: tell,
    onProgress: (progress) => (options.follow && progress.phase === "reached" ? tell : showProgress)(inWords(progress)),
  });
  if (options.json) return printJson({ ...result, dryRun: options.dryRun });
  const { from, sequence, comparison } = result;
  if (comparison) print(differences(comparison));
  const origin = from === undefined || from === sequence ? "" : `, from ${figure(from)}`;
  if (options.dryRun) print(`${target.name} would be at sequence ${figure(sequence)}${origin}. Nothing was written.`);
  else print(`${target.name} is at sequence ${figure(sequence)}${origin}.`);
}

export async function verify(url: string, options: ReplicaOptions & { repair?: boolean; at?: string }): Promise<void> {
  if ((options.class ?? options.prefix) && options.at === undefined) tell("The checkpoint says which part to compare.");
  const remote = remoteOf(options);
  const target = targetOf(options, remote, "--file or --sparql") as TripleTarget;
  const verdict = await verifyTarget(new Feed(url, remote), target, {
    ...options,
    classes: options.class,
    prefixes: options.prefix,
    onTriples: (triples) => showProgress(inWords({ phase: "comparing", triples })),
  });
  if (!verdict.equal) process.exitCode = 1;
  if (options.json) return printJson(verdict);

  const { entities, differing, equal, repaired, sequence } = verdict;
  for (const { iri, missing, extra } of entities.slice(0, NAMED_IN_TEXT))
    print(`${iri}\t${missing} missing, ${extra} extra`);
  if (differing > NAMED_IN_TEXT) print(`… and ${figure(differing - NAMED_IN_TEXT)} more, which --json lists.`);
  if (!equal || repaired) print(differences(verdict));
  const outcome = equal ? `${repaired ? "was mended, and " : ""}equals` : `${repaired ? "still " : ""}differs from`;
  print(`${target.name} ${outcome} the source at sequence ${figure(sequence)}.`);
}

function remoteOf({ retries, timeout }: ReplicaOptions): RemoteOptions {
  return { retries, timeout: timeout && Math.round(timeout * 1000), onNotice: tell };
}

function targetOf(options: ReplicaOptions, remote: RemoteOptions, choices: string): Target {
  const { file, labels, sparql, patchEndpoint, graph, queryEndpoint, batchSize, checkpoint } = options;
  if ([file, labels, sparql, patchEndpoint].filter(Boolean).length !== 1)
    throw new Problem(`Name one target: ${choices}.`);
  if ((file || labels) && (graph ?? queryEndpoint)) throw new Problem("--graph and --query-endpoint are for a store.");
  if (checkpoint && !patchEndpoint)
    throw new Problem("--checkpoint is for --patch-endpoint. Other targets keep their own.");
  if (file) return new FileTarget(file);
  if (labels) return new LabelsTarget(labels);
  const { TRACINGS_STORE_USER: user, TRACINGS_STORE_PASSWORD: password, TRACINGS_STORE_TOKEN: token } = process.env;
  const store = { ...remote, graph, queryEndpoint, user, password, token };
  return sparql
    ? new SparqlTarget(sparql, { ...store, batchSize })
    : new PatchEndpointTarget(patchEndpoint!, { ...store, checkpoint });
}

function inWords(progress: Progress): string {
  if (progress.phase === "downloading")
    return `Downloading the baseline: ${megabytes(progress.bytes)} of ${megabytes(progress.total)}`;
  if (progress.phase === "comparing") return `Comparing ${counted(progress.triples, "triple")}`;
  const { phase, rows, sequence, goal } = progress;
  const lag = sequence < goal ? `${counted(goal - sequence, "activity", "activities")} behind` : "the latest";
  return `${phase === "reached" ? "At" : "Going to"} sequence ${figure(sequence)}, ${lag}: ${counted(rows, "row")} applied`;
}

function differences({ triples, differing, missing, extra, aboutBlankNodes }: Comparison): string {
  const blank = aboutBlankNodes > 0 ? ` (${figure(aboutBlankNodes)} about blank nodes, which become skolem IRIs)` : "";
  const entities = counted(differing, "entity differs", "entities differ");
  return `${entities}. Compared ${counted(triples, "triple")}: ${figure(missing)} missing, ${figure(extra)} extra${blank}.`;
}
