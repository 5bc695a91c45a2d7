import { limits } from "../../base/limits.js";
import { Problem } from "../../base/problem.js";
import { counted, figure } from "../../base/wording.js";
import { limitRate } from "../../http/rate.js";
import type { Call } from "../../http/route.js";
import { fetchForList } from "../../sources/presets/watchlists.js";
import type { LastInput } from "../../store/schema/lists.js";
import { chooseCandidate, pageOfPending, pageOfWatches } from "../../subscriptions/lists/listing.js";
import { addToList, noteInput } from "../../subscriptions/lists/lists.js";
import { statusOf } from "../../subscriptions/lists/status.js";
import { currentParts } from "../../subscriptions/lists/upkeep.js";
import { toMatchResult } from "../../subscriptions/matching/tally.js";
import { Empty, Notice, Pager, Tabs } from "../components/blocks.js";
import { Choice, Refusal } from "../components/forms.js";
import { fieldsOf } from "../form.js";
import { type Page, seeOther } from "../page.js";
import type { Html } from "../reader.js";
import { clipped } from "../wording.js";
import { ambiguousTable, notFoundTable, watchTable } from "./entry-tables.js";
import { fetchingNotice } from "./fetching.js";
import { KeepAddress, type Opened, opened, openedToChange, type Refused, sendListPage, typed } from "./frame.js";
import { PER_PAGE } from "./names.js";
import { entriesIn, hasOptions, HeadingFields, inFormWords, OptionFields, type Sent, takeForm } from "./upload.js";

const KINDS = {
  watched: ["Watched", "You hear when any of these changes. Those that replace your headings are watched too."],
  outdated: ["Out of date", "These were out of date when you listed them. The report says what to do."],
  ambiguous: ["Ambiguous", "Each fits several headings. Until you choose one, you hear of changes to all of them."],
  missing: ["Not found", "These stay on the list, and are watched as soon as they appear."],
} as const;
type Kind = keyof typeof KINDS;

async function tableOf(call: Call, at: Opened, kind: Kind): Promise<{ table?: Html; next?: string }> {
  const [{ db }, after] = [call.service.store, call.query.text("after")];
  if (kind === "watched" || kind === "outdated") {
    const { rows, next } = await pageOfWatches(db, at.list, kind === "outdated", PER_PAGE, after);
    return { next, table: rows.length > 0 ? await watchTable(db, rows) : undefined };
  }
  const { rows, next } = await pageOfPending(db, at.list, kind === "ambiguous", PER_PAGE, after);
  if (rows.length === 0) return {};
  return { next, table: kind === "ambiguous" ? await ambiguousTable(db, at, rows) : notFoundTable(rows) };
}

async function entriesPage(call: Call, at: Opened, refused?: Refused): Promise<Response> {
  const { datasets, ambiguous, notFound } = await statusOf(call.service, at.list);
  const total = (name: "watched" | "outdated"): number => datasets.reduce((sum, each) => sum + each[name], 0);
  const counts = { watched: total("watched"), outdated: total("outdated"), ambiguous, missing: notFound };
  const [kinds, { search }] = [Object.keys(KINDS) as Kind[], call.query];
  const kind = kinds.find((each) => each === search.get("show")) ?? kinds.find((each) => counts[each]) ?? "watched";
  const { table, next } = await tableOf(call, at, kind);
  const link = (show: Kind, after?: string): string =>
    `${at.path}/entries?${new URLSearchParams({ show, ...(after && { after }) })}`;
  const content = (
    <>
      {at.manages && search.get("after-input") === "new" && <KeepAddress at={at} />}
      {search.has("after-input") && at.list.lastInput && <WhatMatched at={at} input={at.list.lastInput} />}
      <Refusal problem={refused?.problem} />
      {await fetchingNotice(call, at.list, notFound)}
      <h2>On the list</h2>
      <p class="row">
        <a href={`${at.path}/entries.csv`}>Download all as CSV</a>
        {at.manages && <a href="#add">Add headings</a>}
      </p>
      <Tabs
        label="Kinds of entry"
        tabs={kinds.map((each) => [`${KINDS[each][0]} (${figure(counts[each])})`, link(each), each === kind])}
      />
      {table && <p class="quiet">{KINDS[kind][1]}</p>}
      {table ?? (
        <Empty title="There are none of this kind.">
          <p>Choose another kind above{at.manages && ", or add headings below"}.</p>
        </Empty>
      )}
      <Pager previous={search.has("after") && link(kind)} next={next && link(kind, next)} words={["First", "Next"]} />
      {at.manages && <AddForm at={at} fields={refused?.fields ?? new URLSearchParams()} />}
    </>
  );
  return sendListPage(call, at, "Headings", content, refused?.problem);
}

function WhatMatched({ at, input: { counts, skipped } }: { at: Opened; input: LastInput }): Html {
  const { entries, matched, outdated, ambiguous, notFound, wanted, exists } = counts;
  const parts = [
    `${figure(matched)} matched${outdated > 0 ? ` (${figure(outdated)} out of date already)` : ""}`,
    ambiguous > 0 && `${figure(ambiguous)} ambiguous`,
    notFound > 0 && `${figure(notFound)} not found`,
    wanted > 0 && `${figure(wanted)} wanted`,
    exists > 0 && `${figure(exists)} that you asked for exists already`,
  ];
  return (
    <>
      <h2>What matched</h2>
      {entries > 0 && (
        <p class="lead">
          {counted(entries, "entry", "entries")}: {parts.filter(Boolean).join(", ")}.
        </p>
      )}
      {counts.skipped > 0 && (
        <Notice tone="warning">
          <details open={skipped.length <= 5}>
            <summary>{counted(counts.skipped, "row or record", "rows or records")} could not be read in full</summary>
            <ul>
              {skipped.map((message) => (
                <li>{clipped(inFormWords(message), 300)}</li>
              ))}
            </ul>
          </details>
        </Notice>
      )}
      <p class="row">
        <a class="button primary" href={`${at.path}/subscriptions`}>
          Choose how to be told
        </a>
        <a class="button" href={`${at.path}/report`}>
          Open the report
        </a>
      </p>
    </>
  );
}

function AddForm({ at, fields }: { at: Opened; fields: URLSearchParams }): Html {
  return (
    <form method="post" action={`${at.path}/entries`} enctype="multipart/form-data" data-progress="Matching…">
      <h2 id="add">Add headings</h2>
      <HeadingFields fields={fields} />
      <details open={hasOptions(fields)}>
        <summary>More options</summary>
        <OptionFields fields={fields} />
      </details>
      <Choice
        label="Replace all that is on the list"
        hint="For a new export of your whole catalog. Your place and your wanted headings stay."
        name="replace"
        checked={fields.has("replace")}
      />
      <p>
        <button>Update the list</button>
      </p>
    </form>
  );
}

async function add(call: Call, { list, path }: Opened, sent: Sent): Promise<Response> {
  const { service } = call;
  const views = (await currentParts(service, list)).map(({ view }) => view);
  const input = await entriesIn(call, sent, views);
  if (input.entries.size === 0) throw new Problem("Paste some headings, or choose a file.");
  const tally = await addToList(service, list, { entries: input.entries }, sent.fields.has("replace"));
  await noteInput(service.store.db, list, toMatchResult(tally, input));
  await fetchForList(service, list);
  return seeOther(`${path}/entries?after-input=more`);
}

export const entryPages: Page[] = [
  { path: "/watchlists/:key/entries", handle: async (call) => entriesPage(call, await opened(call)) },
  {
    method: "post",
    path: "/watchlists/:key/entries",
    async handle(call) {
      const at = await openedToChange(call);
      return takeForm(
        call,
        limitRate(call, "listChangesPerHour"),
        (sent) => add(call, at, sent),
        (refused) => entriesPage(call, at, refused),
      );
    },
  },
  {
    method: "post",
    path: "/watchlists/:key/choice",
    async handle(call) {
      const [{ list, path }, fields] = [await openedToChange(call), await fieldsOf(call, limits.formLength)];
      await chooseCandidate(call.service, list, typed(fields, "entry") ?? "", typed(fields, "iri") ?? "");
      return seeOther(`${path}/entries?show=ambiguous`);
    },
  },
];
