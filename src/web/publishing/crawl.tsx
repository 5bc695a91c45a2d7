import { Problem } from "../../base/problem.js";
import { counted, figure } from "../../base/wording.js";
import { permitted } from "../../http/routes/harvest.js";
import { define, findDefinition, makeDue, undefine } from "../../sources/definitions/definitions.js";
import { PRESETS } from "../../sources/presets/table.js";
import { explain } from "../../sources/definitions/document.js";
import { listPoints } from "../../sources/crawling/points.js";
import { type CrawlDefinition, type CrawlPoint, type Definition, SOURCE_KINDS } from "../../store/schema/crawls.js";
import { Empty, Notice, Pager } from "../components/blocks.js";
import { Time } from "../components/text.js";
import { orRefusal, type Page, seeOther } from "../page.js";
import { type Html, useReader } from "../reader.js";
import { byteSize, clipped } from "../wording.js";
import { type Desk, deskPages } from "./desk.js";
import { Controls, documentFrom, type Field, SYNTAX, typedFrom } from "./fields.js";

const RUNS_PER_PAGE = 20;

const USUAL: Field[] = [
  {
    name: "source",
    label: "Source",
    hint: `The address of a site, dump, SPARQL endpoint or feed, or a preset: ${[...PRESETS.keys()].join(", ")}.`,
  },
  { name: "every", label: "How often", hint: "Such as 6h, weekly or never. By default, as the source says, or daily." },
];
const RARE: Field[] = [
  {
    name: "kind",
    label: "Way in",
    options: [["", "The best that is found"], ...SOURCE_KINDS.map((kind): [string, string] => [kind, kind])],
  },
  { name: "classes", label: "Only these classes", hint: "One a line, such as skos:Concept.", kind: "lines" },
  { name: "prefixes", label: "Only IRIs that start with", hint: "One a line.", kind: "lines" },
  { name: "watchlists", label: "Watch lists", hint: "For a preset: their addresses, one a line.", kind: "lines" },
  {
    name: "open",
    label: "Offer it to catalogers",
    hint: "For a preset: every watch list that chooses this dataset adds its headings.",
    kind: "flag",
  },
  { name: "parts", label: "Further parts of the dump", hint: "One address a line.", kind: "lines" },
  SYNTAX,
  { name: "dataset", label: "Which dataset", hint: "Its IRI or label, where the source has several." },
  { name: "graph", label: "Graph", hint: "At an endpoint." },
  { name: "rate", label: "Requests a second", hint: "1 by default.", kind: "number" },
  { name: "contact", label: "Contact", hint: "A mail or web address, which the source sees with each request." },
];
const FIELDS = [...USUAL, ...RARE];

interface Shown {
  typed?: URLSearchParams;
  /** What a check of the source found. */
  found?: string[];
  problem?: Problem;
}

async function crawlPage(desk: Desk, { typed, found, problem }: Shown = {}): Promise<Response> {
  const [{ db }, { name }] = [desk.call.service.store, desk.dataset];
  const harvest = await findDefinition(db, name);
  const points = await listPoints(db, name, RUNS_PER_PAGE, desk.call.query.number("before"));
  const [values, last] = [typed ?? typedFrom(FIELDS, harvest?.definition ?? {}), points.at(-1)?.number ?? 0];
  const { allowPrivate, maxBytes, iris } = harvest?.definition ?? {};
  return desk.send(
    "Crawl",
    "Crawl a source",
    <>
      <p class="lead">
        The service fetches the source again and again, and publishes what has changed, with no preview.
      </p>
      <div class="halves">
        <form method="post" action={desk.to("/crawl")}>
          <h2>What to crawl</h2>
          {found && <Notice tone="good">{found.join(" ")} Nothing is saved yet.</Notice>}
          {(allowPrivate || maxBytes) && (
            <Notice tone="warning">
              The operator has let this crawl reach private addresses, or set its size limit. Saving ends that.
            </Notice>
          )}
          {iris && <p>It is limited to {counted(iris.length, "listed IRI")}. Saving keeps that list.</p>}
          <Controls fields={USUAL} typed={values} />
          <details class="options" open={RARE.some(({ name }) => values.get(name))}>
            <summary>More options</summary>
            <Controls fields={RARE} typed={values} />
          </details>
          <p class="row">
            <button name="do" value="check">
              Check the source
            </button>
            <button class="primary" name="do" value="save">
              Save and crawl
            </button>
          </p>
        </form>
        <div>
          <h2>Runs</h2>
          {harvest && <Schedule desk={desk} harvest={harvest} />}
          {!harvest && points.length > 0 && <p>Crawling has been stopped.</p>}
          {!harvest && points.length === 0 && <Empty title="Nothing is crawled.">Give a source to begin.</Empty>}
          <ul class="list">
            {points.map((point) => (
              <Run point={point} />
            ))}
          </ul>
          <Pager next={last > 1 && desk.to(`/crawl?before=${last}`)} words={["Newer", "Older"]} />
        </div>
      </div>
    </>,
    problem,
  );
}

function Schedule({ desk, harvest: { plan, definition, due, lease } }: { desk: Desk; harvest: CrawlDefinition }): Html {
  const isBusy = !!lease || (!!due && due <= desk.call.service.clock());
  return (
    <form method="post" action={desk.to("/crawl")}>
      <p>
        {plan && explain(plan, definition).join(" ")}{" "}
        {isBusy ? (
          <>
            A crawl is under way, or about to start. <a href={desk.to("/crawl")}>Look again</a>.
          </>
        ) : (
          due && (
            <>
              The next is on <Time at={due} exact />.
            </>
          )
        )}
      </p>
      <p class="row">
        <button name="do" value="now">
          Crawl now
        </button>
        <button name="do" value="stop">
          Stop crawling
        </button>
      </p>
    </form>
  );
}

function Run({
  point: { number, started, ended, failure, fetched, notes, before, sequence },
}: {
  point: CrawlPoint;
}): Html {
  const [tone, state] = !ended ? ["update", "Running"] : failure ? ["bad", "Failed"] : ["good", "Done"];
  const changes = useReader().addresses.to("history", { since: before, until: sequence });
  return (
    <li>
      <span class={`badge ${tone}`}>{state}</span> Crawl {figure(number)}, <Time at={started} exact />
      {sequence > before
        ? [": ", <a href={changes}>{counted(sequence - before, "change")}</a>]
        : state === "Done" && ": no change"}
      {failure && <p>{clipped(failure, 1000)}</p>}
      <small class="remarks">
        {counted(fetched.requests, "request")}, {byteSize(fetched.bytes)}. {clipped(notes.join(" "), 1000)}
      </small>
    </li>
  );
}

async function definitionFrom({ call, dataset }: Desk, typed: URLSearchParams): Promise<Definition> {
  const { definitionSchema } = await import("../../sources/definitions/schema.js");
  const earlier = await findDefinition(call.service.store.db, dataset.name);
  return permitted(
    call,
    documentFrom(FIELDS, typed, definitionSchema, { ...earlier?.definition, maxBytes: undefined }),
  );
}

async function act(desk: Desk, typed: URLSearchParams): Promise<Response> {
  const [{ service }, { name }, action] = [desk.call, desk.dataset, typed.get("do")];
  if (action === "check") {
    const definition = await definitionFrom(desk, typed);
    const plan = await (await import("../../sources/crawling/crawl.js")).preview(service, definition);
    return crawlPage(desk, { typed, found: explain(plan, definition) });
  }
  if (action === "save") await define(service, name, await definitionFrom(desk, typed), { due: false });
  await (action === "stop" ? undefine : makeDue)(service, name);
  return seeOther(desk.to("/crawl"));
}

export const crawlPages: Page[] = deskPages("/crawl", "manage", {
  get: (desk) => crawlPage(desk),
  async post(desk) {
    const typed = await desk.fields();
    const answer = await orRefusal(act(desk, typed));
    if (!(answer instanceof Problem)) return answer;
    return crawlPage(desk, { typed: typed.has("source") ? typed : undefined, problem: answer });
  },
});
