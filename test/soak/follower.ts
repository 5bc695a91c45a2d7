import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { linesIn } from "../support/graphs.js";
import { Replica } from "../support/replica.js";
import type { Ledger } from "./ledger.js";
import { Process } from "./processes.js";
import type { Site } from "./site.js";

/** `tracings sync --follow`, into a file on the site's disk. */
export class Follower {
  private process?: Process;

  constructor(
    private readonly dataset: string,
    private readonly site: Site,
    private readonly ledger: Ledger,
  ) {}

  private get path() {
    return join(this.site.disk.path, "replica.nt");
  }

  private get args() {
    return ["sync", `${this.site.url}/datasets/${this.dataset}`, "--file", this.path];
  }

  /** It may end, and say why, when its own disk is full. */
  keepRunning() {
    if (this.process && !this.process.hasEnded) return;
    this.process = new Process([...this.args, "--follow", "--retries", "0"], this.site.env, (lastWords) => {
      if (!/no space left/i.test(lastWords)) this.ledger.violate("survival", `The replica ended: ${lastWords}`);
    });
  }

  /** Whenever that is, its file must be the dataset as it once stood. */
  async kill() {
    await this.process?.stop("SIGKILL");
    if (!existsSync(this.path)) return;
    this.ledger.sawState(this.dataset, new Replica(linesIn(readFileSync(this.path, "utf8"))).digest);
  }

  async finalLines() {
    await this.kill();
    await this.site.command(...this.args);
    return linesIn(readFileSync(this.path, "utf8"));
  }
}
