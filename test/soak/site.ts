import { once } from "node:events";
import { chmodSync, cpSync, mkdirSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { type AddressInfo, connect, createServer } from "node:net";
import { join } from "node:path";
import { pipeline } from "node:stream";
import { setTimeout } from "node:timers/promises";
import { tracings } from "../support/command.js";
import { scratchFolder } from "../support/database.js";
import { Cluster } from "./cluster.js";
import { Disk } from "./disk.js";
import type { Ledger } from "./ledger.js";
import { Server } from "./processes.js";

export const PATIENCE_MS = 90_000;
/** Each server's clock is this far behind that of the one before. */
const SKEW_MS = 3000;

/** An installation of the soak's own: a disk, a database, a clock, and servers behind one public address. */
export class Site {
  readonly folder = scratchFolder();
  readonly disk = new Disk(join(this.folder, "disk"));
  cluster?: Cluster;
  servers: Server[] = [];
  url = "";
  token = "";
  isRemoved = false;
  env: Record<string, string> = {};
  private offset = 0;
  private turn = 0;
  private readonly balancer = createServer((client) => {
    const url = this.nextServer();
    if (url) pipeline(client, connect(Number(new URL(url).port), "127.0.0.1"), client, () => {});
    else client.destroy();
  });

  constructor(private readonly ledger: Ledger) {}

  async open(onPostgres: boolean, datasets: string[]) {
    const [data, temporary] = [join(this.disk.path, "data"), join(this.disk.path, "temporary")];
    mkdirSync(temporary);
    if (onPostgres) {
      // Its user must get through to its own folders.
      chmodSync(this.folder, 0o711);
      const cluster = (this.cluster = new Cluster(data, join(this.folder, "sockets")));
      await this.until("PostgreSQL starts", () => cluster.isReady());
    } else if (process.env.TEST_TEMPLATE) cpSync(process.env.TEST_TEMPLATE, data, { recursive: true });
    const database = this.cluster ? { DATABASE_URL: this.cluster.url } : { TRACINGS_DATA: data };
    this.env = { ...database, TMPDIR: temporary, XDG_CACHE_HOME: temporary };

    await once(this.balancer.listen(0, "127.0.0.1"), "listening");
    this.url = `http://127.0.0.1:${(this.balancer.address() as AddressInfo).port}`;
    this.moveClock(0);
    this.servers = (onPostgres ? [0, 1] : [0]).map((index) => {
      const env = { ...this.env, SOAK_CLOCK: join(this.folder, "clock"), SOAK_SKEW: String(-index * SKEW_MS) };
      return new Server(["--base-url", this.url, "--allow-private"], env, this.ledger);
    });
    for (const server of this.servers) server.start();
    await this.until("the servers start", () => this.servers.every(({ url }) => url));
    this.token = JSON.parse(await this.command("token", "create", ...datasets, "--json")).token;
  }

  /** The servers that listen take turns. */
  nextServer() {
    const urls = this.servers.flatMap(({ url }) => url ?? []);
    return urls[this.turn++ % (urls.length || 1)];
  }

  moveClock(milliseconds: number) {
    const path = join(this.folder, "clock");
    writeFileSync(`${path}.new`, String((this.offset += milliseconds)));
    renameSync(`${path}.new`, path);
  }

  async command(...args: string[]) {
    const { code, stdout, stderr } = await tracings(args, this.env);
    if (code !== 0) throw new Error(`tracings ${args[0]} failed: ${stdout}${stderr}`);
    return stdout;
  }

  /** Fails if that takes too long, or if a server has died meanwhile. */
  async until(what: string, isSo: () => unknown) {
    for (const end = performance.now() + PATIENCE_MS; !isSo(); await setTimeout(5)) {
      if (performance.now() > end || this.isRemoved || this.ledger.violations.has("survival"))
        throw new Error(`Waited in vain until ${what}.`);
    }
  }

  async remove() {
    this.isRemoved = true;
    await Promise.all(this.servers.map((server) => server.remove()));
    await this.cluster?.remove();
    this.balancer.close();
    this.disk.remove();
    rmSync(this.folder, { recursive: true, force: true });
  }
}
