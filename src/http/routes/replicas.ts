import { limits } from "../../base/limits.js";
import { Problem } from "../../base/problem.js";
import type { View } from "../../log/datasets.js";
import { bucketDigests, bucketText } from "../../log/read/buckets.js";
import { endsOf, type Range } from "../../log/read/net-patch.js";
import { type Part, partDeltas } from "../../log/read/parts.js";
import { twinDeltas } from "../../log/read/twins.js";
import type { Delta } from "../../rdf/description.js";
import { formatDigest } from "../../rdf/digest.js";
import { PATCH_TYPE, rdfPatch, streamPatch } from "../../rdf/patch.js";
import { inTurn, inTurnIfLong, isLong } from "../costly.js";
import type { ParameterName } from "../parameters.js";
import { type ReplyOptions, sendJson, sendStream } from "../reply.js";
import type { Call, Route } from "../route.js";
import { positionOf, selectionOf, startOf } from "../selection.js";
import { stateHeaders } from "./patches.js";

const N_TRIPLES = "application/n-triples";

/** A route about a part of a dataset. A misspelt parameter must not pass for the whole dataset. */
function partRoute(
  route: Pick<Route, "path" | "summary" | "gives"> & { query: ParameterName[] },
  answer: (call: Call, view: View, part: Part) => Promise<Response>,
): Route {
  const query: ParameterName[] = [...route.query, "class", "prefix"];
  return {
    ...route,
    method: "get",
    query,
    async handle(call) {
      call.query.allowOnly(query);
      const { view, filter } = await selectionOf(call);
      return answer(call, view, { classes: filter.classes, prefixes: filter.prefixes });
    },
  };
}

async function sendDigests(call: Call, view: View, part: Part): Promise<Response> {
  const { sequence, settled } = await positionOf(call, view, "at");
  const depth = call.query.number("depth") ?? 2;
  if (depth > limits.bucketDepth) throw new Problem(`depth: the most is ${limits.bucketDepth}.`);
  const digests = await inTurn(call, "reports", () => bucketDigests(view, part, sequence, depth));
  const buckets = [...digests].map(([bucket, digest]) => [bucket, formatDigest(digest)]);
  return sendJson(call, { sequence, depth, buckets: Object.fromEntries(buckets) }, { immutable: settled });
}

async function sendTriples(call: Call, view: View, part: Part): Promise<Response> {
  const { sequence, settled } = await positionOf(call, view, "at");
  const buckets = call.query.list("bucket").flatMap((list) => list.split(","));
  if (
    buckets.length === 0 ||
    buckets.some((name) => !/^[\da-f]{1,8}$/.test(name) || name.length !== buckets[0]!.length)
  )
    throw new Problem("bucket: name one or more buckets of the same depth, as in bucket=0a3,f41.");
  const { header } = await endsOf(view, { after: 0, until: sequence });
  const text = (): AsyncIterable<string> => bucketText(view, part, sequence, buckets);
  const version = `${header.id} ${call.query.search}`;
  return inTurn(call, "downloads", () => sendStream(call, N_TRIPLES, version, text, { immutable: settled }));
}

async function rangeOf(call: Call, view: View): Promise<Range & { settled: boolean }> {
  const [after, until] = [await startOf(call, view, "after"), await positionOf(call, view, "until")];
  if (after.sequence > until.sequence) throw new Problem("after is later than until.");
  return { after: after.sequence, until: until.sequence, settled: after.settled && until.settled };
}

async function sendDeltas(
  call: Call,
  view: View,
  range: Range,
  deltas: () => AsyncIterable<Delta>,
  options: ReplyOptions,
): Promise<Response> {
  const { header } = await endsOf(view, range);
  const version = `${header.prev} ${header.id} ${range.until} ${call.query.search}`;
  return sendStream(call, PATCH_TYPE, version, () => streamPatch(header, deltas(), rdfPatch), options);
}

async function sendPartPatch(call: Call, view: View, part: Part): Promise<Response> {
  const { settled, ...range } = await rangeOf(call, view);
  // The digest takes a pass over the whole part, however short the range.
  return inTurn(call, isLong(range) ? "downloads" : "reports", async () => {
    const digest = (await bucketDigests(view, part, range.until, 0)).get("") ?? 0n;
    const options = { immutable: settled, headers: stateHeaders(range.until, digest) };
    return sendDeltas(call, view, range, () => partDeltas(view, part, range), options);
  });
}

async function sendTwins(call: Call, view: View, part: Part): Promise<Response> {
  const { settled, ...range } = await rangeOf(call, view);
  return inTurnIfLong(call, range, () =>
    sendDeltas(call, view, range, () => twinDeltas(view, part, range), { immutable: settled }),
  );
}

export const replicaRoutes: Route[] = [
  partRoute(
    { path: "/datasets/:dataset/buckets", summary: "Digests by bucket of entities", query: ["at", "depth"] },
    sendDigests,
  ),
  partRoute(
    {
      path: "/datasets/:dataset/buckets/triples",
      summary: "The triples of some buckets",
      query: ["at", "bucket"],
      gives: [N_TRIPLES],
    },
    sendTriples,
  ),
  partRoute(
    {
      path: "/datasets/:dataset/part/patch",
      summary: "The net patch for a copy of some classes or prefixes, with entities that enter or leave it whole",
      query: ["after", "until"],
      gives: [PATCH_TYPE],
    },
    sendPartPatch,
  ),
  partRoute(
    {
      path: "/datasets/:dataset/part/twins",
      summary: "The triples that stay where a patch removes another spelling of their value",
      query: ["after", "until"],
      gives: [PATCH_TYPE],
    },
    sendTwins,
  ),
];
