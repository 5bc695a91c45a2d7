import { type Command, InvalidArgumentError, Option } from "commander";
import { connected, JSON_OUTPUT, repeatable } from "./common.js";

const KINDS = ["dump", "sparql", "linked-data", "activitystreams", "atom", "tracings"];

function amount(text: string): number {
  if (/^\d*[.]?\d+$/.test(text) && Number(text) > 0) return Number(text);
  throw new InvalidArgumentError("It is a number above 0.");
}

function size(text: string): number {
  const [, count, unit = ""] = /^(\d*[.]?\d+) ?([kmgt]?)b?$/i.exec(text) ?? [];
  if (!Number(count)) throw new InvalidArgumentError("It is a size such as 500MB or 80GB.");
  return Math.ceil(Number(count) * 1000 ** " kmgt".indexOf(unit.toLowerCase() || " "));
}

const RATE = ["--rate <n>", "requests a second to one host (default: 1)", amount] as const;
const CONTACT = [
  "--contact <address>",
  "where the source can reach you, for the User-Agent (default: TRACINGS_CONTACT)",
] as const;

export function watching(command: Command): Command {
  return command
    .argument("<url>", "a site, a VoID description or a feed")
    .option("--since <date>", "print the changes from then on first")
    .option("--once", "end after one look")
    .option("--interval <seconds>", "how often to look (default: 1 at a Tracings, 60 elsewhere)", amount)
    .option(...RATE)
    .option(...CONTACT)
    .option("--json", "print one JSON object a line");
}

export function harvesting(command: Command): Command {
  return connected(command)
    .argument("<dataset>")
    .argument(
      "[url...]",
      "a site, a dataset, a VoID file, an endpoint, a feed, a preset, or the parts of a dump (default: as stored)",
    )
    .option("--every <duration>", "such as 6h, weekly or never (default: as the source suggests, or else daily)")
    .addOption(new Option("--as <kind>", "the way in to take (default: the best that is found)").choices(KINDS))
    .option("--dataset <iri|label>", "which of several datasets at the source")
    .option("--class <iri>", "keep only entities of this class (repeatable)", repeatable)
    .option("--prefix <iri>", "keep only entities whose IRI starts so (repeatable)", repeatable)
    .option("--iri <iri>", "keep only this entity (repeatable)", repeatable)
    .option("--only <file>", "keep only the entities that a list, a spreadsheet or MARC records name")
    .option("--column <title|letter>", "the column of that file with the identifiers or headings")
    .option(
      "--watchlist <url>",
      "for lc-names and lc-subjects: keep this watch list's headings (repeatable)",
      repeatable,
    )
    .option("--open", "for those presets: keep the headings of every watch list that names the dataset")
    .option("--graph <iri>", "the graph at an endpoint")
    .option("--format <syntax>", "the syntax of a dump (default: by its name and content)")
    .option("--context <url=file>", "a copy of a remote JSON-LD context (repeatable)", repeatable)
    .option(...RATE)
    .option("--concurrency <n>", "records fetched at once (default: 4)", amount)
    .option(...CONTACT)
    .option("--max-size <size>", "the largest dump, unpacked (default: 20GB)", size)
    .option("--allow-private", "let this harvest reach private addresses")
    .option("--allow-shrink", "this once, publish a dump that is much smaller")
    .option("--dry-run", "say what would be chosen, and store nothing")
    .addOption(new Option("--show", "print the stored definition, and do not crawl").conflicts(["stop", "dryRun"]))
    .addOption(new Option("--stop", "remove the definition; the dataset stays").conflicts("dryRun"))
    .option(...JSON_OUTPUT);
}
