import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import postgres from "postgres";
import { NAMESPACE } from "./generate.js";
import { rateOf } from "./load.js";
import { peakMegabytes, printComparison } from "./measure.js";
import type { Setting } from "./publishing.js";
import { indexed, site } from "./serving.js";

const WARMING_ROUNDS = 5;
const RDF_DELTA = 603;
const SKOS = "http://www.w3.org/2004/02/skos/core#";

const DESCRIPTION = `@prefix skos: <${SKOS}> .
<> a skos:Concept; skos:prefLabel "Heading UNIQUE"@en, "Ansetzung UNIQUE"@de; skos:notation "UNIQUE";
  skos:altLabel "Variant UNIQUE"@en, "Variante UNIQUE"@fr; skos:scopeNote "Works about UNIQUE in general"@en;
  skos:broader <s1>; skos:related <rUNIQUE>; skos:inScheme <${NAMESPACE}>;
  skos:exactMatch <https://other.example.net/id/UNIQUE>; skos:changeNote "Revised" .`;

const PATCH = `TX .\nA <${NAMESPACE}nUNIQUE> <${SKOS}prefLabel> "Heading UNIQUE"@en .\nTC .\n`;

/** Edits a second from 16 clients, with the search index following. It needs PostgreSQL and `wrk`. */
export async function edits({ entities, runs, folder }: Setting) {
  const source = await site(folder, entities);
  const sql = postgres(source.env.DATABASE_URL);
  await sql`create table bare_writes (text text)`;
  const child = spawn(process.execPath, [join(import.meta.dirname, "bare-hono.mjs")], { env: source.env });
  const bare = `${(await once(child.stdout, "data"))[0]}/write`;

  async function compare(work: string, pathOf: (entity: number) => string, method: string, type: string, body: string) {
    const write = { authorization: source.headers.authorization, method, type, body };
    const [values, limits]: number[][] = [[], []];
    for (let round = -WARMING_ROUNDS; round < runs; round++) {
      // Scattered over the dataset, and others in each round.
      const numbers = Array.from(
        { length: 5000 },
        (_, at) => (((round + WARMING_ROUNDS) * 5000 + at) * 7919) % entities,
      );
      const urls = numbers.map((number) => `${source.url}/${pathOf(number)}`);
      const own = await rateOf(folder, urls, write);
      await indexed(source.url);
      const limit = await rateOf(folder, [bare], { ...write, method: "PUT" });
      if (round < 0) continue;
      values.push(own);
      limits.push(limit);
    }
    const row = { work, unit: "/s", values, megabytes: peakMegabytes(source.pid) };
    printComparison({ ...row, limit: "bare Hono, one locked write", limits, atLeast: 0.6 });
    printComparison({ ...row, limit: "RDF Delta", limits: values.map(() => RDF_DELTA), atLeast: 2 });
  }

  try {
    const entity = (number: number) => `entity?iri=${NAMESPACE}s${number}`;
    await compare("Edits that replace 12 triples", entity, "PUT", "text/turtle", DESCRIPTION);
    await compare("Patches that add a triple", () => "changes", "POST", "application/rdf-patch", PATCH);
  } finally {
    child.kill();
    await sql.end();
    await source.stop();
  }
}
