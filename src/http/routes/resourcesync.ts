import { Problem } from "../../base/problem.js";
import { Addresses } from "../../formats/addresses.js";
import { XML_TYPE } from "../../formats/discovery/sitemap.js";
import {
  capabilityList,
  changeList,
  changeListIndex,
  sourceDescription,
  type Span,
} from "../../formats/renderings/resourcesync.js";
import { listDatasets } from "../../log/datasets.js";
import { readActivities } from "../../log/read/activities.js";
import { within } from "../../log/read/filter.js";
import { readHistory } from "../../log/read/history.js";
import { sendText } from "../reply.js";
import type { Call, Route } from "../route.js";
import { FILTERS, type Selection, selectionOf } from "../selection.js";

/** A part covers this many sequences. An index may list 50,000 parts. */
const PART_SIZE = 2000;

interface Part extends Span {
  after: number;
}

/** The parts that start after these sequences. Each but the last ends where the next begins. */
async function partsAfter({ view, filter }: Selection, starts: number[]): Promise<Part[]> {
  const edges = starts.flatMap((after) => [after || 1, after + PART_SIZE]).filter((edge) => edge <= filter.until);
  const times = new Map((await readActivities(view, edges)).map(({ sequence, published }) => [sequence, published]));
  return starts.map((after) => ({
    after,
    from: times.get(after || 1) ?? new Date(0),
    until: after + PART_SIZE < filter.until ? times.get(after + PART_SIZE) : undefined,
  }));
}

async function changes(call: Call): Promise<Response> {
  const [selection, { addresses }] = [await selectionOf(call), call];
  const { view, filter, carried } = selection;
  const after = call.query.number("after");
  if (after === undefined && filter.until - filter.after > PART_SIZE) {
    const length = Math.ceil((filter.until - filter.after) / PART_SIZE);
    const starts = Array.from({ length }, (_, index) => filter.after + index * PART_SIZE);
    const parts = (await partsAfter(selection, starts)).map((part) => ({
      ...part,
      url: addresses.to("changelist.xml", new URLSearchParams([...carried, ["after", String(part.after)]])),
    }));
    return sendText(call, XML_TYPE, changeListIndex(addresses, { from: parts[0]!.from }, parts));
  }
  if (after !== undefined && (after < filter.after || after >= filter.until))
    throw new Problem("There is no such part of the change list.", 404);
  const [part] = (await partsAfter(selection, [after ?? filter.after])) as [Part];
  const range = within(filter, { after: part.after, until: part.after + PART_SIZE });
  const activities = await readHistory(view, range, { limit: PART_SIZE });
  const index = after === undefined ? undefined : addresses.to("changelist.xml", carried);
  return sendText(call, XML_TYPE, changeList(addresses, part, activities, index), {
    immutable: selection.settled && part.until !== undefined,
  });
}

const xml = { method: "get", gives: [XML_TYPE] } as const;

export const resourceSyncRoutes: Route[] = [
  {
    ...xml,
    path: "/.well-known/resourcesync",
    summary: "The ResourceSync source description",
    async handle(call) {
      const { store, baseUrl } = call.service;
      const datasets = (await listDatasets(store.db)).map(({ name }) => new Addresses(baseUrl, name));
      return sendText(call, XML_TYPE, sourceDescription(baseUrl, datasets));
    },
  },
  {
    ...xml,
    path: "/datasets/:dataset/capabilitylist.xml",
    summary: "A ResourceSync capability list",
    async handle(call) {
      await call.view();
      return sendText(call, XML_TYPE, capabilityList(call.service.baseUrl, call.addresses));
    },
  },
  {
    ...xml,
    path: "/datasets/:dataset/changelist.xml",
    summary: "A ResourceSync change list, or the index of its parts",
    query: [...FILTERS, "after"],
    handle: changes,
  },
];
