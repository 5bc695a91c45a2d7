import { z } from "zod";
import { version } from "../base/version.js";
import { type ParameterName, PARAMETERS } from "./parameters.js";
import type { Route } from "./route.js";

const problemSchema = z.looseObject({ title: z.string(), status: z.int(), detail: z.string() });

async function requestContent(takes: NonNullable<Route["takes"]>): Promise<object> {
  const content: Record<string, object> = {};
  for (const [type, load] of Object.entries(takes))
    content[type] = load ? { schema: z.toJSONSchema(await load(), { io: "input" }) } : {};
  return content;
}

function queryParameter(name: ParameterName, path: string): object {
  const { description, type = "string" }: { description: string; type?: string } = PARAMETERS[name];
  return {
    name,
    in: "query",
    // In an Atom feed, it is one more filter.
    required: name === "iri" && !path.includes("/atom"),
    description,
    schema: { type, items: type === "array" ? { type: "string" } : undefined },
  };
}

async function operation({
  path,
  summary,
  access,
  query = [],
  takes,
  gives = ["application/json"],
}: Route): Promise<object> {
  const inPath = [...path.matchAll(/:(\w+)/g)].map(([, name]) => ({
    name,
    in: "path",
    required: true,
    schema: { type: "string" },
  }));
  return {
    summary,
    security: access ? [{ token: [access] }] : [],
    parameters: [...inPath, ...query.map((name) => queryParameter(name, path))],
    requestBody: takes && { required: true, content: await requestContent(takes) },
    responses: {
      "2XX": { description: summary, content: Object.fromEntries(gives.map((type) => [type, {}])) },
      default: {
        description: "What went wrong",
        content: { "application/problem+json": { schema: { $ref: "#/components/schemas/Problem" } } },
      },
    },
  };
}

export async function openApiDocument(routes: Route[], baseUrl: string): Promise<object> {
  const paths: Record<string, object> = {};
  for (const route of routes) {
    const path = route.path.replace(/:(\w+)/g, "{$1}");
    paths[path] = { ...paths[path], [route.method]: await operation(route) };
  }
  const schemas = { Problem: z.toJSONSchema(problemSchema, { io: "input" }) };
  return {
    openapi: "3.1.0",
    info: {
      title: "Tracings",
      version,
      description: "Changes to library authority data, as ActivityStreams and RDF Patch.",
    },
    servers: [{ url: baseUrl }],
    paths,
    components: { schemas, securitySchemes: { token: { type: "http", scheme: "bearer" } } },
  };
}
