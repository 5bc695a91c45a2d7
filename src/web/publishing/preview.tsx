import { ACTIVITY_TYPES } from "../../authority/standing.js";
import { sha256 } from "../../base/hash.js";
import { Problem } from "../../base/problem.js";
import { counted, figure } from "../../base/wording.js";
import { publisherOf } from "../../http/access.js";
import { SAMPLES_PER_TYPE } from "../../previews/inspection.js";
import {
  choose,
  MOVES_PER_PAGE,
  type Previewed,
  previewUpload,
  publishUpload,
  readList,
  releaseOfUpload,
  SAMPLES_PER_PAGE,
  staleness,
} from "../../previews/previews.js";
import { discardUpload, readUpload } from "../../previews/uploads.js";
import type { PossibleMove, Preview, Sample, WaitingUpload } from "../../store/schema/previews.js";
import { Empty, Facts, Notice, Pager, Tabs } from "../components/blocks.js";
import { Choice } from "../components/forms.js";
import { orRefusal, type Page, seeOther } from "../page.js";
import { type Html, readerOf } from "../reader.js";
import { clipped } from "../wording.js";
import { changesOf } from "./changes.js";
import { type Desk, deskPages, inFormWords } from "./desk.js";
import { choicesIn, Moves } from "./moves.js";
import { fileNames } from "./upload.js";

/** One page of one of a preview's lists. */
interface Place {
  list: string;
  page: number;
  pages: number;
}

/** The lengths of the lists that are not empty. */
function listsOf({ moves, counts }: Preview): Map<string, number> {
  const types = ACTIVITY_TYPES.map((type) => [type, counts.activities[type] ?? 0] as const);
  return new Map([["moves", moves.detected + moves.uncertain] as const, ...types].filter(([, length]) => length > 0));
}

function placeOf({ call: { query } }: Desk, preview: Preview): Place {
  const [lists, asked] = [listsOf(preview), query.search.get("list") ?? ""];
  const list = lists.has(asked) ? asked : ([...lists.keys()][0] ?? "");
  const length = lists.get(list) ?? 0;
  const pages = Math.ceil(
    list === "moves" ? length / MOVES_PER_PAGE : Math.min(length, SAMPLES_PER_TYPE) / SAMPLES_PER_PAGE,
  );
  return { list, pages, page: Math.max(1, Math.min(query.number("page") ?? 1, pages)) };
}

/** Tells the preview that a form was shown with from any other. */
function versionOf(preview: Preview): string {
  return sha256(JSON.stringify(preview));
}

function linkTo(desk: Desk, { id }: WaitingUpload, list: string, page = 1): string {
  return desk.to(`/uploads/${id}?list=${list}&page=${page}`);
}

async function previewPage(desk: Desk, upload: WaitingUpload, problem?: Problem): Promise<Response> {
  const { order, preview } = upload;
  const send = (content: Html): Response => desk.send("Upload", "Preview", content, problem);
  if (!order || !preview) {
    return send(
      <form method="post">
        <Empty title="This upload is still being read, or was cut off.">
          <p>Load this page again in a while, or discard it and upload the dump anew.</p>
          <Action name="discard">Discard</Action>
        </Empty>
      </form>,
    );
  }
  const files = (
    <p class="lead">
      <bdi>{fileNames(order)}</bdi>. It is not published yet.
    </p>
  );
  const cause = staleness(preview.basis, desk.dataset);
  if (cause) {
    return send(
      <form method="post">
        {files}
        <Notice tone="warning">
          {!problem?.message.startsWith(cause) && cause} Preview it again, to see what it would change now. The moves
          that you have saved stay chosen.
        </Notice>
        <p class="row">
          <Action name="again" primary>
            Preview again
          </Action>
          <Action name="discard">Discard</Action>
        </p>
      </form>,
    );
  }
  const place = placeOf(desk, preview);
  return send(
    <form method="post" action={linkTo(desk, upload, place.list, place.page)}>
      <input type="hidden" name="seen" value={versionOf(preview)} />
      {/* Enter presses a form's first button, which must not be the one that publishes. */}
      <button hidden name="page" value={place.page} />
      {files}
      {desk.call.query.search.has("chosen") && !problem && (
        <Notice tone="good">Your choices are saved, and the preview now shows what they lead to.</Notice>
      )}
      <Summary desk={desk} upload={{ ...upload, preview }} isRefused={!!problem} />
      {place.list && (await listIn(desk, { ...upload, preview }, place))}
    </form>,
  );
}

function Action({ name, primary, children }: { name: string; primary?: boolean; children: string }): Html {
  return (
    <button class={primary ? "primary" : undefined} name="do" value={name}>
      {children}
    </button>
  );
}

function Summary(props: { desk: Desk; upload: Previewed; isRefused: boolean }): Html {
  const [{ dataset }, { order, preview }, { isRefused }] = [props.desk, props.upload, props];
  const { counts, notes, shrinks } = preview;
  const total = Object.values(counts.activities).reduce((a, b) => a + b, 0);
  const chosen = Object.values(preview.choices);
  const part = (count: number): string => `with ${count ? figure(count) : "none"}`;
  const rejected = chosen.filter((target) => target === null).length;
  return (
    <>
      <Facts
        figures
        facts={{
          Changes: figure(total),
          Entities: `${figure(dataset.entities)} → ${figure(preview.entities)}`,
          "Triples added": figure(counts.triplesAdded),
          "Triples removed": figure(counts.triplesRemoved),
        }}
      />
      <Facts
        facts={{
          Message: order!.message && <bdi>{order!.message}</bdi>,
          "Published as of": order!.date,
          Scope: order!.partial && "Only a part of the dataset",
          "Detected moves":
            preview.moves.detected > 0 && `${figure(preview.moves.detected)}, ${part(rejected)} rejected`,
          "Uncertain moves":
            preview.moves.uncertain > 0 &&
            `${figure(preview.moves.uncertain)}, ${part(chosen.length - rejected)} accepted`,
        }}
      />
      {notes.length > 0 && (
        <Notice>
          {notes.map((note) => (
            <p>{clipped(inFormWords(note), 1000)}</p>
          ))}
        </Notice>
      )}
      {shrinks && (
        <Notice tone="warning">
          <p>
            <strong>Unusually much would be removed.</strong> The export may be cut short. If it is meant as a part of
            the dataset, discard it and upload it as one.
          </p>
          <Choice name="shrink" label="I mean to remove this much" />
        </Notice>
      )}
      {total === 0 && <Empty title="This dump changes nothing.">The dataset says the same already.</Empty>}
      <p class="row">
        {total > 0 && (
          <Action name="publish" primary>
            {`Publish ${counted(total, "change")}`}
          </Action>
        )}
        {isRefused && <Action name="again">Preview again</Action>}
        <Action name="discard">Discard</Action>
      </p>
    </>
  );
}

async function listIn(desk: Desk, upload: Previewed, { list, page, pages }: Place): Promise<Html> {
  const [{ call }, { genidBase }, lists] = [desk, upload.preview, listsOf(upload.preview)];
  const dataset = { ...desk.dataset, settings: { ...desk.dataset.settings, genidBase } };
  const { db } = call.service.store;
  const position = `Page ${page} of ${figure(pages)}`;
  const turn = (to: number, words: string): Html => (
    <button name="page" value={to}>
      {words}
    </button>
  );
  return (
    <>
      <h2>What would change</h2>
      <Tabs
        label="Types of change"
        tabs={[...lists].map(([name, length]) => [
          `${name === "moves" ? "Moves to check" : name} (${figure(length)})`,
          linkTo(desk, upload, name),
          name === list,
        ])}
      />
      {list === "moves" ? (
        <>
          <Moves moves={await readList<PossibleMove>(db, upload, list, page)} choices={upload.preview.choices} />
          <div class="pager">
            {turn(page, "Save the choices")}
            <span class="quiet">{pages > 1 && position}</span>
            {page > 1 && turn(page - 1, "← Save and go back")}
            {page < pages && turn(page + 1, "Save and go on →")}
          </div>
        </>
      ) : (
        <>
          {lists.get(list)! > SAMPLES_PER_TYPE && <p class="quiet">The first {SAMPLES_PER_TYPE} are shown.</p>}
          {await changesOf(call, { db, dataset }, await readList<Sample>(db, upload, list, page))}
          <Pager
            previous={page > 1 && linkTo(desk, upload, list, page - 1)}
            next={page < pages && linkTo(desk, upload, list, page + 1)}
          >
            {position}
          </Pager>
        </>
      )}
    </>
  );
}

/** Does what the form asks, and gives where to go next. */
async function act(desk: Desk, upload: WaitingUpload, fields: URLSearchParams): Promise<string> {
  const [{ service }, { preview }, action] = [desk.call, upload, fields.get("do")];
  if (action === "discard") return discardUpload(service, upload).then(() => desk.to());
  if (!preview) throw new Problem("This upload has no preview yet.", 409);
  if (action === "again") return previewUpload(service, upload).then(() => desk.to(`/uploads/${upload.id}`));
  if (fields.get("seen") !== versionOf(preview))
    throw new Problem("The preview was changed in another window. Nothing was done. Here it is as it stands.", 409);
  const cause = staleness(preview.basis, desk.dataset);
  if (cause) throw new Problem(`${cause} Nothing was published.`, 409);

  const { list, page } = placeOf(desk, preview);
  const moves = list === "moves" ? await readList<PossibleMove>(service.store.db, upload, list, page) : [];
  const isChanged = moves.length > 0 && (await choose(service, { ...upload, preview }, choicesIn(fields, moves)));
  // Choices that come with “Publish” have not been previewed yet.
  if (isChanged || action !== "publish")
    return linkTo(desk, upload, list, Number(fields.get("page")) || page) + (isChanged ? "&chosen=1" : "");
  if (preview.shrinks && !fields.has("shrink"))
    throw new Problem("Nothing was published. Tick “I mean to remove this much” first.", 422);
  const release = await publishUpload(service, { ...upload, preview }, publisherOf(desk.call));
  return release ? readerOf(desk.call).addresses.to(`releases/${release.number}`) : desk.to();
}

/** An upload that has been published leads to its release, so a second click does no harm. */
async function withUpload(desk: Desk, handle: (upload: WaitingUpload) => Promise<Response>): Promise<Response> {
  const [{ service, path }, { dataset }] = [desk.call, desk];
  const id = path.upload!;
  const release = await releaseOfUpload({ db: service.store.db, dataset }, id);
  if (release) return seeOther(readerOf(desk.call).addresses.to(`releases/${release.number}`));
  return handle(await readUpload(service, dataset.name, id));
}

export const previewPages: Page[] = deskPages("/uploads/:upload", "publish", {
  get: (desk) => withUpload(desk, (upload) => previewPage(desk, upload)),
  post: (desk) =>
    withUpload(desk, async (upload) => {
      const next = await orRefusal(act(desk, upload, await desk.fields()));
      if (!(next instanceof Problem)) return seeOther(next);
      const now = await desk.afresh();
      return withUpload(now, (latest) => previewPage(now, latest, next));
    }),
});
