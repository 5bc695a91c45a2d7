/* A real server under a cap on memory and time, and the means to send it input and to serve it some. */
import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer, type IncomingMessage, request, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { pipeline } from "node:stream";
import { text } from "node:stream/consumers";
import { SMTPServer } from "smtp-server";
import type { Limit } from "../../src/base/limits.js";
import { createToken } from "../../src/store/tokens.js";
import { peakMegabytes } from "../bench/measure.js";
import { MAIN } from "../support/command.js";
import { createDatabase, scratchFolder } from "../support/database.js";
import { type Input, joined } from "./inputs.js";

export const CAP = { megabytes: 3000, cpuSeconds: 120, seconds: 1200 };

export type Limits = Partial<Record<Limit, number>>;
type Headers = Record<string, string | undefined>;
type Page = Input | undefined | ((response: ServerResponse) => void);

/** The service said no, and why. Anything else that is thrown is a fault. */
export class Refused extends Error {}

export interface Usage {
  seconds: number;
  cpuSeconds: number;
  megabytes: number;
}

export class Rig {
  url = "";
  folder = scratchFolder();
  /** Undone after each attempt. */
  readonly afterwards: (() => unknown)[] = [];
  private server!: ChildProcess;
  private readonly watched = new Set<ChildProcess>();
  private limits: Limits = {};
  private ahead = 0;
  private names = 0;

  private constructor(
    private readonly env: Record<string, string>,
    readonly token: string,
    private readonly release: () => Promise<void>,
  ) {}

  static async open() {
    const database = await createDatabase();
    const store = await database.open();
    const { token } = await createToken(store.db, { scopes: ["operate"], datasets: [], created: new Date() });
    await store.close();
    const mail = new SMTPServer({
      disabledCommands: ["AUTH", "STARTTLS"],
      disableReverseLookup: true,
      onData: (stream, _, done) => void stream.on("end", done).resume(),
    }).on("error", () => {});
    await once(mail.listen(0, "127.0.0.1"), "listening");
    const SMTP_URL = `smtp://127.0.0.1:${(mail.server.address() as AddressInfo).port}`;
    const rig = new Rig({ ...database.env, SMTP_URL, MAIL_FROM: "tracings@example.org" }, token, async () => {
      mail.close();
      await database.drop();
    });
    await rig.restart();
    return rig;
  }

  async restart() {
    await this.stop();
    const options = ["--port", "0", "--proxies", "1", "--allow-private", "--allow-private-callbacks"];
    this.server = this.spawn(["serve", ...options]);
    const errors = text(this.server.stderr!);
    const failure = once(this.server, "close").then(async () => Promise.reject(new Error(await errors)));
    const [line] = await Promise.race([once(this.server.stdout!, "data"), failure]);
    this.url = /http:\/\/[^/]+/.exec(String(line))![0];
  }

  async close() {
    await this.stop();
    await this.release();
    rmSync(this.folder, { recursive: true });
  }

  get isRunning() {
    return this.watched.has(this.server);
  }

  now() {
    return Date.now() + this.ahead;
  }

  async set(limits: Limits, later = 0) {
    [this.limits, this.ahead] = [limits, this.ahead + later];
    this.server.send({ limits, ahead: this.ahead });
    await once(this.server, "message");
  }

  later(milliseconds: number) {
    return this.set(this.limits, milliseconds);
  }

  newName() {
    return `name-${++this.names}`;
  }

  /** The headers of a client without a token, whom no rate has counted yet. */
  stranger(): Headers {
    return { authorization: undefined, "x-forwarded-for": `2001:db8:${(++this.names).toString(16)}::1` };
  }

  /** Gives the answer as soon as it starts, unread. */
  open(method: string, path: string, body: Input = "", headers: Headers = {}) {
    const all = Object.entries({ authorization: `Bearer ${this.token}`, ...headers }).filter(([, value]) => value);
    return new Promise<IncomingMessage>((resolve, reject) => {
      const options = { method, headers: Object.fromEntries(all), agent: false };
      const sent = request(new URL(path, this.url), options, resolve).on("error", reject);
      sent.setHeader("connection", "keep-alive");
      this.afterwards.push(() => sent.destroy());
      pipeline(joined(body), sent, () => {});
    });
  }

  /** Gives the text of a success, or where it redirects to. */
  async send(method: string, path: string, body?: Input, headers?: Headers) {
    const response = await this.open(method, path, body, headers);
    return response.statusCode === 303 ? response.resume().headers.location! : answerOf(response);
  }

  async json(method: string, path: string, body?: object, headers?: Headers) {
    const type = body && { "content-type": "application/json" };
    return JSON.parse(await this.send(method, path, JSON.stringify(body), { ...type, ...headers }));
  }

  /** Gives the path of the new dataset. */
  async publish(format: string, dump: Input, headers?: Headers) {
    const path = `/datasets/${this.newName()}`;
    await this.send("POST", `${path}/releases?format=${format}`, dump, headers);
    return path;
  }

  async command(...args: string[]) {
    const child = this.spawn(args);
    const [stdout, stderr] = await Promise.all([text(child.stdout!), text(child.stderr!), once(child, "close")]);
    if (child.signalCode || /^\s+at /m.test(stderr)) throw new Error(`The command crashed: ${stderr}`);
    return { code: child.exitCode, stdout, stderr };
  }

  /** Another publisher's site, on this machine. Gives its origin. */
  async site(pages: (path: string, origin: string, request: IncomingMessage) => Page | Promise<Page>) {
    const server = createServer(async (request, response) => {
      const page = await pages(request.url!, origin, request);
      if (typeof page === "function") page(response);
      else if (page === undefined) response.writeHead(404).end();
      else pipeline(joined(page), response, () => {});
    });
    await once(server.listen(0, "127.0.0.1"), "listening");
    const origin = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
    this.afterwards.push(() => server.close().closeAllConnections());
    return origin;
  }

  /** What the server and the commands use while `work` runs. One that passes the cap is killed. */
  async measure(work: () => Promise<unknown>): Promise<Usage & { error?: Error }> {
    const { pid } = this.server;
    writeFileSync(`/proc/${pid}/clear_refs`, "5");
    const [start, before, latest] = [performance.now(), cpuSecondsOf(pid!), new Map<number, number>()];
    let [megabytes, seconds, excess] = [0, 0, undefined as Error | undefined];
    const cpuSeconds = () => [...latest.values()].reduce((sum, each) => sum + each, -before);
    const look = () => {
      seconds = (performance.now() - start) / 1000;
      for (const child of this.watched) {
        try {
          megabytes = Math.max(megabytes, peakMegabytes(child.pid));
          latest.set(child.pid!, cpuSecondsOf(child.pid!));
        } catch {
          // It has just ended.
        }
        if (megabytes < CAP.megabytes && cpuSeconds() < CAP.cpuSeconds && seconds < CAP.seconds) continue;
        excess = new Error("It passed the cap.");
        child.kill("SIGKILL");
      }
    };
    const timer = setInterval(look, 50);
    const error = await work().then(
      () => undefined,
      (error: Error) => error,
    );
    clearInterval(timer);
    look();
    for (const undo of this.afterwards.splice(0).reverse()) await Promise.resolve(undo()).catch(() => {});
    return { seconds, cpuSeconds: cpuSeconds(), megabytes, error: excess ?? error };
  }

  private spawn(args: string[]) {
    const child = spawn(process.execPath, ["--import", new URL("control.mjs", import.meta.url).href, MAIN, ...args], {
      env: { ...process.env, ...this.env, TRIAL_LIMITS: JSON.stringify(this.limits) },
      stdio: ["ignore", "pipe", "pipe", "ipc"],
    });
    this.watched.add(child.once("exit", () => this.watched.delete(child)));
    return child;
  }

  private async stop() {
    if (!this.isRunning) return;
    this.server.kill("SIGKILL");
    await once(this.server, "exit");
  }
}

export async function answerOf(response: IncomingMessage) {
  const [body, status] = [await text(response), response.statusCode!];
  if (status < 300) return body;
  const words = body[0] === "{" ? JSON.parse(body).detail : body.replace(/^.*<main|<[^>]*>/gs, " ");
  throw status === 500 ? new Error(`The service failed: ${words}`) : new Refused(words);
}

function cpuSecondsOf(pid: number) {
  const [user, system] = readFileSync(`/proc/${pid}/stat`, "utf8").split(") ")[1].split(" ").slice(11, 13);
  return (Number(user) + Number(system)) / 100;
}
