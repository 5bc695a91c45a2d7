import { Problem } from "../../base/problem.js";
import { writeCsv, XLSX_TYPE } from "../../formats/syntax/tables.js";
import { type View, viewOf } from "../../log/datasets.js";
import { expandIfKnown } from "../../rdf/namespaces.js";
import { fetchForList } from "../../sources/presets/watchlists.js";
import { Input, readEntries, readOutgoingLinks } from "../../subscriptions/input/index.js";
import { entriesOf, ENTRY_COLUMNS } from "../../subscriptions/lists/contents.js";
import { sequenceOf, writeCursor } from "../../subscriptions/lists/cursor.js";
import { addToList, createList, deleteList, type List, renameList, viewsOf } from "../../subscriptions/lists/lists.js";
import type { Contents } from "../../subscriptions/lists/plan.js";
import type { ListDocument } from "../../subscriptions/lists/schema.js";
import { statusOf } from "../../subscriptions/lists/status.js";
import { currentParts, matcherFor } from "../../subscriptions/lists/upkeep.js";
import { mostWanted, stillWanted, wantedEntry, withdrawWanted } from "../../subscriptions/lists/wanted.js";
import { entryOf } from "../../subscriptions/matching/entries.js";
import { toMatchResult } from "../../subscriptions/matching/tally.js";
import { readAddress } from "../../subscriptions/reports/feeds.js";
import { holdsScope } from "../access.js";
import { bodyText, checked, mediaTypeOf, parseJson } from "../body.js";
import { costly } from "../costly.js";
import { limitRate } from "../rate.js";
import { negotiate, sendJson, sendStream } from "../reply.js";
import { anyOf, type Call, type Route } from "../route.js";
import {
  boundOf,
  INPUT_OPTIONS,
  listOf,
  managedList,
  RECORD_TYPES,
  saveAs,
  secretly,
  uploadsOf,
} from "./list-calls.js";

const schemas = (): Promise<typeof import("../../subscriptions/lists/schema.js")> =>
  import("../../subscriptions/lists/schema.js");

/** Refuses whoever may not make a list now. */
export async function admitNewList(call: Call): Promise<void> {
  if (call.service.listsNeedToken && !(await holdsScope(call, "lists")))
    throw new Problem(
      "On this server, making a watch list needs a bearer token with the scope “lists”. Ask its operator for one.",
      401,
    );
  await limitRate(call, "newListsPerHour");
}

/** What the query says, and then a body in JSON. */
async function documentOf(call: Call, name: "newListSchema" | "contentsSchema"): Promise<ListDocument> {
  const { query } = call;
  const { [name]: schema } = await schemas();
  const body: ListDocument = mediaTypeOf(call) === "application/json" ? parseJson(await bodyText(call), schema) : {};
  const rule = { class: query.text("class"), prefix: query.text("prefix"), under: query.text("under") };
  const asked = { title: query.text("title"), datasets: query.list("dataset"), wanted: query.list("wanted") };
  const { title, datasets, wanted, rules } = checked(
    { ...asked, rules: Object.values(rule).some((value) => value !== undefined) ? [rule] : [] },
    (await schemas()).newListSchema,
  );
  const both = <T>(a: T[] = [], b: T[] = []): T[] => [...a, ...b];
  return {
    title: body.title ?? title,
    datasets: both(datasets, body.datasets),
    entries: body.entries,
    wanted: both(wanted, body.wanted),
    rules: both(rules, body.rules).map((each) => ({ ...each, class: each.class && expandIfKnown(each.class) })),
  };
}

async function contentsOf(call: Call, document: ListDocument, views: View[]): Promise<Contents & { input: Input }> {
  const { service, query } = call;
  const { entries = [], wanted = [], rules = [] } = document;
  const input = new Input();
  for (const [index, each] of entries.entries()) {
    const { entry, records } = typeof each === "string" ? { entry: each, records: [] } : each;
    input.entries.add(entryOf(entry, records, `entry ${index + 1}`));
  }
  for (const text of wanted) input.entries.add(wantedEntry(text));
  const from = query.text("from");
  const others = views.filter(({ dataset }) => dataset.name !== from);
  if (from !== undefined) await readOutgoingLinks(await viewOf(service.store.db, from), others, input);
  const { uploads, options } = uploadsOf(call);
  if (mediaTypeOf(call) !== "application/json")
    for await (const upload of uploads)
      await readEntries(upload, { ...options, matcher: matcherFor(service, views) }, input);
  if (rules.length === 0) input.requireEntries();
  return { entries: input.entries, rules, input };
}

async function describe(call: Call, list: List, key: string): Promise<object> {
  const { baseUrl } = call.service;
  const read = readAddress(baseUrl, list);
  const status = await statusOf(call.service, list);
  const links = ["report", "report.csv", "report.xlsx", "report.mrc", "atom", "activities", "events", "entries.csv"];
  return {
    manage: key === list.readKey ? undefined : `${baseUrl}/watchlists/${key}`,
    read,
    ...status,
    done: writeCursor(status.done),
    links: Object.fromEntries(links.map((path) => [path, `${read}/${path}`])),
  };
}

export async function sendStatus(call: Call): Promise<Response> {
  return sendJson(call, await describe(call, (await listOf(call)).list, call.path.key!), secretly());
}

async function create(call: Call): Promise<Response> {
  const { service } = call;
  await admitNewList(call);
  const since = boundOf(call, "since");
  const document = await documentOf(call, "newListSchema");
  const { input, ...contents } = await contentsOf(call, document, await viewsOf(service.store.db, document.datasets));
  const { list, key, tally } = await createList(service, {
    title: document.title,
    datasets: document.datasets,
    ...contents,
    since: async (view) => (await sequenceOf(since, view)) ?? view.dataset.head,
  });
  await fetchForList(service, list);
  const location = `${service.baseUrl}/watchlists/${key}`;
  return sendJson(
    call,
    { ...(await describe(call, list, key)), result: toMatchResult(tally, input) },
    secretly({ location }, 201),
  );
}

async function add(call: Call, replace: boolean): Promise<Response> {
  const list = await managedList(call);
  await limitRate(call, "listChangesPerHour");
  const views = (await currentParts(call.service, list)).map(({ view }) => view);
  const { input, ...contents } = await contentsOf(call, await documentOf(call, "contentsSchema"), views);
  const tally = await addToList(call.service, list, contents, replace);
  await fetchForList(call.service, list);
  return sendJson(
    call,
    { ...(await describe(call, list, call.path.key!)), result: toMatchResult(tally, input) },
    secretly(),
  );
}

async function sendEntries(call: Call, type: string): Promise<Response> {
  const entries = entriesOf(call.service, (await listOf(call)).list);
  async function* asJson(): AsyncGenerator<string> {
    let before = "";
    yield "[";
    for await (const batch of entries) {
      if (batch.length > 0) yield before + JSON.stringify(batch).slice(1, -1);
      before ||= batch.length > 0 ? "," : "";
    }
    yield "]";
  }
  const isCsv = type === "text/csv";
  const text = (): AsyncIterable<string> => (isCsv ? writeCsv(ENTRY_COLUMNS, entries) : asJson());
  return sendStream(call, type, crypto.randomUUID(), text, secretly(isCsv ? saveAs("entries.csv") : {}));
}

const CONTENTS = [...INPUT_OPTIONS, "from", "class", "prefix", "under", "wanted"] as const;
const FILES = anyOf("text/plain", "text/csv", XLSX_TYPE, ...RECORD_TYPES);
const adding = {
  path: "/watchlists/:key/entries",
  writes: true,
  query: CONTENTS,
  takes: { ...FILES, "application/json": async () => (await schemas()).contentsSchema },
};

export const listRoutes: Route[] = [
  {
    method: "post",
    path: "/watchlists",
    summary: "Make a watch list",
    writes: true,
    query: ["title", "dataset", "since", ...CONTENTS],
    takes: { ...FILES, "application/json": async () => (await schemas()).newListSchema },
    handle: costly("uploads", create),
  },
  { method: "get", path: "/watchlists/:key", summary: "A watch list, by either of its addresses", handle: sendStatus },
  {
    method: "put",
    path: "/watchlists/:key",
    summary: "Give a list another title",
    writes: true,
    takes: { "application/json": async () => (await schemas()).titleSchema },
    async handle(call) {
      const list = await managedList(call);
      await renameList(
        call.service.store.db,
        list,
        parseJson(await bodyText(call), (await schemas()).titleSchema).title,
      );
      return sendStatus(call);
    },
  },
  {
    method: "delete",
    path: "/watchlists/:key",
    summary: "Delete a list, with its subscriptions",
    writes: true,
    async handle(call) {
      await deleteList(call.service, await managedList(call));
      return sendJson(call, { deleted: true });
    },
  },
  {
    ...adding,
    method: "post",
    summary: "Add entries, rules or wanted headings",
    handle: costly("uploads", (call) => add(call, false)),
  },
  {
    ...adding,
    method: "put",
    summary: "Replace the entries and rules",
    handle: costly("uploads", (call) => add(call, true)),
  },
  {
    method: "get",
    path: "/watchlists/:key/entries",
    summary: "All that is on a list, matched or not",
    gives: ["application/json", "text/csv"],
    handle: costly("downloads", (call) => sendEntries(call, negotiate(call, ["application/json", "text/csv"]))),
  },
  {
    method: "get",
    path: "/watchlists/:key/entries.csv",
    summary: "All that is on a list, as CSV",
    gives: ["text/csv"],
    handle: costly("downloads", (call) => sendEntries(call, "text/csv")),
  },
  {
    method: "get",
    path: "/watchlists/:key/wanted",
    summary: "The wanted headings that have not appeared yet",
    handle: async (call) => sendJson(call, await stillWanted(call.service, (await listOf(call)).list), secretly()),
  },
  {
    method: "delete",
    path: "/watchlists/:key/wanted",
    summary: "Stop waiting for a heading",
    writes: true,
    query: ["wanted"],
    async handle(call) {
      const list = await managedList(call);
      await withdrawWanted(call.service, list, call.query.required("wanted"));
      return sendJson(call, await stillWanted(call.service, list));
    },
  },
  {
    method: "get",
    path: "/datasets/:dataset/wanted",
    summary: "What catalogers want most, without who they are",
    access: "manage",
    handle: async (call) => sendJson(call, await mostWanted(call.service, await call.view()), secretly()),
  },
];
