import type { IncomingMessage, ServerResponse } from "node:http";
import type { MiddlewareHandler } from "hono";
import { matchedRoutes } from "hono/route";
import { Counter, Histogram, Registry } from "prom-client";
import { DATASET_NAME } from "../../log/datasets.js";
import type { Service } from "../service.js";

/** Counts and logs the requests of one server. They go by their route: a path or a query may hold a secret. */
export class Traffic {
  readonly registry = new Registry();
  private fromMemory = 0;

  private readonly answers = new Counter({
    name: "tracings_http_requests_total",
    help: "Requests that this server answered. Those that it answered from memory have the route “memory”.",
    labelNames: ["method", "route", "status"],
    registers: [this.registry],
    collect: () => {
      this.answers.inc({ method: "GET", route: "memory", status: 200 }, this.fromMemory);
      this.fromMemory = 0;
    },
  });

  private readonly times = new Histogram({
    name: "tracings_http_request_duration_seconds",
    help: "Time to the start of an answer, unless it came from memory.",
    labelNames: ["method", "route"],
    buckets: [0.001, 0.005, 0.025, 0.1, 0.5, 2.5, 10, 60, 600],
    registers: [this.registry],
  });

  /** The server's last listener. Only an answer from memory is complete by then, and it costs one addition. */
  readonly countIfAnswered = (_: IncomingMessage, response: ServerResponse): void => {
    if (response.writableEnded) this.fromMemory++;
  };

  observer({ journal, baseUrl }: Service): MiddlewareHandler {
    const root = decodeURI(new URL(baseUrl).pathname).replace(/\/$/, "");
    return async (http, next) => {
      const started = performance.now();
      await next();
      const [milliseconds, { status }] = [performance.now() - started, http.res];
      const path = matchedRoutes(http).find(({ method }) => method !== "ALL")?.path ?? "/*";
      const route = path.startsWith(`${root}/`) ? path.slice(root.length) : path;
      // A request that met no route may have any method.
      const method = route === "/*" && http.req.method !== "OPTIONS" ? "*" : http.req.method;
      this.answers.inc({ method, route, status });
      this.times.observe({ method, route }, milliseconds / 1000);

      const name = status < 400 ? http.req.path.split("/")[path.split("/").indexOf(":dataset")] : undefined;
      const dataset = name && DATASET_NAME.test(name) ? name : undefined;
      const fields = { method, route, dataset, status, ms: Math.round(milliseconds), by: http.get("by") };
      journal?.[levelOf(method, status)](fields, "request");
    };
  }
}

function levelOf(method: string, status: number): "debug" | "info" | "warn" {
  if (status >= 500 || status === 401 || status === 403) return "warn";
  return method === "POST" || method === "PUT" || method === "DELETE" ? "info" : "debug";
}
