import { Problem } from "../../base/problem.js";
import { parsePeriod } from "../../base/time.js";
import { counted } from "../../base/wording.js";
import { titleOf } from "../../formats/records.js";
import { requireWritable } from "../../http/access.js";
import { checked } from "../../http/body.js";
import type { Call } from "../../http/route.js";
import { admitNewList } from "../../http/routes/lists.js";
import { listDatasets } from "../../log/datasets.js";
import { sequenceAt } from "../../log/read/releases.js";
import { fetchForList, openPresets } from "../../sources/presets/watchlists.js";
import { lackOf } from "../../store/tokens.js";
import { createList, noteInput, viewsOf } from "../../subscriptions/lists/lists.js";
import { wantedEntry } from "../../subscriptions/lists/wanted.js";
import { toMatchResult } from "../../subscriptions/matching/tally.js";
import { Empty, Notice } from "../components/blocks.js";
import { Choice, DateInput, Input, Refusal } from "../components/forms.js";
import { Layout } from "../components/layout.js";
import { type Page, seeOther, sendPage, wantsPage } from "../page.js";
import { signedIn } from "../publishing/session.js";
import { type Html, readerOf } from "../reader.js";
import { type Refused, typed } from "./frame.js";
import { entriesIn, hasOptions, HeadingFields, OptionFields, type Sent, takeForm } from "./upload.js";

/** A link can fill the form in. */
async function startPage(call: Call, refused?: Refused): Promise<Response> {
  const { store, exampleList, listsNeedToken, readOnly } = call.service;
  const { root, query } = readerOf(call);
  const fields = refused?.fields ?? query;
  const [datasets, presets] = [await listDatasets(store.db), await openPresets(store.db)];
  datasets.sort((a, b) => titleOf(a).localeCompare(titleOf(b)));
  const choices = datasets.map((dataset) => {
    const preset = presets.get(dataset.name);
    return (
      <Choice
        label={<bdi>{titleOf(dataset)}</bdi>}
        hint={
          preset ? `Your headings are fetched from ${preset.address}` : counted(dataset.entities, "entry", "entries")
        }
        name="dataset"
        value={dataset.name}
        checked={datasets.length === 1 || fields.getAll("dataset").includes(dataset.name)}
      />
    );
  });
  return sendPage(
    call,
    <Layout title="Watch lists" section="Watch lists">
      <h1>Watch the headings in your catalog</h1>
      <p class="lead">
        Say which headings you use, and get a report when any of them is renamed, merged, split or retired, with the old
        and the new side by side. You need no account.
      </p>
      {exampleList && (
        <Notice>
          <a href={`${root}/watchlists/${exampleList}/report`}>See the report of a ready-made list</a>, or make your own
          below.
        </Notice>
      )}
      <Refusal problem={refused?.problem} />
      {readOnly || datasets.length === 0 ? (
        <Empty title={readOnly ? "This server is read-only." : "There is no authority file here yet."}>
          <p>Ask whoever runs this service where a list can be made.</p>
        </Empty>
      ) : (
        <form method="post" action={`${root}/watchlists`} enctype="multipart/form-data" data-progress="Matching…">
          {listsNeedToken && !(await isSignedInForLists(call)) && (
            <Notice tone="warning">
              On this server, making a list needs a token from its operator.{" "}
              <a href={`${root}/publishing?next=${root}/watchlists`}>Sign in</a> with it first.
            </Notice>
          )}
          <fieldset>
            <legend>
              <h2>1. Choose the authority files</h2>
            </legend>
            {choices}
          </fieldset>
          <ListFields fields={fields} />
          <p>
            <button class="primary">Make the list</button>
          </p>
        </form>
      )}
      <p class="quiet">
        Have a list already? Open the address that you bookmarked. Lists are private, so none is shown here.
      </p>
    </Layout>,
    { secret: true, status: refused?.problem.status, headers: refused?.problem.headers },
  );
}

function ListFields({ fields }: { fields: URLSearchParams }): Html {
  const field = (name: string): { name: string; value: string } => ({ name, value: fields.get(name) ?? "" });
  return (
    <>
      <h2>2. Give your headings</h2>
      <HeadingFields fields={fields} />
      <details open={hasOptions(fields, "under", "wanted", "since")}>
        <summary>More options</summary>
        <DateInput
          label="Also report changes since"
          hint="Without a date, the report starts with what is out of date today."
          {...field("since")}
        />
        <Input label="All under a broader term" hint="It is watched with all its narrower terms." {...field("under")} />
        <Input label="A heading that does not exist yet" hint="You are told when it appears." {...field("wanted")} />
        <OptionFields fields={fields} />
      </details>
      <h2>3. Name the list</h2>
      <Input label="Title" hint="Optional. It stands in your mail." maxlength={200} dir="auto" {...field("title")} />
    </>
  );
}

async function create(call: Call, sent: Sent): Promise<Response> {
  const [{ service }, { fields }] = [call, sent];
  const [under, wanted, since] = ["under", "wanted", "since"].map((name) => typed(fields, name));
  const {
    title,
    datasets = [],
    rules = [],
  } = checked(
    {
      title: typed(fields, "title"),
      datasets: fields.getAll("dataset"),
      rules: under ? [{ under }] : [],
      wanted: wanted ? [wanted] : [],
    },
    (await import("../../subscriptions/lists/schema.js")).newListSchema,
  );
  if (datasets.length === 0) throw new Problem("Choose at least one authority file.");
  if (under && datasets.length > 1) throw new Problem("For all under a broader term, choose only one authority file.");
  const start = since && new Date(parsePeriod(since, "Also report changes since").start.getTime() - 1);
  const views = await viewsOf(service.store.db, datasets);
  const input = await entriesIn(call, sent, views);
  if (wanted) input.entries.add(wantedEntry(wanted));
  if (input.entries.size === 0 && !under) throw new Problem("Paste some headings, or choose a file.");
  const { list, key, tally } = await createList(service, {
    title,
    datasets,
    rules,
    entries: input.entries,
    since: start ? (view) => sequenceAt(view, start) : undefined,
  });
  await noteInput(service.store.db, list, toMatchResult(tally, input));
  await fetchForList(service, list);
  return seeOther(`${readerOf(call).root}/watchlists/${key}/entries?after-input=new`);
}

async function isSignedInForLists(call: Call): Promise<boolean> {
  const token = await signedIn(call);
  return !!token && !lackOf(token, "lists");
}

async function admit(call: Call): Promise<void> {
  if (!(await isSignedInForLists(call))) await admitNewList(call);
}

export const startPages: Page[] = [
  {
    path: "/watchlists",
    handle(call) {
      if (wantsPage(call)) return startPage(call);
      throw new Problem("/watchlists takes POST. Lists are private, and are not listed.", 405, {}, { allow: "POST" });
    },
  },
  {
    method: "post",
    path: "/watchlists",
    handle(call) {
      requireWritable(call);
      return takeForm(
        call,
        admit(call),
        (sent) => create(call, sent),
        (refused) => startPage(call, refused),
      );
    },
  },
];
