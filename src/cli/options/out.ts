import { resolve } from "node:path";
import type { Command } from "commander";
import { Problem } from "../../base/problem.js";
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
      const { out, ...others } = command.opts<{ out?: string }>();
      if (out === undefined) return;
      const named = [...command.args, ...Object.values(others)].filter((value) => typeof value === "string");
      if (named.some((value) => resolve(value) === resolve(out)))
        throw new Problem(`--out would overwrite ${out}, which the command names too. Choose another name.`);
      // A token is a secret.
      finish = printTo(out, command.parent?.name() === "token" ? 0o600 : undefined);
    })
    .hook("postAction", () => finish?.());
}
