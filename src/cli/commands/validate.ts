import { limits } from "../../base/limits.js";
import { counted } from "../../base/wording.js";
import { createOutbound, type Outbound, trusting } from "../../net/client.js";
import { Fetcher } from "../../net/fetcher.js";
import { wholeText } from "../../rdf/read/source.js";
import { type Report, type Subject, validate as check } from "../../sources/validate/index.js";
import { inputFile } from "../files.js";
import { print, printJson, showProgress } from "../output/terminal.js";

interface ValidateOptions {
  maxFetches: number;
  allowPrivate?: boolean;
  json?: boolean;
}

export async function validate(source: string, options: ValidateOptions): Promise<void> {
  const isAddress = /^https?:\/\//i.test(source);
  const file = isAddress ? undefined : await inputFile(source);
  const subject: Subject = file
    ? { name: file.name, text: await wholeText(file, limits.fetchedDocumentBytes) }
    : { url: source };
  const outbound = showingProgress(trusting(createOutbound(options), source));
  const fetcher = new Fetcher(outbound, { rate: 10, retries: 1, patience: 30_000 });
  const report = await check(subject, fetcher, {
    fetches: options.maxFetches,
    documentBytes: limits.fetchedDocumentBytes,
  });
  if (!report.valid) process.exitCode = 1;
  if (options.json) printJson(report);
  else print(inWords(report));
}

function showingProgress(outbound: Outbound): Outbound {
  return {
    ...outbound,
    exchange(url, request) {
      showProgress(`Fetching ${url}`);
      return outbound.exchange(url, request);
    },
  };
}

function inWords({ kind, valid, findings, omitted, unchecked, fetched }: Report): string {
  const count = (level: string): number => {
    const listed = findings.filter((finding) => finding.level === level);
    return [...new Set(listed.map(({ rule }) => rule))].reduce(
      (sum, rule) => sum + (omitted[rule] ?? 0),
      listed.length,
    );
  };
  const verdict = `The ${kind === "unknown" ? "document" : kind} ${valid ? "passes" : "fails"}`;
  return [
    ...findings.map(
      ({ place, level, rule, standard, message, remedy }) =>
        `${place}\n  ${level} ${rule} (${standard}): ${message}\n  ${remedy}\n`,
    ),
    ...Object.entries(omitted).map(([rule, more]) => `… and ${more} more of ${rule}.`),
    ...unchecked.map((what) => `Not checked: ${what}`),
    `${verdict}: ${count("MUST")} MUST and ${count("SHOULD")} SHOULD broken, ${counted(fetched, "address", "addresses")} fetched.`,
  ].join("\n");
}
