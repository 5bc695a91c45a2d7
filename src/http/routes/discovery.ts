import { Addresses } from "../../formats/addresses.js";
import type { Portrait } from "../../formats/discovery/portrait.js";
import { robotsText } from "../../formats/discovery/robots.js";
import { datasetSitemap, hostSitemap, XML_TYPE } from "../../formats/discovery/sitemap.js";
import { describeDataset, describeHost } from "../../formats/discovery/void.js";
import { listBaselines } from "../../log/baselines/schedule.js";
import { listDatasets, type View } from "../../log/datasets.js";
import { classCounts, typicalIris } from "../../log/read/census.js";
import { dynamicsOf } from "../../log/read/dynamics.js";
import { provenanceOf } from "../../sources/definitions/definitions.js";
import { sendRdf, TURTLE_FIRST } from "../rdf-reply.js";
import { sendText } from "../reply.js";
import type { Route } from "../route.js";
import type { Service } from "../service.js";

export async function portraitOf({ baseUrl, clock }: Service, view: View): Promise<Portrait> {
  return {
    dataset: view.dataset,
    addresses: new Addresses(baseUrl, view.dataset.name),
    ...(await typicalIris(view)),
    classes: await classCounts(view),
    dynamics: await dynamicsOf(view, clock()),
    provenance: await provenanceOf(view.db, view.dataset.name),
    baseline: (await listBaselines(view, clock())).at(-1),
  };
}

async function allPortraits(service: Service): Promise<Portrait[]> {
  const { db } = service.store;
  const portraits: Portrait[] = [];
  for (const dataset of await listDatasets(db)) portraits.push(await portraitOf(service, { db, dataset }));
  return portraits;
}

export const discoveryRoutes: Route[] = [
  {
    method: "get",
    path: "/robots.txt",
    summary: "Where crawlers may go, and where the sitemap is",
    gives: ["text/plain"],
    handle: (call) => sendText(call, "text/plain", robotsText(call.service.baseUrl)),
  },
  {
    method: "get",
    path: "/sitemap.xml",
    summary: "A Semantic Sitemap of all datasets",
    gives: [XML_TYPE],
    handle: async (call) =>
      sendText(call, XML_TYPE, hostSitemap(call.service.baseUrl, await allPortraits(call.service))),
  },
  {
    method: "get",
    path: "/datasets/:dataset/sitemap.xml",
    summary: "A Semantic Sitemap of one dataset",
    gives: [XML_TYPE],
    async handle(call) {
      const portrait = await portraitOf(call.service, await call.view());
      return sendText(call, XML_TYPE, datasetSitemap(call.service.baseUrl, portrait));
    },
  },
  {
    method: "get",
    path: "/.well-known/void",
    summary: "All datasets in VoID, DCAT and dady",
    gives: TURTLE_FIRST,
    handle: async (call) =>
      sendRdf(call, describeHost(`${call.service.baseUrl}/.well-known/void`, await allPortraits(call.service))),
  },
  {
    method: "get",
    path: "/datasets/:dataset/void",
    summary: "One dataset in VoID, DCAT and dady",
    gives: TURTLE_FIRST,
    handle: async (call) => sendRdf(call, describeDataset(await portraitOf(call.service, await call.view()))),
  },
];
