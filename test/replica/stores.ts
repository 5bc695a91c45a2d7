import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { rmSync, writeFileSync } from "node:fs";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { Store } from "oxigraph";
import { Endpoint } from "../../src/replica/stores/endpoint.js";
import { scratchFolder } from "../support/database.js";
import { freePorts } from "../support/tools.js";

export const hasVirtuoso = !spawnSync("virtuoso-t", ["-?"]).error;

export interface RunningStore {
  url: string;
  credentials: { user?: string; password?: string };
  update(sparql: string): Promise<unknown>;
  /** Through the store's own Turtle parser, as a maintainer would load a dump. */
  load(turtle: string, graph: string): Promise<unknown>;
  stop(): Promise<unknown>;
}

/** Sees each request first. It may answer by itself, or call `proceed`. */
export type Intercept = (request: IncomingMessage, response: ServerResponse, proceed: () => void) => void;

/** Oxigraph behind the SPARQL protocol, at /query and /update as in its own server. */
export async function startOxigraph({ union = false } = {}) {
  const store = new Store();
  const answer = (path: string, body: string, response: ServerResponse) => {
    try {
      if (path === "/update") return void (store.update(body), response.writeHead(204).end());
      const results = store.query(new URLSearchParams(body).get("query")!, {
        results_format: "application/sparql-results+json",
        use_default_graph_as_union: union,
      });
      response.writeHead(200, { "content-type": "application/sparql-results+json" }).end(results);
    } catch (error) {
      response.writeHead(400).end(String(error));
    }
  };
  const server = createServer((request, response) => {
    const received = (body: string) => running.intercept(request, response, () => answer(request.url!, body, response));
    text(request).then(received, () => {});
  });
  // A long query holds up the event loop, and an idle connection must not expire meanwhile.
  server.keepAliveTimeout = 0;
  await once(server.listen(0, "127.0.0.1"), "listening");
  const running = {
    store,
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/update`,
    credentials: {},
    intercept: ((_request, _response, proceed) => proceed()) as Intercept,
    update: async (sparql: string) => store.update(sparql),
    async load(turtle: string, graph: string) {
      store.load(turtle, { format: "text/turtle", to_graph_name: { termType: "NamedNode", value: graph } as never });
    },
    stop: async () => server.close().closeAllConnections(),
  };
  return running satisfies RunningStore;
}

/** A new Virtuoso database in a scratch folder, by default with the row limit of the stock configuration. */
export async function startVirtuoso(rowLimit = 10_000): Promise<RunningStore> {
  const [folder, [sqlPort, httpPort]] = [scratchFolder(), await freePorts(2)];
  const settings = `[Database]
DatabaseFile = store.db
TransactionFile = store.trx
ErrorLogFile = store.log
[Parameters]
ServerPort = 127.0.0.1:${sqlPort}
DisableUnixSocket = 1
NumberOfBuffers = 20000
[HTTPServer]
ServerPort = 127.0.0.1:${httpPort}
ServerThreads = 10
MaxKeepAlives = 10
[SPARQL]
ResultSetMaxRows = ${rowLimit}
`;
  writeFileSync(join(folder, "virtuoso.ini"), settings);
  const child = spawn("virtuoso-t", ["-f", "-c", "virtuoso.ini"], { cwd: folder, stdio: ["ignore", "ignore", "pipe"] });
  const closed = once(child, "close");
  await new Promise((resolve, reject) => {
    let log = "";
    child.stderr.on("data", (chunk) => (log += chunk).includes("Server online") && resolve(log));
    closed.then(() => reject(new Error(`Virtuoso did not start: ${log}`)), reject);
  });
  // The account that every new database has.
  const credentials = { user: "dba", password: "dba" };
  const origin = `http://127.0.0.1:${httpPort}`;
  const post = (path: string, type: string, body: string) =>
    new Endpoint(origin + path, credentials).post({ headers: { "content-type": type }, body }, (reply) => reply.text());
  return {
    url: `${origin}/sparql-auth`,
    credentials,
    update: (sparql) => post("/sparql-auth", "application/sparql-update", sparql),
    load: (turtle, graph) => post(`/sparql-graph-crud-auth?graph=${encodeURIComponent(graph)}`, "text/turtle", turtle),
    async stop() {
      child.kill("SIGKILL");
      await closed;
      rmSync(folder, { recursive: true, force: true });
    },
  };
}

export const STORES = [
  { name: "Oxigraph", start: startOxigraph as () => Promise<RunningStore>, present: true },
  { name: "Virtuoso (needs virtuoso-t)", start: startVirtuoso, present: hasVirtuoso },
];
