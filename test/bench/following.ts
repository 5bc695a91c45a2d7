import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { MAIN } from "../support/command.js";
import { createDatabase } from "../support/database.js";
import { printComparison, runNode } from "./measure.js";
import type { Setting } from "./publishing.js";

const LATENCY = 50;
const PAGE = 100;

/** A feed whose records take 50 ms each. It notes when the first was asked for and the last was answered. */
async function slowSource(records: number) {
  const source = { url: "", requests: 0, first: 0, last: 0, close: () => server.close().closeAllConnections() };
  const server = createServer((request, response) => {
    const [, kind, number] = request.url!.split("/");
    if (kind === "robots.txt") return void response.writeHead(404).end();
    source.requests++;
    if (request.headers["if-none-match"]) return void response.writeHead(304).end();
    const send = (type: string, body: string) =>
      response.writeHead(200, { "content-type": type, etag: '"1"' }).end(body);
    if (kind === "feed") {
      const end = records - (Number(number) - 1) * PAGE;
      const orderedItems = Array.from({ length: Math.min(PAGE, end) }, (_, index) => ({
        type: "Update",
        published: new Date(Date.UTC(2024, 0, 1, 0, end - index)).toISOString(),
        object: { id: `${source.url}/records/${end - index}` },
      }));
      const next = end > PAGE ? `${source.url}/feed/${Number(number) + 1}` : undefined;
      return void send("application/json", JSON.stringify({ type: "OrderedCollectionPage", next, orderedItems }));
    }
    source.first ||= performance.now();
    setTimeout(() => {
      send("application/rdf+xml", record(Number(number)));
      source.last = performance.now();
    }, LATENCY);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  source.url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return source;
}

/** With blank nodes, and stubs of the headings that it links to. */
function record(number: number) {
  const label = (text: string) => `<authoritativeLabel xml:lang="en">${text}</authoritativeLabel>`;
  const parts = [1, 2, 3].map(
    (each) =>
      `<hasVariant><Variant><variantLabel>Variant ${each} of ${number}</variantLabel></Variant></hasVariant>` +
      `<hasBroaderAuthority><Topic rdf:about="${number + each}">${label(`Heading ${number + each}`)}</Topic></hasBroaderAuthority>`,
  );
  return `<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns="http://www.loc.gov/mads/rdf/v1#">
    <Topic rdf:about="${number}">${label(`Heading ${number}`)}${parts.join("")}</Topic></rdf:RDF>`;
}

/** Record fetching against what the concurrency permits, which is that many records every 50 ms. */
export async function following({ entities, runs }: Setting) {
  for (const concurrency of [4, 16]) {
    const records = Math.min(entities, 80 * concurrency);
    const [values, peaks]: number[][] = [[], []];
    for (let run = 0; run < runs; run++) {
      const [source, database] = [await slowSource(records), await createDatabase()];
      try {
        const options = ["--allow-private", "--rate", "1000", "--concurrency", String(concurrency)];
        const harvest = (...more: string[]) => runNode([MAIN, "harvest", "bench", ...more], database.env);
        peaks.push((await harvest(`${source.url}/feed/1`, ...options)).megabytes);
        values.push((1000 * records) / (source.last - source.first));
        source.requests = 0;
        await harvest();
        if (source.requests !== 1) throw new Error(`An unchanged feed took ${source.requests} requests.`);
      } finally {
        source.close();
        await database.drop();
      }
    }
    printComparison({
      work: `Fetch ${records} records at ${LATENCY} ms`,
      unit: "/s",
      values,
      limit: `what ${concurrency} at once permit`,
      limits: values.map(() => (1000 * concurrency) / LATENCY),
      atLeast: 0.9,
      megabytes: Math.max(...peaks),
    });
  }
}
