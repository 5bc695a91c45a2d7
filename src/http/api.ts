import { STATUS_CODES } from "node:http";
import { Hono } from "hono";
import { Problem } from "../base/problem.js";
import { outageOf } from "../store/outages.js";
import { authorise } from "./access.js";
import { Call, type Route } from "./route.js";
import type { Service } from "./service.js";

/** Some routes, without the pages. A command that needs no more starts half a second sooner with it. */
export function createApi(service: Service, routes: Route[]): Hono {
  const api = new Hono();
  addRoutes(api, service, routes);
  return api.onError((error) => problemResponse(problemOf(error, service)));
}

export function addRoutes(api: Hono, service: Service, routes: Route[]): void {
  for (const route of routes) {
    api.on(route.method, route.path, async (http) => {
      const call = new Call(service, http);
      await authorise(call, route);
      if (route.method !== "get" && !route.anyQuery) call.query.allowOnly(route.query ?? []);
      return route.handle(call);
    });
  }
}

export function problemOf(error: Error, service: Service): Problem {
  if (error instanceof Problem) return error;
  service.report(error);
  return outageOf(error) ?? new Problem("The service failed. Its log has the cause.", 500);
}

export function problemResponse({ status, message, members, headers }: Problem): Response {
  const document = { type: "about:blank", title: STATUS_CODES[status], status, detail: message, ...members };
  const challenge = status === 401 ? { "www-authenticate": "Bearer" } : undefined;
  return new Response(JSON.stringify(document), {
    status,
    headers: { "content-type": "application/problem+json", "cache-control": "no-store", ...challenge, ...headers },
  });
}
