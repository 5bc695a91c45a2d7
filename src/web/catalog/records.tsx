import { Problem } from "../../base/problem.js";
import { counted } from "../../base/wording.js";
import { titleOf } from "../../formats/records.js";
import { writeCsv } from "../../formats/syntax/tables.js";
import { limitRate } from "../../http/rate.js";
import type { Call } from "../../http/route.js";
import { saveAs } from "../../http/routes/list-calls.js";
import { sendBytes } from "../../http/routes/reports.js";
import { viewOf } from "../../log/datasets.js";
import { currentParts } from "../../subscriptions/lists/upkeep.js";
import { rewrite } from "../../subscriptions/rewrite/index.js";
import { REVIEW_COLUMNS } from "../../subscriptions/rewrite/result.js";
import { Input, Refusal, Select } from "../components/forms.js";
import type { Page } from "../page.js";
import { type Opened, opened, type Refused, sendListPage, typed } from "./frame.js";
import { hasOptions, OptionFields, type Sent, takeForm } from "./upload.js";

async function recordsPage(call: Call, at: Opened, refused?: Refused): Promise<Response> {
  const fields = refused?.fields ?? new URLSearchParams();
  const datasets = (await currentParts(call.service, at.list)).map(({ view }) => view.dataset);
  const content = (
    <>
      <h2>Have your records corrected</h2>
      <p class="narrow">
        Give an export of bibliographic records. You get back those that need changing, with renamed, moved and merged
        headings and their $0 brought up to date, ready to load. All else in them stays as it is, and your file is not
        kept.
      </p>
      <Refusal problem={refused?.problem} />
      <form method="post" action={`${at.path}/records`} enctype="multipart/form-data" data-progress="Correcting…">
        <Select
          label="Authority file"
          name="dataset"
          options={datasets.map((dataset) => [dataset.name, titleOf(dataset)])}
          value={fields.get("dataset") ?? ""}
        />
        <Input
          label="Your records"
          hint="MARC or MARCXML. It may be zipped."
          type="file"
          name="file"
          required
          multiple
        />
        <details open={hasOptions(fields)}>
          <summary>More options</summary>
          <OptionFields fields={fields} only={["records", "vocabulary"]} />
        </details>
        <p class="row">
          <button class="primary">Download the corrected records</button>
          <button name="review" value="true">
            Download what needs a person
          </button>
        </p>
      </form>
      <p class="quiet narrow">
        Take both. Splits, retired headings and doubtful matches are never guessed: the second download lists them by
        record and field.
      </p>
    </>
  );
  return sendListPage(call, at, "Corrected records", content, refused?.problem);
}

async function correct(call: Call, { fields, files, options }: Sent): Promise<Response> {
  if (files.length === 0) throw new Problem("Choose the file with your records.");
  const view = await viewOf(call.service.store.db, typed(fields, "dataset") ?? "");
  const result = await rewrite(call.service, view, files, options);
  const [{ records, headings, matched, changed, review }, close] = [result.counts, () => result.close()];
  if (fields.has("review") && review > 0) {
    const lines = writeCsv(REVIEW_COLUMNS, result.reviews.batches());
    return sendBytes(call, "text/csv; charset=utf-8", lines, saveAs("review.csv"), close);
  }
  if (!fields.has("review") && changed > 0)
    return sendBytes(call, result.type, result.output(), saveAs(`corrected.${result.extension}`), close);
  close();
  throw new Problem(
    `That download would be empty. Of ${counted(headings, "heading")} in ${counted(records, "record")}, ` +
      `${matched} matched: ${changed} to correct, and ${review} for a person.`,
    422,
  );
}

export const recordPages: Page[] = [
  { path: "/watchlists/:key/records", handle: async (call) => recordsPage(call, await opened(call)) },
  {
    method: "post",
    path: "/watchlists/:key/records",
    async handle(call) {
      const at = await opened(call);
      return takeForm(
        call,
        limitRate(call, "fileJobsPerHour"),
        (sent) => correct(call, sent),
        (refused) => recordsPage(call, at, refused),
      );
    },
  },
];
