#!/usr/bin/env node
import { setFlagsFromString } from "node:v8";
import { Command } from "commander";
import { messageOf, Problem } from "../base/problem.js";
import { safeErrorText } from "../base/secrets.js";
import { version } from "../base/version.js";
import { wholeNumber } from "../http/parameters.js";
import { reporting, rewriting } from "./options/catalog.js";
import {
  connected,
  DATA,
  JSON_OUTPUT,
  lazily,
  listening,
  OTHER_PRIVATE_HOSTS,
  OUT,
  reading,
  releasing,
  repeatable,
} from "./options/common.js";
import { harvesting, watching } from "./options/harvest.js";
import { addKeepingCommands } from "./options/keeping.js";
import { offerOut, printingToOut } from "./options/out.js";
import { syncing, verifying } from "./options/replica.js";
import { tell } from "./output/terminal.js";

// V8 takes the objects of a dump's first batches for long-lived, and would then keep every later batch's text as well.
setFlagsFromString("--no-allocation-site-pretenuring");

const program = new Command("tracings").description("Change management for library authority data").version(version);

listening(program.command("demo"))
  .description("publish an invented authority file and serve it")
  .action(lazily(() => import("./commands/demo.js"), "demo"));

listening(program.command("serve"))
  .description("serve the feeds and the API")
  .option("--base-url <url>", "the public address that links start with")
  .option("--read-only", "refuse all writes")
  .option("--proxies <n>", "how many reverse proxies in front add to X-Forwarded-For (default: 0)", (text) =>
    wholeNumber(text, "--proxies"),
  )
  .option("--lists-need-token", "let only token holders make watch lists")
  .option(...DATA)
  .option(
    "--allow-private",
    "let token holders' harvests, validations, JSON-LD contexts and callbacks reach private addresses",
  )
  .option("--allow-private-callbacks", "let anyone's callbacks reach private addresses")
  .action(lazily(() => import("./commands/serve.js"), "serve"));

connected(reading(releasing(program.command("publish"))))
  .description("compare a dump with the dataset, and publish what changed")
  .argument("<dataset>")
  .argument("<file...>", "the files of one dump, plain or gzipped; - for standard input")
  .option("--partial", "replace only the entities in the input")
  .option("--entity <iri>", "publish only this entity of the input (repeatable)", repeatable)
  .option("--successors <csv>", "a table of old and new IRIs or ids")
  .option("--allow-shrink", "publish a dump that is empty or much smaller")
  .option("--allow-older", "take MARC records that are older than the stored ones")
  .option("--skip-bad-records", "leave damaged MARC records out")
  .action(lazily(() => import("./commands/publish.js"), "publish"));

reading(program.command("diff <old> <new>"))
  .description("compare two dumps as an RDF Patch, with no database")
  .option("--summary", "print counts instead")
  .option("--json", "print counts and entities as JSON instead")
  .option(...OUT)
  .action(lazily(() => import("./commands/diff.js"), "diff"));

connected(releasing(program.command("revert <dataset> <release>")))
  .description("undo a release with a new one")
  .action(lazily(() => import("./commands/publish.js"), "revert"));

connected(program.command("export <dataset>"))
  .description("print the dataset as sorted canonical N-Triples")
  .option("--at <date|sequence>", "as it stood then")
  .option(...OUT)
  .action(lazily(() => import("./commands/manage.js"), "exportDataset"));

connected(program.command("baseline <dataset>"))
  .description("make a baseline now, beside the yearly ones")
  .option(...JSON_OUTPUT)
  .action(lazily(() => import("./commands/manage.js"), "baseline"));

printingToOut(connected(program.command("settings <dataset> [file]")))
  .description("print the settings, or replace them with those in a JSON file")
  .action(lazily(() => import("./commands/manage.js"), "settings"));

syncing(program.command("sync"))
  .description("keep a file, a label cache or a triplestore in step with a dataset")
  .action(lazily(() => import("./commands/replica.js"), "sync"));

verifying(program.command("verify"))
  .description("compare a replica with its source, and name the entities that differ")
  .action(lazily(() => import("./commands/replica.js"), "verify"));

program
  .command("validate")
  .description("check a Semantic Sitemap or an EMM feed, and what it links to")
  .argument("<source>", "its address, or a host's; a file; or - for standard input")
  .option(
    "--max-fetches <n>",
    "follow links to at most this many addresses",
    (text) => wholeNumber(text, "--max-fetches"),
    100,
  )
  .option(...OTHER_PRIVATE_HOSTS)
  .option(...JSON_OUTPUT)
  .action(lazily(() => import("./commands/validate.js"), "validate"));

harvesting(program.command("harvest"))
  .description("store where a dataset comes from, and crawl it once; a server repeats the crawl")
  .action(lazily(() => import("./commands/harvest.js"), "harvest"));

connected(program.command("crawls <dataset> [point] [later-point]"))
  .description("list a dataset's crawl points, show one, or count how two differ")
  .option(...JSON_OUTPUT)
  .action(lazily(() => import("./commands/harvest.js"), "crawls"));

watching(program.command("watch"))
  .option(...OTHER_PRIVATE_HOSTS)
  .description("print the changes of any dataset that has a feed as they come, with no database")
  .action(lazily(() => import("./commands/watch.js"), "watch"));

reporting(program.command("report"))
  .description("say what changed in the headings of a list or an export")
  .action(lazily(() => import("./commands/catalog.js"), "report"));

rewriting(program.command("rewrite"))
  .description("correct the headings of bibliographic MARC, or repoint RDF links")
  .action(lazily(() => import("./commands/catalog.js"), "rewrite"));

connected(program.command("audit <dataset>"))
  .description("list who published each release")
  .option("--after <release>", "start after this one")
  .option("--json", "print each as a line of JSON")
  .action(lazily(() => import("./commands/tokens.js"), "audit"));

addKeepingCommands(program);

const token = program.command("token").description("manage the tokens that allow writing over HTTP");
const tokenCommand = (usage: string): Command =>
  token
    .command(usage)
    .option(...DATA)
    .option(...JSON_OUTPUT);

tokenCommand("create [dataset...]")
  .description("make a token for these datasets, and print it")
  .option("--label <text>", "whose it is")
  .option(
    "--scope <scopes>",
    "some of publish, manage, streams and lists (default: these four), or operate",
    repeatable,
  )
  .option("--expires <when>", "a duration such as 90d, or a date (default: never)")
  .action(lazily(() => import("./commands/tokens.js"), "createToken"));

tokenCommand("list")
  .description("list the tokens")
  .action(lazily(() => import("./commands/tokens.js"), "listTokens"));

tokenCommand("revoke <id>")
  .description("end a token")
  .action(lazily(() => import("./commands/tokens.js"), "revokeToken"));

offerOut(program);

// A reader such as `head` may have had enough.
process.stdout.on("error", (error: NodeJS.ErrnoException) => {
  if (error.code !== "EPIPE") tell(`tracings: ${error.message}`);
  process.exit(error.code === "EPIPE" ? 0 : 1);
});

try {
  await program.parseAsync();
} catch (error) {
  const isExpected = error instanceof Problem || (error instanceof Error && "code" in error);
  tell(`tracings: ${isExpected || !(error instanceof Error) ? messageOf(error) : safeErrorText(error)}`);
  // An upload that was cut short may still be waiting on standard input.
  process.exit(1);
}
