import { Problem } from "../../base/problem.js";
import { healthOf } from "../monitoring/health.js";
import { sendJson, sendText } from "../reply.js";
import type { Route } from "../route.js";

const UNCACHED = { headers: { "cache-control": "no-store" } };
const PROMETHEUS = "text/plain; version=0.0.4";

export const operatingRoutes: Route[] = [
  {
    method: "get",
    path: "/",
    summary: "Where to start",
    handle: (call) =>
      sendJson(call, {
        name: "Tracings",
        datasets: `${call.service.baseUrl}/datasets`,
        openapi: `${call.service.baseUrl}/openapi.json`,
      }),
  },
  {
    method: "get",
    path: "/health",
    summary: "Whether the service can use its database",
    async handle(call) {
      const { cause, ...health } = await healthOf(call.service);
      if (cause) throw new Problem(cause, 503);
      return sendJson(call, health, UNCACHED);
    },
  },
  {
    method: "get",
    path: "/metrics",
    summary: "Publish times, crawl failures, delivery lag and requests, for Prometheus",
    gives: [PROMETHEUS],
    async handle(call) {
      const { metricsOf } = await import("../monitoring/metrics.js");
      return sendText(call, PROMETHEUS, await metricsOf(call.service), UNCACHED);
    },
  },
];
