import { createHash } from "node:crypto";
import { limits } from "../../base/limits.js";
import { Problem } from "../../base/problem.js";
import { parsePeriod } from "../../base/time.js";
import { toResult } from "../../formats/outcome.js";
import { datasetOrNew } from "../../log/datasets.js";
import { checkVersion } from "../../log/edit/batch.js";
import { proposeRevert } from "../../log/edit/revert.js";
import type { IntakeNotes } from "../../log/intake/dump-reader.js";
import { Intake } from "../../log/intake/intake.js";
import { publishEdit } from "../../log/publish/group.js";
import {
  type Outcome,
  type Propose,
  publicationTime,
  publish,
  type PublishOptions,
} from "../../log/publish/publish.js";
import { contextLoader } from "../../net/contexts.js";
import { encodeIri } from "../../rdf/terms.js";
import { publisherOf } from "../access.js";
import { bodyUpTo } from "../body.js";
import { sendJson } from "../reply.js";
import { anyOf, type Call, type Route } from "../route.js";
import { receive } from "../upload.js";

export const RELEASE_OPTIONS = ["date", "message", "dryRun"] as const;

interface Publication extends Pick<PublishOptions, "allowShrink" | "message"> {
  /** Tells this request's content from another's under the same `Idempotency-Key`. */
  content: string;
  /** `If-Match` is meant for an entity, and checked there. */
  guardsEntity?: boolean;
  /** The entities that it names, if it is an `Edit`. */
  iris?: string[];
  notes?: IntakeNotes;
}

/** Characters of content, past which an edit would hold up the others of a group. */
const GROUPED_LENGTH = 100_000;

function dateOf(call: Call): Date | undefined {
  const text = call.query.text("date");
  return text === undefined ? undefined : parsePeriod(text, "--date").start;
}

/** Publishes under the options and conditions that all writes share. */
export function publishAsAsked(call: Call, propose: Propose, publication: Publication): Promise<Outcome> {
  const { service, query } = call;
  const [dryRun, key] = [query.flag("dryRun"), call.header("idempotency-key")];
  if (key && key.length > limits.idempotencyKeyLength)
    throw new Problem(`Idempotency-Key is past the limit of ${limits.idempotencyKeyLength} characters.`);
  const request = [call.http.req.method, call.http.req.path, query.search.toString(), publication.content].join("\n");
  const guarded: Propose = (context) => {
    if (!publication.guardsEntity) checkVersion(call.header("if-match"), context.dataset.head);
    return propose(context);
  };
  const options: PublishOptions = {
    dryRun,
    date: dateOf(call),
    message: query.text("message") ?? publication.message,
    allowShrink: publication.allowShrink,
    idempotency: key && !dryRun ? { key, requestHash: createHash("sha256").update(request).digest("hex") } : undefined,
    publisher: publisherOf(call),
    started: call.started,
    onProgress: service.onProgress,
  };
  const { iris, content } = publication;
  return iris && content.length <= GROUPED_LENGTH
    ? publishEdit(service, call.datasetName, { propose: guarded, iris }, options)
    : publish(service, call.datasetName, guarded, options);
}

export async function publishAndReply(call: Call, propose: Propose, publication: Publication): Promise<Response> {
  const outcome = await publishAsAsked(call, propose, publication);
  const created = outcome.release && {
    status: 201,
    headers: { location: call.addresses.to(`releases/${outcome.release.number}`) },
  };
  return sendJson(call, toResult(outcome, call.query.flag("dryRun"), publication.notes), created);
}

async function publishDump(call: Call): Promise<Response> {
  const { service, query } = call;
  const dataset = await datasetOrNew(service.store.db, call.datasetName);
  const retriable = call.header("idempotency-key") !== undefined;
  // A wrong date should not wait for the end of a long upload. It is checked again under the lock.
  if (!retriable) publicationTime(dataset, service.clock(), dateOf(call));
  const contexts = new Map<string, string>();
  const intake = new Intake(dataset.settings, {
    format: query.text("format"),
    base: query.text("base"),
    partial: query.flag("partial"),
    entities: query.list("entity").map(encodeIri),
    allowOlder: query.flag("allowOlder"),
    skipBadRecords: query.flag("skipBadRecords"),
    loadContext: contextLoader(contexts, service.outbound),
    fingerprint: retriable ? createHash("sha256") : undefined,
  });
  try {
    const allowShrink = query.flag("allowShrink");
    await receive(bodyUpTo(call, limits.dumpBytes), call.header("content-type"), intake, contexts);
    return await publishAndReply(call, (context) => intake.propose(context), {
      allowShrink,
      content: intake.fingerprint(),
      notes: intake.notes,
    });
  } finally {
    intake.close();
  }
}

async function revert(call: Call): Promise<Response> {
  await call.view();
  const number = call.pathNumber("release");
  return publishAndReply(call, (context) => proposeRevert(context, number), {
    allowShrink: true,
    message: `Revert release ${number}`,
    content: "",
  });
}

const DUMP_TYPES = [
  "application/n-triples",
  "application/n-quads",
  "text/turtle",
  "application/trig",
  "application/rdf+xml",
  "application/ld+json",
  "application/x-ndjson",
  "application/marc",
  "application/marcxml+xml",
  "multipart/form-data",
];

export const publishingRoutes: Route[] = [
  {
    method: "post",
    path: "/datasets/:dataset/releases",
    summary: "Publish the body as a dump",
    access: "publish",
    query: [...RELEASE_OPTIONS, "format", "base", "partial", "entity", "allowShrink", "allowOlder", "skipBadRecords"],
    takes: anyOf(...DUMP_TYPES),
    handle: publishDump,
  },
  {
    method: "post",
    path: "/datasets/:dataset/releases/:release/revert",
    summary: "Undo a release with a new one",
    access: "publish",
    query: RELEASE_OPTIONS,
    handle: revert,
  },
];
