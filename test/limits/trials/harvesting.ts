import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { pipeline } from "node:stream";
import { text } from "node:stream/consumers";
import { setTimeout } from "node:timers/promises";
import { Store } from "oxigraph";
import {
  EX,
  gzippedDump,
  type Input,
  joined,
  listOf,
  longDump,
  numbered,
  padded,
  repeated,
  sitemap,
  TRIPLE,
} from "../inputs.js";
import { Refused, type Rig } from "../rig.js";
import { requireAll, type Trial } from "../trial.js";
import { sample } from "./serving.js";

async function crawl(rig: Rig, source: string, more = {}) {
  const path = `/datasets/${rig.newName()}`;
  rig.afterwards.push(() => rig.send("DELETE", `${path}/harvest`));
  const point = await rig.json("POST", `${path}/crawls`, { source, rate: 1000, every: "never", ...more });
  if (point.failure) throw new Refused(point.failure);
}

const dumpAt = (origin: string, label = "a") =>
  `<sc:dataset><sc:datasetLabel>${label}</sc:datasetLabel><sc:dataDumpLocation>${origin}/${label}.nt</sc:dataDumpLocation></sc:dataset>`;

/** A site whose sitemap names a dump, and holds `more`. */
async function mapped(rig: Rig, more: (origin: string) => Input) {
  const origin = await rig.site((path, origin) =>
    path === "/sitemap.xml" ? sitemap(joined(dumpAt(origin), more(origin))) : path === "/a.nt" ? TRIPLE : undefined,
  );
  return crawl(rig, `${origin}/sitemap.xml`, { dataset: "a" });
}

/** An index and its members, `size` in all, of which the first lists a record. */
async function indexed(rig: Rig, size: number) {
  const origin = await rig.site((path, origin) => {
    const member = (index: number) => `<sitemap><loc>${origin}/${index}.xml</loc></sitemap>`;
    if (path === "/index.xml") return sitemap(numbered(size - 1, member), "sitemapindex");
    if (path.endsWith(".xml")) return sitemap(path === "/0.xml" ? `<url><loc>${origin}/s.nt</loc></url>` : "");
    return path === "/s.nt" ? `<${origin}/s.nt> <${EX}p> "o" .` : undefined;
  });
  return crawl(rig, `${origin}/index.xml`);
}

/** A store that numbers the blank nodes of each answer afresh, and gives few rows at a time. */
function endpointWith(rig: Rig, turtle: string, rows: number) {
  const store = new Store();
  store.load(turtle, { format: "text/turtle" });
  return rig.site(async (path, _, request) => {
    const query = new URLSearchParams((await text(request)) || path.replace(/^[^?]*/, "")).get("query");
    if (!query) return path === "/sparql" ? (response) => response.writeHead(400).end() : undefined;
    const answer = JSON.parse(store.query(query, { results_format: "json" }) as string);
    const labels: string[] = [];
    answer.results?.bindings.splice(rows);
    return JSON.stringify(answer, (_, term) => {
      if (term?.type !== "bnode") return term;
      if (!labels.includes(term.value)) labels.push(term.value);
      return { ...term, value: `b${labels.indexOf(term.value)}` };
    });
  });
}

export const harvestTrials: Trial[] = [
  {
    limit: "fetchedDumpBytes",
    lowered: 200e6,
    quick: 1e6,
    others: { descriptionBytes: 100_000 },
    attempt: async (size, rig) =>
      crawl(rig, `${await rig.site((path) => (path === "/a.nt.gz" ? gzippedDump(size) : undefined))}/a.nt.gz`),
  },
  {
    limit: "dumpParts",
    quick: 5,
    async attempt(size, rig) {
      const part = (origin: string) => (index: number) =>
        `<sc:dataDumpLocation>${origin}/${index}.nt</sc:dataDumpLocation>`;
      const origin = await rig.site((path, origin) => {
        if (path === "/sitemap.xml")
          return sitemap(joined("<sc:dataset>", numbered(size, part(origin)), "</sc:dataset>"));
        return path.endsWith(".nt") ? TRIPLE : undefined;
      });
      await crawl(rig, `${origin}/sitemap.xml`);
    },
  },
  {
    limit: "fetchedDocumentBytes",
    quick: 200_000,
    attempt: (size, rig) => mapped(rig, () => padded("", size - 500, "", `<!--${" ".repeat(993)}-->`)),
  },
  { limit: "xmlElements", quick: 1000, over: 7, attempt: (size, rig) => mapped(rig, () => repeated("<a/>", size - 4)) },
  {
    limit: "xmlDepth",
    by: "a sitemap",
    over: 1000,
    attempt: (size, rig) => mapped(rig, () => joined(repeated("<a>", size - 1), repeated("</a>", size - 1))),
  },
  {
    limit: "offeredDatasets",
    quick: 20,
    attempt: (size, rig) => mapped(rig, (origin) => numbered(size - 1, (index) => dumpAt(origin, `other${index}`))),
  },
  { limit: "sitemaps", quick: 4, attempt: (size, rig) => indexed(rig, size) },
  {
    limit: "followedSitemaps",
    lowered: 300,
    quick: 3,
    others: { sitemaps: 1e6 },
    attempt: (size, rig) => indexed(rig, size),
  },
  {
    limit: "descriptionBytes",
    quick: 200_000,
    async attempt(size, rig) {
      const origin = await rig.site((path, origin) => {
        const description = `<${origin}/set> a <http://rdfs.org/ns/void#Dataset>; <http://rdfs.org/ns/void#dataDump> <${origin}/a.nt> .\n`;
        return path === "/void.ttl" ? joined(description, longDump(size - 500)) : path === "/a.nt" ? TRIPLE : undefined;
      });
      const plan = await rig.send(
        "PUT",
        `/datasets/${rig.newName()}/harvest?dryRun=true`,
        JSON.stringify({ source: `${origin}/void.ttl`, rate: 1000 }),
      );
      if (!plan.includes("/a.nt")) throw new Refused("It was taken for a dump.");
    },
    says: () => "taken for a dump",
  },
  {
    limit: "robotsBytes",
    quick: 50_000,
    async attempt(size, rig) {
      const robots = () => padded("User-agent: *\n", size, "\nDisallow: /\n", "# A remark\n");
      const origin = await rig.site((path) => (path === "/robots.txt" ? robots() : TRIPLE));
      const failure = await crawl(rig, `${origin}/a.nt`).catch((error) => error.message);
      if (!failure?.includes("robots.txt")) throw new Refused("Its last rule was not read.");
    },
    says: () => "not read",
  },
  {
    limit: "redirects",
    async attempt(size, rig) {
      const origin = await rig.site((path) => {
        const left = parseInt(path.slice(1));
        if (left > 0) return (response) => response.writeHead(302, { location: `/${left - 1}.nt` }).end();
        return left === 0 ? TRIPLE : undefined;
      });
      await crawl(rig, `${origin}/${size}.nt`);
    },
  },
  {
    limit: "harvestedIris",
    quick: false,
    over: 2,
    async attempt(size, rig) {
      const source = `${await rig.site((path) => (path === "/a.nt" ? TRIPLE : undefined))}/a.nt`;
      await rig.json("PUT", `/datasets/${rig.newName()}/harvest?dryRun=true`, {
        source,
        rate: 1000,
        iris: listOf(size, (index) => `x:${index}`),
      });
    },
  },
  {
    limit: "sparqlBlankDepth",
    quick: 3,
    async attempt(size, rig) {
      const chain = `<${EX}p> ${`[ <${EX}p> `.repeat(size)} 1 ${"]".repeat(size)} .`;
      const origin = await endpointWith(rig, listOf(3, (index) => `<${EX}${index}> ${chain}`).join("\n"), 2 * size + 2);
      await crawl(rig, `${origin}/sparql`);
    },
  },
  {
    limit: "iriLength",
    by: "from a SPARQL endpoint",
    async attempt(size, rig) {
      const origin = await endpointWith(rig, `<${EX}s> <${EX}p> <${EX.padEnd(size, "a")}> .`, 100);
      await crawl(rig, `${origin}/sparql`);
    },
  },
  {
    limit: "feedDocumentLength",
    quick: false,
    async attempt(size, rig) {
      const dataset = await sample(rig);
      const origin = await rig.site(async (path) => {
        if (path !== dataset) return (response) => response.writeHead(307, { location: rig.url + path }).end();
        const document = await rig.send("GET", path);
        return async (response) => {
          response.setHeader("content-type", "application/json");
          pipeline(padded(document, size), response, () => {});
        };
      });
      const { code, stderr } = await rig.command(
        "sync",
        origin + dataset,
        "--file",
        join(rig.folder, `${rig.newName()}.nt`),
      );
      if (code !== 0) throw new Refused(stderr);
    },
  },
  {
    limit: "namedDifferences",
    quick: false,
    over: 3,
    async attempt(size, rig) {
      const [path, file] = [await rig.publish("ntriples", TRIPLE), join(rig.folder, `${rig.newName()}.nt`)];
      writeFileSync(file, TRIPLE + listOf(size, (index) => `<${EX}${index}> <${EX}p> "o" .\n`).join(""));
      const { stdout, stderr } = await rig.command("verify", rig.url + path, "--file", file, "--at", "1", "--json");
      if (!stdout) throw new Error(stderr);
      requireAll(size, JSON.parse(stdout).entities.length);
    },
  },
  {
    limit: "validatedLength",
    quick: 100_000,
    attempt: (size, rig) =>
      rig.send("POST", "/validate", sitemap(padded("", size - 200, "", `<url><loc>${EX}a</loc></url>`))),
  },
  {
    limit: "validationFetches",
    quick: 3,
    async attempt(size, rig) {
      const origin = await rig.site((path, origin) =>
        path === "/index.xml"
          ? sitemap(
              numbered(size - 2, (index) => `<sitemap><loc>${origin}/${index}.xml</loc></sitemap>`),
              "sitemapindex",
            )
          : path.endsWith(".xml")
            ? sitemap("")
            : undefined,
      );
      const { unchecked } = await rig.json("POST", `/validate?url=${origin}/index.xml`);
      if (unchecked.length > 0) throw new Refused(unchecked.join());
    },
  },
  {
    limit: "validationMilliseconds",
    quick: false,
    under: 0.9,
    async attempt(size, rig) {
      const origin = await rig.site((path) =>
        path === "/robots.txt" ? undefined : setTimeout(size, sitemap(""), { ref: false }),
      );
      await rig.json("POST", `/validate?url=${origin}/sitemap.xml`);
    },
    says: (limit) => `${limit / 1000} s`,
  },
];
