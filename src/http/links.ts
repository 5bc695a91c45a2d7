import type { MiddlewareHandler } from "hono";
import { Addresses } from "../formats/addresses.js";
import { ATOM_TYPE } from "../formats/renderings/atom.js";
import { DATASET_NAME } from "../log/datasets.js";
import { expand } from "../rdf/namespaces.js";

const NOTIFICATION = expand("dady:notification");

/** `Link` headers that lead from whatever a client has found in a dataset to its feeds. */
export function linkToFeeds(baseUrl: string): MiddlewareHandler {
  return async (http, next) => {
    await next();
    const { req, res } = http;
    const [, name = "", path] = /\/datasets\/([^/]+)\/?(.*)/.exec(req.path) ?? [];
    if ((req.method !== "GET" && req.method !== "HEAD") || (res.status >= 400 && res.status !== 410)) return;
    if (!DATASET_NAME.test(name)) return res.headers.append("link", `<${baseUrl}/.well-known/void>; rel="describedby"`);
    const addresses = new Addresses(baseUrl, name);
    const ofEntity = { iri: path === "entity" ? req.query("iri") : undefined };
    const links = [
      `<${addresses.to(ofEntity.iri ? "entity/history" : "history", ofEntity)}>; rel="version-history"`,
      `<${addresses.to("atom", ofEntity)}>; rel="alternate"; type="${ATOM_TYPE}"`,
      `<${addresses.to("ldes")}>; rel="${NOTIFICATION}"`,
      `<${addresses.to("capabilitylist.xml")}>; rel="resourcesync"`,
      `<${addresses.to("void")}>; rel="describedby"`,
    ];
    res.headers.append("link", links.join(", "));
  };
}
