import { destination, type Logger, pino } from "pino";
import { safeError } from "../base/secrets.js";

/** If nothing reads the log, lines past this are dropped. */
const WAITING_BYTES = 8_000_000;
const RETRIES_AT_EXIT = 10;

export interface ProcessJournal {
  journal: Logger;
  report(error: unknown): void;
}

/** Lines of JSON on standard error. They take in whatever else this process would print about a failure. */
export function startJournal(level: string): ProcessJournal {
  let [isExiting, retries] = [false, 0];
  process.once("exit", () => (isExiting = true));
  const retryEAGAIN = (): boolean => !isExiting || retries++ < RETRIES_AT_EXIT;
  const stream = destination({ dest: process.stderr.fd, sync: false, maxLength: WAITING_BYTES, retryEAGAIN });
  // A full disk under the log must not stop the service.
  stream.on("error", () => {});
  const formatters = { level: (name: string) => ({ level: name }) };
  const journal = pino({ level, formatters, timestamp: pino.stdTimeFunctions.isoTime }, stream);
  const report = (error: unknown): void => journal.error({ error: safeError(error) }, "failure");

  // Hono prints the error of a response that breaks off, with all its properties. So would Node.js on a crash.
  console.error = report;
  process.on("uncaughtException", (error) => {
    journal.fatal({ error: safeError(error) }, "crash");
    process.exit(1);
  });
  return { journal, report };
}
