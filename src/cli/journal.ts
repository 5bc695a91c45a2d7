import { destination, type Logger, pino } from "pino";
import { safeError } from "../base/secrets.js";

/** If nothing reads the log, lines past this are dropped. */
const WAITING_BYTES = 1_000_000;

export interface ProcessJournal {
  journal: Logger;
  report(error: unknown): void;
}

/** Lines of JSON on standard error. They take in whatever else this process would print about a failure. */
export function startJournal(level: string): ProcessJournal {
  // Neither a full pipe nor a full disk may hold the server up. What was not taken is tried again with the next line.
  const stream = destination({
    dest: process.stderr.fd,
    sync: true,
    maxLength: WAITING_BYTES,
    retryEAGAIN: () => false,
  });
  stream.on("error", () => {}).on("drop", () => stream.write(""));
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
