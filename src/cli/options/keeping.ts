import type { Command } from "commander";
import { connected, DATA, JSON_OUTPUT, lazily } from "./common.js";

export function addKeepingCommands(program: Command): void {
  connected(program.command("backup"))
    .description("write the whole store to one file, while the service runs")
    .argument("<file>", "- for standard output")
    .option(...JSON_OUTPUT)
    .action(lazily(() => import("../commands/backups.js"), "backup"));

  program
    .command("restore")
    .description("read a backup into either database, while no server uses it")
    .argument("<file>", "- for standard input")
    .option("--overwrite", "replace all that the database holds")
    .option("--dry-run", "only see that the file is whole, with no database")
    .option(...DATA)
    .option(...JSON_OUTPUT)
    .action(lazily(() => import("../commands/backups.js"), "restore"));

  connected(program.command("drop <dataset>"))
    .description("remove a dataset with its whole log, after confirmation")
    .option("--yes", "do not ask")
    .option("--dry-run", "show what would go, and remove nothing")
    .option(...JSON_OUTPUT)
    .action(lazily(() => import("../commands/drop.js"), "drop"));

  connected(program.command("check [dataset...]"))
    .description("replay each log against its head, its digests and its baselines")
    .option(...JSON_OUTPUT)
    .action(lazily(() => import("../commands/check.js"), "check"));
}
