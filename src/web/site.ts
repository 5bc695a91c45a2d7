import type { Hono } from "hono";
import { Call, type Route } from "../http/route.js";
import type { Service } from "../http/service.js";
import { assetPages } from "./assets.js";
import { catalogPages } from "./catalog/index.js";
import { type Page, requireOwnForm, wantsPage } from "./page.js";
import { activityPages } from "./pages/activity.js";
import { apiPages } from "./pages/api.js";
import { baselinePages } from "./pages/baselines.js";
import { comparisonPages } from "./pages/comparison.js";
import { datasetPages } from "./pages/dataset.js";
import { entityPages } from "./pages/entity.js";
import { historyPages } from "./pages/history.js";
import { homePages } from "./pages/home.js";
import { releasePages } from "./pages/releases.js";
import { searchPages } from "./pages/search.js";
import { validatorPages } from "./pages/validator.js";
import { versionPages } from "./pages/versions.js";
import { publishingPages } from "./publishing/index.js";

const pages: Page[] = [
  ...assetPages,
  ...homePages,
  ...datasetPages,
  ...baselinePages,
  ...historyPages,
  ...releasePages,
  ...activityPages,
  ...entityPages,
  ...versionPages,
  ...comparisonPages,
  ...searchPages,
  ...validatorPages,
  ...catalogPages,
  ...publishingPages,
];

/** Call it before the API's routes are added: a request that wants data passes on to them. */
export function addPages(app: Hono, service: Service, routes: Route[]): void {
  const shape = (path: string): string => path.replace(/:\w+/g, ":");
  for (const { method = "get", path, handle } of [...pages, ...apiPages(routes)]) {
    const isShared = routes.some((route) => route.method === method && shape(route.path) === shape(path));
    app.on(method, path, async (http, next) => {
      const call = new Call(service, http);
      if (isShared && !wantsPage(call)) return next();
      if (method === "post") requireOwnForm(call);
      // A form sends its empty fields too.
      for (const [name, value] of [...call.query.search]) if (!value.trim()) call.query.search.delete(name, value);
      return handle(call);
    });
  }
}
