import { headingOf } from "../../authority/headings.js";
import { Problem } from "../../base/problem.js";
import { counted, someOf } from "../../base/wording.js";
import { publisherOf } from "../../http/access.js";
import { checked } from "../../http/body.js";
import type { Log, View } from "../../log/datasets.js";
import { readBatch } from "../../log/edit/batch.js";
import type { Batch } from "../../log/edit/operations.js";
import { findNames } from "../../log/names/find.js";
import { indexNames } from "../../log/names/indexing.js";
import { type Outcome, publish, type PublishOptions } from "../../log/publish/publish.js";
import { latestActivities } from "../../log/read/latest.js";
import { contextLoader } from "../../net/contexts.js";
import { expecting, Inspection } from "../../previews/inspection.js";
import { SAMPLES_PER_PAGE } from "../../previews/previews.js";
import { encodeIri } from "../../rdf/terms.js";
import { Empty } from "../components/blocks.js";
import { Choice } from "../components/forms.js";
import { orRefusal, type Page, seeOther } from "../page.js";
import { type Html, readerOf } from "../reader.js";
import { changesOf } from "./changes.js";
import { type Desk, deskPages } from "./desk.js";
import { Controls, documentFrom, type Field } from "./fields.js";

const TITLE = "Move, merge, split or deprecate";

const OPERATIONS = {
  merge: ["Merge", "into one that exists"],
  split: ["Split", "into several"],
  move: ["Move", "to a new IRI"],
  deprecate: ["Deprecate", "with no successor"],
};

const ENTITY: Field = { name: "entity", label: "Entity", hint: "Its heading, identifier or IRI." };
const DETAILS: Field[] = [
  { name: "targets", label: "Successors", hint: "One a line, by heading, identifier or IRI.", kind: "lines" },
  { name: "repoint", label: "Point the dataset’s own links at the successor", hint: "Move or merge.", kind: "flag" },
  { name: "partial", label: "Only in part, so that it stays in use", hint: "Merge or split.", kind: "flag" },
  { name: "delete", label: "Remove its description", hint: "Otherwise it stays, marked as retired.", kind: "flag" },
  { name: "reason", label: "Reason", hint: "Catalogers read it beside the change." },
];

function retirePage(desk: Desk, typed: URLSearchParams, preview?: Html, problem?: Problem): Response {
  const content =
    desk.dataset.head === 0 ? (
      <Empty title="The dataset has no entities yet.">
        <a href={desk.to()}>Upload a dump</a> first.
      </Empty>
    ) : (
      <form method="post" action={desk.to("/retire#preview")}>
        <Controls fields={[ENTITY]} typed={typed} />
        <fieldset>
          <legend>What becomes of it</legend>
          {Object.entries(OPERATIONS).map(([op, [label, hint]]) => (
            <Choice type="radio" name="op" value={op} label={label} hint={hint} checked={typed.get("op") === op} />
          ))}
        </fieldset>
        <Controls fields={DETAILS} typed={typed} />
        <button class={preview ? undefined : "primary"}>Preview</button>
        {preview}
      </form>
    );
  return desk.send("Retire", TITLE, content, problem);
}

/** The one entity that a text names. Those in use come before retired ones, and headings before variants. */
async function entityNamed(log: Log, view: View, text: string): Promise<string> {
  if (/^(https?:\/\/|urn:)\S+$/i.test(text)) return encodeIri(text);
  await indexNames(log, view);
  const names = (await findNames(view, [text])).get(text) ?? [];
  const known = await latestActivities(view, [text, ...names.map(({ iri }) => iri)]);
  if (known.has(text) || (names.length === 0 && /^[a-z][a-z0-9+.-]*:\S+$/.test(text))) return text;
  const rankOf = ({ iri, kind }: (typeof names)[number]): number =>
    (kind === "heading" || kind === "identifier" ? 0 : 2) + (known.get(iri)?.facet.status === "active" ? 0 : 1);
  const best = names.reduce((least, name) => Math.min(least, rankOf(name)), Infinity);
  const iris = [...new Set(names.filter((name) => rankOf(name) === best).map(({ iri }) => iri))];
  if (iris.length === 1) return iris[0]!;
  if (iris.length === 0)
    throw new Problem(`Nothing in the dataset is called “${text}”. Search for it, or give an IRI.`, 422);
  const choices = iris.map((iri) => `${iri} (${headingOf(known.get(iri)?.detail.headings ?? {}) ?? "no heading"})`);
  throw new Problem(`“${text}” names ${iris.length} entities. Give the IRI of one: ${someOf(choices, 10)}.`, 422);
}

async function batchFrom({ call }: Desk, typed: URLSearchParams): Promise<Batch> {
  const [{ retirementSchema }, { batchSchema }] = [
    await import("./schemas.js"),
    await import("../../log/edit/operations.js"),
  ];
  const { entity, targets: texts, reason, ...flags } = documentFrom([ENTITY, ...DETAILS], typed, retirementSchema);
  const op = typed.get("op") ?? "";
  const faults = [
    !Object.hasOwn(OPERATIONS, op) && "Choose what becomes of the entity.",
    op === "deprecate" && texts.length > 0 && "To deprecate, leave the successors empty. With one, it is a merge.",
    op === "split" && texts.length === 0 && "A split needs successors.",
    (op === "move" || op === "merge") && texts.length !== 1 && `A ${op} needs exactly one successor.`,
    flags.repoint &&
      op !== "move" &&
      op !== "merge" &&
      "Links can be pointed only at the successor of a move or merge.",
    flags.partial && op !== "merge" && op !== "split" && "Only a merge or a split can be in part.",
  ].filter(Boolean);
  if (faults.length > 0) throw new Problem(faults.join(" "), 422);

  const [view, iris] = [await call.view(), [] as string[]];
  for (const text of [entity, ...texts]) iris.push(await entityNamed(call.service, view, text));
  const [iri, ...targets] = iris;
  const operation =
    op === "deprecate"
      ? { op: flags.delete ? "delete" : op }
      : { op, ...flags, ...(op === "split" ? { targets } : { target: targets[0] }) };
  return checked({ message: reason, operations: [{ ...operation, iri, reason }] }, batchSchema);
}

async function run({ call, dataset }: Desk, batch: Batch, options: PublishOptions): Promise<Outcome> {
  const { service } = call;
  const loadContext = contextLoader(undefined, service.outbound);
  return publish(service, dataset.name, await readBatch(batch, loadContext), {
    ...options,
    publisher: publisherOf(call),
    allowShrink: true,
    message: batch.message,
  });
}

/** The browser scrolls down to it, unless there is a refusal to read first. */
async function previewOf(desk: Desk, batch: Batch, scrollsHere = true): Promise<Html> {
  const inspection = new Inspection();
  const { counts } = await run(desk, batch, { dryRun: true, inspect: inspection.inspect.bind(inspection) });
  const total = Object.values(counts.activities).reduce((a, b) => a + b, 0);
  if (total === 0) throw new Problem("That would change nothing: the dataset says so already.", 422);
  // The retirement is the last activity, and the one to read first.
  const samples = inspection.samples
    .reverse()
    .flatMap(([, some]) => some)
    .slice(0, SAMPLES_PER_PAGE);
  return (
    <>
      <h2 id={scrollsHere ? "preview" : undefined}>What would change</h2>
      <button class="primary" name="seen" value={inspection.fingerprint}>
        Publish {counted(total, "change")}
      </button>
      {await changesOf(desk.call, await desk.call.view(), samples)}
      {total > samples.length && <p class="quiet">And {counted(total - samples.length, "more change")}.</p>}
    </>
  );
}

async function retire(desk: Desk, typed: URLSearchParams): Promise<Response> {
  const [batch, seen] = [await batchFrom(desk, typed), typed.get("seen")];
  if (seen === null) return retirePage(desk, typed, await previewOf(desk, batch));
  const stale = new Problem("The form or the entities have changed since the preview. Nothing was published.", 409);
  const outcome = await orRefusal(run(desk, batch, { inspect: expecting(seen, stale) }));
  if (outcome instanceof Problem) return retirePage(desk, typed, await previewOf(desk, batch, false), outcome);
  const { addresses } = readerOf(desk.call);
  return seeOther(outcome.release ? addresses.to(`releases/${outcome.release.number}`) : desk.to("/retire"));
}

export const retirePages: Page[] = deskPages("/retire", "publish", {
  get: (desk) => retirePage(desk, desk.call.query.search),
  async post(desk) {
    const typed = await desk.fields();
    const answer = await orRefusal(retire(desk, typed));
    return answer instanceof Problem ? retirePage(desk, typed, undefined, answer) : answer;
  },
});
