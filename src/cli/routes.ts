import type { Route } from "../http/route.js";

export type LoadRoutes = () => Promise<Route[]>;

/** What each command needs of the service when it runs that in its own process. The whole takes a second to load. */
export const routesFor = {
  publishing: async () => (await import("../http/routes/publishing.js")).publishingRoutes,
  baselines: async () => (await import("../http/routes/baselines.js")).baselineRoutes,
  settings: async () => (await import("../http/routes/datasets.js")).datasetRoutes,
  tokens: async () => (await import("../http/routes/tokens.js")).tokenRoutes,
  keeping: async () => (await import("../http/routes/keeping.js")).keepingRoutes,
  reports: async () => (await import("../http/routes/reports.js")).reportRoutes,
  harvests: async () => [
    ...(await import("../http/routes/harvest.js")).harvestRoutes,
    ...(await import("../http/routes/crawls.js")).crawlRoutes,
  ],
} satisfies Record<string, LoadRoutes>;
