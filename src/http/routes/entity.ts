import { Problem } from "../../base/problem.js";
import { toObject } from "../../formats/activitystreams/activity.js";
import { withContext } from "../../formats/activitystreams/context.js";
import { resolutionDocument } from "../../formats/records.js";
import type { Addresses } from "../../formats/addresses.js";
import { summarise } from "../../formats/summary.js";
import { rdfWriters } from "../../formats/syntax/rdf-syntaxes.js";
import { type Activity, latestActivity, readActivity } from "../../log/read/activities.js";
import { readHistory, walkHistory } from "../../log/read/history.js";
import { sequenceAt } from "../../log/read/releases.js";
import { requireLatest, resolve } from "../../log/read/resolve.js";
import { readState } from "../../log/read/single.js";
import { encodeIri } from "../../rdf/terms.js";
import { costly, costlyInThePast } from "../costly.js";
import { JSON_TYPES, negotiate, sendActivityStreams, sendText } from "../reply.js";
import type { Call, Route } from "../route.js";
import { positionOf } from "../selection.js";

const RDF_TYPES = Object.keys(rdfWriters);
const LINK_FORMAT = "application/link-format";
const HTTP_DATE = /^(Mon|Tue|Wed|Thu|Fri|Sat|Sun), \d\d \w{3} \d{4} /;

export function iriOfCall(call: Call): string {
  return encodeIri(call.query.required("iri").trim());
}

/** The Memento relations of an entity (RFC 7089 section 2.2), as link values. */
function relations(addresses: Addresses, iri: string): Record<"original" | "timegate" | "timemap", string> {
  return {
    original: `<${addresses.entity(iri)}>; rel="original"`,
    timegate: `<${addresses.to("entity/timegate", { iri })}>; rel="timegate"`,
    timemap: `<${addresses.to("entity/timemap", { iri })}>; rel="timemap"; type="${LINK_FORMAT}"`,
  };
}

function gone(activity: Activity, headers: Record<string, string>): Problem {
  const { iri, sequence, published, detail } = activity;
  const members = {
    iri,
    sequence,
    deleted: published.toISOString(),
    successors: (detail.successors ?? []).map(toObject),
  };
  return new Problem(`<${iri}> is gone. ${summarise(activity)}.`, 410, members, headers);
}

async function describe(call: Call): Promise<Response> {
  const [view, iri] = [await call.view(), iriOfCall(call)];
  const { sequence, settled } = await positionOf(call, view, "at");
  const version = await readState(view, iri, sequence);
  const { original, timegate, timemap } = relations(call.addresses, iri);
  // A date after the last release may yet come to mean another version, so it is no memento.
  const headers: Record<string, string> = settled
    ? { link: `${original}, ${timegate}, ${timemap}`, "memento-datetime": version.published.toUTCString() }
    : { link: `${timegate}, ${timemap}` };
  if (version.status === "deleted") throw gone(await readActivity(view, version.sequence), headers);

  const format = call.query.choice(
    "format",
    Object.values(rdfWriters).map((writer) => writer.format),
  );
  const type = RDF_TYPES.find((each) => rdfWriters[each]!.format === format) ?? negotiate(call, RDF_TYPES);
  const [{ lines }, subject] = [version, `<${iri}>`];
  const isOwn = (line: string): boolean => line.startsWith(subject);
  const text = rdfWriters[type]!.write([...lines.filter(isOwn), ...lines.filter((line) => !isOwn(line))]);
  return sendText(call, type, text, { immutable: settled, sequence: version.sequence, headers });
}

async function timeGate(call: Call): Promise<Response> {
  const [view, iri] = [await call.view(), iriOfCall(call)];
  let version = await requireLatest(view, iri);
  const { original, timemap } = relations(call.addresses, iri);
  const headers = { vary: "accept-datetime", link: `${original}, ${timemap}`, "cache-control": "no-cache" };
  const wish = call.header("accept-datetime");
  if (wish !== undefined) {
    const time = new Date(wish);
    if (!HTTP_DATE.test(wish) || time.toUTCString().slice(3) !== wish.slice(3)) {
      throw new Problem(
        `Accept-Datetime: write “${wish}” in the form Tue, 05 Mar 2024 09:00:00 GMT.`,
        400,
        {},
        headers,
      );
    }
    // The header counts in seconds. A time before the first version selects the first (section 4.5.3).
    const then = await latestActivity(view, iri, await sequenceAt(view, new Date(time.getTime() + 999)));
    version = then ?? (await readHistory(view, { after: 0, until: version.sequence, iri }, { limit: 1 }))[0]!;
  }
  return new Response(null, {
    status: 302,
    headers: { ...headers, location: call.addresses.entity(iri, version.sequence) },
  });
}

async function timeMap(call: Call): Promise<Response> {
  const [view, iri] = [await call.view(), iriOfCall(call)];
  const latest = await requireLatest(view, iri);
  const { original, timegate, timemap } = relations(call.addresses, iri);
  const links = [original, timegate, timemap.replace('rel="timemap"', 'rel="self"')];
  for await (const versions of walkHistory(view, { after: 0, until: latest.sequence, iri })) {
    for (const { sequence, previous, published } of versions) {
      const rel = `${previous === null ? "first " : ""}${sequence === latest.sequence ? "last " : ""}memento`;
      links.push(`<${call.addresses.entity(iri, sequence)}>; rel="${rel}"; datetime="${published.toUTCString()}"`);
    }
  }
  return sendText(call, LINK_FORMAT, `${links.join(",\n")}\n`);
}

export const entityRoutes: Route[] = [
  {
    method: "get",
    path: "/datasets/:dataset/entity",
    summary: "An entity's description, today or in the past",
    query: ["iri", "at", "format"],
    gives: RDF_TYPES,
    handle: costlyInThePast(describe),
  },
  {
    method: "get",
    path: "/datasets/:dataset/entity/timegate",
    summary: "Redirects to the version at Accept-Datetime",
    query: ["iri"],
    gives: RDF_TYPES,
    handle: timeGate,
  },
  {
    method: "get",
    path: "/datasets/:dataset/entity/timemap",
    summary: "Every version of an entity",
    query: ["iri"],
    gives: [LINK_FORMAT],
    handle: costly("look-ups", timeMap),
  },
  {
    method: "get",
    path: "/datasets/:dataset/resolve",
    summary: "Where an IRI leads today",
    query: ["iri"],
    gives: JSON_TYPES,
    async handle(call) {
      const resolution = await resolve(await call.view(), iriOfCall(call));
      return sendActivityStreams(call, withContext(resolutionDocument(resolution, call.addresses)));
    },
  },
];
