import { limits } from "../../base/limits.js";
import { Problem } from "../../base/problem.js";
import { someOf } from "../../base/wording.js";
import { bodyOf } from "../../http/body.js";
import { partsOf } from "../../http/upload.js";
import { previewUpload, staleness } from "../../previews/previews.js";
import { addFile, discardUpload, listUploads, openUpload, tooLarge } from "../../previews/uploads.js";
import type { Order, UploadedFile, WaitingUpload } from "../../store/schema/previews.js";
import { Input } from "../components/forms.js";
import { Time } from "../components/text.js";
import { orRefusal, type Page, seeOther } from "../page.js";
import { byteSize, clipped } from "../wording.js";
import { type Desk, deskPages } from "./desk.js";
import { Controls, documentFrom, type Field, SYNTAX } from "./fields.js";

const USUAL: Field[] = [
  { name: "message", label: "Message", hint: "What this release is about. Everyone can read it." },
  {
    name: "partial",
    label: "Only a part of the dataset",
    hint: "Entities that it does not describe stay as they are.",
    kind: "flag",
  },
];
const RARE: Field[] = [
  { name: "date", label: "Date", hint: "For an old release. It must be later than the last one.", kind: "date" },
  SYNTAX,
  { name: "base", label: "Base IRI", hint: "For relative IRIs in the file." },
  { name: "skipBadRecords", label: "Leave out damaged MARC records", kind: "flag" },
  { name: "allowOlder", label: "Take older MARC records", hint: "Even where a newer one is stored.", kind: "flag" },
];

export function fileNames({ files }: Order): string {
  return someOf(files.map(({ name, bytes }) => `${clipped(name, 200)} (${byteSize(bytes)})`));
}

async function uploadPage(desk: Desk, typed = new URLSearchParams(), problem?: Problem): Promise<Response> {
  const waiting = await listUploads(desk.call.service, desk.dataset.name);
  return desk.send(
    "Upload",
    "Upload a dump",
    <>
      <p class="lead">You see what it would change first. Nothing is published until you say so.</p>
      <form
        method="post"
        action={desk.to()}
        enctype="multipart/form-data"
        data-progress="Comparing it with the dataset…"
      >
        <Input
          label="Dump"
          hint={`RDF or MARC 21 authority records, in one file or several, plain or gzipped. Up to ${byteSize(limits.uploadBytes)}.`}
          type="file"
          name="file"
          multiple
          required
        />
        <Controls fields={USUAL} typed={typed} />
        <details class="options" open={RARE.some(({ name }) => typed.get(name))}>
          <summary>More options</summary>
          <Input
            label="Table of successors"
            hint="CSV with old and new identifiers, if you keep one."
            type="file"
            name="successors"
          />
          <Controls fields={RARE} typed={typed} />
        </details>
        <button class="primary">Upload and preview</button>
      </form>
      {waiting.length > 0 && <h2>Waiting to be published</h2>}
      <ul class="list">
        {waiting.map(({ id, order, preview, expires }) => (
          <li>
            <a href={desk.to(`/uploads/${id}`)}>
              <bdi>{order ? fileNames(order) : "An upload with no preview yet"}</bdi>
            </a>
            <small class="remarks">
              {preview && staleness(preview.basis, desk.dataset)} It waits until <Time at={expires} exact />.
            </small>
          </li>
        ))}
      </ul>
    </>,
    problem,
  );
}

/** A refusal waits for the end of the form, since a browser hears nothing before, and what was typed comes last. */
async function receive({ call }: Desk, upload: WaitingUpload | Problem, typed: URLSearchParams): Promise<Order> {
  let refusal = upload instanceof Problem ? upload : undefined;
  if (Number(call.header("content-length")) > limits.uploadBytes) refusal ??= tooLarge();
  const files: UploadedFile[] = [];
  for await (const { field, ...part } of partsOf(bodyOf(call), call.header("content-type") ?? "", typed)) {
    const chunks = chunksOf(part.name, part.bytes);
    if (!refusal) {
      const bytes = { [Symbol.asyncIterator]: () => ({ next: () => chunks.next() }) };
      const file = { ...part, bytes, field: field === "successors" ? field : "file" } as const;
      const added = await orRefusal(addFile(call.service, upload as WaitingUpload, files, file));
      if (added instanceof Problem) refusal = added;
      else files.push(added);
    }
    while (!(await chunks.next()).done);
  }
  if (refusal) throw refusal;
  if (!files.some(({ field }) => field === "file")) throw new Problem("Choose the file of the dump.");
  const { orderSchema } = await import("./schemas.js");
  return { ...documentFrom([...USUAL, ...RARE], typed, orderSchema), files };
}

async function* chunksOf(name: string, bytes: AsyncIterable<Uint8Array>): AsyncGenerator<Uint8Array> {
  try {
    yield* bytes;
  } catch {
    throw new Problem(`${name} did not arrive whole. Send it again.`);
  }
}

async function takeUpload(desk: Desk, typed: URLSearchParams): Promise<string> {
  const { service } = desk.call;
  const opened = await orRefusal(openUpload(service, desk.dataset.name));
  try {
    const order = await receive(desk, opened, typed);
    const upload = { ...(opened as WaitingUpload), order };
    await previewUpload(service, upload);
    return upload.id;
  } catch (error) {
    if (!(opened instanceof Problem)) await discardUpload(service, opened);
    throw error;
  }
}

export const uploadPages: Page[] = deskPages("", "publish", {
  get: (desk) => uploadPage(desk),
  async post(desk) {
    const typed = new URLSearchParams();
    const id = await orRefusal(takeUpload(desk, typed));
    return id instanceof Problem ? uploadPage(desk, typed, id) : seeOther(desk.to(`/uploads/${id}`));
  },
});
