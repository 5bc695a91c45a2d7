import { createWriteStream, statSync } from "node:fs";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import { MAIN, serve } from "../support/command.js";
import { createDatabase } from "../support/database.js";
import { bibliographic } from "../support/lists.js";
import { authority, toBinary } from "../support/marc.js";
import { NAMESPACE, randomFrom, words } from "./generate.js";
import { peakMegabytes, printRatio, printWithin, repeated, runNode, runsInTurns } from "./measure.js";
import type { Setting } from "./publishing.js";
import { indexed, request } from "./serving.js";

const SKOS = "http://www.w3.org/2004/02/skos/core#";
const script = (name: string) => join(import.meta.dirname, name);

async function write(path: string, count: number, piece: (index: number) => string | Buffer) {
  function* chunks() {
    for (let start = 0; start < count; start += 1000)
      yield Buffer.concat(
        Array.from({ length: Math.min(1000, count - start) }, (_, at) => Buffer.from(piece(start + at))),
      );
  }
  await pipeline(chunks(), createWriteStream(path));
  return path;
}

/** Lists of `--entities` identifiers against as many changes, a third of which rename. */
export async function lists({ entities, runs, folder }: Setting) {
  const database = await createDatabase();
  const tracings = (...args: string[]) => runNode([MAIN, ...args], database.env);
  const label = (index: number, end = "") =>
    `<${NAMESPACE}s${index}> <${SKOS}prefLabel> "${words(randomFrom(index), 3)}${end}"@en .\n`;
  const change = (index: number) =>
    index % 3 === 0 ? label(index, " (new)") : `${label(index)}<${NAMESPACE}s${index}> <${SKOS}note> "New" .\n`;
  await tracings("publish", "bench", await write(join(folder, "all.nt"), entities * 2, (index) => label(index)));
  const headers = { authorization: `Bearer ${(await tracings("token", "create", "bench")).stdout.trim()}` };

  const all = await write(join(folder, "all.txt"), entities, (index) => `${NAMESPACE}s${index}\n`);
  const [loads] = await repeated(runs, async () => [await runNode([script("load-list.mjs"), all], database.env)]);
  const [times, peak] = [loads.map((run) => run.seconds * 1000), Math.max(...loads.map((run) => run.megabytes))];
  // A minute for a million.
  printWithin(`Loading a list of ${entities}`, times, entities * 0.06, peak);

  const server = await serve(database.env);
  const listOf = async (count: number, numberOf: (index: number) => number) => {
    const body = Array.from({ length: count }, (_, index) => `${NAMESPACE}s${numberOf(index)}`).join("\n");
    return JSON.parse(await request(`${server.url}/watchlists`, { method: "POST", body, headers })).read as string;
  };
  try {
    const addresses = {
      [`${entities} watched, a tenth changed`]: await listOf(entities, (index) => index + entities * 0.9),
      [`${entities} watched, all changed`]: await listOf(entities, (index) => index),
      "100 watched": await listOf(100, (index) => index * 10),
    };
    await tracings("publish", "bench", await write(join(folder, "changed.nt"), entities, change), "--partial");
    await indexed(`${server.url}/datasets/bench`);
    for (const [name, address] of Object.entries(addresses)) {
      const page = (path: string) => request(address + path, { headers: { accept: "text/html" } });
      // The first page that is shown works the report out.
      await page("");
      const [reports, overviews, pages] = await runsInTurns(runs, 1, [
        () => request(`${address}/report.csv`),
        () => page(""),
        (run) => page(`/report?page=${run + 1}`),
      ]);
      const megabytes = peakMegabytes(server.pid);
      printWithin(`Report, ${name}`, reports, 1000, megabytes);
      printWithin("  the list's page, again", overviews, 100, megabytes);
      printWithin("  another page of it", pages, 100, megabytes);
    }
  } finally {
    await server.stop();
    await database.drop();
  }
}

/** A fifth as many records as `--entities`, each with six headings that are drawn as unevenly as a catalog's. */
export async function rewriting({ entities, runs, folder }: Setting) {
  const database = await createDatabase();
  const tracings = (...args: string[]) => runNode([MAIN, ...args], database.env);
  const heading = (index: number) => `${words(randomFrom(index), 2)} ${index}`;
  const subject = (index: number, end = "") =>
    toBinary(authority([`001sh${85_000_000 + index}`, "003DLC", `150  $a${heading(index)}${end}`]));
  await tracings("publish", "lcsh", await write(join(folder, "auth.mrc"), entities, (index) => subject(index)));
  await tracings(
    "publish",
    "lcsh",
    await write(join(folder, "renamed.mrc"), entities / 100, (index) => subject(index * 100 + 50, " (new)")),
    "--partial",
  );

  const random = randomFrom(1);
  const drawn = () => Math.floor(entities ** random()) - 1;
  const path = await write(join(folder, "bib.mrc"), entities / 5, (number) => {
    const linked = [drawn(), drawn()].map(
      (index) => `650 0$a${heading(index)}.$0http://id.loc.gov/authorities/subjects/sh${85_000_000 + index}`,
    );
    const subdivided = [drawn(), drawn()].map(
      (index) => `650 0$a${heading(index)}$z${heading(drawn() % 200)}$vCongresses.`,
    );
    const names = ["100", "700"].map((tag) => `${tag}1 $a${words(random, 2)},$eauthor.`);
    const others = Array.from(
      { length: 22 },
      (_, index) => `${500 + index}  $a${words(random, 4)}$b${words(random, 2)}`,
    );
    return toBinary(bibliographic(`b${number}`, [names[0], ...others, ...linked, ...subdivided, names[1]]));
  });
  const rewrite = () => tracings("rewrite", "lcsh", path, "--out", join(folder, "out.mrc"));
  try {
    // The first run also makes the index of names.
    await rewrite();
    const [ours, limits] = await repeated(runs, async () => [
      await rewrite(),
      await runNode([script("marc-copy.mjs"), path, join(folder, "copy.mrc")]),
    ]);
    printRatio(
      `Rewriting ${entities / 5} records, ${(statSync(path).size / 1e6).toFixed(0)} MB`,
      ours,
      limits,
      "marcjs reading and writing",
      2,
    );
  } finally {
    await database.drop();
  }
}
