import { once, setMaxListeners } from "node:events";
import { createServer, type Server } from "node:http";
import type { AddressInfo } from "node:net";
import { getRequestListener } from "@hono/node-server";
import { messageOf, Problem } from "../base/problem.js";
import { followErasures } from "../store/erasures.js";
import { createApp } from "./app.js";
import { rememberingFinished } from "./finished.js";
import { runJobs } from "./jobs.js";
import { Traffic } from "./monitoring/traffic.js";
import type { Service, ServiceParts } from "./service.js";
import { dropStalled } from "./stalls.js";

export interface Listening {
  /** Where it can be reached from this machine. */
  localUrl: string;
  baseUrl: string;
  close(): Promise<void>;
}

/** Less than the 30 seconds that supervisors commonly wait before they kill. */
const DRAIN_MS = 25_000;
const SWEEP_MS = 50;

/** Serves the API, and runs the jobs. */
export async function listen(
  options: ServiceParts & { baseUrl?: string },
  host: string,
  port: number,
): Promise<Listening> {
  // A national file takes longer to upload than any fixed limit on a request would allow.
  const server = createServer({ requestTimeout: 0, headersTimeout: 60_000 });
  try {
    await once(server.listen(port, host), "listening");
  } catch (error) {
    throw new Problem(
      `Cannot listen on ${host} port ${port} (${messageOf(error)}). Choose another with --port or --host.`,
    );
  }
  const reachable = { "0.0.0.0": "127.0.0.1", "::": "::1" }[host] ?? host;
  const localUrl = `http://${reachable.includes(":") ? `[${reachable}]` : reachable}:${(server.address() as AddressInfo).port}`;
  const stop = new AbortController();
  setMaxListeners(0, stop.signal);
  const traffic = new Traffic();
  const metrics = [traffic.registry, ...(options.metrics ?? [])];
  const service: Service = { ...options, baseUrl: options.baseUrl ?? localUrl, stopping: stop.signal, metrics };
  const answer = getRequestListener(createApp(service, traffic.observer(service)).fetch);
  let remembering = rememberingFinished(answer);
  // A new memory rather than an emptied one, which a request that is under way could fill again.
  service.forget = () => void (remembering = rememberingFinished(answer));
  const forgetting = followErasures(service.store, stop.signal, service.forget);
  dropStalled(server);
  server.on("request", (request, response) => remembering(request, response));
  server.on("request", traffic.countIfAnswered);

  const jobs = service.readOnly ? undefined : runJobs(service);

  return {
    localUrl,
    baseUrl: service.baseUrl,
    async close() {
      stop.abort();
      await drain(server);
      await Promise.all([jobs, forgetting]);
    },
  };
}

/** Takes no new connection, and closes each open one once it has had its answer. */
async function drain(server: Server): Promise<void> {
  // A busy client would otherwise keep its connection alive until the deadline cut one of its requests.
  server.prependListener("request", (_, response) => response.setHeader("connection", "close"));
  const sweep = setInterval(() => server.closeIdleConnections(), SWEEP_MS);
  const deadline = setTimeout(() => server.closeAllConnections(), DRAIN_MS);
  await once(server.close(), "close");
  clearInterval(sweep);
  clearTimeout(deadline);
}
