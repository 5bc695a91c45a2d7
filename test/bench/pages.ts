import { appendFileSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { MAIN, serve } from "../support/command.js";
import { createDatabase } from "../support/database.js";
import { NAMESPACE, writeDump } from "./generate.js";
import { peakMegabytes, printWithin, runNode, runsInTurns } from "./measure.js";
import { dump, type Setting } from "./publishing.js";
import { indexed, request } from "./serving.js";

const SKOS = "http://www.w3.org/2004/02/skos/core#";
const [ROUNDS, TRIPLES, VERSIONS] = [3, 5000, 1000];
const WATCHED = 10_000;
const iri = (name: string) => `iri=${encodeURIComponent(NAMESPACE + name)}`;

/** Every kind of page, and searches of every kind, on a dataset with one huge entity and one with many versions. */
export async function pages({ entities, runs, folder }: Setting) {
  const [path, database] = [join(folder, "pages.nt"), await createDatabase()];
  await writeDump(path, { entities });
  const links = Array.from(
    { length: TRIPLES },
    (_, n) => `<${NAMESPACE}huge> <${SKOS}narrower> <${NAMESPACE}s${n}> .\n`,
  );
  appendFileSync(path, links.join(""));
  await runNode([MAIN, "publish", "bench", path, "--date", "2020-01-01"], database.env);
  const token = (await runNode([MAIN, "token", "create", "bench"], database.env)).stdout.trim();
  const server = await serve(database.env);
  const url = `${server.url}/datasets/bench`;
  try {
    const headers = { authorization: `Bearer ${token}`, "content-type": "text/turtle" };
    const rename = (name: string, label: string) =>
      request(`${url}/entity?${iri(name)}`, { method: "PUT", headers, body: `<> <${SKOS}prefLabel> "${label}"@en .` });
    for (let version = 0; version < VERSIONS; version++) await rename("restless", `Version ${version}`);
    await indexed(url);
    const entries = Array.from({ length: WATCHED }, (_, n) => (n % 10 ? `${NAMESPACE}s${n % entities}` : `Local ${n}`));
    const made = await request(`${server.url}/watchlists`, {
      method: "POST",
      headers: { authorization: headers.authorization },
      body: entries.join("\n"),
    });
    const list = `/../..${new URL(JSON.parse(made).manage).pathname}`;
    await Promise.all(Array.from({ length: 300 }, (_, n) => rename(`s${n + 10}`, `Renamed ${n}`)));
    const desk = "/../../publishing/bench";
    const cookie = await signIn(server.url, token);
    const preview = await previewed(url + desk, cookie, await dump(folder, "part", { entities: 2000, seed: 2 }));
    await indexed(url);

    const paths = {
      Home: "/..",
      Dataset: "",
      History: "/history",
      "History, deep and filtered": "/history?type=Create&class=skos:Concept&before=500",
      Recent: "/recent",
      Releases: "/releases",
      "Release, the first": "/releases/1",
      Baselines: "/baselines",
      Activity: "/activities/500",
      Entity: `/entity?${iri("s7")}`,
      "Entity of 5,000 triples": `/entity?${iri("huge")}&page=2`,
      "Entity of 1,000 versions, in the past": `/entity?${iri("restless")}&at=${entities + VERSIONS - 1}`,
      "Its versions": `/entity/history?${iri("restless")}`,
      "Two of them": `/entity/comparison?${iri("restless")}&since=${entities + VERSIONS - 9}&until=${entities + VERSIONS - 1}`,
      "Search, one letter": "/search?q=b",
      "Search, one word": "/search?q=merosa",
      "Search, last page": "/search?q=merosa&page=20",
      "Search, two words in any order": "/search?q=badifo+merosa",
      "Search, a word and a common start": "/search?q=merosa+qui",
      "Search, identifier": "/search?q=s777",
      "Search, no match": "/search?q=nothing",
      "API reference": "/../../openapi.json",
      "Making a watch list": "/../../watchlists",
      [`A list of ${WATCHED}`]: list,
      "Its report": `${list}/report`,
      "Its entries": `${list}/entries?show=watched`,
      "Its entries that were not found": `${list}/entries?show=missing`,
      "Its wanted headings": `${list}/wanted`,
      "Its notifications": `${list}/subscriptions`,
      "Correcting records": `${list}/records`,
      "A publisher's datasets": "/../../publishing",
      Upload: desk,
      "Preview of 2,000 changes": `/../..${preview}`,
      Retire: `${desk}/retire`,
      Crawl: `${desk}/crawl`,
      Settings: `${desk}/settings`,
      Subscribers: `${desk}/subscribers`,
    };
    for (const [name, end] of Object.entries(paths)) {
      const get = () => request(url + end, { headers: { accept: "text/html", cookie } });
      const kilobytes = Buffer.byteLength(await get()) / 1000;
      const [times] = await runsInTurns(runs, ROUNDS, [get]);
      const size = `${kilobytes.toFixed(0)} kB${kilobytes > 200 ? " (over 200)" : ""}`;
      printWithin(`${name}, ${size}`, times, 100, peakMegabytes(server.pid));
    }
  } finally {
    await server.stop().then(database.drop);
  }
}

function postForm(url: string, body: URLSearchParams | FormData, cookie = "") {
  return fetch(url, { method: "POST", body, headers: { cookie, origin: new URL(url).origin }, redirect: "manual" });
}

async function signIn(root: string, token: string) {
  const { headers } = await postForm(`${root}/publishing`, new URLSearchParams({ token }));
  return headers.get("set-cookie")!.split(";")[0];
}

/** Uploads a partial release, and gives the path of its preview once that is made. */
async function previewed(desk: string, cookie: string, path: string) {
  const form = new FormData();
  form.set("partial", "true");
  form.set("file", new Blob([readFileSync(path)]), "part.nt");
  const preview = new URL((await postForm(desk, form, cookie)).headers.get("location")!, desk);
  const isMade = async () =>
    (await request(preview.href, { headers: { accept: "text/html", cookie } })).includes('name="seen"');
  while (!(await isMade())) await setTimeout(500);
  return preview.pathname;
}
