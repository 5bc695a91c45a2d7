import { counted, figure } from "../../base/wording.js";
import type { Call } from "../../http/route.js";
import { listBaselines } from "../../log/baselines/schedule.js";
import { Empty, Scroller } from "../components/blocks.js";
import { Layout } from "../components/layout.js";
import { Time } from "../components/text.js";
import { type Page, sendPage } from "../page.js";
import { readerOf } from "../reader.js";
import { byteSize } from "../wording.js";

const MOST_BASELINES = 300;

async function baselinesPage(call: Call): Promise<Response> {
  const [view, { addresses }] = [await call.view(), readerOf(call)];
  const baselines = (await listBaselines(view, call.service.clock())).slice(-MOST_BASELINES).reverse();
  return sendPage(
    call,
    <Layout title="Baselines" dataset={view.dataset} section="Baselines" data={{ JSON: "?format=json" }}>
      <h1>Baselines</h1>
      <p class="lead">
        The whole dataset as gzipped N-Triples, as it stood at the first release and on each 1 January. Any baseline and
        the changes since it give exactly{" "}
        <a href={addresses.to("export")} download={`${view.dataset.name}.nt`}>
          the dataset of today
        </a>
        .
      </p>
      {baselines.length === 0 ? (
        <Empty title="There is no baseline yet.">One is made with the first release.</Empty>
      ) : (
        <Scroller label="Baselines">
          <table>
            <thead>
              <tr>
                <th>Baseline</th>
                <th>File</th>
                <th>State of</th>
                <th class="number">Entities</th>
                <th class="number">Triples</th>
                <th>Since then</th>
              </tr>
            </thead>
            <tbody>
              {baselines.map(({ name, release, file }) => (
                <tr>
                  <th scope="row">{name}</th>
                  <td>
                    <a href={addresses.baseline(file.sequence)}>{file.sequence}.nt.gz</a>{" "}
                    <small>{byteSize(file.bytes)}</small>
                  </td>
                  <td>
                    <Time at={release.published} />
                  </td>
                  <td class="number">{figure(release.entities)}</td>
                  <td class="number">{figure(release.triples)}</td>

                  <td>
                    {file.sequence < view.dataset.head ? (
                      <a href={addresses.to("history", { since: file.sequence })}>
                        {counted(view.dataset.head - file.sequence, "change")}
                      </a>
                    ) : (
                      "No change"
                    )}
                  </td>
                </tr>
              ))}
            </tbody>
          </table>
        </Scroller>
      )}
    </Layout>,
  );
}

export const baselinePages: Page[] = [{ path: "/datasets/:dataset/baselines", handle: baselinesPage }];
