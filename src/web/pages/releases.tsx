import { ACTIVITY_TYPES } from "../../authority/standing.js";
import { counted, figure } from "../../base/wording.js";
import type { Call } from "../../http/route.js";
import { selectionOf } from "../../http/selection.js";
import { PAGE_SIZE } from "../../log/read/history.js";
import { readRelease, readReleases } from "../../log/read/releases.js";
import type { Release } from "../../store/schema/log.js";
import { Empty, Facts, Pager, Tabs } from "../components/blocks.js";
import { Layout } from "../components/layout.js";
import { ActivityLine, knownFor } from "../components/sentences.js";
import { Difference } from "../components/statements.js";
import { Time } from "../components/text.js";
import { type Page, sendPage } from "../page.js";
import { type Html, readerOf, useReader } from "../reader.js";
import { sliceOf } from "../slices.js";
import { knownIn, ROW_BUDGET, sidesOf, weightOf } from "../statements/reading.js";
import { type Row, rowsOf } from "../statements/rows.js";
import { clipped, termName } from "../wording.js";

const CHANGES_PER_PAGE = 20;
const ROWS_PER_CHANGE = 8;

async function releaseList(call: Call, before = call.query.number("before")): Promise<Response> {
  const [view, { addresses }] = [await call.view(), readerOf(call)];
  const total = view.dataset.releases;
  const last = Math.max(0, Math.min(total, (before ?? Infinity) - 1));
  const after = Math.max(0, last - PAGE_SIZE);
  const releases = (await readReleases(view, after, last - after)).reverse();
  return sendPage(
    call,
    <Layout title="Releases" dataset={view.dataset} section="Releases" data={{ JSON: "?format=json" }}>
      <h1>Releases</h1>
      <p class="lead">A release is a set of changes that were published together: a new dump, a crawl or an edit.</p>
      {total === 0 && (
        <Empty title="There is no release yet.">The first dump that is published becomes release 1.</Empty>
      )}
      <ul class="list">
        {releases.map((release) => (
          <li class="release">
            <a href={addresses.to(`releases/${release.number}`)}>Release {figure(release.number)}</a>
            <Time at={release.published} exact />
            <span>
              {typesOf(release)
                .map(([type, count]) => `${figure(count)} ${type}`)
                .join(" · ")}
              {release.message && (
                <small class="remarks">
                  <bdi>{clipped(release.message, 200)}</bdi>
                </small>
              )}
            </span>
          </li>
        ))}
      </ul>
      <Pager
        previous={last < total && addresses.to("releases", { before: last + PAGE_SIZE + 1 })}
        next={after > 0 && addresses.to("releases", { before: after + 1 })}
        words={["Newer", "Older"]}
      />
    </Layout>,
  );
}

function typesOf({ counts }: Release): [string, number][] {
  return ACTIVITY_TYPES.map((type): [string, number] => [type, counts.activities[type] ?? 0]).filter(
    ([, count]) => count > 0,
  );
}

async function releasePage(call: Call): Promise<Response> {
  const { addresses, languages } = readerOf(call);
  const { view, filter } = await selectionOf(call);
  const release = await readRelease(view, call.pathNumber("release"));
  const { number, first, last, counts } = release;
  const range = { ...filter, after: first - 1, until: last };
  const { activities, older, newer } = await sliceOf(call, view, range, CHANGES_PER_PAGE, { deltas: "small" });
  const sides = await sidesOf(view, activities, last);
  const changes = activities.map((activity) => {
    const own = sides.get(activity.iri);
    const rows = own ? rowsOf(own, view.dataset, languages) : [];
    return { activity, rows: firstOf(rows), total: own && rows.length };
  });
  const [named, linked] = [
    await knownFor(view, activities),
    await knownIn(
      view,
      changes.flatMap(({ rows }) => rows),
      last,
    ),
  ];
  const title = `Release ${figure(number)}`;
  return sendPage(
    call,
    <Layout title={title} dataset={view.dataset} section="Releases" data={{ JSON: "?format=json" }}>
      <h1>{title}</h1>
      {release.message && (
        <p class="lead" dir="auto">
          {clipped(release.message, 2000)}
        </p>
      )}
      <Facts
        figures
        facts={{
          Published: <Time at={release.published} exact />,
          Changes: figure(last - first + 1),
          "Triples added": figure(counts.triplesAdded),
          "Triples removed": figure(counts.triplesRemoved),
          "Entities afterwards": figure(release.entities),
        }}
      />
      <p class="row">
        <a
          class="button"
          href={addresses.to(`releases/${number}/patch`)}
          download={`${view.dataset.name}-release-${number}.rdfp`}
        >
          Download the patch
        </a>
        <a class="button" href={addresses.to("history", { since: first - 1, until: last })}>
          As a short list
        </a>
        {number > 1 && <a href={addresses.to(`releases/${number - 1}`)}>← Release {figure(number - 1)}</a>}
        {number < view.dataset.releases && (
          <a href={addresses.to(`releases/${number + 1}`)}>Release {figure(number + 1)} →</a>
        )}
      </p>
      <h2>Changes{filter.classes && ` to: ${filter.classes.map(termName).join(", ")}`}</h2>
      <TypeTabs release={release} />
      {changes.length === 0 && (
        <Empty title="No change in this release matches.">Choose “All” to see the others.</Empty>
      )}
      {changes.map(({ activity, rows, total }) => (
        <section class="card change">
          <ActivityLine activity={activity} known={named} />
          {rows.length > 0 && <Difference rows={rows} known={linked} />}
          {total !== rows.length && (
            <a class="more" href={addresses.activity(activity.sequence)}>
              {total === undefined ? "See this large change" : counted(total - rows.length, "more row")}
            </a>
          )}
        </section>
      ))}
      <Pager previous={older} next={newer} />
    </Layout>,
  );
}

/** As many as a change's share of the page can hold. */
export function firstOf(rows: Row[]): Row[] {
  let weight = 0;
  return rows.slice(0, ROWS_PER_CHANGE).filter((row) => (weight += weightOf(row)) <= ROW_BUDGET / CHANGES_PER_PAGE);
}

function TypeTabs({ release }: { release: Release }): Html {
  const { addresses, query } = useReader();
  const tabs: [string, Record<string, string>][] = [
    ["All", {}],
    ...typesOf(release).map(([type, count]): [string, Record<string, string>] => [
      `${type} (${figure(count)})`,
      { type },
    ]),
    ["Changed headings", { change: "heading" }],
  ];
  const chosen = String(new URLSearchParams([...query].filter(([name]) => name !== "after" && name !== "before")));
  return (
    <Tabs
      label="Types of change"
      tabs={tabs.map(([name, filter]) => [
        name,
        addresses.to(`releases/${release.number}`, filter),
        String(new URLSearchParams(filter)) === chosen,
      ])}
    />
  );
}

export const releasePages: Page[] = [
  { path: "/datasets/:dataset/releases", handle: (call) => releaseList(call) },
  {
    path: "/datasets/:dataset/releases/pages/:page",
    handle: (call) => releaseList(call, call.pathNumber("page") * PAGE_SIZE + 1),
  },
  { path: "/datasets/:dataset/releases/:release", handle: releasePage },
];
