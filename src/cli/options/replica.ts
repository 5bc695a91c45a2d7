import { type Command, InvalidArgumentError, Option } from "commander";
import { JSON_OUTPUT, repeatable } from "./common.js";

function atLeast(least: number, whole = true): (text: string) => number {
  return (text) => {
    if ((whole ? /^\d{1,15}$/ : /^\d{1,6}(\.\d+)?$/).test(text) && Number(text) >= least) return Number(text);
    throw new InvalidArgumentError(`It is a ${whole ? "whole " : ""}number, ${least} or more.`);
  };
}

function replica(command: Command): Command {
  return command
    .argument("<url>", "the address of a dataset, or of its history")
    .option("--file <out.nt>", "a file of sorted N-Triples")
    .option("--sparql <endpoint>", "a SPARQL 1.1 store")
    .option("--graph <iri>", "the store's graph (default: its default graph)")
    .option("--query-endpoint <url>", "where the store takes queries, if that is elsewhere")
    .option("--batch-size <n>", "triples in one SPARQL update (default: 250)", atLeast(1))
    .option("--class <iri>", "only entities of this class (repeatable)", repeatable)
    .option("--prefix <iri>", "only entities whose IRI starts so (repeatable)", repeatable)
    .option("--retries <n>", "how often to send a failed request again (default: 5)", atLeast(0))
    .option("--timeout <seconds>", "how long a server may be silent (default: 120)", atLeast(0.01, false))
    .option(...JSON_OUTPUT)
    .addHelpText(
      "after",
      "\nA store's credentials come from TRACINGS_STORE_USER and TRACINGS_STORE_PASSWORD, or TRACINGS_STORE_TOKEN.",
    );
}

export function syncing(command: Command): Command {
  return replica(command)
    .option("--labels <out.csv>", "a table of IRI, heading, status and successors")
    .option("--patch-endpoint <url>", "Fuseki's patch operation, or an RDF Delta log")
    .option("--checkpoint <file>", "where a patch endpoint's checkpoint is kept")
    .addOption(new Option("--follow", "keep applying changes as they come").conflicts(["until", "dryRun"]))
    .option("--interval <seconds>", "how often to look while following (default: 0.25)", atLeast(0.01, false))
    .option("--until <date|sequence>", "stop there")
    .addOption(new Option("--adopt", "take over a filled graph or file, rewriting what differs").conflicts("replace"))
    .option("--replace", "discard what the graph or file holds, and start from a baseline")
    .addOption(
      new Option("--loaded-baseline <sequence>", "start after this baseline, which you have loaded")
        .argParser(atLeast(1))
        .conflicts(["adopt", "replace"]),
    )
    .option("--dry-run", "say what would happen, and write nothing");
}

export function verifying(command: Command): Command {
  return replica(command)
    .option("--repair", "rewrite the entities that differ")
    .option("--at <date|sequence>", "compare with this state, for a copy that has no checkpoint");
}
