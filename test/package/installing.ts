import { execFile } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { promisify } from "node:util";
import { expect } from "vitest";
import { succeeded } from "../support/service.js";
import { isInstalled } from "../support/tools.js";

export const CHECKOUT = join(import.meta.dirname, "../..");

/** These tests type commands as the manual does. */
export const hasShell = process.platform !== "win32" && isInstalled("bash");

/** As a user's shell has it: without the checkout's tools, which `npm test` puts on the PATH, or its database. */
export function environmentIn(folder: string): NodeJS.ProcessEnv {
  const path = process.env.PATH!.split(delimiter).filter((each) => !each.includes("node_modules"));
  const own = Object.entries(process.env).filter(
    ([name]) => !/^(DATABASE_URL|TRACINGS_|NODE_ENV|NODE_PATH)/.test(name),
  );
  return { ...Object.fromEntries(own), PATH: [join(folder, "node_modules/.bin"), ...path].join(delimiter) };
}

/** Fails with all that the program printed. */
export async function runIn(cwd: string, program: string, args: string[], env = {}): Promise<string> {
  const running = promisify(execFile)(program, args, { cwd, env: { ...environmentIn(cwd), ...env } });
  return (await running.catch((error) => Promise.reject(new Error(error.message + error.stdout)))).stdout;
}

export async function install(folder: string, source: string) {
  writeFileSync(join(folder, "package.json"), '{ "type": "module" }');
  await runIn(folder, "npm", ["install", "--prefer-offline", "--no-audit", "--no-fund", source]);
}

export const seedIn = (folder: string, name: string) => join(folder, "node_modules/tracings/seed", name);

/** The dataset's feed, and its page with the styles that it links to. */
export async function expectServing(origin: string, dataset: string) {
  const { totalItems } = JSON.parse(await succeeded(fetch(`${origin}/datasets/${dataset}/history`)));
  expect(totalItems).toBeGreaterThan(20);
  const page = await succeeded(fetch(`${origin}/datasets/${dataset}`, { headers: { accept: "text/html" } }));
  const styles = await succeeded(fetch(origin + /\/assets\/style\.css[^"]*/.exec(page)));
  expect(styles).toBe(readFileSync(join(CHECKOUT, "src/web/assets/style.css"), "utf8"));
}

/** Compiles a consumer's program strictly, to `consumer.js`. The added line fails if the types have become `any`. */
export async function compile(folder: string, program: string, options: string[] = []) {
  const misuse =
    'import { Feed as Typed } from "tracings";\n// @ts-expect-error\nexport const wrong = () => new Typed(1);';
  writeFileSync(join(folder, "consumer.ts"), `${program}\n${misuse}\n`);
  const tsc = join(CHECKOUT, "node_modules/@typescript/native/bin/tsc");
  const strictly = ["--strict", "--module", "nodenext", "--target", "es2023", "--lib", "es2023", "--types", "node"];
  await runIn(folder, process.execPath, [tsc, ...strictly, ...options, "consumer.ts"]);
}
