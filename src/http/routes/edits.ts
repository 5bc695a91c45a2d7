import { Problem } from "../../base/problem.js";
import { namedBy, readBatch } from "../../log/edit/batch.js";
import { proposeChangesets } from "../../log/edit/changesets.js";
import type { Batch } from "../../log/edit/operations.js";
import { proposePatch, subjectsOf } from "../../log/edit/patch.js";
import { contextLoader } from "../../net/contexts.js";
import { CHANGESET_TYPES, readChangesets } from "../../rdf/changeset-reader.js";
import { PATCH_TYPE } from "../../rdf/patch.js";
import { parsePatch } from "../../rdf/patch-reader.js";
import { sourceOf } from "../../rdf/read/source.js";
import { syntaxOf } from "../../rdf/read/syntaxes.js";
import { bodyText, checked, mediaTypeOf, parseJson } from "../body.js";
import { anyOf, type Call, type LazySchema, type Route } from "../route.js";
import { iriOfCall } from "./entity.js";
import { publishAndReply, RELEASE_OPTIONS } from "./publishing.js";

const loadBatchSchema: LazySchema<Batch> = async () => (await import("../../log/edit/operations.js")).batchSchema;

async function publishBatch(call: Call, batch: Batch, guardsEntity = false): Promise<Response> {
  const loadContext = contextLoader(undefined, call.service.outbound);
  const publication = { allowShrink: true, message: batch.message, content: JSON.stringify(batch), guardsEntity };
  return publishAndReply(call, await readBatch(batch, loadContext), { ...publication, iris: namedBy(batch) });
}

async function editEntity(call: Call, operation: object): Promise<Response> {
  const operations = [
    { ...operation, iri: iriOfCall(call), ifMatch: call.header("if-match"), reason: call.query.text("message") },
  ];
  return publishBatch(call, checked({ operations }, await loadBatchSchema()), true);
}

async function putEntity(call: Call): Promise<Response> {
  const [description, format] = [await bodyText(call), call.query.text("format") ?? mediaTypeOf(call)];
  const onlyIfNew = call.header("if-none-match") === "*";
  try {
    return await editEntity(call, { op: onlyIfNew ? "create" : "put", description, format });
  } catch (error) {
    throw onlyIfNew && error instanceof Problem && error.message.includes("exists already")
      ? new Problem(error.message, 412)
      : error;
  }
}

async function postChanges(call: Call): Promise<Response> {
  const [type, text] = [mediaTypeOf(call), await bodyText(call)];
  if (type.endsWith("/rdf-patch")) {
    const patch = await parsePatch(sourceOf("The patch", text));
    return publishAndReply(call, (context) => proposePatch(context, patch), {
      allowShrink: true,
      content: text,
      iris: subjectsOf(patch),
    });
  }
  if (type.endsWith("json")) return publishBatch(call, parseJson(text, await loadBatchSchema()));
  const syntax = syntaxOf(CHANGESET_TYPES[type] ?? type);
  if (!syntax) {
    throw new Problem(
      `Send a batch as application/json, a patch as ${PATCH_TYPE}, or Talis Changesets as RDF/XML or Turtle.`,
      415,
    );
  }
  const changesets = await readChangesets(sourceOf("The request body", text), syntax);
  return publishAndReply(call, (context) => proposeChangesets(context, changesets), {
    allowShrink: true,
    content: text,
    iris: changesets.map(({ iri }) => iri),
  });
}

export const editRoutes: Route[] = [
  {
    method: "put",
    path: "/datasets/:dataset/entity",
    summary: "Create an entity, or replace its description",
    access: "publish",
    query: ["iri", "format", ...RELEASE_OPTIONS],
    takes: {
      "text/turtle": undefined,
      "application/n-triples": undefined,
      "application/ld+json": undefined,
      "application/rdf+xml": undefined,
    },
    handle: putEntity,
  },
  {
    method: "delete",
    path: "/datasets/:dataset/entity",
    summary: "Delete an entity",
    access: "publish",
    query: ["iri", ...RELEASE_OPTIONS],
    handle: (call) => editEntity(call, { op: "delete" }),
  },
  {
    method: "post",
    path: "/datasets/:dataset/changes",
    summary: "Publish a batch of edits, an RDF Patch or Talis Changesets as one release",
    access: "publish",
    query: RELEASE_OPTIONS,
    takes: {
      "application/json": loadBatchSchema,
      [PATCH_TYPE]: undefined,
      ...anyOf(...Object.keys(CHANGESET_TYPES)),
    },
    handle: postChanges,
  },
];
