import { createWriteStream, existsSync, renameSync, statfsSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import { createGzip } from "node:zlib";
import postgres from "postgres";
import { MAIN } from "../support/command.js";
import { dumpText } from "./generate.js";
import { printRow, runNode } from "./measure.js";
import { inEmptyDatabase, type Setting } from "./publishing.js";

const gigabytes = (bytes: number) => `${(bytes / 1e9).toFixed(2)} GB`;

function freeBytes() {
  const { bavail, bsize } = statfsSync(tmpdir());
  return bavail * bsize;
}

/** A file that is there from an earlier run is used again. */
async function gzipped(path: string, entities: number, changed: number) {
  if (existsSync(path)) return path;
  await pipeline(dumpText({ entities, changed }), createGzip({ level: 1 }), createWriteStream(`${path}.part`));
  renameSync(`${path}.part`, path);
  return path;
}

/** A first and a next release from gzipped files, once, with their time, memory and disk. It needs PostgreSQL. */
export async function national({ entities, folder }: Setting) {
  const paths = {
    First: await gzipped(join(folder, `old-${entities}.nt.gz`), entities, 0),
    Next: await gzipped(join(folder, `new-${entities}.nt.gz`), entities, 0.03),
  };
  await inEmptyDatabase(async (env) => {
    const sql = postgres(env.DATABASE_URL, { idle_timeout: 1 });
    for (const [which, path] of Object.entries(paths)) {
      const free = [freeBytes()];
      const watching = setInterval(() => free.push(freeBytes()), 1000);
      // Tens of thousands of entities go at this size, which the guard would refuse.
      const command = [MAIN, "publish", "bench", path, "--allow-shrink", "--json"];
      const run = await runNode(command, env).finally(() => clearInterval(watching));
      const [{ size }] = await sql`select pg_database_size(current_database())::float as size`;
      const facts = [
        `${run.cpuSeconds.toFixed(0)} s of processor time`,
        `${run.megabytes.toFixed(0)} MB`,
        `input ${gigabytes(statSync(path).size)}`,
        `up to ${gigabytes(free[0] - Math.min(...free))} more in use on the temporary disk`,
        `database ${gigabytes(size)}`,
        JSON.stringify(JSON.parse(run.stdout).counts.activities),
      ];
      printRow(`${which} release, ${entities} entities`, `${run.seconds.toFixed(0)} s`, facts.join("; "));
    }
  });
}
