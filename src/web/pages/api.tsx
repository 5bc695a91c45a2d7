import { compareText } from "../../base/collections.js";
import type { Call, Route } from "../../http/route.js";
import { Facts, Scroller, Tabs } from "../components/blocks.js";
import { Layout } from "../components/layout.js";
import { Copyable } from "../components/text.js";
import { type Page, sendPage } from "../page.js";
import type { Html } from "../reader.js";

/** What the reference shows of the OpenAPI document. */
interface Operation {
  summary: string;
  security: object[];
  parameters: { name: string; in: string; required: boolean; description?: string; schema: { type: string } }[];
  requestBody?: { content: Record<string, { schema?: object }> };
  responses: { "2XX": { content: Record<string, object> } };
}

interface Entry extends Operation {
  method: string;
  path: string;
}

/** The first segment that is not a dataset's address. */
function topicOf({ path }: Entry): string {
  const [, dataset, segment = ""] = /^(\/datasets\/\{\w+\})?\/?([^/]*)/.exec(path)!;
  return segment === "datasets" || (dataset && !segment) ? "datasets" : segment.replace(/^\./, "") || "start";
}

async function reference(call: Call, routes: Route[]): Promise<Response> {
  const { baseUrl } = call.service;
  const { openApiDocument } = await import("../../http/openapi.js");
  const { paths } = (await openApiDocument(routes, baseUrl)) as { paths: Record<string, Record<string, Operation>> };
  const entries = Object.entries(paths).flatMap(([path, operations]) =>
    Object.entries(operations).map(([method, operation]) => ({ ...operation, method: method.toUpperCase(), path })),
  );
  const topics = [...Map.groupBy(entries, topicOf)].sort(([a], [b]) => compareText(a, b));
  return sendPage(
    call,
    <Layout title="API reference" section="API" data={{ "OpenAPI 3.1": "?format=json" }}>
      <h1>API reference</h1>
      <p class="lead">
        The addresses that give pages to a browser give data to a program. Reading is open to all, and writing takes a
        bearer token. Errors come as <code>application/problem+json</code>.
      </p>
      <Copyable text={`curl ${baseUrl}/datasets`} />
      <Tabs label="Topics" tabs={topics.map(([topic]) => [topic, `#api-${topic}`])} />
      {topics.map(([topic, members]) => (
        <>
          <h2 id={`api-${topic}`}>{topic}</h2>
          <ul class="list">
            {members.map((entry) => (
              <li>
                <Details entry={entry} />
              </li>
            ))}
          </ul>
        </>
      ))}
    </Layout>,
  );
}

function Details({ entry }: { entry: Entry }): Html {
  const { method, path, summary, security, parameters, requestBody, responses } = entry;
  const described = parameters
    .filter((parameter) => parameter.in === "query")
    .map(({ name, description = "", schema, required }) => [
      `?${name}`,
      <>
        {description.split("`").map((part, index) => (index % 2 ? <code>{part}</code> : part))}{" "}
        <small>{required ? "required" : schema.type}</small>
      </>,
    ]);
  const bodies = Object.entries(requestBody?.content ?? {});
  const schema = bodies.find(([, body]) => body.schema)?.[1].schema;
  return (
    <details>
      <summary>
        <code>
          <b>{method}</b> {path}
        </code>{" "}
        {security.length > 0 && <span class="badge">Token</span>}
        <small class="remarks">{summary}</small>
      </summary>
      <Facts
        facts={{
          ...Object.fromEntries(described),
          Takes: bodies.map(([type]) => type).join(", "),
          Gives: Object.keys(responses["2XX"].content).join(", "),
        }}
      />
      {schema && (
        <Scroller label="The body’s JSON Schema">
          <pre>{JSON.stringify(schema, null, 1)}</pre>
        </Scroller>
      )}
    </details>
  );
}

export function apiPages(routes: Route[]): Page[] {
  return [{ path: "/openapi.json", handle: (call) => reference(call, routes) }];
}
