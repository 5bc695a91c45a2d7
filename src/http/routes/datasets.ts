import type { Settings } from "../../authority/settings.js";
import { Problem } from "../../base/problem.js";
import { toCollection, toPage } from "../../formats/activitystreams/collections.js";
import { withContext } from "../../formats/activitystreams/context.js";
import { datasetDocument, releaseDocument, titleOf } from "../../formats/records.js";
import { Addresses } from "../../formats/addresses.js";
import { listDatasets, setSettings } from "../../log/datasets.js";
import { PAGE_SIZE } from "../../log/read/history.js";
import { readRelease, readReleases } from "../../log/read/releases.js";
import { bodyText, parseJson } from "../body.js";
import { JSON_TYPES, sendActivityStreams } from "../reply.js";
import type { Call, LazySchema, Route } from "../route.js";

const loadSettingsSchema: LazySchema<Settings> = async () =>
  (await import("../../authority/settings.js")).settingsSchema;

async function allDatasets(call: Call): Promise<Response> {
  const { store, baseUrl } = call.service;
  const items = (await listDatasets(store.db)).map((dataset) =>
    datasetDocument(dataset, new Addresses(baseUrl, dataset.name)),
  );
  return sendActivityStreams(
    call,
    toCollection({ id: `${baseUrl}/datasets`, summary: "Datasets", totalItems: items.length, items }),
  );
}

async function putSettings(call: Call): Promise<Response> {
  const { dataset, created } = await setSettings(
    call.service.store,
    call.datasetName,
    parseJson(await bodyText(call), await loadSettingsSchema()),
  );
  return sendActivityStreams(call, withContext(datasetDocument(dataset, call.addresses)), {
    status: created ? 201 : 200,
  });
}

async function allReleases(call: Call): Promise<Response> {
  const [view, { addresses }] = [await call.view(), call];
  const total = view.dataset.releases;
  const pages = Math.ceil(total / PAGE_SIZE);
  const content =
    pages > 1
      ? { first: addresses.to("releases/pages/1"), last: addresses.to(`releases/pages/${pages}`) }
      : { items: (await readReleases(view, 0, PAGE_SIZE)).map((release) => releaseDocument(release, addresses)) };
  const summary = `Releases of ${titleOf(view.dataset)}, oldest first`;
  return sendActivityStreams(
    call,
    toCollection({ id: addresses.to("releases"), summary, totalItems: total, ...content }),
  );
}

async function releasePage(call: Call): Promise<Response> {
  const [view, page, { addresses }] = [await call.view(), call.pathNumber("page"), call];
  const pages = Math.ceil(view.dataset.releases / PAGE_SIZE);
  if (page < 1 || page > pages) throw new Problem(`There is no page ${page}: the releases have ${pages}.`, 404);
  const link = (number: number): string | undefined =>
    number >= 1 && number <= pages ? addresses.to(`releases/pages/${number}`) : undefined;
  const items = (await readReleases(view, (page - 1) * PAGE_SIZE, PAGE_SIZE)).map((release) =>
    releaseDocument(release, addresses),
  );
  const document = toPage({
    id: link(page)!,
    partOf: addresses.to("releases"),
    prev: link(page - 1),
    next: link(page + 1),
    items,
  });
  return sendActivityStreams(call, document, { immutable: page < pages });
}

const read = { method: "get", gives: JSON_TYPES } as const;

export const datasetRoutes: Route[] = [
  { ...read, path: "/datasets", summary: "All datasets", handle: allDatasets },
  {
    ...read,
    path: "/datasets/:dataset",
    summary: "A dataset's settings, links, head and digest",
    async handle(call) {
      const { dataset } = await call.view();
      return sendActivityStreams(call, withContext(datasetDocument(dataset, call.addresses)), {
        sequence: dataset.head,
      });
    },
  },
  {
    method: "put",
    path: "/datasets/:dataset",
    summary: "Replace the settings, creating the dataset if it is new",
    access: "manage",
    takes: { "application/json": loadSettingsSchema },
    handle: putSettings,
  },
  {
    ...read,
    path: "/datasets/:dataset/releases",
    summary: "The releases, oldest first: inline up to 100, else in pages",
    handle: allReleases,
  },
  { ...read, path: "/datasets/:dataset/releases/pages/:page", summary: "100 releases", handle: releasePage },
  {
    ...read,
    path: "/datasets/:dataset/releases/:release",
    summary: "One release",
    async handle(call) {
      const release = await readRelease(await call.view(), call.pathNumber("release"));
      return sendActivityStreams(call, withContext(releaseDocument(release, call.addresses)), { immutable: true });
    },
  },
];
