import type { Readable } from "node:stream";
import { messageOf, Problem } from "../base/problem.js";

/** The one guarded way out. A request that gets no response fails with a `Problem`; any status is a response. */
export interface Outbound {
  fetch(url: string, init?: RequestInit): Promise<Response>;
  /** One exchange as it happens: no redirect is followed, and no content coding undone. */
  exchange(url: string, request: BareRequest): Promise<BareResponse>;
  /** If this one reaches private addresses: one that does not. */
  publicOnly?: Outbound;
}

export interface BareRequest {
  method: "GET" | "HEAD" | "POST";
  headers: Record<string, string>;
  body?: string;
  signal?: AbortSignal;
  /** The operator has let this request reach a private address. */
  allowPrivate?: boolean;
}

export interface BareResponse {
  status: number;
  headers: Headers;
  /** It must be read to its end, or destroyed. */
  body: Readable;
}

export interface OutboundOptions {
  allowPrivate?: boolean;
  /** Private IP addresses that may be reached even so. */
  allowAddresses?: string[];
  /** The IP addresses of a host name. The default asks the system. */
  resolve?: (hostname: string) => Promise<string[]>;
  /** Milliseconds to wait for a connection, for the headers, and for each part of the body. */
  timeout?: number;
  /** Where HTTP_PROXY, HTTPS_PROXY and NO_PROXY are read. The default is the process's environment. */
  env?: NodeJS.ProcessEnv;
}

export function createOutbound(options: OutboundOptions = {}): Outbound {
  // Each has connections of its own, so none that was allowed for one caller serves another.
  const clients = new Map<boolean, Promise<Outbound>>();

  async function send<T>(url: string, allowed: boolean, use: (client: Outbound) => Promise<T>): Promise<T> {
    checkedAddress(url);
    const allowPrivate = allowed || !!options.allowPrivate;
    if (!clients.has(allowPrivate)) {
      const client = import("./guard.js").then(({ guarded }) => guarded({ ...options, allowPrivate }));
      clients.set(allowPrivate, client);
    }
    const client = await clients.get(allowPrivate)!;
    try {
      return await use(client);
    } catch (error) {
      // Fetch says only "fetch failed", and keeps the reason in `cause`.
      const cause = (error as Error | undefined)?.cause ?? error;
      const reason = messageOf(cause instanceof AggregateError ? cause.errors[0] : cause);
      throw new Problem(`Cannot fetch ${url}: ${reason}`, cause instanceof Problem ? cause.status : 502);
    }
  }

  return {
    async fetch(url, init = {}) {
      const headers = new Headers(init.headers);
      if (!headers.has("user-agent")) headers.set("user-agent", "Tracings");
      return send(url, false, (client) => client.fetch(url, { ...init, headers: [...headers] }));
    },
    exchange: (url, { allowPrivate = false, ...request }) =>
      send(url, allowPrivate, (client) => client.exchange(url, request)),
    publicOnly: options.allowPrivate ? createOutbound({ ...options, allowPrivate: false }) : undefined,
  };
}

/** The host that a user has named may be private. Those that its documents and redirects name may not. */
export function trusting(outbound: Outbound, named: string): Outbound {
  const hostname = URL.parse(named)?.hostname;
  return {
    ...outbound,
    exchange: (url, request) =>
      outbound.exchange(url, { ...request, allowPrivate: new URL(url).hostname === hostname }),
  };
}

export function checkedAddress(url: string): URL {
  const target = URL.parse(url);
  if (target?.protocol !== "http:" && target?.protocol !== "https:") {
    throw new Problem(`${url} is not an http or https address.`);
  }
  if (target.username || target.password) {
    throw new Problem(`The address at ${target.host} must not hold a user name or password.`);
  }
  return target;
}
