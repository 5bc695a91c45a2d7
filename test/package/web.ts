import { once } from "node:events";
import { readFileSync } from "node:fs";
import type { RequestListener } from "node:http";
import { createServer } from "node:https";
import { type AddressInfo, connect, type Server } from "node:net";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { createServer as createTlsServer } from "node:tls";
import { gzipSync } from "node:zlib";
import { startProxy } from "../net/proxy.js";
import { startOxigraph } from "../replica/stores.js";
import { PREFIXES } from "../support/service.js";
import { runIn } from "./installing.js";

export const SITEMAP = `<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">
  <url><loc>https://example.org/vocabulary.ttl</loc></url>
</urlset>`;

const label = (name: string) =>
  `<https://example.org/${name}> <http://www.w3.org/2004/02/skos/core#prefLabel> "${name}" .\n`;

const FEED = "https://example.org/changes/activity-stream";
const EMM = { "@context": ["https://www.w3.org/ns/activitystreams", "https://emm-spec.org/1.0/context.json"] };
const PAGE = { id: `${FEED}/1`, type: "OrderedCollectionPage" };
const CREATION = {
  summary: "New",
  type: "Create",
  published: "2026-01-01T00:00:00Z",
  object: { id: "https://example.org/milk", type: "http://www.w3.org/2004/02/skos/core#Concept" },
};
const json = (value: object) => ["application/ld+json", JSON.stringify({ ...EMM, ...value })] as const;

const DOCUMENTS: Record<string, readonly [type: string, body: string | Buffer]> = {
  "https://example.org/robots.txt": ["text/plain", "Sitemap: https://example.org/sitemap.xml"],
  "https://example.org/sitemap.xml": ["application/xml", SITEMAP],
  "https://example.org/vocabulary.ttl": ["text/turtle", label("milk")],
  "https://example.org/1.nt.gz": ["application/gzip", gzipSync(label("one"))],
  "https://example.org/2.nt.gz": ["application/gzip", gzipSync(label("two"))],
  [FEED]: json({ id: FEED, type: "OrderedCollection", summary: "Changes", first: PAGE, last: PAGE, totalItems: 1 }),
  [PAGE.id]: json({ ...PAGE, partOf: { id: FEED, type: "OrderedCollection" }, orderedItems: [CREATION] }),
  "https://vocab.example.org/.well-known/void": [
    "text/turtle",
    `${PREFIXES} <#physics> a <http://rdfs.org/ns/void#Dataset>; <http://rdfs.org/ns/void#dataDump> </physics.nt> .`,
  ],
  "https://vocab.example.org/physics.nt": ["application/n-triples", label("optics")],
};

/**
 * The hosts that the manual names, on loopback behind a proxy that leads nowhere else. changes.example.org is the
 * service on `servicePort`. A program reaches them with `env`, so each example also shows that it honours HTTPS_PROXY.
 */
export async function startWeb(folder: string, servicePort: () => number) {
  const [key, cert] = [join(folder, "key.pem"), join(folder, "cert.pem")];
  await runIn(folder, "openssl", [
    ...["req", "-x509", "-nodes", "-newkey", "rsa:2048", "-keyout", key, "-out", cert, "-subj", "/CN=example.org"],
    ...["-addext", "subjectAltName=DNS:example.org,DNS:*.example.org"],
  ]);
  const tls = { key: readFileSync(key), cert: readFileSync(cert) };

  const triplestore = await startOxigraph();
  await triplestore.load(label("paris"), "https://example.org/places");
  const answer: RequestListener = async (request, response) => {
    const { origin, pathname, searchParams } = new URL(request.url!, `https://${request.headers.host}`);
    const query = searchParams.get("query") ?? new URLSearchParams(await text(request)).get("query");
    const results = "application/sparql-results+json";
    const [type, body] =
      pathname === "/sparql" && query
        ? [results, triplestore.store.query(query, { results_format: results })]
        : pathname === "/callback"
          ? ["text/plain", searchParams.get("hub.challenge")]
          : (DOCUMENTS[origin + pathname] ?? []);
    response.writeHead(type ? 200 : 404, { "content-type": type ?? "text/plain" }).end(body);
  };
  const sites = createServer(tls, answer);
  const service = createTlsServer(tls, (client) => {
    const onward = connect(servicePort(), "127.0.0.1").on("error", () => client.destroy());
    client.on("error", () => {}).on("close", () => onward.destroy());
    client.pipe(onward).pipe(client);
  });
  const ports: Record<string, number> = { "changes.example.org:443": await portOf(service) };
  ports["example.org:443"] = ports["vocab.example.org:443"] = await portOf(sites);
  const proxy = await startProxy((target) => ports[target]);
  return {
    triplestore,
    env: {
      ...{ https_proxy: proxy.url, http_proxy: proxy.url, no_proxy: "127.0.0.1" },
      ...{ NODE_EXTRA_CA_CERTS: cert, CURL_CA_BUNDLE: cert },
    },
    async close() {
      for (const server of [proxy, sites, service]) server.close();
      await triplestore.stop();
    },
  };
}

export async function portOf(server: Server): Promise<number> {
  await once(server.listen(0, "127.0.0.1"), "listening");
  return (server.address() as AddressInfo).port;
}
