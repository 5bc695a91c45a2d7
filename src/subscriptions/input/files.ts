/* Tells what a cataloger's file is by its content, since names and media types of uploads say little. */
import { limits } from "../../base/limits.js";
import { Problem } from "../../base/problem.js";
import { identify, type Upload } from "../../log/intake/formats.js";
import { Allowance, unpacked } from "../../net/answer.js";
import { peek, type Source } from "../../rdf/read/source.js";
import { type Syntax, syntaxOf } from "../../rdf/read/syntaxes.js";
import { isZip, openZip } from "../../rdf/read/zip.js";

export type InputFile =
  | { kind: "marc" | "marcxml" | "text"; source: Source }
  | { kind: "rdf"; source: Source; syntax: Syntax }
  | { kind: "workbook"; name: string; parts: Source[] };

const BINARY_MARC = /^[\s\x1a]*\d{5}[a-z]{2}[ -~]{3}22\d{5}/;
/** A whole triple, or a declaration. A list of IRIs in angle brackets is neither. */
const TURTLE = /^\s*(?:@prefix|@base|prefix) +\S* *<|^(?:<[^<>\s]+>|_:\S+)\s+<[^<>\s]+>\s+\S[^\r\n]*\.\s*$/im;
const XML = /^\s*<(?:\?xml|!--|!DOCTYPE|[\w.-]+(?::[\w.-]+)?\s+[\w:]+=|(?:\w+:)?(?:collection|record)>)/i;
const UNREAD: [RegExp, string][] = [
  [/^\ufffd+\x11\u0871\x1a/, "an Excel file of the old kind, or one with a password. Save it as XLSX or CSV"],
  [/^%PDF/, "a PDF. Give the list as text, CSV or XLSX"],
  [/^=LDR {2}/, "MARC in MarcEdit's text form. Compile it to a .mrc file"],
  [/^\s*<(?:!DOCTYPE html|html)/i, "a web page. Save the list as text, CSV or XLSX"],
];

/** The file itself, or those in a zip. Each must be read before the next is asked for. */
export async function* filesIn(upload: Upload, format?: string): AsyncGenerator<InputFile> {
  const { start, source } = await opened(upload, new Allowance(limits.catalogBytes));
  if (!isZip(start)) return yield await recognise(start, { ...upload, ...source }, format);
  const zip = await openZip(source, limits.catalogBytes);
  try {
    yield* inArchive(upload.name, zip.files, format);
  } finally {
    zip.close();
  }
}

/** What comes before "row 7" or "record 7", for a file in a zip. */
export function prefixOf(upload: Upload, file: InputFile): string {
  const { name } = file.kind === "workbook" ? file : file.source;
  return name === upload.name ? "" : `${name.slice(`${upload.name}: `.length)}, `;
}

async function* inArchive(name: string, files: Source[], format?: string): AsyncGenerator<InputFile> {
  const has = (path: string): boolean => files.some((file) => file.name === path);
  if (has("xl/workbook.xml")) return yield { kind: "workbook", name, parts: files };
  if (has("mimetype") || has("[Content_Types].xml"))
    throw new Problem(`${name} is an office document of a kind that is not read. Save it as XLSX or CSV.`, 415);
  const allowance = new Allowance(limits.catalogBytes);
  for (const file of files) {
    if (/(^|\/)(readme|licen[cs]e)[^/]*$/i.test(file.name)) continue;
    const { start, source } = await opened({ ...file, name: `${name}: ${file.name}` }, allowance);
    if (!isZip(start)) {
      yield await recognise(start, source, format);
      continue;
    }
    const inner = await openZip(source, limits.workbookBytes);
    try {
      if (!inner.files.some((part) => part.name === "xl/workbook.xml"))
        throw new Problem(`${source.name} is a zip inside a zip. Unpack it first.`, 415);
      yield { kind: "workbook", name: source.name, parts: inner.files };
    } finally {
      inner.close();
    }
  }
}

async function recognise(start: Buffer, upload: Upload, format?: string): Promise<InputFile> {
  const text = start.toString().replace(/^\ufeff/, "");
  const unread = UNREAD.find(([pattern]) => pattern.test(text));
  if (unread) throw new Problem(`${upload.name} is ${unread[1]}.`, 415);
  const named = syntaxOf(upload.name) ?? syntaxOf(upload.mediaType ?? "");
  const seen = BINARY_MARC.test(text) ? "marc" : XML.test(text) ? "rdfxml" : undefined;
  const byName = /\.(?:mrc|marc)(?:\.gz)?$/i.test(upload.name) ? "marc" : named;
  const likely = format ?? seen ?? byName ?? (TURTLE.test(text) ? "trig" : undefined);
  if (!likely || /^(?:text|txt|csv|tsv)$/i.test(likely)) return { kind: "text", source: upload };
  const { format: kind, source } = await identify(upload, likely);
  return kind === "marc" || kind === "marcxml" ? { kind, source } : { kind: "rdf", source, syntax: kind };
}

/** The first bytes, and the whole with them, gunzipped. */
async function opened(packed: Source, allowance: Allowance): Promise<{ start: Buffer; source: Source }> {
  const { start, bytes } = await peek(unpacked(packed, allowance), 4096);
  return { start: start.subarray(0, 4096), source: { name: packed.name, bytes } };
}
