import type { Call } from "../../http/route.js";
import { iriOfCall } from "../../http/routes/entity.js";
import { selectionOf } from "../../http/selection.js";
import { requireLatest } from "../../log/read/resolve.js";
import { Empty, Pager } from "../components/blocks.js";
import { Layout } from "../components/layout.js";
import { ActivityLine, knownFor } from "../components/sentences.js";
import { EntityLink, Time } from "../components/text.js";
import { labelFor } from "../labels.js";
import { type Page, sendPage } from "../page.js";
import { type Html, readerOf } from "../reader.js";
import { sliceOf } from "../slices.js";

const VERSIONS_PER_PAGE = 50;

async function versionsPage(call: Call): Promise<Response> {
  const [{ view, filter }, iri, { addresses, languages }] = [await selectionOf(call), iriOfCall(call), readerOf(call)];
  const { detail } = await requireLatest(view, iri);
  const { activities, older, newer } = await sliceOf(call, view, { ...filter, iri }, VERSIONS_PER_PAGE, {
    newestFirst: true,
  });
  const known = await knownFor(view, activities);
  return sendPage(
    call,
    <Layout
      title={`Versions of ${labelFor(detail.headings, languages)?.text ?? iri}`}
      dataset={view.dataset}
      data={{ JSON: addresses.to("entity/history", { iri, format: "json" }) }}
    >
      <h1 class="sentence">
        Versions of <EntityLink iri={iri} headings={detail.headings} />
      </h1>
      <p class="lead">
        Choose two to see them side by side, or{" "}
        <a href={addresses.to("entity/comparison", { iri })}>compare any two dates</a>.
      </p>
      <form action={addresses.to("entity/comparison")}>
        <input type="hidden" name="iri" value={iri} />
        <p>
          <button class="primary">Compare</button>
        </p>
        <table class="versions">
          <thead>
            <tr>
              <th>From</th>
              <th>To</th>
              <th>Version</th>
            </tr>
          </thead>
          <tbody>
            {activities.map((activity, index) => {
              const { sequence, published } = activity;
              return (
                <tr>
                  <End name="since" sequence={sequence} checked={index === 1} />
                  <End name="until" sequence={sequence} checked={index === 0} />
                  <td>
                    <a href={addresses.entity(iri, sequence)}>
                      <Time at={published} exact />
                    </a>
                    <ActivityLine activity={activity} known={known} />
                  </td>
                </tr>
              );
            })}
          </tbody>
        </table>
      </form>
      {activities.length === 0 && (
        <Empty title="No version matches.">
          <a href={addresses.to("entity/history", { iri })}>See them all</a>
        </Empty>
      )}
      <Pager previous={newer} next={older} words={["Newer", "Older"]} />
    </Layout>,
  );
}

function End({ name, sequence, checked }: { name: "since" | "until"; sequence: number; checked: boolean }): Html {
  const label = `${name === "since" ? "From" : "To"} change ${sequence}`;
  return (
    <td>
      <input type="radio" name={name} value={sequence} aria-label={label} checked={checked} />
    </td>
  );
}

export const versionPages: Page[] = [
  { path: "/datasets/:dataset/entity/history", handle: versionsPage },
  { path: "/datasets/:dataset/entity/history/pages", handle: versionsPage },
];
