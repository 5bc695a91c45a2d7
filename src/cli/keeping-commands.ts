import type { Command } from "commander";
import { connected, JSON_OUTPUT, lazily } from "./options.js";

export function addKeepingCommands(program: Command): void {
  connected(program.command("check [dataset...]"))
    .description("replay each log against its head, its digests and its baselines")
    .option(...JSON_OUTPUT)
    .action(lazily(() => import("./commands/check.js"), "check"));
}
