import type { RequestListener } from "node:http";
import { expect, onTestFinished, test } from "vitest";
import { createOutbound, type OutboundOptions } from "../../src/net/client.js";
import { listen } from "./listener.js";
import { startProxy } from "./proxy.js";

// Every address is loopback, so even a broken guard reaches only the test's own listeners. One of them counts as public.
const [PUBLIC, PRIVATE] = ["127.0.0.1", "::ffff:127.0.0.1"];
const resolve = async (host: string) => {
  if (host === "unknown.test") throw new Error("ENOTFOUND");
  return [host === "intranet.test" ? PRIVATE : PUBLIC];
};

async function behindProxy(options: OutboundOptions = {}, answer?: RequestListener) {
  const site = await listen(answer);
  const proxy = await startProxy(() => site.port);
  onTestFinished(proxy.close);
  const address = proxy.url.replace("http://", "me:p%40ss@");
  const env = { HTTP_PROXY: address, https_proxy: `http://${address}`, ...options.env };
  const outbound = createOutbound({ resolve, allowAddresses: [PUBLIC], ...options, env });
  return { site, proxy, outbound, at: (host: string, scheme = "http") => `${scheme}://${host}:${site.port}/` };
}

test("without TLS, the proxy is given the address that was checked, and the site its own name", async () => {
  const { site, proxy, outbound, at } = await behindProxy();
  expect(await (await outbound.fetch(at("vocabulary.test"))).text()).toBe("ok");
  expect(proxy.asked).toEqual([`CONNECT ${PUBLIC}:${site.port}`]);
  expect([...proxy.credentials]).toEqual([`Basic ${btoa("me:p@ss")}`]);
  expect(site.requests[0]).toMatchObject({ host: `vocabulary.test:${site.port}` });
  expect(site.requests[0]).not.toHaveProperty("proxy-authorization");
});

test("with TLS, it is given the name, and a host without that certificate gets no request", async () => {
  const { site, proxy, outbound, at } = await behindProxy();
  await expect(outbound.fetch(at("vocabulary.test", "https"))).rejects.toThrow("Cannot fetch");
  expect([proxy.asked, site.requests]).toEqual([[`CONNECT vocabulary.test:${site.port}`], []]);
});

test.each(["http", "https"])("the proxy never hears of a private or unknown host over %s", async (scheme) => {
  const { proxy, outbound, at } = await behindProxy();
  for (const host of ["intranet.test", `[${PRIVATE}]`]) {
    await expect(outbound.fetch(at(host, scheme))).rejects.toMatchObject({ status: 403 });
    await expect(outbound.exchange(at(host, scheme), { method: "GET", headers: {} })).rejects.toThrow("private");
  }
  await expect(outbound.fetch(at("unknown.test", scheme))).rejects.toThrow("cannot be looked up here");
  expect(proxy.asked).toEqual([]);
});

test("a redirect to a private host is refused behind a proxy too", async () => {
  const { site, outbound, at } = await behindProxy({}, (_, response) =>
    response.writeHead(302, { location: at("intranet.test") }).end(),
  );
  await expect(outbound.fetch(at("vocabulary.test"))).rejects.toThrow("private");
  expect(site.requests).toHaveLength(1);
});

test("where private addresses are allowed, the proxy looks names up, and plain HTTP needs no tunnel", async () => {
  const { site, proxy, outbound, at } = await behindProxy({ allowPrivate: true });
  const url = at("unknown.test");
  expect(await (await outbound.fetch(url, { method: "POST", body: "a" })).text()).toBe("ok");
  expect((await outbound.exchange(url, { method: "HEAD", headers: {} })).status).toBe(200);
  expect(proxy.asked).toEqual([`POST ${url}`, `HEAD ${url}`]);
  expect(site.requests[0]).toMatchObject({ host: new URL(url).host, "user-agent": "Tracings" });
});

test.each(["other.test, .test", "*"])("loopback and NO_PROXY=%s go direct, under the same guard", async (NO_PROXY) => {
  const { site, proxy, outbound, at } = await behindProxy({ env: { NO_PROXY } });
  for (const url of [site.url, at("vocabulary.test")]) expect(await (await outbound.fetch(url)).text()).toBe("ok");
  await expect(outbound.fetch(at("intranet.test"))).rejects.toThrow("private");
  expect(proxy.asked).toEqual([]);
});

test("a proxy that refuses, or is of another kind, is named without its password", async () => {
  const { at } = await behindProxy();
  const refusing = await startProxy(() => undefined);
  onTestFinished(refusing.close);
  const through = (HTTP_PROXY: string) =>
    createOutbound({ resolve, allowAddresses: [PUBLIC], env: { HTTP_PROXY } }).fetch(at("vocabulary.test"));
  await expect(through(refusing.url)).rejects.toThrow(/the proxy answered 403/);
  await expect(through(refusing.url.replace("http://", "socks5://me:secret@"))).rejects.toThrow(
    /^HTTP_PROXY is not the address of an HTTP proxy, such as http:..proxy.example.org:3128.$/,
  );
});
