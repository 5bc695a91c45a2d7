/* A cataloger's text and files, as a form asks for them and sends them. */
import { limits } from "../../base/limits.js";
import { Problem } from "../../base/problem.js";
import { Spool } from "../../base/spool.js";
import { figure } from "../../base/wording.js";
import { outboundFor } from "../../http/access.js";
import { bodyOf } from "../../http/body.js";
import { inTurn } from "../../http/costly.js";
import type { Call } from "../../http/route.js";
import { partsOf } from "../../http/upload.js";
import type { View } from "../../log/datasets.js";
import type { Upload } from "../../log/intake/formats.js";
import { contextLoader } from "../../net/contexts.js";
import { sourceOf } from "../../rdf/read/source.js";
import { Input as Entries, type InputOptions, readEntries } from "../../subscriptions/input/index.js";
import { matcherFor } from "../../subscriptions/lists/upkeep.js";
import { Input, TextArea } from "../components/forms.js";
import { orRefusal } from "../page.js";
import type { Html } from "../reader.js";
import { type Refused, typed } from "./frame.js";

export interface Sent {
  fields: URLSearchParams;
  files: Upload[];
  options: InputOptions;
}

const OPTIONS = {
  column: ["Column of headings", "In a spreadsheet: its title or letter. Usually it is found by itself."],
  records: ["Record numbers", "The column, or a MARC field such as 907$a. Usually the 001."],
  vocabulary: ["Vocabulary code", "If your MARC fields call this authority file by another code, such as lcsh."],
} as const;

export function OptionFields({ fields, only }: { fields: URLSearchParams; only?: (keyof typeof OPTIONS)[] }): Html {
  return (
    <>
      {(only ?? (Object.keys(OPTIONS) as (keyof typeof OPTIONS)[])).map((name) => (
        <Input label={OPTIONS[name][0]} hint={OPTIONS[name][1]} name={name} value={fields.get(name) ?? ""} />
      ))}
    </>
  );
}

export function hasOptions(fields: URLSearchParams, ...more: string[]): boolean {
  return [...Object.keys(OPTIONS), ...more].some((name) => fields.get(name));
}

export function HeadingFields({ fields }: { fields: URLSearchParams }): Html {
  return (
    <>
      <TextArea
        label="Paste headings or identifiers"
        hint="One a line, such as Cookery--France, n 79058331, or the web address from a $0."
        name="text"
        dir="auto"
        spellcheck={false}
        value={fields.get("text") ?? ""}
      />
      <Input
        label="Or choose files"
        hint="An export of bibliographic records (MARC or MARCXML), a spreadsheet (XLSX or CSV) or text. It may be zipped."
        type="file"
        name="file"
        multiple
      />
    </>
  );
}

/**
 * Reads a form to its end before `work` starts, since the fields that say how to read a file may come after it, and
 * a refusal has to keep them all. The files of one who is not admitted are not stored.
 */
export async function takeForm(
  call: Call,
  admit: Promise<void>,
  work: (sent: Sent) => Promise<Response>,
  refuse: (refused: Refused) => Promise<Response>,
): Promise<Response> {
  const [fields, files, spool] = [new URLSearchParams(), [] as Upload[], new Spool<Uint8Array>()];
  const refusal = await orRefusal(admit);
  let size = 0;
  async function* replay(start: number, end: number): AsyncGenerator<Uint8Array> {
    for await (const batch of spool.batches(start, end)) yield* batch;
  }
  async function take(): Promise<Response> {
    for await (const { name, bytes } of partsOf(bodyOf(call), call.header("content-type") ?? "", fields)) {
      const start = spool.length;
      for await (const chunk of bytes) {
        if ((size += chunk.length) > limits.catalogBytes)
          throw new Problem(`${name} is past the limit of ${figure(limits.catalogBytes)} bytes.`, 413);
        if (!refusal) spool.add([chunk]);
      }
      files.push({ name, bytes: replay(start, spool.length) });
    }
    if (refusal) throw refusal;
    const options = {
      column: typed(fields, "column"),
      records: typed(fields, "records"),
      vocabularies: typed(fields, "vocabulary")?.split(/[\s,]+/),
      loadContext: contextLoader(undefined, outboundFor(call)),
    };
    return inTurn(call, "uploads", () => work({ fields, files, options }));
  }
  const outcome = await orRefusal(take()).finally(() => spool.close());
  if (!(outcome instanceof Problem)) return outcome;
  // No page can fill a file input in.
  const advice = files.length > 0 ? " If your file is no longer chosen below, choose it again." : "";
  const problem = new Problem(inFormWords(outcome.message) + advice, outcome.status, {}, outcome.headers);
  return refuse({ problem, fields });
}

/** A message names an option of the command, where the form has a field. */
export function inFormWords(message: string): string {
  return message
    .replace(/(?<=^| )--(column|records)(?=[:.])/g, (_, name: "column" | "records") => `“${OPTIONS[name][0]}”`)
    .replace(" If it is, say which with --format.", "");
}

export async function entriesIn(call: Call, { fields, files, options }: Sent, views: View[]): Promise<Entries> {
  const [input, text] = [new Entries(), fields.get("text") ?? ""];
  const reading = { ...options, matcher: matcherFor(call.service, views) };
  // Where there are files, the columns that were named are theirs.
  const pasted = files.length > 0 ? { ...reading, column: undefined, records: undefined } : reading;
  if (text.trim()) await readEntries(sourceOf("The pasted text", text), pasted, input);
  for (const file of files) await readEntries(file, reading, input);
  if (text.trim() || files.length > 0) input.requireEntries();
  return input;
}
