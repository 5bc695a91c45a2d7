/* The file of a backup, as docs/backups.md describes it. */
import { createHash } from "node:crypto";
import { pipeline, Readable } from "node:stream";
import { createGunzip, createGzip } from "node:zlib";
import { z } from "zod";
import { countLines, LINE_FEED, wholeLines } from "../base/lines.js";
import { messageOf, Problem } from "../base/problem.js";
import { peek, type Source } from "../rdf/read/source.js";
import { formatVersion } from "../store/schema-version.js";

export const FORMAT = "tracings-backup";

const headerSchema = z.object({
  format: z.literal(FORMAT),
  /** The format version of the store, which says what tables there are. */
  version: z.int().positive(),
  release: z.string(),
  created: z.iso.datetime(),
});
const sectionSchema = z.object({ table: z.string(), columns: z.array(z.string()) });
const lineSchema = z.union([sectionSchema, z.object({ sha256: z.string() })]);

export type Header = z.infer<typeof headerSchema>;
export type Section = z.infer<typeof sectionSchema>;

export interface BackupFile {
  name: string;
  header: Header;
  /** Whole rows of one table at a time. None of them can be trusted until this has ended without an error. */
  pieces: AsyncGenerator<{ section: Section; rows: Buffer }>;
}

const END_OF_ROWS = Buffer.from("\\.\n");
const CHUNK_BYTES = 1 << 20;

export function encode(header: Header, tables: AsyncIterable<[Section, AsyncIterable<Buffer>]>): Readable {
  const line = (value: object): Buffer => Buffer.from(`${JSON.stringify(value)}\n`);
  async function* content(): AsyncGenerator<Buffer> {
    yield line(header);
    for await (const [section, rows] of tables) {
      yield line(section);
      yield* rows;
      yield END_OF_ROWS;
    }
  }
  async function* sealed(): AsyncGenerator<Buffer> {
    const hash = createHash("sha256");
    for await (const bytes of content()) {
      hash.update(bytes);
      yield bytes;
    }
    yield line({ sha256: hash.digest("hex") });
  }
  // A failure anywhere in a pipeline surfaces where its end is read.
  return pipeline(Readable.from(sealed(), { highWaterMark: 1 }), createGzip({ level: 1 }), () => {});
}

/** Reads as far as the header. */
export async function decode(source: Source): Promise<BackupFile> {
  const { name } = source;
  const { start, bytes } = await peek(unzipped(source), 1000);
  const first = jsonIn(start.subarray(0, start.indexOf(LINE_FEED)));
  const { data: known } = headerSchema.pick({ format: true, version: true }).safeParse(first);
  if (!known) throw new Problem(`${name} is not a backup of Tracings.`);
  if (known.version > formatVersion()) {
    throw new Problem(
      `${name} has format version ${known.version}, and this release reads up to ${formatVersion()}. Use a later release.`,
    );
  }
  const { data: header } = headerSchema.safeParse(first);
  if (!header) throw damaged(name, "its header is incomplete");
  return { name, header, pieces: piecesOf(name, bytes as AsyncIterable<Buffer>) };
}

/** Reads the rest of a file, and counts its rows by table. */
export async function readThrough({ pieces }: BackupFile): Promise<Record<string, number>> {
  const counts = new Map<string, number>();
  for await (const { section, rows } of pieces)
    counts.set(section.table, (counts.get(section.table) ?? 0) + countLines(rows));
  return Object.fromEntries(counts);
}

async function* piecesOf(name: string, bytes: AsyncIterable<Buffer>): BackupFile["pieces"] {
  const hash = createHash("sha256");
  let place: "header" | "between" | Section | "end" = "header";
  for await (let rest of wholeLines(bytes)) {
    const take = (length: number): Buffer => {
      const taken = rest.subarray(0, length);
      rest = rest.subarray(length);
      hash.update(taken);
      return taken;
    };
    if (rest.at(-1) !== LINE_FEED) throw damaged(name, "it ends in the middle of a line");
    while (rest.length > 0) {
      const lineLength = rest.indexOf(LINE_FEED) + 1;
      if (place === "end") throw damaged(name, "it goes on after its checksum");
      if (place === "header" || (place !== "between" && END_OF_ROWS.equals(rest.subarray(0, lineLength)))) {
        take(lineLength);
        place = "between";
      } else if (place === "between") {
        const { data: line } = lineSchema.safeParse(jsonIn(rest.subarray(0, lineLength)));
        if (!line) throw damaged(name, "a table has no heading");
        if ("sha256" in line && line.sha256 !== hash.copy().digest("hex")) throw damaged(name, "its checksum is wrong");
        take(lineLength);
        place = "table" in line ? line : "end";
      } else {
        // COPY doubles every backslash in a value, so no row can look like the end.
        yield { section: place, rows: take(rest.indexOf("\n\\.\n") + 1 || rest.length) };
      }
    }
  }
  if (place !== "end") throw damaged(name, "it ends before its checksum");
}

/** A browser or a storage tool may have unzipped it already. */
async function* unzipped(source: Source): AsyncGenerator<Uint8Array> {
  const { start, bytes } = await peek(source.bytes, 2);
  if (start[0] !== 0x1f || start[1] !== 0x8b) return yield* bytes;
  try {
    yield* pipeline(bytes, createGunzip({ chunkSize: CHUNK_BYTES }), () => {});
  } catch (error) {
    throw String((error as { code?: string }).code).startsWith("Z_") ? damaged(source.name, messageOf(error)) : error;
  }
}

function jsonIn(line: Buffer): unknown {
  try {
    return JSON.parse(line.toString());
  } catch {
    return undefined;
  }
}

function damaged(name: string, sign: string): Problem {
  return new Problem(`${name} is cut off or damaged: ${sign}.`);
}
