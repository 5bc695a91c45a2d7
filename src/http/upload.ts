import { randomUUID } from "node:crypto";
import { on } from "node:events";
import { pipeline, type Readable } from "node:stream";
import { limits } from "../base/limits.js";
import { messageOf, Problem } from "../base/problem.js";
import { figure } from "../base/wording.js";
import type { Intake } from "../log/intake/intake.js";
import { type Source, wholeText } from "../rdf/read/source.js";

/** What a field counts for beside its text, so that empty ones are bounded too. */
const FIELD_COST = 100;

/** Feeds the intake a dump: the body itself, or the parts of a form. A context must come before the files that use it. */
export async function receive(
  body: Source,
  contentType: string | undefined,
  intake: Intake,
  contexts: Map<string, string>,
): Promise<void> {
  if (!contentType?.toLowerCase().startsWith("multipart/form-data"))
    return void (await intake.read({ ...body, mediaType: contentType }));
  for await (const { field, ...part } of partsOf(body, contentType)) {
    if (field === "file") await intake.read(part);
    else if (field === "context") contexts.set(part.name, await wholeText(part, limits.contextBytes));
    else if (field === "successors")
      intake.successorTable = { name: part.name, text: await wholeText(part, limits.documentLength) };
    else throw new Problem(`The form has a part “${field}”. Its parts are files named file, context or successors.`);
  }
}

/**
 * The files of a form. For a browser's form, `fields` collects the text fields, which are complete once all files have
 * been read, and file inputs that were left empty are passed over.
 */
export async function* partsOf(
  body: Source,
  contentType: string,
  fields?: URLSearchParams,
): AsyncGenerator<Source & { field: string; mediaType: string }> {
  const { default: busboy } = await import("busboy");
  let form: ReturnType<typeof busboy> | undefined;
  try {
    form = busboy({
      headers: { "content-type": contentType },
      preservePath: true,
      defParamCharset: "utf8",
      limits: { fieldSize: limits.editLength + 1 },
    });
    let room: number = limits.editLength;
    form.on("field", (name = "", value, { valueTruncated }) => {
      room -= name.length + value.length + FIELD_COST;
      if (!fields) form?.destroy(new Error(`its part “${name}” is no file. Options belong in the query`));
      else if (room >= 0 && !valueTruncated) fields.append(name, value);
      else
        form?.destroy(
          new Problem(`The form's text is past the limit of ${figure(limits.editLength)} bytes. Send a file.`, 413),
        );
    });
    // Whoever reads a part hears of its failure. One that still waits its turn must not bring the process down.
    form.on("file", (_field, bytes) => bytes.on("error", () => {}));
    const files = on(form, "file", { close: ["close"] }) as AsyncIterable<
      [string, Readable, { filename?: string; mimeType: string }]
    >;
    pipeline(body.bytes, form, () => {});
    for await (const [field, bytes, { filename, mimeType }] of files) {
      if (fields && !filename) bytes.resume();
      else yield { field, bytes, name: filename ?? field, mediaType: mimeType };
    }
  } catch (error) {
    if (error instanceof Problem && error.status === 413) throw error;
    throw new Problem(`The form cannot be read: ${messageOf(error)}.`);
  } finally {
    form?.destroy();
  }
}

/** Files as multipart/form-data. */
export function formOf(parts: [field: string, source: Source][]): { type: string; body: AsyncIterable<Uint8Array> } {
  const boundary = randomUUID();
  // FormData cannot stream.
  async function* body(): AsyncGenerator<Uint8Array> {
    for (const [field, { name, bytes }] of parts) {
      const filename = encodeURIComponent(name).replace(
        /['()*]/g,
        (character) => `%${character.charCodeAt(0).toString(16)}`,
      );
      // Not every reader knows the extended form.
      const named = filename === name ? `filename="${name}"` : `filename*=utf-8''${filename}`;
      yield Buffer.from(
        `--${boundary}\r\nContent-Disposition: form-data; name="${field}"; ${named}\r\nContent-Type: application/octet-stream\r\n\r\n`,
      );
      yield* bytes;
      yield Buffer.from("\r\n");
    }
    yield Buffer.from(`--${boundary}--\r\n`);
  }
  return { type: `multipart/form-data; boundary=${boundary}`, body: body() };
}
