import { once } from "node:events";
import { createServer, request } from "node:http";
import { type AddressInfo, connect, type Socket } from "node:net";

/**
 * A forward proxy that passes everything to a port on loopback, whatever host is asked for. It refuses what `portFor`
 * gives no port. `asked` lists each request's method and target.
 */
export async function startProxy(portFor: (target: string) => number | undefined) {
  const asked: string[] = [];
  const credentials = new Set<string | undefined>();
  const tunnels = new Set<Socket>();
  const server = createServer((incoming, response) => {
    const { method, url = "", headers } = incoming;
    asked.push(`${method} ${url}`);
    credentials.add(headers["proxy-authorization"]);
    const [port, { pathname, search }] = [portFor(url), new URL(url)];
    if (!port) return void response.writeHead(403).end();
    const onward = request({ host: "127.0.0.1", port, method, path: pathname + search, headers }, (answer) =>
      answer.pipe(response.writeHead(answer.statusCode!, answer.headers)),
    );
    incoming.pipe(onward).on("error", () => response.destroy());
  });
  server.on("connect", ({ url = "", headers }, client: Socket) => {
    asked.push(`CONNECT ${url}`);
    credentials.add(headers["proxy-authorization"]);
    tunnels.add(client.on("error", () => {}));
    const port = portFor(url);
    if (!port) return void client.end("HTTP/1.1 403 Forbidden\r\n\r\n");
    const onward = connect(port, "127.0.0.1").on("error", () => client.destroy());
    client.write("HTTP/1.1 200 OK\r\n\r\n");
    client
      .on("close", () => onward.destroy())
      .pipe(onward)
      .pipe(client);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    asked,
    credentials,
    close() {
      for (const tunnel of tunnels) tunnel.destroy();
      server.close().closeAllConnections();
    },
  };
}
