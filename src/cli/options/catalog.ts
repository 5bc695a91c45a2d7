import type { Command } from "commander";
import { connected, JSON_OUTPUT, reading, repeatable } from "./common.js";

function catalog(command: Command): Command {
  return connected(reading(command))
    .option("--records <field|column>", "where local record numbers are, such as 907$a (default: 001)")
    .option("--vocabulary <code>", "a code, as in $2, that the dataset stands for (repeatable)", repeatable);
}

export function reporting(command: Command): Command {
  return catalog(command.argument("<dataset>"))
    .requiredOption(
      "--watch <file>",
      "text, CSV, XLSX, bibliographic MARC or RDF, plain or zipped; - for standard input",
    )
    .option("--column <title|letter>", "the column with the identifiers or headings")
    .option("--since <date>", "changes from this day on (default: all that is out of date)")
    .option("--until <date>", "changes up to and including this day")
    .option("--all", "include changes that call for no action")
    .option(
      "--out <file>",
      "a .csv, .xlsx or .json file, or .mrc for the authority records (default: CSV on standard output)",
    )
    .option(...JSON_OUTPUT);
}

export function rewriting(command: Command): Command {
  return catalog(command.argument("<dataset>").argument("<file>", "bibliographic MARC or RDF, plain or zipped"))
    .requiredOption("--out <file>", "for the records that changed, or the patch")
    .option("--review <file>", "for what needs a person (default: beside --out, ending in .review.csv)")
    .option("--sparql", "for RDF, write SPARQL Update instead of an RDF Patch (default where --out ends in .ru)")
    .option(...JSON_OUTPUT);
}
