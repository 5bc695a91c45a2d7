import { Problem } from "../../base/problem.js";
import { toActivityStreams } from "../../formats/activitystreams/activity.js";
import { withContext } from "../../formats/activitystreams/context.js";
import type { View } from "../../log/datasets.js";
import { readActivity } from "../../log/read/activities.js";
import { endsOf, netDeltas, type Range } from "../../log/read/net-patch.js";
import { readRelease } from "../../log/read/releases.js";
import { readPatch } from "../../log/read/single.js";
import { formatDigest } from "../../rdf/digest.js";
import {
  PATCH_TYPE,
  type PatchWriter,
  rdfPatch,
  SPARQL_UPDATE_TYPE,
  sparqlUpdate,
  streamPatch,
  writePatch,
} from "../../rdf/patch.js";
import { inTurnIfLong } from "../costly.js";
import { JSON_TYPES, negotiate, sendActivityStreams, sendStream, sendText } from "../reply.js";
import type { Call, Route } from "../route.js";
import { positionOf, renderingOf, startOf } from "../selection.js";

const WRITERS: Record<string, PatchWriter> = { [PATCH_TYPE]: rdfPatch, [SPARQL_UPDATE_TYPE]: sparqlUpdate };
const PATCH_TYPES = Object.keys(WRITERS);

/** Where a replica stands once it has taken in the answer. The digest serves as the answer's checksum. */
export function stateHeaders(sequence: number, digest: bigint): Record<string, string> {
  return { "tracings-sequence": String(sequence), "tracings-digest": formatDigest(digest) };
}

async function sendNetPatch(call: Call, view: View, range: Range, immutable: boolean): Promise<Response> {
  const type = negotiate(call, PATCH_TYPES);
  const { header, digest } = await endsOf(view, range);
  const text = (): AsyncIterable<string> => streamPatch(header, netDeltas(view, range), WRITERS[type]!);
  return inTurnIfLong(call, range, () =>
    sendStream(call, type, `${header.prev} ${header.id} ${range.until}`, text, {
      immutable,
      headers: stateHeaders(range.until, digest),
    }),
  );
}

export const patchRoutes: Route[] = [
  {
    method: "get",
    path: "/datasets/:dataset/activities/:sequence",
    summary: "One activity",
    query: ["verbose", "profile"],
    gives: JSON_TYPES,
    async handle(call) {
      const activity = await readActivity(await call.view(), call.pathNumber("sequence"), {
        deltas: call.query.flag("verbose") ? "small" : undefined,
      });
      return sendActivityStreams(call, withContext(toActivityStreams(activity, renderingOf(call))), {
        immutable: true,
      });
    },
  },
  {
    method: "get",
    path: "/datasets/:dataset/activities/:sequence/patch",
    summary: "One activity's patch",
    gives: PATCH_TYPES,
    async handle(call) {
      const [view, sequence] = [await call.view(), call.pathNumber("sequence")];
      const { patch, delta, digest } = await readPatch(view, sequence);
      const type = negotiate(call, PATCH_TYPES);
      return sendText(call, type, writePatch(patch, delta, WRITERS[type]), {
        immutable: true,
        headers: stateHeaders(sequence, digest),
      });
    },
  },
  {
    method: "get",
    path: "/datasets/:dataset/releases/:release/patch",
    summary: "One release's patch",
    gives: PATCH_TYPES,
    async handle(call) {
      const view = await call.view();
      const { first, last } = await readRelease(view, call.pathNumber("release"));
      return sendNetPatch(call, view, { after: first - 1, until: last }, true);
    },
  },
  {
    method: "get",
    path: "/datasets/:dataset/patch",
    summary: "The net patch between two sequences",
    query: ["after", "until"],
    gives: PATCH_TYPES,
    async handle(call) {
      // A filter that was silently ignored would put the wrong triples into a store.
      call.query.allowOnly(["after", "until"]);
      const view = await call.view();
      const [after, until] = [await startOf(call, view, "after"), await positionOf(call, view, "until")];
      if (after.sequence > until.sequence) throw new Problem("after is later than until.");
      return sendNetPatch(call, view, { after: after.sequence, until: until.sequence }, after.settled && until.settled);
    },
  },
];
