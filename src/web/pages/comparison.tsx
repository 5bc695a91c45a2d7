import { Problem } from "../../base/problem.js";
import { costly } from "../../http/costly.js";
import type { Call } from "../../http/route.js";
import { iriOfCall } from "../../http/routes/entity.js";
import { positionOf, startOf } from "../../http/selection.js";
import type { View } from "../../log/datasets.js";
import { type Activity, latestActivity } from "../../log/read/activities.js";
import { readRelease } from "../../log/read/releases.js";
import { requireLatest } from "../../log/read/resolve.js";
import { descriptionsAt } from "../../log/read/states.js";
import { linesOf } from "../../rdf/description.js";
import { Empty, Facts } from "../components/blocks.js";
import { DateInput, Refusal } from "../components/forms.js";
import { Layout } from "../components/layout.js";
import { Difference, SheetPager } from "../components/statements.js";
import { EntityLink, Time } from "../components/text.js";
import { labelFor } from "../labels.js";
import { orRefusal, type Page, sendPage } from "../page.js";
import { type Html, readerOf, useReader } from "../reader.js";
import { sheetOf } from "../statements/reading.js";

async function comparisonPage(call: Call): Promise<Response> {
  const [view, iri, { addresses, languages, query }] = [await call.view(), iriOfCall(call), readerOf(call)];
  const { detail } = await requireLatest(view, iri);
  const ends = await orRefusal(Promise.all([startOf(call, view, "since"), positionOf(call, view, "until")]));
  return sendPage(
    call,
    <Layout title={`Two versions of ${labelFor(detail.headings, languages)?.text ?? iri}`} dataset={view.dataset}>
      <h1 class="sentence">
        Two versions of <EntityLink iri={iri} headings={detail.headings} />
      </h1>
      <form class="row" action={addresses.to("entity/comparison")}>
        <input type="hidden" name="iri" value={iri} />
        <DateInput label="From" name="since" value={query.get("since") ?? ""} />
        <DateInput label="To" name="until" value={query.get("until") ?? ""} />
        <button>Compare</button>
        <a href={addresses.to("entity/history", { iri })}>Choose from its versions</a>
      </form>
      {ends instanceof Problem ? (
        <Refusal problem={ends} />
      ) : (
        await comparison(
          call,
          view,
          iri,
          ends.map(({ sequence }) => sequence),
        )
      )}
    </Layout>,
    { status: ends instanceof Problem ? ends.status : 200 },
  );
}

async function comparison(call: Call, view: View, iri: string, ends: number[]): Promise<Html> {
  const sideAt = async (sequence: number): Promise<[Activity | undefined, string[]]> => [
    await latestActivity(view, iri, sequence),
    linesOf((await descriptionsAt(view, [iri], sequence)).get(iri) ?? ""),
  ];
  const [[earlier, before], [later, after]] = [await sideAt(Math.min(...ends)), await sideAt(Math.max(...ends))];
  const sheet = await sheetOf(
    call,
    view,
    { iri, before, after },
    later ? (await readRelease(view, later.release)).last : 0,
  );
  return (
    <>
      <Facts facts={{ Before: <Version version={earlier} />, After: <Version version={later} /> }} />
      {sheet.rows.length > 0 ? (
        <Difference {...sheet} />
      ) : (
        <Empty title="The two descriptions are the same.">Choose versions that lie further apart.</Empty>
      )}
      <SheetPager sheet={sheet} />
    </>
  );
}

function Version({ version }: { version?: Activity }): Html {
  if (!version) return <>It did not exist yet</>;
  const { iri, sequence, published } = version;
  return (
    <a href={useReader().addresses.entity(iri, sequence)}>
      The version of <Time at={published} exact /> (change {sequence})
    </a>
  );
}

export const comparisonPages: Page[] = [
  { path: "/datasets/:dataset/entity/comparison", handle: costly("look-ups", comparisonPage) },
];
