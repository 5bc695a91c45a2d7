import { MINUTE } from "../base/duration.js";
import { Problem } from "../base/problem.js";
import { counted } from "../base/wording.js";
import type { Service, ServiceParts } from "../http/service.js";
import { createOutbound } from "../net/client.js";
import { retrying, Transient, waitAskedFor } from "../net/retry.js";
import type { LoadRoutes } from "./routes.js";
import { type DatabaseOptions, reachDatabase } from "./database.js";
import { showProgress, tell } from "./output/terminal.js";

export interface ConnectionOptions extends DatabaseOptions {
  server?: string;
  allowPrivate?: boolean;
  json?: boolean;
}

export interface ApiRequest {
  query?: Record<string, string | string[] | boolean | undefined>;
  type?: string;
  accept?: string;
  body?: string | AsyncIterable<Uint8Array>;
}

type Send = (path: string, init: RequestInit) => Response | Promise<Response>;

/** The HTTP API, in this process or over the network. */
export class Api {
  constructor(
    private readonly send: Send,
    private readonly token: string | undefined,
  ) {}

  /** Any answer but a success is thrown, with the service's own message. */
  request(method: string, path: string, request: ApiRequest = {}): Promise<Response> {
    const attempt = (): Promise<Response> => this.attempt(method, path, request);
    return method === "GET" ? patiently(attempt) : attempt();
  }

  private async attempt(
    method: string,
    path: string,
    { query = {}, type, accept, body }: ApiRequest,
  ): Promise<Response> {
    const search = new URLSearchParams();
    for (const [name, values] of Object.entries(query))
      for (const value of [values ?? []].flat()) search.append(name, String(value));
    const headers = {
      ...(this.token && { authorization: `Bearer ${this.token}` }),
      ...(accept && { accept }),
      ...(type && { "content-type": type }),
    };
    // With redirects allowed, fetch would keep a copy of the whole upload to send again.
    const init: RequestInit = {
      method,
      headers,
      body,
      duplex: "half",
      ...(body ? { redirect: "error", window: null } : {}),
    };
    const response = await this.send(search.size > 0 ? `${path}?${search}` : path, init);
    if (response.ok) return response;
    const isProblem = response.headers.get("content-type")?.includes("problem+json");
    const detail = isProblem
      ? ((await response.json()) as { detail: string }).detail
      : `The server answered ${response.status} ${response.statusText}. Is it a Tracings service?`;
    if (response.headers.has("retry-after")) throw new Transient(detail, waitAskedFor(response.headers));
    throw new Problem(response.status === 401 ? `${detail} The command takes it from TRACINGS_TOKEN.` : detail);
  }

  async json<T>(method: string, path: string, request?: ApiRequest): Promise<T> {
    return (await (await this.request(method, path, request)).json()) as T;
  }
}

/** Asks again when a busy service says that it has room soon. Only for what changes nothing. */
export function patiently<T>(ask: () => Promise<T>): Promise<T> {
  return retrying({ patience: MINUTE, onNotice: tell }, ask);
}

export function datasetPath(name: string, rest = ""): string {
  return `/datasets/${encodeURIComponent(name)}${rest}`;
}

function remoteApi(url: string, token: string | undefined, env = process.env): Api {
  // No time limit: the answer to a large dump comes when it is published.
  const outbound = createOutbound({ allowPrivate: true, timeout: 0, env });
  return new Api((path, init) => outbound.fetch(url.replace(/\/+$/, "") + path, init), token);
}

const STEPS = { comparing: "Comparing", writing: "Writing" };

/** Without `loadRoutes`, it has every route and page. */
export async function inProcessApi(service: ServiceParts, loadRoutes?: LoadRoutes): Promise<Api> {
  const baseUrl = "http://127.0.0.1:8080";
  const whole: Service = {
    ...service,
    baseUrl,
    stopping: new AbortController().signal,
    onProgress: (step, done) => showProgress(`${STEPS[step]} ${counted(done, "entity", "entities")}`),
  };
  const app = loadRoutes
    ? (await import("../http/api.js")).createApi(whole, await loadRoutes())
    : (await import("../http/app.js")).createApp(whole);
  return new Api((path, init) => app.fetch(new Request(baseUrl + path, init)), service.ownerSecret);
}

/** Runs `work` against whatever the options name. Only a command that `creates` may start a new database. */
export async function withApi(
  routes: LoadRoutes,
  options: ConnectionOptions,
  work: (api: Api) => Promise<void>,
  { creates = false } = {},
): Promise<void> {
  if (options.server) return work(remoteApi(options.server, process.env.TRACINGS_TOKEN));
  const reached = await reachDatabase(options, !creates);
  // That server is on this machine, and no proxy may see its secret.
  if ("secret" in reached) return work(remoteApi(reached.url, reached.secret, {}));
  try {
    const { localService } = await import("./local-service.js");
    await work(await inProcessApi(localService(reached, options.allowPrivate), routes));
  } finally {
    await reached.close();
  }
}
