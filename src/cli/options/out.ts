import type { Command } from "commander";
import { printTo } from "../output/terminal.js";
import { OUT } from "./common.js";

/**
 * Gives `--out` to each command that can print JSON, unless it has its own. A shell's redirection is no substitute:
 * PowerShell's re-encodes what it writes.
 */
export function offerOut(command: Command): void {
  command.commands.forEach(offerOut);
  const has = (name: string): boolean => command.options.some(({ long }) => long === name);
  if (has("--json") && !has("--out")) printingToOut(command);
}

export function printingToOut(command: Command): Command {
  let finish: (() => void) | undefined;
  return command
    .option(...OUT)
    .hook("preAction", () => {
      const { out } = command.opts<{ out?: string }>();
      // A token is a secret.
      if (out !== undefined) finish = printTo(out, command.parent?.name() === "token" ? 0o600 : undefined);
    })
    .hook("postAction", () => finish?.());
}
