import { mkdtempSync, rmdirSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Problem } from "../base/problem.js";
import { proxiesIn } from "../net/proxy.js";
import { type Mailer, smtpMailer } from "../subscriptions/delivery/mailer.js";
import { checkDatabaseUrl, type DatabaseOptions } from "./database.js";
import { plainCause } from "./output/terminal.js";

export interface ServeOptions extends DatabaseOptions {
  port: number;
  host: string;
  baseUrl?: string;
  allowPrivate?: boolean;
  allowPrivateCallbacks?: boolean;
  proxies?: number;
  listsNeedToken?: boolean;
}

export interface ServeSettings extends ServeOptions {
  logLevel?: string;
  mailer?: Mailer;
  exampleList?: string;
}

const LOG_LEVELS = ["debug", "info", "warn", "error"];
const LOOPBACK = /^(localhost|127\.[\d.]+|\[?::1\]?)$/;

/** Names every wrong setting at once, before anything is opened. No message repeats a value that may hold a password. */
export async function checkedSettings(options: ServeOptions): Promise<ServeSettings> {
  const { SMTP_URL, MAIL_FROM, DATABASE_URL, TRACINGS_LOG_LEVEL } = process.env;
  const logLevel = TRACINGS_LOG_LEVEL?.trim().toLowerCase() || "info";
  const settings: ServeSettings = { ...options, logLevel };
  const checks = [
    () => (settings.baseUrl = options.baseUrl === undefined ? undefined : checkedBaseUrl(options.baseUrl)),
    // Node.js would take an empty one for every address.
    () => options.host.trim() || refuse("--host is empty. Give an address such as 127.0.0.1, or 0.0.0.0 for all."),
    () => DATABASE_URL && checkDatabaseUrl(DATABASE_URL),
    async () => SMTP_URL && (settings.mailer = await smtpMailer(SMTP_URL, MAIL_FROM)),
    () => LOG_LEVELS.includes(logLevel) || refuse(`TRACINGS_LOG_LEVEL is none of ${LOG_LEVELS.join(", ")}.`),
    checkTemporaryFolder,
    () => proxiesIn(process.env),
  ];
  const faults: string[] = [];
  for (const check of checks) {
    try {
      await check();
    } catch (error) {
      if (!(error instanceof Problem)) throw error;
      faults.push(error.message);
    }
  }
  return faults.length > 0 ? refuse(faults.join("\n")) : settings;
}

/** What works, and yet is seldom meant. */
export function doubtsAbout({ baseUrl, host, proxies, data, mailer }: ServeSettings): string[] {
  const { MAIL_FROM, DATABASE_URL } = process.env;
  const isProxied = baseUrl && LOOPBACK.test(host) && !LOOPBACK.test(new URL(baseUrl).hostname);
  return [
    !baseUrl && ["0.0.0.0", "::"].includes(host) && "Links lead to this machine. Give its address with --base-url.",
    isProxied && proxies === undefined && "Without --proxies, all clients of a reverse proxy share one rate limit.",
    data && DATABASE_URL && "--data is not used, since DATABASE_URL is set.",
    MAIL_FROM && !mailer && "MAIL_FROM is set without SMTP_URL, so no mail is sent.",
  ].flatMap((doubt) => doubt || []);
}

function refuse(message: string): never {
  throw new Problem(message);
}

function checkedBaseUrl(text: string): string {
  const url = URL.parse(text);
  if (!url || !/^https?:$/.test(url.protocol) || url.username || url.password || /[?#]|%(?![\da-f]{2})/i.test(text))
    refuse("--base-url: that is not an address such as https://changes.example.org or https://example.org/changes.");
  return url.href.replace(/\/+$/, "");
}

/** Else the first large dump would find out. */
function checkTemporaryFolder(): void {
  try {
    rmdirSync(mkdtempSync(join(tmpdir(), "tracings-")));
  } catch (error) {
    refuse(`The temporary folder ${tmpdir()} cannot be written: ${plainCause(error)}. Name another in TMPDIR.`);
  }
}
