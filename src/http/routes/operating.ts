import { sql } from "drizzle-orm";
import { Problem } from "../../base/problem.js";
import { sendJson } from "../reply.js";
import type { Route } from "../route.js";

const UNCACHED = { headers: { "cache-control": "no-store" } };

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
    summary: "Whether the service can reach its database",
    async handle(call) {
      await call.service.store.db
        .execute(sql`select 1`)
        .catch(() => Promise.reject(new Problem("The database does not answer.", 503)));
      return sendJson(call, { status: "ok" }, UNCACHED);
    },
  },
];
