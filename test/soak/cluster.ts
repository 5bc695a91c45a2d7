import { type ChildProcess, execFileSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { chownSync, mkdirSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";

/** Where Debian keeps each version's programs. */
const VERSIONS = "/usr/lib/postgresql";
const RESTART_MS = 200;

/** A PostgreSQL of the soak's own, on a socket of its own. Like a supervisor, this starts it whenever it has ended. */
export class Cluster {
  readonly url: string;
  private readonly bin = join(VERSIONS, String(Math.max(...readdirSync(VERSIONS).map(Number))), "bin");
  /** PostgreSQL refuses to run as root. */
  private readonly user = process.getuid!() === 0 ? { uid: idOfPostgres("-u"), gid: idOfPostgres("-g") } : undefined;
  private child!: ChildProcess;
  private isWanted = true;
  private readonly supervising: Promise<void>;

  constructor(
    private readonly data: string,
    private readonly sockets: string,
    /** Makes this a streaming standby of that one. */
    primary?: Cluster,
  ) {
    for (const folder of [data, sockets]) {
      mkdirSync(folder, { mode: folder === data ? 0o700 : 0o755 });
      if (this.user) chownSync(folder, this.user.uid, this.user.gid);
    }
    // With small segments, a full disk soon stops the write-ahead log too.
    const options = ["-U", "tracings", "-A", "trust", "-E", "UTF8", "--locale=C", "--wal-segsize=1", "--no-sync"];
    const copying = primary && ["-h", primary.sockets, "-p", "5432", "-U", "tracings", "-R", "-c", "fast", "--no-sync"];
    execFileSync(join(this.bin, copying ? "pg_basebackup" : "initdb"), ["-D", data, ...(copying ?? options)], {
      ...this.user,
      cwd: data,
    });
    this.url = `postgres://tracings@localhost:5432/postgres?host=${sockets}`;
    this.supervising = this.supervise();
  }

  isReady() {
    return spawnSync(join(this.bin, "pg_isready"), ["-h", this.sockets, "-p", "5432", "-U", "tracings"]).status === 0;
  }

  /** SIGINT is a clean stop. SIGQUIT ends every process at once, as a crash does, and the next start must recover. */
  async stop(signal: "SIGINT" | "SIGQUIT") {
    if (this.child.kill(signal)) await once(this.child, "exit");
  }

  async remove() {
    this.isWanted = false;
    await this.stop("SIGQUIT");
    await this.supervising;
  }

  private async supervise() {
    const options = ["-D", this.data, "-h", "", "-p", "5432", "-k", this.sockets];
    while (this.isWanted) {
      this.child = spawn(join(this.bin, "postgres"), options, { ...this.user, cwd: this.data, stdio: "ignore" });
      await once(this.child, "exit");
      await setTimeout(RESTART_MS);
    }
  }
}

function idOfPostgres(flag: string) {
  return Number(execFileSync("id", [flag, "postgres"], { encoding: "utf8" }));
}
