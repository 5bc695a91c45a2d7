import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import postgres from "postgres";
import { NAMESPACE } from "./generate.js";
import { peakMegabytes, printComparison } from "./measure.js";
import type { Setting } from "./publishing.js";
import { indexed, site } from "./serving.js";

const SECONDS = 2;
const RDF_DELTA = 603;
const SKOS = "http://www.w3.org/2004/02/skos/core#";

/** Each request is for the next entity, and says something new of it. */
const SCRIPT = `function init(args) method, token, type, body, count, entities = unpack(args) path = wrk.path end
function request()
  count = count + 1
  local fill = function(text) return (text:gsub("NUMBER", count % entities):gsub("NEWS", count)) end
  return wrk.format(method, fill(path), { Authorization = token, ["Content-Type"] = type }, fill(body))
end`;

const DESCRIPTION = `@prefix skos: <${SKOS}> .
<> a skos:Concept; skos:prefLabel "Heading NEWS"@en, "Ansetzung NUMBER"@de; skos:notation "sNUMBER";
  skos:altLabel "Variant NUMBER"@en, "Variante NUMBER"@fr; skos:scopeNote "Works about subject NUMBER in general"@en;
  skos:broader <s1NUMBER>; skos:related <s2NUMBER>; skos:inScheme <${NAMESPACE}>;
  skos:exactMatch <https://other.example.net/id/NUMBER>; skos:changeNote "Revised NEWS" .`;

const PATCH = `TX .\nA <${NAMESPACE}sNUMBER> <${SKOS}altLabel> "Variant NEWS"@en .\nTC .\n`;

/** Edits a second, against bare Hono with one locked transaction each. It needs PostgreSQL and `wrk`. */
export async function edits({ entities, runs, folder }: Setting) {
  const source = await site(folder, entities);
  const sql = postgres(source.env.DATABASE_URL);
  const script = join(folder, "edits.lua");
  writeFileSync(script, SCRIPT);
  await sql`create table bare_writes (text text)`;
  const child = spawn(process.execPath, [join(import.meta.dirname, "bare-hono.mjs")], { env: source.env });
  const bare = `${(await once(child.stdout, "data"))[0]}/write`;
  let sent = 0;

  async function rate(url: string, clients: number, method: string, type: string, body: string) {
    const request = [method, source.headers.authorization, type, body, `${sent}`, `${entities}`];
    const options = ["-t1", `-c${clients}`, `-d${SECONDS}`, "-s", script];
    const { stdout } = await promisify(execFile)("wrk", [...options, url, "--", ...request]);
    if (stdout.includes("Non-2xx")) throw new Error(`${url} failed:\n${stdout}`);
    if (url !== bare) sent += Number(/(\d+) requests in/.exec(stdout)![1]) + clients + 1;
    return Number(/Requests\/sec: +([\d.]+)/.exec(stdout)![1]);
  }

  async function compare(work: string, clients: number, path: string, ...request: [string, string, string]) {
    const rounds: number[][] = [];
    // The first round warms both up.
    while (rounds.length <= runs) {
      const own = await rate(`${source.url}/${path}`, clients, ...request);
      await indexed(source.url);
      rounds.push([own, await rate(bare, clients, "PUT", request[1], request[2])]);
    }
    const [values, limits] = [0, 1].map((side) => rounds.slice(1).map((round) => round[side]));
    const row = { work, unit: "/s", values, megabytes: peakMegabytes(source.pid) };
    printComparison({ ...row, limit: "bare Hono, one locked write", limits, atLeast: clients > 1 ? 0.6 : undefined });
    if (clients > 1) printComparison({ ...row, limit: "RDF Delta", limits: values.map(() => RDF_DELTA), atLeast: 2 });
  }

  try {
    const entity = `entity?iri=${NAMESPACE}sNUMBER`;
    await compare("Single edits of 12 triples, 16 clients", 16, entity, "PUT", "text/turtle", DESCRIPTION);
    await compare("Patches of one row, 16 clients", 16, "changes", "POST", "application/rdf-patch", PATCH);
    await compare("Single edits, one client", 1, entity, "PUT", "text/turtle", DESCRIPTION);
  } finally {
    child.kill();
    await sql.end();
    await source.stop();
  }
}
