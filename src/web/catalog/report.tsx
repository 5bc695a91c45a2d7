import { limits } from "../../base/limits.js";
import { Problem } from "../../base/problem.js";
import { counted, figure } from "../../base/wording.js";
import { costly } from "../../http/costly.js";
import { wholeNumber } from "../../http/parameters.js";
import type { Call } from "../../http/route.js";
import { periodOf } from "../../http/routes/reports.js";
import { hasAuthorities } from "../../subscriptions/reports/authorities.js";
import { readCursor, writeCursor } from "../../subscriptions/lists/cursor.js";
import { advanceMark, restoreMark } from "../../subscriptions/reports/done.js";
import type { Action } from "../../subscriptions/reports/net-change.js";
import { readShownReport, type Report } from "../../subscriptions/reports/report.js";
import { Empty, Notice, Pager } from "../components/blocks.js";
import { Choice, DateInput, Refusal } from "../components/forms.js";
import { fieldsOf } from "../form.js";
import { orRefusal, type Page, seeOther } from "../page.js";
import type { Html } from "../reader.js";
import { OnlyManager, type Opened, opened, openedToChange, sendListPage, typed } from "./frame.js";
import { namesOf, PER_PAGE } from "./names.js";
import { placesIn, ReportTable } from "./report-table.js";

/** In the order in which they are worked through. */
const ACTIONS: Record<Action, [title: string, advice: string]> = {
  review: ["Needs a person", "Nothing here can be decided for you. Look at the records."],
  safe: ["Safe to apply", "Each has one replacement. Change them in a batch, or have your records corrected."],
  none: ["No action needed", "These are new, or a note or link has changed."],
};

async function reportPage(call: Call): Promise<Response> {
  const [at, { search }] = [await opened(call), call.query];
  const report = await orRefusal((async () => readShownReport(call.service, at.list, periodOf(call)))());
  const isRefused = report instanceof Problem;
  const content = (
    <>
      {at.manages && search.has("undo") && <Marked at={at} undo={search.get("undo")!} />}
      {isRefused ? <Refusal problem={report} /> : await changes(call, at, report)}
      <PeriodForm at={at} query={search} isOpen={isRefused} />
    </>
  );
  return sendListPage(call, at, "Report", content, isRefused ? report : undefined);
}

async function changes(call: Call, at: Opened, report: Report): Promise<Html> {
  const [{ db }, { search }] = [call.service.store, call.query];
  const isOpenWork = !search.has("since");
  if (report.rows.length === 0)
    return (
      <Empty title={isOpenWork ? "There is nothing to do." : "None of your headings changed in this period."}>
        <p>
          When one of your headings changes, it appears here.{" "}
          <a href={`${at.path}/subscriptions`}>Choose how to be told</a>, or look at another period below.
        </p>
      </Empty>
    );

  // Every link names this very report, so that what is published meanwhile changes no page, download or mark.
  const same = new URLSearchParams({ until: writeCursor(report.until), revision: String(report.revision) });
  if (!isOpenWork) same.set("since", writeCursor(report.after));
  if (search.has("sinceRevision")) same.set("sinceRevision", search.get("sinceRevision")!);
  if (call.query.flag("all")) same.set("all", "true");
  const byAction = Map.groupBy(report.rows, ({ action }) => action);
  const actions = (Object.keys(ACTIONS) as Action[]).filter((action) => byAction.has(action));
  const rows = actions.flatMap((action) => byAction.get(action)!);
  const pages = Math.ceil(rows.length / PER_PAGE);
  const page = Math.min(Math.max(1, call.query.number("page") ?? 1), pages);
  const shown = rows.slice((page - 1) * PER_PAGE, page * PER_PAGE);
  const names = await namesOf(db, placesIn(shown));
  const link = (to: number): string => `${at.path}/report?${same}&page=${to}`;
  const download = (extension: string, name: string): Html => (
    <a class="button" href={`${at.path}/report.${extension}?${same}`}>
      {name}
    </a>
  );
  return (
    <>
      <p class="lead">
        {counted(rows.length, "change")} {isOpenWork ? "to work through" : "in the chosen period"}
        {pages > 1 && `, on ${figure(pages)} pages`}.
      </p>
      <p class="row">
        {download("xlsx", "Download the spreadsheet")}
        {download("csv", "CSV")}
        {(await hasAuthorities(db, report)) && download("mrc", "Authority records (MARC)")}
      </p>
      {[...Map.groupBy(shown, ({ action }) => action)].map(([action, some]) => (
        <>
          <h2>
            {ACTIONS[action][0]} ({figure(byAction.get(action)!.length)})
          </h2>
          <p class="quiet">{ACTIONS[action][1]}</p>
          <ReportTable rows={some} names={names} />
        </>
      ))}
      <Pager previous={page > 1 && link(page - 1)} next={page < pages && link(page + 1)}>
        Page {figure(page)} of {figure(pages)}
      </Pager>
      {!at.manages ? (
        <OnlyManager to="mark changes as done" />
      ) : isOpenWork ? (
        <form method="post" action={`${at.path}/done`} class="unprinted">
          <input type="hidden" name="until" value={same.get("until")!} />
          <input type="hidden" name="revision" value={same.get("revision")!} />
          <p class="row">
            <button class="primary">Mark {rows.length > 1 ? `all ${figure(rows.length)}` : "it"} as done</button>
            <small>Whatever has come since you opened this report stays for the next.</small>
          </p>
        </form>
      ) : (
        <p>
          <a href={`${at.path}/report`}>Back to what is still to do</a>
        </p>
      )}
    </>
  );
}

function Marked({ at, undo }: { at: Opened; undo: string }): Html {
  return (
    <Notice tone="good">
      <form method="post" action={`${at.path}/done`}>
        The report is marked as done.{" "}
        <button name="undo" value={undo}>
          Undo
        </button>
      </form>
    </Notice>
  );
}

function PeriodForm({ at, query, isOpen }: { at: Opened; query: URLSearchParams; isOpen: boolean }): Html {
  // A cursor means nothing to a person.
  const day = (name: string): string => (query.get(name) ?? "").replace(/^[\w.-]+:\d+(,.*)?$/, "");
  return (
    <details class="filters unprinted" open={isOpen || !!(day("since") || day("until")) || query.has("all")}>
      <summary>Another period, or all changes</summary>
      <form class="row" action={`${at.path}/report`}>
        <DateInput label="From" name="since" value={day("since")} />
        <DateInput label="To" name="until" value={day("until")} />
        <Choice label="Also changes that need no action" name="all" value="true" checked={query.has("all")} />
        <button>Show</button>
      </form>
    </details>
  );
}

async function markShown(call: Call): Promise<Response> {
  const [{ list, path }, fields] = [await openedToChange(call), await fieldsOf(call, limits.formLength)];
  const undo = typed(fields, "undo");
  const [until = "", revision = "", time = ""] = undo?.split("~") ?? [
    typed(fields, "until"),
    typed(fields, "revision"),
  ];
  const mark = { until: readCursor(until), revision: wholeNumber(revision, "revision") };
  if (undo) {
    await restoreMark(call.service, list, { ...mark, made: /^\d{1,13}$/.test(time) ? new Date(Number(time)) : null });
    return seeOther(`${path}/report`);
  }
  const earlier = await advanceMark(call.service, list, mark);
  const back = [writeCursor(earlier.until), earlier.revision, earlier.made?.getTime()].join("~");
  return seeOther(`${path}/report?${new URLSearchParams({ undo: back })}`);
}

export const reportPages: Page[] = [
  { path: "/watchlists/:key/report", handle: costly("reports", reportPage) },
  { method: "post", path: "/watchlists/:key/done", handle: markShown },
];
