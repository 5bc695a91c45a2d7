import { type Context, Hono, type MiddlewareHandler } from "hono";
import { cors } from "hono/cors";
import { goingFirst } from "../base/giving-way.js";
import { Problem } from "../base/problem.js";
import { withoutSecrets } from "../base/secrets.js";
import { wantsPage } from "../web/page.js";
import { problemPage } from "../web/pages/problem.js";
import { addPages } from "../web/site.js";
import { addRoutes, problemOf, problemResponse } from "./api.js";
import { linkToFeeds } from "./links.js";
import { sendJson } from "./reply.js";
import { Call, type Route } from "./route.js";
import { atomRoutes } from "./routes/atom.js";
import { baselineRoutes } from "./routes/baselines.js";
import { consentRoutes } from "./routes/consent.js";
import { crawlRoutes } from "./routes/crawls.js";
import { datasetRoutes } from "./routes/datasets.js";
import { datasetStreamRoutes } from "./routes/dataset-stream.js";
import { discoveryRoutes } from "./routes/discovery.js";
import { editRoutes } from "./routes/edits.js";
import { entityRoutes } from "./routes/entity.js";
import { eventRoutes } from "./routes/events.js";
import { harvestRoutes } from "./routes/harvest.js";
import { historyRoutes } from "./routes/history.js";
import { advertiseHub, hubRoutes } from "./routes/hub.js";
import { keepingRoutes } from "./routes/keeping.js";
import { listFeedRoutes } from "./routes/list-feeds.js";
import { listRoutes } from "./routes/lists.js";
import { operatingRoutes } from "./routes/operating.js";
import { patchRoutes } from "./routes/patches.js";
import { publishingRoutes } from "./routes/publishing.js";
import { queryRoutes } from "./routes/queries.js";
import { recentRoutes } from "./routes/recent.js";
import { replicaRoutes } from "./routes/replicas.js";
import { reportRoutes } from "./routes/reports.js";
import { searchRoutes } from "./routes/search.js";
import { subscriptionRoutes } from "./routes/subscriptions.js";
import { resourceSyncRoutes } from "./routes/resourcesync.js";
import { tokenRoutes } from "./routes/tokens.js";
import { updateLogRoutes } from "./routes/update-log.js";
import { validationRoutes } from "./routes/validation.js";
import { vocabularyRoutes } from "./routes/vocabularies.js";
import { streamRoutes } from "./routes/streams.js";
import type { Service } from "./service.js";

const routes: Route[] = [
  ...datasetRoutes,
  ...historyRoutes,
  ...recentRoutes,
  ...atomRoutes,
  ...vocabularyRoutes,
  ...updateLogRoutes,
  ...resourceSyncRoutes,
  ...validationRoutes,
  ...discoveryRoutes,
  ...eventRoutes,
  ...subscriptionRoutes,
  ...consentRoutes,
  ...hubRoutes,
  ...datasetStreamRoutes,
  ...streamRoutes,
  ...queryRoutes,
  ...patchRoutes,
  ...baselineRoutes,
  ...replicaRoutes,
  ...entityRoutes,
  ...searchRoutes,
  ...publishingRoutes,
  ...editRoutes,
  ...listRoutes,
  ...listFeedRoutes,
  ...reportRoutes,
  ...harvestRoutes,
  ...crawlRoutes,
  ...tokenRoutes,
  ...operatingRoutes,
  ...keepingRoutes,
  {
    method: "get",
    path: "/openapi.json",
    summary: "This API in OpenAPI 3.1",
    handle: async (call) =>
      sendJson(call, await (await import("./openapi.js")).openApiDocument(routes, call.service.baseUrl)),
  },
];

export function createApp(service: Service, observer?: MiddlewareHandler): Hono {
  const api = new Hono();
  addPages(api, service, routes);
  addRoutes(api, service, routes);

  const { pathname } = new URL(service.baseUrl);
  const app = new Hono({ strict: false });
  if (observer) app.use(observer);
  // The CORS middleware answers every OPTIONS. An LDN sender also looks there for what it may post.
  for (const { path, takes } of routes.filter(({ method, takes }) => method === "post" && takes)) {
    for (const root of new Set(["", decodeURI(pathname).replace(/\/$/, "")])) {
      app.options(root + path, async (http, next) => {
        await next();
        http.header("accept-post", Object.keys(takes!).join(", "));
      });
    }
  }
  app.options("*", cors({ exposeHeaders: ["*"] }));
  // That middleware makes a response before the route does, and Hono would then copy every body through a stream.
  app.use(async (http, next) => {
    await next();
    http.res.headers.set("access-control-allow-origin", "*");
    http.res.headers.set("access-control-expose-headers", "*");
  });
  // A reader of the embedded database may be waiting for the very job that would pause for it.
  if (service.store.isShared) app.use(({ req }, next) => (req.method === "GET" ? goingFirst(next) : next()));
  app.use(linkToFeeds(service.baseUrl));
  app.use(advertiseHub(service));
  app.route("/", api);
  // A proxy may pass the base URL's path on, or strip it.
  if (pathname !== "/") app.route(decodeURI(pathname), api);

  const refuse = (http: Context, problem: Problem): Response | Promise<Response> => {
    const call = new Call(service, http);
    return wantsPage(call) ? problemPage(call, problem) : problemResponse(problem);
  };
  app.notFound((http) => {
    const { req } = http;
    const methods = routes
      .filter(({ method }) =>
        app.router.match(method.toUpperCase(), req.path)[0].some(([[, route]]) => route.method !== "ALL"),
      )
      .flatMap(({ method }) => (method === "get" ? ["GET", "HEAD"] : method.toUpperCase()));
    const [allow, path] = [[...new Set(methods)].join(", "), withoutSecrets(req.path)];
    return refuse(
      http,
      allow
        ? new Problem(`${path} takes ${allow}.`, 405, {}, { allow })
        : new Problem(`There is nothing at ${path}.`, 404),
    );
  });
  app.onError((error, http) => refuse(http, problemOf(error, service)));
  return app;
}
