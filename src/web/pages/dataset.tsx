import { figure } from "../../base/wording.js";
import { titleOf } from "../../formats/records.js";
import { FEEDS } from "../../formats/discovery/feeds.js";
import type { Call } from "../../http/route.js";
import { type Baseline, listBaselines } from "../../log/baselines/schedule.js";
import type { View } from "../../log/datasets.js";
import { countsByPeriod } from "../../log/days.js";
import { readRecent } from "../../log/read/recent.js";
import { readRelease } from "../../log/read/releases.js";
import { formatDigest } from "../../rdf/digest.js";
import { Empty, Facts, Tabs } from "../components/blocks.js";
import { ChangeChart } from "../components/charts.js";
import { Layout } from "../components/layout.js";
import { Activities, knownFor } from "../components/sentences.js";
import { Copyable, Outside, Time } from "../components/text.js";
import { readTypeGrid, TypeTable } from "../components/types.js";
import { type Page, sendPage } from "../page.js";
import { scaleFor } from "../periods.js";
import { type Html, readerOf, useReader } from "../reader.js";
import { byteSize, clipped } from "../wording.js";

const LATEST_CHANGES = 6;
const LATEST_BASELINES = 3;

const QUESTIONS = {
  "Which headings changed?": { change: "heading" },
  "What moved, merged or split?": { type: "Move,Merge,Split" },
  "What was retired?": { type: "Deprecate,Delete" },
  "What is new?": { type: "Create" },
};

async function datasetPage(call: Call): Promise<Response> {
  const [view, { addresses }] = [await call.view(), readerOf(call)];
  const { dataset } = view;
  const { name, settings, published, head } = dataset;
  const latest = await readRecent(view, { after: 0, until: head }, head + 1, LATEST_CHANGES);
  const baselines = await listBaselines(view, call.service.clock());
  const files = new Map(baselines.map((baseline) => [baseline.file.sequence, baseline]));
  const data = { JSON: "?format=json", VoID: addresses.to("void"), Atom: addresses.to("atom") };
  return sendPage(
    call,
    <Layout title={titleOf(dataset)} dataset={dataset} section="Overview" data={data}>
      <h1>
        <bdi>{titleOf(dataset)}</bdi>
      </h1>
      {settings.description && (
        <p class="lead" dir="auto">
          {clipped(settings.description, 5000)}
        </p>
      )}
      <Facts
        figures
        facts={{
          Entities: figure(dataset.entities),
          Triples: figure(dataset.triples),
          Releases: figure(dataset.releases),
          "Last change": published && <Time at={published} />,
        }}
      />
      <div class="columns">
        {published ? (
          <div>
            <h2>Changes over time</h2>
            {await chart(view, published)}
            <Tabs
              label="Common questions"
              tabs={Object.entries(QUESTIONS).map(([question, filter]) => [question, addresses.to("history", filter)])}
            />
            <TypeTable grid={await readTypeGrid(call, view)} />
            <h2>Latest changes</h2>
            <Activities activities={latest} known={await knownFor(view, latest)} level={3} />
            <p>
              <a href={addresses.to("recent")}>All recent changes</a>
            </p>
          </div>
        ) : (
          <Empty title="Nothing has been published yet.">
            <p>Publish a first dump, in RDF or MARC:</p>
            <Copyable text={`tracings publish ${name} dump.ttl`} />
          </Empty>
        )}
        <div>
          <h2>About</h2>
          <Facts
            facts={{
              Name: name,
              Publisher: settings.publisher && <bdi>{settings.publisher}</bdi>,
              Licence: settings.license && <Outside iri={settings.license} />,
              Language: settings.language,
              Sequence: figure(head),
              Digest: <code>{formatDigest(dataset.digest)}</code>,
            }}
          />
          {baselines.length > 0 && <Downloads baselines={[...files.values()].slice(-LATEST_BASELINES).reverse()} />}
          <Following url={call.addresses.dataset} name={name} />
        </div>
      </div>
    </Layout>,
  );
}

async function chart(view: View, published: Date): Promise<Html> {
  const { db, dataset } = view;
  const first = await readRelease(view, 1);
  const start = (
    <>
      the first release, of <Time at={first.published} />
    </>
  );
  if (dataset.releases === 1)
    return (
      <Empty title="No change so far.">
        <p>Changes to {start}, will be charted here.</p>
      </Empty>
    );
  const scale = scaleFor(first.published, published);
  return (
    <>
      <p class="quiet">
        By {scale.unit}, since {start}. Each row has its own scale.
      </p>
      <ChangeChart scale={scale} counts={await countsByPeriod(db, [dataset.id], scale.unit, scale.periods[0]!.since)} />
    </>
  );
}

function Downloads({ baselines }: { baselines: Baseline[] }): Html {
  const { addresses } = useReader();
  return (
    <>
      <h2>Download</h2>
      <ul class="plain">
        {baselines.map(({ name, reason, file }) => (
          <li>
            <a href={addresses.baseline(file.sequence)}>{reason === "yearly" ? `As of 1 January ${name}` : name}</a>{" "}
            <small>{byteSize(file.bytes)}</small>
          </li>
        ))}
        <li>
          <a href={addresses.to("baselines")}>All baselines</a>
        </li>
      </ul>
    </>
  );
}

function Following({ url, name }: { url: string; name: string }): Html {
  const { addresses, root } = useReader();
  const ways = {
    "In a feed reader": `${url}/atom`,
    "Keep a copy in step": `tracings sync ${url} --file ${name}.nt`,
    "Keep a table of headings": `tracings sync ${url} --labels ${name}.csv`,
    "Keep a triplestore in step": `tracings sync ${url} --sparql ENDPOINT --follow`,
    "Watch it in a terminal": `tracings watch ${url}`,
  };
  return (
    <>
      <h2>Follow it</h2>
      <p>
        <a href={`${root}/watchlists?dataset=${name}`}>Watch only the headings in your catalog</a>
      </p>
      {Object.entries(ways).map(([purpose, text]) => (
        <>
          <small>{purpose}</small>
          <Copyable text={text} />
        </>
      ))}
      <details>
        <summary>All feeds, for programs</summary>
        <ul class="plain">
          {FEEDS.map(({ path, title }) => (
            <li>
              <a href={addresses.to(path, path === "history" || path === "recent" ? { format: "json" } : {})}>
                {title}
              </a>
            </li>
          ))}
        </ul>
      </details>
    </>
  );
}

export const datasetPages: Page[] = [{ path: "/datasets/:dataset", handle: datasetPage }];
