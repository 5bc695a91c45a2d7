import { spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync, existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { Agent, fetch, type RequestInit } from "undici";
import { scratchFolder } from "./database.js";
import { freePorts, run } from "./tools.js";

const NGINX = "/usr/sbin/nginx";
export const hasNginx = existsSync(NGINX);
export const SITE = "https://example.org";

/** The block in this language that the deployment page prints. */
export function printed(language: string) {
  const page = readFileSync(join(import.meta.dirname, "../../docs/deployment.md"), "utf8");
  return page.split(`\`\`\`${language}\n`)[1]!.split("```")[0]!;
}

/** The options of `serve` in the printed unit, but for its port. */
export const unitOptions = () => /^ExecStart=\S+ serve --port \d+ (.*)/m.exec(printed("ini"))![1]!.split(" ");

/** Runs the printed configuration in front of a service. Only its ports and its folders are changed. */
export async function startNginx(serviceUrl: string) {
  const [folder, [port]] = [scratchFolder(), await freePorts(1)];
  // Under root, its workers run as nobody.
  chmodSync(folder, 0o755);
  const [key, certificate] = ["key", "crt"].map((ending) => join(folder, `example.org.${ending}`));
  const kind = "req -x509 -nodes -newkey ec -pkeyopt ec_paramgen_curve:P-256 -subj /CN=example.org".split(" ");
  await run("openssl", [...kind, "-addext", "subjectAltName=IP:127.0.0.1", "-keyout", key!, "-out", certificate!]);
  const site = printed("nginx")
    .replace("listen 443", `listen 127.0.0.1:${port}`)
    .replace("127.0.0.1:8080", new URL(serviceUrl).host)
    .replace(/\/var\/lib\/nginx|\/etc\/ssl(\/private)?/g, folder);
  const temporary = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map((name) => `${name}_temp_path ${name};`);
  writeFileSync(
    join(folder, "nginx.conf"),
    `daemon off; pid pid; error_log error.log; events {} http { access_log access.log; ${temporary.join(" ")} ${site} }`,
  );
  const child = spawn(NGINX, ["-p", folder, "-c", "nginx.conf", "-e", "stderr"], { stdio: "inherit" });
  const closed = once(child, "close");
  while (!existsSync(join(folder, "pid"))) {
    if (child.exitCode !== null) throw new Error("nginx refused its configuration.");
    await setTimeout(20);
  }
  const [url, dispatcher] = [`https://127.0.0.1:${port}`, new Agent({ connect: { ca: readFileSync(certificate!) } })];
  return {
    url,
    pid: child.pid!,
    /** Takes a public address. */
    fetch: (address: string, init: RequestInit = {}) =>
      fetch(url + address.slice(SITE.length), { redirect: "manual", ...init, dispatcher }),
    logs: () => ["access", "error"].map((name) => readFileSync(join(folder, `${name}.log`), "utf8")).join(""),
    async stop() {
      await dispatcher.destroy();
      child.kill();
      await closed;
      rmSync(folder, { recursive: true });
    },
  };
}
