import { limits } from "../../base/limits.js";
import { Problem } from "../../base/problem.js";
import type { View } from "../../log/datasets.js";
import { checkFilter } from "../../log/read/filter.js";
import { wholeText } from "../../rdf/read/source.js";
import type { Narrowing } from "../../store/schema/streams.js";
import { listQueries, type QueryDocument, registerQuery } from "../../streams/queries/register.js";
import { removeStream } from "../../streams/registry.js";
import { grantOf } from "../access.js";
import { bodyOf, mediaTypeOf } from "../body.js";
import { Parameters } from "../parameters.js";
import { sendJson } from "../reply.js";
import type { Call, Route } from "../route.js";
import { narrowingOf } from "../selection.js";

const QUERY_TYPE = "application/sparql-query";
const FORM_TYPE = "application/x-www-form-urlencoded";
const UNCACHED = { headers: { "cache-control": "no-store" } };

async function queryNamed(call: Call, name = call.path.name): Promise<QueryDocument> {
  const query = (await listQueries(call.service)).find((each) => each.name === name);
  if (!query) throw new Problem(`There is no query named “${name}”.`, 404);
  return query;
}

async function narrow(view: View, search: URLSearchParams): Promise<Narrowing> {
  const parameters = new Parameters(search);
  parameters.allowOnly(["type", "class", "prefix", "change"]);
  const narrowing = narrowingOf(parameters);
  await checkFilter(view, narrowing);
  return narrowing;
}

async function postQuery(call: Call): Promise<Response> {
  const body = await wholeText(bodyOf(call), limits.queryLength);
  // The SPARQL Protocol's two ways to post. curl calls any body a form.
  const isForm = mediaTypeOf(call) === FORM_TYPE && body.startsWith("query=");
  const name = await registerQuery(call.service, {
    text: isForm ? new URLSearchParams(body).get("query")! : body,
    holder: grantOf(call),
    name: call.query.text("name"),
    keep: call.query.duration("keep"),
    narrow,
  });
  const query = await queryNamed(call, name);
  return sendJson(call, query, { status: 201, headers: { location: query.stream } });
}

export const queryRoutes: Route[] = [
  {
    method: "post",
    path: "/queries",
    summary: "Register a continuous query, and get the stream of its results",
    access: "streams",
    query: ["name", "keep"],
    takes: { [QUERY_TYPE]: undefined, [FORM_TYPE]: undefined },
    handle: postQuery,
  },
  {
    method: "get",
    path: "/queries",
    summary: "The continuous queries",
    access: "streams",
    handle: async (call) => sendJson(call, await listQueries(call.service), UNCACHED),
  },
  {
    method: "get",
    path: "/queries/:name",
    summary: "A continuous query, and whether it runs",
    access: "streams",
    handle: async (call) => sendJson(call, await queryNamed(call), UNCACHED),
  },
  {
    method: "delete",
    path: "/queries/:name",
    summary: "Remove a continuous query with its results",
    access: "streams",
    async handle(call) {
      const { id, name } = await queryNamed(call);
      await removeStream(call.service.store, name, grantOf(call));
      return sendJson(call, { id, removed: true });
    },
  },
];
