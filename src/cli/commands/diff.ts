import { figure } from "../../base/wording.js";
import { inputNotes } from "../../formats/input-notes.js";
import { DumpReader, type ReaderOptions } from "../../log/intake/dump-reader.js";
import { createOutbound } from "../../net/client.js";
import { contextLoader } from "../../net/contexts.js";
import { type Difference, differences } from "../../rdf/compare-dumps.js";
import { Dump } from "../../rdf/dump.js";
import { rdfPatch, streamPatch } from "../../rdf/patch.js";
import { contextTexts, inputFile } from "../files.js";
import { tell, writeOut } from "../output/terminal.js";

interface DiffOptions {
  format?: string;
  base?: string;
  context?: string[];
  allowPrivate?: boolean;
  summary?: boolean;
  json?: boolean;
  out?: string;
}

export async function diff(oldPath: string, newPath: string, options: DiffOptions): Promise<void> {
  const contexts = await contextTexts(options.context);
  const loadContext = contextLoader(contexts, createOutbound({ allowPrivate: options.allowPrivate }));
  const reading = { format: options.format, base: options.base, loadContext };
  const [old, current] = [await read(oldPath, reading), await read(newPath, reading)];
  // As in a dataset whose first release is the old dump.
  const found = differences(old.dump.entities(old.genidBase), current.dump.entities(old.genidBase));
  const text = options.summary || options.json ? summary(found, options.json) : streamPatch({}, found, rdfPatch);
  await writeOut(text, options.out);
}

async function read(path: string, options: ReaderOptions): Promise<{ dump: Dump; genidBase: string }> {
  const dump = new Dump();
  const reader = new DumpReader(
    {},
    options,
    (lines) => dump.add(lines),
    (run) => dump.addRun(run),
  );
  await reader.read(await inputFile(path));
  await reader.finish();
  for (const note of inputNotes({ ...reader.notes, ignoredKeys: [...(reader.notes.ignoredKeys ?? [])] }))
    tell(`${path}: ${note}`);
  return { dump, genidBase: reader.origins.genidBase() };
}

async function* summary(found: AsyncIterable<Difference>, json = false): AsyncGenerator<string> {
  const counts = { created: 0, changed: 0, deleted: 0, triplesAdded: 0, triplesRemoved: 0 };
  const entities: object[] = [];
  for await (const { iri, outcome, added, removed } of found) {
    counts[outcome]++;
    counts.triplesAdded += added.length;
    counts.triplesRemoved += removed.length;
    if (json) entities.push({ iri, outcome, triplesAdded: added.length, triplesRemoved: removed.length });
  }
  if (json) {
    yield `${JSON.stringify({ counts, entities }, null, 2)}\n`;
    return;
  }
  yield `Entities: ${figure(counts.created)} created, ${figure(counts.changed)} changed, ${figure(counts.deleted)} deleted\n`;
  yield `Triples: ${figure(counts.triplesAdded)} added, ${figure(counts.triplesRemoved)} removed\n`;
}
