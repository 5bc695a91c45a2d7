import { isIPv4 } from "node:net";
import type { buildConnector } from "undici";
import { messageOf, Problem } from "../base/problem.js";

export type Connector = buildConnector.connector;

export interface Proxies {
  httpProxy: string;
  httpsProxy: string;
  noProxy: string;
}

/** A proxy would take these for its own machine. */
const LOOPBACK = "localhost,127.0.0.1,[::1]";

/** What HTTP_PROXY, HTTPS_PROXY and NO_PROXY say. As in curl, the lower-case names come first. */
export function proxiesIn(env: NodeJS.ProcessEnv): Proxies {
  const setting = (name: string): string => (env[name.toLowerCase()] || env[name] || "").trim();
  const address = (name: string): string => setting(name) && proxyAddress(name, setting(name));
  const noProxy = setting("NO_PROXY");
  if (noProxy === "*") return { httpProxy: "", httpsProxy: "", noProxy };
  return { httpProxy: address("HTTP_PROXY"), httpsProxy: address("HTTPS_PROXY"), noProxy: `${LOOPBACK},${noProxy}` };
}

function proxyAddress(name: string, text: string): string {
  const url = URL.parse(text.includes("://") ? text : `http://${text}`);
  if (url?.protocol === "http:" || url?.protocol === "https:") return url.href;
  // The value is not repeated, since it may hold a password.
  throw new Problem(`${name} is not the address of an HTTP proxy, such as http://proxy.example.org:3128.`);
}

/**
 * A proxy looks a name up again, and might get another answer than `check` did. Over TLS, a host that it wrongly
 * reaches lacks the certificate, and is sent no request. Without TLS, the tunnel is made to the checked address.
 */
export function checkedTunnel(tunnel: Connector, check: (host: string) => Promise<string[]>): Connector {
  return (target, callback) => {
    const open = (addresses: string[]): void => {
      const port = target.port || "80";
      const host = `${addresses.find(isIPv4) ?? `[${addresses[0]}]`}:${port}`;
      tunnel(target.protocol === "https:" ? target : { ...target, host, port }, (error, socket) =>
        error ? callback(explained(error, target.protocol), null) : callback(null, socket),
      );
    };
    check(target.hostname).then(open, (error: unknown) =>
      callback(error instanceof Problem ? error : notLookedUp(target.hostname, error), null),
    );
  };
}

function explained(error: Error, protocol: string): Error {
  const status = /^Proxy response \((\d+)\)/.exec(error.message)?.[1];
  if (!status) return error;
  const remedy = " If it makes no tunnels for plain HTTP, use https, or leave the check to it with --allow-private.";
  return new Error(`the proxy answered ${status}.${status === "403" && protocol === "http:" ? remedy : ""}`);
}

function notLookedUp(host: string, error: unknown): Error {
  return new Error(
    `${host} cannot be looked up here (${messageOf(error)}), so it may be a private address. ` +
      "If only the proxy can look names up, leave the check to it with --allow-private.",
  );
}
