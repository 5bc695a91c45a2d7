import { parseArgs } from "node:util";
import { type Ledger, PROMISES } from "./ledger.js";
import { soak } from "./soak.js";

const DATABASES = ["embedded", "postgres"];
const EXAMPLES = 3;

const { values } = parseArgs({
  options: {
    seed: { type: "string", default: "1" },
    kills: { type: "string", default: "200" },
    database: { type: "string", multiple: true, default: DATABASES },
  },
});
const [seed, kills] = [Number(values.seed), Number(values.kills)];
if (!Number.isInteger(seed) || !(kills >= 3) || values.database.some((name) => !DATABASES.includes(name))) {
  console.error("Usage: npm run soak -- [--seed N] [--kills N, at least 3] [--database embedded|postgres]");
  process.exit(2);
}

const interrupted = new AbortController();
for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => interrupted.abort());

for (const database of values.database) {
  if (interrupted.signal.aborted) break;
  const started = performance.now();
  const seconds = () => Math.round((performance.now() - started) / 1000);
  let told = 0;
  const onFault = ({ counts }: Ledger) => {
    const killed = counts["servers killed"] ?? 0;
    if (killed >= told + 20) console.error(`${database}: ${(told = killed)} kills after ${seconds()} s`);
  };
  const onPostgres = database === "postgres";
  const { counts, violations } = await soak({ seed, kills, onPostgres, onFault, signal: interrupted.signal });

  console.log(`\n${database}, seed ${seed}, ${seconds()} s`);
  for (const what of Object.keys(counts).sort()) console.log(String(counts[what]).padStart(9), what);
  for (const [key, promise] of Object.entries(PROMISES)) {
    const found = violations.get((Number(key) || key) as keyof typeof PROMISES) ?? [];
    // Without the audit, silence proves nothing.
    const verdict = found.length > 0 ? "BROKEN" : violations.has("survival") ? "unknown" : "kept";
    console.log(verdict.padStart(9), `${promise}: ${found.length} violations`);
    for (const how of found.slice(0, EXAMPLES)) console.log(" ".repeat(11), how);
  }
  if (violations.size > 0) process.exitCode = 1;
}
