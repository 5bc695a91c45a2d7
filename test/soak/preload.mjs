/* global process */
// Runs before the command, in each server of a soak.
import { once } from "node:events";
import { readFileSync, watchFile } from "node:fs";
import { setFlagsFromString } from "node:v8";

const { SOAK_CLOCK, SOAK_SKEW, DATABASE_URL } = process.env;

// Optimising the embedded database's code takes longer than a server lives here.
setFlagsFromString("--no-wasm-tier-up --no-wasm-dynamic-tiering");

// A spare server loads its code while the one before it still runs, and waits to be needed.
await import("../../dist/cli/commands/serve.js");
await import(`../../dist/store/${DATABASE_URL ? "postgres" : "embedded"}.js`);
await once(process.stdin.resume(), "end");

let offset;
const setClock = () => (offset = Number(readFileSync(SOAK_CLOCK, "utf8")) + Number(SOAK_SKEW));
setClock();
watchFile(SOAK_CLOCK, { interval: 50, persistent: false }, setClock);

const { now } = Date;
Date.now = () => now() + offset;
globalThis.Date = new Proxy(Date, {
  construct: (real, given, target) => Reflect.construct(real, given.length > 0 ? given : [real.now()], target),
});
