import type { Readable } from "node:stream";
import { version as release } from "../base/version.js";
import type { Log } from "../log/datasets.js";
import { formatVersion } from "../store/schema-version.js";
import { quoted, tablesOf } from "../store/tables.js";
import { encode, FORMAT, type Section } from "./backup-file.js";

/** What lasts only hours, and the search index, which a server builds again. Every other table is kept. */
export const LEFT_OUT = ["uploads", "upload_parts", "preview_pages", "sign_ins", "names", "name_cursors"];

/** No table of the store: how far its database sequences have counted, so that no dropped row's id is given again. */
export const COUNTERS: Section = { table: "counters", columns: ["name", "value"] };

/** The whole store as it stands at one moment, while writers go on. */
export function backUp({ store, clock }: Log): Readable {
  const version = formatVersion();
  const tables = tablesOf(version).filter(({ name }) => !LEFT_OUT.includes(name));
  const sections = [...tables.map(({ name, columns }) => ({ table: name, columns })), COUNTERS];
  const queries = [
    ...tables.map(({ name, columns }) => `select ${quoted(columns)} from "${name}"`),
    tables
      .flatMap(({ counters }) => counters)
      .map((name) => `select '${name}', last_value from "${name}" where is_called`)
      .join(" union all "),
  ];
  async function* read(): AsyncGenerator<[Section, AsyncIterable<Buffer>]> {
    for await (const rows of store.snapshot(queries)) yield [sections.shift()!, rows];
  }
  return encode({ format: FORMAT, version, release, created: clock().toISOString() }, read());
}
