/* Inputs of any size, made as they are sent. */
import { Readable } from "node:stream";
import { crc32, createDeflateRaw, gzipSync } from "node:zlib";

export type Piece = string | Uint8Array;
export type Input = Piece | Iterable<Piece> | AsyncIterable<Piece>;

export const EX = "https://example.org/";
export const SKOS = "http://www.w3.org/2004/02/skos/core#";
export const TRIPLE = `<${EX}s> <${EX}p> "o" .\n`;

const CHUNK = 65_536;

export async function* joined(...inputs: Input[]): AsyncGenerator<Piece> {
  for (const input of inputs)
    if (typeof input === "string" || input instanceof Uint8Array) yield input;
    else yield* input;
}

/** `text` so many times. */
export function* repeated(text: string, times: number) {
  const perChunk = Math.ceil(CHUNK / text.length);
  const chunk = Buffer.from(text.repeat(perChunk));
  for (; times >= perChunk; times -= perChunk) yield chunk;
  if (times >= 1) yield text.repeat(times);
}

export function* numbered(count: number, item: (index: number) => string) {
  let chunk = "";
  for (let index = 0; index < count; index++) {
    if ((chunk += item(index)).length < CHUNK) continue;
    yield chunk;
    chunk = "";
  }
  if (chunk) yield chunk;
}

export function listOf<T>(count: number, item: (index: number) => T) {
  return Array.from({ length: count }, (_, index) => item(index));
}

/** Exactly `size` characters, of which all but `start` and `end` are `filler`. */
export function padded(start: string, size: number, end = "", filler = " ") {
  const room = size - start.length - end.length;
  return joined(start, repeated(filler, room / filler.length), " ".repeat(room % filler.length), end);
}

const COMMENT = `#${"-".repeat(998)}\n`;

/** N-Triples that say little in many bytes. */
export function longDump(size: number) {
  return padded(TRIPLE, size, "", COMMENT);
}

/** The same, gzipped. A gzip file may have many members, so nothing large is compressed here. */
export function* gzippedDump(size: number, start = TRIPLE) {
  const member = gzipSync(COMMENT.repeat(100));
  yield gzipSync(start);
  for (let left = size - start.length; left >= 100_000; left -= 100_000) yield member;
}

export const FORM = { "content-type": "multipart/form-data; boundary=part" };

export async function* form(parts: Iterable<[field: string, filename: string | undefined, content: Input]>) {
  for (const [field, filename, content] of parts) {
    const named = filename ? `; filename="${filename}"` : "";
    yield* joined(`--part\r\nContent-Disposition: form-data; name="${field}"${named}\r\n\r\n`, content, "\r\n");
  }
  yield "--part--\r\n";
}

type Field = [bytes: 2 | 4 | 8, value: number];

function fields(...all: Field[]) {
  return Buffer.concat(all.map(([bytes, value]) => Buffer.from(BigUint64Array.of(BigInt(value)).buffer, 0, bytes)));
}

/** With the 64-bit end record, which more than 65,535 files need. Text that is given whole is stored as it is. */
export async function* zip(files: Iterable<[path: string, content: Input]>) {
  const directory: Buffer[] = [];
  let offset = 0;
  for (const [path, content] of files) {
    const [name, start, isWhole] = [Buffer.from(path), offset, typeof content === "string"];
    const kind = fields([2, 20], [2, 8], [2, isWhole ? 0 : 8], [4, 0]);
    const header = Buffer.concat([fields([4, 0x04034b50]), kind, fields([8, 0], [4, 0], [4, name.length]), name]);
    let [checksum, size, packed] = [0, 0, 0];
    const counted = async function* () {
      for await (const piece of joined(content)) {
        [checksum, size] = [crc32(piece, checksum), size + Buffer.byteLength(piece)];
        yield piece;
      }
    };
    yield header;
    for await (const piece of isWhole ? counted() : Readable.from(counted()).pipe(createDeflateRaw({ level: 1 }))) {
      packed += Buffer.byteLength(piece);
      yield piece;
    }
    offset += header.length + packed;
    const sizes = fields([4, checksum], [4, packed], [4, size], [4, name.length], [2, 0], [8, 0], [4, start]);
    directory.push(Buffer.concat([fields([4, 0x02014b50], [2, 20]), kind, sizes, name]));
  }
  const [listing, count] = [Buffer.concat(directory), directory.length];
  yield listing;
  yield fields([4, 0x06064b50], [8, 44], [4, 45], [8, 0], [8, count], [8, count], [8, listing.length], [8, offset]);
  yield fields([4, 0x07064b50], [4, 0], [8, offset + listing.length], [4, 1]);
  yield fields([4, 0x06054b50], [4, 0], [4, 0xffffffff], [4, 0xffffffff], [4, 0xffffffff], [2, 0]);
}

export function row(...cells: string[]) {
  return `<row>${cells.map((cell) => `<c t="inlineStr"><is><t>${cell}</t></is></c>`).join("")}</row>`;
}

/** An XLSX file of one sheet. */
export function workbook(rows: Input, { strings = "" as Input, index = "" as Input } = {}) {
  return zip([
    ["xl/workbook.xml", joined('<workbook><sheets><sheet name="List" r:id="a"/></sheets>', index, "</workbook>")],
    ["xl/_rels/workbook.xml.rels", '<Relationships><Relationship Id="a" Target="sheet.xml"/></Relationships>'],
    ["xl/sharedStrings.xml", joined("<sst>", strings, "</sst>")],
    ["xl/sheet.xml", joined("<worksheet><sheetData>", rows, "</sheetData></worksheet>")],
  ]);
}

export const RDF_XML = `<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns:e="${EX}" xmlns:skos="${SKOS}">`;

export function sitemap(content: Input, root = "urlset") {
  const extension = "http://sw.deri.org/2007/07/sitemapextension/scschema.xsd";
  const start = `<${root} xmlns="http://www.sitemaps.org/schemas/sitemap/0.9" xmlns:sc="${extension}">`;
  return joined(start, content, `</${root}>`);
}
