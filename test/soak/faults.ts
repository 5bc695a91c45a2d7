import type { Chance } from "./chance.js";
import type { Client } from "./client.js";
import type { Follower } from "./follower.js";
import type { Server } from "./processes.js";
import { Writer } from "./writer.js";

/** Longer than the claim that a dead server may hold on a delivery, which a soak cannot wait out. */
const BETWEEN_FAULTS_MS = 100_000;

type Fault = Exclude<keyof Faults, "run">;

/** The kills in all their kinds, and each other fault at least once, in an order that follows from the seed. */
export function planFaults(kills: number, onPostgres: boolean, chance: Chance) {
  const everyNth = (kill: number, ...faults: Fault[]) =>
    Array<Fault[]>(Math.ceil(kills / kill))
      .fill(faults)
      .flat();
  const special = [...everyNth(10, "killInFirstRelease"), ...everyNth(20, "killInStart")];
  return chance.shuffled([
    ...special,
    ...Array<Fault>(Math.max(0, kills - special.length - Math.ceil(kills / 20))).fill("kill"),
    ...everyNth(8, "killReplica"),
    ...everyNth(10, "stepClockBack"),
    ...everyNth(25, "fillDisk", "terminate"),
    ...(onPostgres ? everyNth(15, "restartPostgres", "crashPostgres") : []),
  ]);
}

/** The datasets that a plan makes. */
export function newDatasets(plan: Fault[]) {
  return plan.filter((fault) => ["killInFirstRelease", "fillDisk"].includes(fault)).map((_, index) => `new-${index}`);
}

export class Faults {
  private readonly founder: Writer;
  private readonly foundings: Promise<unknown>[] = [];

  constructor(
    private readonly client: Client,
    private readonly follower: Follower,
    private readonly chance: Chance,
  ) {
    this.founder = new Writer("founder", client, chance.fork());
  }

  /** Each fault waits until the service has got over the one before. */
  async run(plan: Fault[], onFault: () => void) {
    const { site } = this.client;
    for (const fault of plan) {
      this.follower.keepRunning();
      await this.writesGoOn();
      await this.chance.pause(60);
      await this[fault]();
      site.moveClock(BETWEEN_FAULTS_MS);
      onFault();
    }
    await this.writesGoOn();
    await Promise.all(this.foundings);
  }

  async kill(server = this.anyServer()) {
    await server.stop("SIGKILL");
    this.client.ledger.count("servers killed");
    server.start();
  }

  /** The second kill meets a server that is opening its database, or recovering it. */
  async killInStart() {
    const server = this.anyServer();
    await this.kill(server);
    await this.chance.pause(this.client.site.cluster ? 200 : 800);
    await this.kill(server);
  }

  async killInFirstRelease() {
    const isHeavy = this.chance.oneIn(3);
    this.found(isHeavy);
    await this.chance.pause(isHeavy ? 800 : 200);
    await this.kill();
  }

  async terminate() {
    const [server, { ledger, site }] = [this.anyServer(), this.client];
    let code: unknown;
    void server.stop("SIGTERM").then((result) => (code = result));
    await site.until("a server ends on SIGTERM", () => code !== undefined);
    if (code !== 0) ledger.violate("errors", `On SIGTERM, a server ended with ${code}.`);
    ledger.count("servers stopped by SIGTERM");
    server.start();
  }

  async killReplica() {
    await this.follower.kill();
    this.client.ledger.count("replicas killed");
  }

  async stepClockBack() {
    this.client.site.moveClock(-BETWEEN_FAULTS_MS - this.chance.below(600_000));
    this.client.ledger.count("clock steps back");
  }

  /** It stays full for a while after the first refusal. */
  async fillDisk() {
    const { site, ledger } = this.client;
    if (!site.disk.canFill) return ledger.count("disks NOT filled, since only root can mount one");
    const refusals = () => (ledger.counts["answers of 507"] ?? 0) + (ledger.counts["answers of 503"] ?? 0);
    const before = refusals();
    site.disk.fill(this.chance.pick([0, 0, 100_000, 1_000_000]));
    this.found(true);
    await site.until("the full disk is noticed", () => refusals() > before);
    await this.chance.pause(1000);
    site.disk.free();
    ledger.count("disks filled");
  }

  async restartPostgres() {
    await this.client.site.cluster!.stop("SIGINT");
    this.client.ledger.count("PostgreSQL stopped and started");
  }

  async crashPostgres() {
    await this.client.site.cluster!.stop("SIGQUIT");
    this.client.ledger.count("PostgreSQL crashed and recovered");
  }

  private anyServer(): Server {
    return this.chance.pick(this.client.site.servers);
  }

  private found(isHeavy: boolean) {
    this.foundings.push(this.client.attempt(this.founder.firstRelease(`new-${this.foundings.length}`, isHeavy)));
  }

  private async writesGoOn() {
    const { site, ledger } = this.client;
    await site.until("every server listens", () => site.servers.every(({ url }) => url));
    const acknowledged = () => ledger.counts["writes acknowledged"] ?? 0;
    const enough = acknowledged() + 2 + this.chance.below(7);
    await site.until("writes are acknowledged again", () => acknowledged() >= enough);
  }
}
