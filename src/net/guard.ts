import { lookup } from "node:dns/promises";
import { isIP, type LookupFunction } from "node:net";
import ipaddr from "ipaddr.js";
import { buildConnector, EnvHttpProxyAgent, fetch, Pool, request } from "undici";
import { Problem } from "../base/problem.js";
import type { Outbound, OutboundOptions } from "./client.js";
import { checkedTunnel, type Connector, proxiesIn } from "./proxy.js";

const GLOBAL_IPV6 = ipaddr.parseCIDR("2000::/3");
/** Pacing, time limits and size limits are tested over HTTP/1.1 alone. */
const HTTP_1 = { allowH2: false };

export function isPublicAddress(address: string): boolean {
  const parsed = ipaddr.process(address);
  return parsed.range() === "unicast" && (parsed.kind() === "ipv4" || parsed.match(GLOBAL_IPV6));
}

/**
 * Addresses are checked as each connection is made, so neither a redirect nor a changed DNS answer gets past.
 * Fetch itself follows at most 20 redirects, only to http and https, and drops credentials between origins.
 */
export function guarded(options: OutboundOptions): Outbound {
  const { allowPrivate, allowAddresses = [], resolve = systemResolve, timeout = 30_000, env = process.env } = options;

  async function allowedAddresses(host: string): Promise<string[]> {
    const addresses = isIP(host) ? [host] : await resolve(host);
    if (addresses.length === 0) throw new Error(`${host} has no address.`);
    if (allowPrivate || addresses.every((address) => isPublicAddress(address) || allowAddresses.includes(address))) {
      return addresses;
    }
    throw new Problem(`${host} is a private, loopback or reserved address, which is refused.`, 403);
  }

  const guardedLookup: LookupFunction = (host, _options, callback) => {
    allowedAddresses(host).then(
      (addresses) =>
        callback(
          null,
          addresses.map((address) => ({ address, family: isIP(address) })),
        ),
      (error: Error) => callback(error, []),
    );
  };
  const connector = buildConnector({ lookup: guardedLookup, autoSelectFamily: true, timeout, ...HTTP_1 });

  const direct: Connector = (target, callback) => {
    if (!isIP(target.hostname)) return connector(target, callback);
    // An IP address is never looked up, so it is checked here.
    allowedAddresses(target.hostname)
      .then(() => connector(target, callback))
      .catch((error: Error) => callback(error, null));
  };

  const pooling = { headersTimeout: timeout, bodyTimeout: timeout, ...HTTP_1 };
  const dispatcher = new EnvHttpProxyAgent({
    ...proxiesIn(env),
    connect: direct,
    proxyTunnel: !allowPrivate,
    proxyTls: { timeout, ...HTTP_1 },
    requestTls: HTTP_1,
    clientFactory: (proxy, own) => new Pool(proxy, { ...own, ...pooling }),
    factory(origin, own) {
      const { connect } = own as { connect: Connector };
      return new Pool(origin, {
        ...pooling,
        connect: allowPrivate || connect === direct ? connect : checkedTunnel(connect, allowedAddresses),
      });
    },
  });
  return {
    fetch: (url, init) => fetch(url, { ...(init as object), dispatcher }) as Promise<unknown> as Promise<Response>,
    async exchange(url, init) {
      const { statusCode: status, headers, body } = await request(url, { ...init, dispatcher });
      // Whoever reads the body hears of its failure.
      body.on("error", () => {});
      const pairs = Object.entries(headers).map(([name, values]): [string, string] => [
        name,
        [values].flat().join(", "),
      ]);
      return { status, headers: new Headers(pairs), body };
    },
  };
}

async function systemResolve(hostname: string): Promise<string[]> {
  return (await lookup(hostname, { all: true })).map(({ address }) => address);
}
