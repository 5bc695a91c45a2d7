import { execFile, spawnSync } from "node:child_process";
import { once } from "node:events";
import { type AddressInfo, createServer } from "node:net";

export function isInstalled(program: string): boolean {
  return !spawnSync(program, ["--version"]).error;
}

/** Runs another program without blocking the service in this process. Fails with what it wrote to standard error. */
export function run(program: string, args: string[], input = ""): Promise<string> {
  return new Promise((resolve, reject) => {
    const child = execFile(program, args, { maxBuffer: 1e9 }, (error, stdout) =>
      error ? reject(error) : resolve(stdout),
    );
    child.stdin!.on("error", () => {}).end(input);
  });
}

export async function freePorts(count: number) {
  const servers = Array.from({ length: count }, () => createServer().listen(0, "127.0.0.1"));
  await Promise.all(servers.map((server) => once(server, "listening")));
  const ports = servers.map((server) => (server.address() as AddressInfo).port);
  await Promise.all(servers.map((server) => once(server.close(), "close")));
  return ports;
}
