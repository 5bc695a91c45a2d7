import { once } from "node:events";
import { PassThrough } from "node:stream";
import { Problem } from "../../base/problem.js";
import { counted } from "../../base/wording.js";
import { type BackupFile, decode, type Header, readThrough } from "../../keeping/backup-file.js";
import type { Restored } from "../../keeping/restore.js";
import { type ConnectionOptions, withApi } from "../api.js";
import { routesFor } from "../routes.js";
import { reachDatabase } from "../database.js";
import { inputFile } from "../files.js";
import { megabytes, print, printJson, showProgress, tell, writeOut } from "../output/terminal.js";

interface Contents extends Header {
  rows: Record<string, number>;
}

/** The file is checked as it is written, and takes its name only once it has proved whole. */
export async function backup(path: string, options: ConnectionOptions): Promise<void> {
  const isPiped = path === "-";
  if (isPiped && options.json) throw new Problem("--json needs standard output. Name a file for the backup.");
  // It holds every secret, so the file is for its owner alone, from the moment that it is made.
  process.umask(0o077);
  await withApi(routesFor.keeping, options, async (api) => {
    const { body } = await api.request("GET", "/backup");
    const copy = new PassThrough({ highWaterMark: 1 << 20 });
    const checking = decode({ name: "The backup", bytes: copy }).then(contentsOf);
    // A failure surfaces where it is awaited.
    checking.catch(() => {});
    let bytes = 0;
    async function* checked(): AsyncGenerator<Uint8Array> {
      for await (const chunk of body! as AsyncIterable<Uint8Array>) {
        if (!copy.write(chunk)) await once(copy, "drain").catch(() => checking);
        showProgress(`Writing the backup: ${megabytes((bytes += chunk.length))}`);
        yield chunk;
      }
      copy.end();
      await checking;
    }
    await writeOut(checked(), isPiped ? undefined : path);
    const contents = await checking;
    if (options.json) return printJson({ file: path, bytes, ...contents });
    (isPiped ? tell : print)(`Backed up ${wordsFor(contents)}${isPiped ? "" : ` to ${path}`}: ${megabytes(bytes)}.`);
  });
}

export async function restore(
  path: string,
  options: ConnectionOptions & { overwrite?: boolean; dryRun?: boolean },
): Promise<void> {
  const file = await decode(await inputFile(path));
  if (options.dryRun) {
    const contents = await contentsOf(file);
    if (options.json) return printJson(contents);
    return print(`${file.name} is whole. It holds ${wordsFor(contents)}, as of ${contents.created}.`);
  }
  const { inUse, restore, RESTORER } = await import("../../keeping/restore.js");
  const store = await reachDatabase({ ...options, applicationName: RESTORER });
  if ("secret" in store) throw inUse(`The server at ${store.url}`);
  try {
    const restored = await restore({ store, clock: () => new Date() }, file, !!options.overwrite);
    if (options.json) printJson(restored);
    else print(adviceOn(restored));
  } finally {
    await store.close();
  }
}

async function contentsOf(file: BackupFile): Promise<Contents> {
  return { ...file.header, rows: await readThrough(file) };
}

function wordsFor({ rows: { datasets = 0, activities = 0, lists = 0 } }: Contents): string {
  return `${counted(datasets, "dataset")}, ${counted(activities, "activity", "activities")} and ${counted(lists, "watch list")}`;
}

function adviceOn({ created, datasets, lost, purge }: Restored): string {
  const indented = (title: string, lines: string[]): string[] =>
    lines.length > 0 ? [title, ...lines.map((line) => `  ${line}`)] : [];
  return [
    `Restored the backup of ${created}.`,
    ...datasets.map(({ name, head, digest }) => `  ${name} is at sequence ${head}, with digest ${digest}.`),
    ...indented(
      "These have lost activities. Replicas and listeners that had them will be told so:",
      lost.map(({ name, head }) => `${name}, which was at sequence ${head}`),
    ),
    ...indented(
      "If anything was published after the backup, purge these from every proxy and CDN before you start the server:",
      purge.map((path) => `${path}*`),
    ),
  ].join("\n");
}
