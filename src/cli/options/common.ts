import { type Command, InvalidArgumentError } from "commander";

type Action = (...parameters: never[]) => Promise<void>;

/** Loads a command's code only when it runs, so that `--help` and the other commands start quickly. */
export function lazily<Name extends string>(
  load: () => Promise<Record<Name, Action>>,
  name: Name,
): (...parameters: unknown[]) => Promise<void> {
  return async (...parameters) => (await load())[name](...(parameters as never[]));
}

export function repeatable(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}

function portNumber(text: string): number {
  if (!/^\d+$/.test(text) || Number(text) > 65_535) throw new InvalidArgumentError("A port is a number up to 65535.");
  return Number(text);
}

export const JSON_OUTPUT = ["--json", "print the result as JSON"] as const;
export const OUT = ["--out <file>", "write to a file instead of standard output"] as const;
export const DATA = [
  "--data <dir>",
  "the embedded database, unless DATABASE_URL is set (default: tracings-data)",
] as const;
export const OTHER_PRIVATE_HOSTS = ["--allow-private", "follow links to private addresses on other hosts too"] as const;

export function connected(command: Command): Command {
  return command.option(...DATA).option("--server <url>", "a running service, with the token in TRACINGS_TOKEN");
}

export function reading(command: Command): Command {
  return command
    .option("--format <syntax>", "ntriples, nquads, turtle, trig, rdfxml, jsonld, ndjsonld, marc or marcxml")
    .option("--base <iri>", "resolve relative IRIs against this")
    .option("--context <url=file>", "a copy of a remote JSON-LD context (repeatable)", repeatable)
    .option("--allow-private", "fetch JSON-LD contexts from private addresses too");
}

export function releasing(command: Command): Command {
  return command
    .option("--date <date>", "backfill: publish as of this date, later than the last release")
    .option("--message <text>", "say why")
    .option("--dry-run", "show what would happen, and publish nothing")
    .option(...JSON_OUTPUT);
}

export function listening(command: Command): Command {
  return command
    .option("--port <n>", "0 picks a free one", portNumber, 8080)
    .option("--host <host>", "the address to listen on", "127.0.0.1");
}
