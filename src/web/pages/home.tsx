import { counted } from "../../base/wording.js";
import { titleOf } from "../../formats/records.js";
import { Addresses } from "../../formats/addresses.js";
import type { Call } from "../../http/route.js";
import { listDatasets } from "../../log/datasets.js";
import { countsByPeriod } from "../../log/days.js";
import type { Dataset } from "../../store/schema/log.js";
import { Empty, Pager } from "../components/blocks.js";
import { Axis, Bars } from "../components/charts.js";
import { Layout } from "../components/layout.js";
import { Copyable, Time } from "../components/text.js";
import { type Page, sendPage } from "../page.js";
import { lastPeriods, type Scale, seriesOf } from "../periods.js";
import { type Html, readerOf, useReader } from "../reader.js";
import { clipped } from "../wording.js";

const PER_PAGE = 30;
const MONTHS = 36;

async function home(call: Call): Promise<Response> {
  const { store, clock } = call.service;
  const page = Math.max(1, call.query.number("page") ?? 1);
  const all = (await listDatasets(store.db)).sort((a, b) => titleOf(a).localeCompare(titleOf(b)));
  const shown = all.slice((page - 1) * PER_PAGE, page * PER_PAGE);
  const scale = lastPeriods("month", clock(), MONTHS);
  const counts = await countsByPeriod(
    store.db,
    shown.map(({ id }) => id),
    scale.unit,
    scale.periods[0]!.since,
  );
  return sendPage(
    call,
    <Layout title="Datasets" section="Datasets" data={{ JSON: "?format=json" }}>
      <h1>What changed in the authority files</h1>
      <p class="lead">
        Tracings keeps every change to these vocabularies. Open one to see which headings are new, renamed, merged or
        retired, to look one up as it stood on any day, or to keep a copy in step.
      </p>
      {all.length > 0 && (
        <p>
          <a class="button primary" href={`${readerOf(call).root}/watchlists`}>
            Watch the headings in your catalog
          </a>
        </p>
      )}
      {all.length === 0 && (
        <Empty title="Nothing has been published yet.">
          <p>Publish a first dump, in RDF or MARC, and it appears here:</p>
          <Copyable text="tracings publish subjects subjects.ttl" />
        </Empty>
      )}
      <div class="datasets">
        {shown.map((dataset) => (
          <Card
            dataset={dataset}
            scale={scale}
            series={seriesOf(
              scale,
              counts.filter(({ datasetId }) => datasetId === dataset.id),
            )}
          />
        ))}
      </div>
      <Pager previous={page > 1 && `?page=${page - 1}`} next={all.length > page * PER_PAGE && `?page=${page + 1}`} />
    </Layout>,
  );
}

function Card({ dataset, scale, series }: { dataset: Dataset; scale: Scale; series: number[] }): Html {
  const { name, entities, triples, published, settings } = dataset;
  const total = series.reduce((a, b) => a + b);
  const summary =
    dataset.releases < 2
      ? "No changes to chart yet"
      : `${total > 0 ? counted(total, "change") : "No change"} in the last ${MONTHS} months`;
  return (
    <article class="card">
      <div>
        <h2>
          <a href={new Addresses(useReader().root, name).dataset}>
            <bdi>{titleOf(dataset)}</bdi>
          </a>
        </h2>
        {settings.description && <p dir="auto">{clipped(settings.description, 240)}</p>}
        <p class="quiet">
          {counted(entities, "entity", "entities")} · {counted(triples, "triple")} ·{" "}
          {published ? (
            <>
              last changed <Time at={published} />
            </>
          ) : (
            "no release yet"
          )}
        </p>
      </div>
      <div>
        <small>{summary}</small>
        <Bars scale={scale} series={series} label={summary} />
        <Axis scale={scale} />
      </div>
    </article>
  );
}

export const homePages: Page[] = ["/", "/datasets"].map((path) => ({ path, handle: home }));
