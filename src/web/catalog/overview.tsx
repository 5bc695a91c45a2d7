import { limits } from "../../base/limits.js";
import { Problem } from "../../base/problem.js";
import { figure } from "../../base/wording.js";
import { Addresses } from "../../formats/addresses.js";
import { titleOf } from "../../formats/records.js";
import { checked } from "../../http/body.js";
import { inTurn } from "../../http/costly.js";
import type { Call } from "../../http/route.js";
import type { Rule } from "../../store/schema/lists.js";
import { readAddress } from "../../subscriptions/reports/feeds.js";
import { deleteList, renameList } from "../../subscriptions/lists/lists.js";
import { readShownReport } from "../../subscriptions/reports/report.js";
import { statusOf } from "../../subscriptions/lists/status.js";
import { partsOf } from "../../subscriptions/lists/upkeep.js";
import { Facts } from "../components/blocks.js";
import { Choice, Input, Refusal } from "../components/forms.js";
import { Layout } from "../components/layout.js";
import { Copyable, IriText, Series, Time } from "../components/text.js";
import { fieldsOf } from "../form.js";
import { orRefusal, type Page, seeOther, sendPage } from "../page.js";
import { type Html, readerOf } from "../reader.js";
import { fetchingNotice } from "./fetching.js";
import { KeepAddress, type Opened, opened, openedToChange, type Refused, sendListPage } from "./frame.js";
import { type Names, namesOf, Term } from "./names.js";

async function overview(call: Call, at: Opened, refused?: Refused): Promise<Response> {
  const [{ service }, { list, path }] = [call, at];
  const { datasets, ambiguous, notFound, wanted, created, markedDone } = await statusOf(service, list);
  const { rows } = await inTurn(call, "reports", () => readShownReport(service, list));
  const link = (count: number, tail: string): Html => <a href={path + tail}>{figure(count)}</a>;
  const needing = rows.filter(({ action }) => action === "review").length;
  const watched = datasets.reduce((sum, each) => sum + each.watched, 0);
  const broader = datasets.flatMap(({ name, rules }) =>
    rules.flatMap(({ under }) => (under ? { dataset: name, iri: under } : [])),
  );
  const names = await namesOf(service.store.db, broader);
  const rules = datasets.flatMap(({ name, rules }) =>
    rules.map((rule) => <RuleText dataset={name} rule={rule} names={names} />),
  );
  const files = (await partsOf(service.store.db, list.id)).map(({ view: { dataset } }) => (
    <a href={new Addresses(readerOf(call).root, dataset.name).dataset}>
      <bdi>{titleOf(dataset)}</bdi>
    </a>
  ));
  const content = (
    <>
      <Refusal problem={refused?.problem} />
      {await fetchingNotice(call, list, notFound)}
      <h2>To do</h2>
      <Facts figures facts={{ "Needs a person": figure(needing), "Safe to apply": figure(rows.length - needing) }} />
      <p>
        <a class="button primary" href={`${path}/report`}>
          Open the report
        </a>
      </p>
      <h2>The list</h2>
      <Facts
        facts={{
          "Authority files": <Series items={files} most={20} />,
          Watched: link(watched, "/entries?show=watched"),
          Rules: rules.length > 0 && <Series items={rules} />,
          Ambiguous: ambiguous > 0 && link(ambiguous, "/entries?show=ambiguous"),
          "Not found": notFound > 0 && link(notFound, "/entries?show=missing"),
          Wanted: wanted > 0 && link(wanted, "/wanted"),
          Made: <Time at={created} />,
          "Last marked as done": markedDone ? <Time at={markedDone} exact /> : "Never",
        }}
      />
      <h2>Addresses</h2>
      {at.manages && <KeepAddress at={at} />}
      <p>For colleagues, who can read the report with it and change nothing:</p>
      <Copyable text={readAddress(service.baseUrl, list)} />
      {at.manages && <Settings at={at} title={refused?.fields.get("title") ?? list.title ?? ""} />}
    </>
  );
  return sendListPage(call, at, "Overview", content, refused?.problem);
}

function RuleText({ dataset, rule, names }: { dataset: string; rule: Rule; names: Names }): Html {
  return (
    <>
      all of {dataset}
      {rule.class && [" of the kind ", <IriText iri={rule.class} />]}
      {rule.prefix && [" that start with ", <IriText iri={rule.prefix} />]}
      {rule.under && [" under ", <Term names={names} dataset={dataset} iri={rule.under} />]}
    </>
  );
}

function Settings({ at, title }: { at: Opened; title: string }): Html {
  return (
    <>
      <h2>Rename or delete</h2>
      <form method="post" action={at.path} class="row">
        <Input label="Title" name="title" maxlength={200} required dir="auto" value={title} />
        <button>Rename</button>
      </form>
      <form method="post" action={at.path} class="row">
        <Choice label="Delete this list and its notifications for good" name="delete" required />
        <button>Delete</button>
      </form>
    </>
  );
}

async function rename(call: Call, { list }: Opened, title: string | null): Promise<void> {
  const { titleSchema } = await import("../../subscriptions/lists/schema.js");
  await renameList(call.service.store.db, list, checked({ title }, titleSchema).title);
}

async function change(call: Call): Promise<Response> {
  const [at, fields] = [await openedToChange(call), await fieldsOf(call, limits.formLength)];
  if (!fields.has("delete")) {
    const problem = await orRefusal(rename(call, at, fields.get("title")));
    return problem instanceof Problem ? overview(call, at, { problem, fields }) : seeOther(at.path);
  }
  await deleteList(call.service, at.list);
  return sendPage(
    call,
    <Layout title="The list is deleted" section="Watch lists">
      <h1>The list is deleted</h1>
      <p>Nothing more will be sent about it.</p>
      <a class="button" href={`${readerOf(call).root}/watchlists`}>
        Make another
      </a>
    </Layout>,
    { secret: true },
  );
}

export const overviewPages: Page[] = [
  { path: "/watchlists/:key", handle: async (call) => overview(call, await opened(call)) },
  { method: "post", path: "/watchlists/:key", handle: change },
];
