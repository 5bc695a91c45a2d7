import { Problem } from "../../base/problem.js";
import { figure } from "../../base/wording.js";
import { costlyInThePast } from "../../http/costly.js";
import type { Call } from "../../http/route.js";
import { iriOfCall } from "../../http/routes/entity.js";
import { positionOf } from "../../http/selection.js";
import type { View } from "../../log/datasets.js";
import { type Activity, latestActivity } from "../../log/read/activities.js";
import { readHistory } from "../../log/read/history.js";
import { latestActivities } from "../../log/read/latest.js";
import { lineageOf } from "../../log/read/lineage.js";
import { readRelease } from "../../log/read/releases.js";
import { requireLatest, resolve } from "../../log/read/resolve.js";
import { descriptionsAt } from "../../log/read/states.js";
import { linesOf } from "../../rdf/description.js";
import { Notice } from "../components/blocks.js";
import { DateInput, Refusal } from "../components/forms.js";
import { Layout } from "../components/layout.js";
import { LineageDrawing } from "../components/lineage.js";
import { knownFor, Remarks } from "../components/sentences.js";
import { Description, SheetPager } from "../components/statements.js";
import { Badge, Copyable, Heading, Series, StandingBadge, SuccessorLink, Time } from "../components/text.js";
import { labelFor } from "../labels.js";
import { orRefusal, type Page, sendPage } from "../page.js";
import { type Html, readerOf, useReader } from "../reader.js";
import { sheetOf } from "../statements/reading.js";
import { termName } from "../wording.js";

const LATEST_VERSIONS = 8;
const MOST_RELATIVES = 25;
const MOST_DESTINATIONS = 20;
const FORMATS = { Turtle: "turtle", "JSON-LD": "jsonld", "N-Triples": "ntriples", "RDF/XML": "rdfxml" };

async function entityPage(call: Call): Promise<Response> {
  const [view, iri, { addresses, languages, query }] = [await call.view(), iriOfCall(call), readerOf(call)];
  const latest = await requireLatest(view, iri);
  const position = await orRefusal(positionOf(call, view, "at"));
  const at = position instanceof Problem || !query.has("at") ? undefined : position.sequence;
  const version = at === undefined ? latest : await latestActivity(view, iri, at);
  const { facet, detail } = version ?? latest;
  const versions = await readHistory(
    view,
    { after: 0, until: latest.sequence, iri },
    { newestFirst: true, limit: LATEST_VERSIONS },
  );
  const lineage = await lineageOf(view, latest, MOST_RELATIVES);
  const isGone = facet.status === "deleted";
  const formats = Object.entries(FORMATS).map(([name, format]) => [name, addresses.to("entity", { iri, at, format })]);
  return sendPage(
    call,
    <Layout
      title={labelFor(detail.headings, languages)?.text ?? iri}
      dataset={view.dataset}
      data={version && !isGone ? Object.fromEntries(formats) : undefined}
    >
      {await whereToGo(view, latest)}
      <p class="kicker">
        {version && <StandingBadge facet={facet} />} {[...new Set(facet.classes.slice(0, 5).map(termName))].join(" · ")}
      </p>
      <h1>
        <Heading iri={iri} headings={detail.headings} />
      </h1>
      <Copyable text={iri} />
      <Refusal problem={position} />
      {version?.sequence !== latest.sequence && (
        <Notice tone="warning">
          {version ? (
            <>
              This is an earlier version, published on <Time at={version.published} exact />.{" "}
            </>
          ) : (
            "It did not exist yet at that date. "
          )}
          <a href={addresses.entity(iri)}>See it today</a>, or{" "}
          <a href={addresses.to("entity/comparison", { iri, since: version?.sequence ?? 0 })}>
            see what has changed since
          </a>
          .
        </Notice>
      )}
      <div class="columns">
        <div>
          {lineage.relatives.length > 1 && (
            <>
              <h2>Lineage</h2>
              <LineageDrawing lineage={lineage} />
            </>
          )}
          {version && (await description(call, view, version, at))}
        </div>
        <div>
          <h2>Timeline</h2>
          <Timeline versions={versions} shown={version} />
          <p>
            <a href={addresses.to("entity/history", { iri })}>All versions, and compare any two</a>
          </p>
          <form class="row" action={addresses.to("entity")}>
            <input type="hidden" name="iri" value={iri} />
            <DateInput
              label="As it stood on"
              name="at"
              value={(query.get("at") ?? "").replace(at === undefined ? "" : /^\d+$/, "")}
            />
            <button>Show</button>
          </form>
        </div>
      </div>
    </Layout>,
    { status: position instanceof Problem ? position.status : !version ? 404 : isGone ? 410 : 200 },
  );
}

/** Of an entity that is gone, the last that it had. */
async function description(call: Call, view: View, version: Activity, at?: number): Promise<Html> {
  const { iri, facet } = version;
  let described: Activity | undefined = version;
  while (described?.facet.status === "deleted") described = await latestActivity(view, iri, described.sequence - 1);
  if (!described) return <></>;
  const after = linesOf((await descriptionsAt(view, [iri], described.sequence)).get(iri) ?? "");
  // Links within a release are whole only at its end.
  const linksAt = at === undefined ? undefined : Math.max(at, (await readRelease(view, version.release)).last);
  const sheet = await sheetOf(call, view, { iri, before: [], after }, linksAt ?? view.dataset.head);
  return (
    <>
      <h2>{facet.status === "deleted" ? "Its last description" : "Description"}</h2>
      <Description {...sheet} at={linksAt} />
      <SheetPager sheet={sheet} />
    </>
  );
}

async function whereToGo(view: View, latest: Activity): Promise<Html> {
  const { iri, facet, detail } = latest;
  const isRetired = facet.status !== "active";
  if (!isRetired && !detail.successors?.length) return <></>;
  const destinations = (await resolve(view, iri)).current.filter((destination) => destination.iri !== iri);
  const known = await latestActivities(
    view,
    destinations.slice(0, MOST_DESTINATIONS + 1).map((to) => to.iri),
  );
  const links = (
    <Series
      most={MOST_DESTINATIONS}
      last="or"
      items={destinations.map((to) => (
        <SuccessorLink of={detail.headings} to={to} known={known} />
      ))}
    />
  );
  if (!isRetired)
    return destinations.length > 0 ? (
      <Notice>This is still in use, but for part of its meaning use {links}.</Notice>
    ) : (
      <></>
    );
  return (
    <Notice tone="warning">
      <p class="lead">
        <strong>No longer in use.</strong>{" "}
        {destinations.length > 0 ? (
          <>Use {links} instead.</>
        ) : (
          "Nothing in use has replaced it. Search above for a heading that fits."
        )}
      </p>
      <Remarks activity={latest} known={await knownFor(view, [latest])} />
    </Notice>
  );
}

function Timeline({ versions, shown }: { versions: Activity[]; shown?: Activity }): Html {
  const { addresses } = useReader();
  return (
    <ol class="timeline">
      {versions.map(({ iri, sequence, published, facet }) => (
        <li aria-current={sequence === shown?.sequence ? "true" : undefined}>
          <a href={addresses.entity(iri, sequence)}>
            <Time at={published} exact />
          </a>
          <span class="row">
            <Badge kind={facet.type} />
            <a
              class="more"
              href={addresses.activity(sequence)}
              aria-label={`What changed in change ${figure(sequence)}`}
            >
              What changed
            </a>
          </span>
        </li>
      ))}
    </ol>
  );
}

export const entityPages: Page[] = ["entity", "resolve"].map((path) => ({
  path: `/datasets/:dataset/${path}`,
  handle: costlyInThePast(entityPage),
}));
