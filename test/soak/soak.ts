import { isDeepStrictEqual } from "node:util";
import { Audit } from "./audit.js";
import { Chance } from "./chance.js";
import { Client, PatientClient } from "./client.js";
import { Faults, newDatasets, planFaults } from "./faults.js";
import { Follower } from "./follower.js";
import { Ledger } from "./ledger.js";
import { Reader } from "./readers.js";
import { Site } from "./site.js";
import { Writer } from "./writer.js";

export interface SoakOptions {
  seed: number;
  kills: number;
  onPostgres: boolean;
  /** Ends the run early, and clears up. */
  signal?: AbortSignal;
  onFault?: (ledger: Ledger) => void;
}

/** Three writers contend for the first, and one has the second to itself. */
const [BUSY, QUIET] = ["subjects", "names"];

/** Writes and reads through faults, then holds the log against all that the clients were told. */
export async function soak({ seed, kills, onPostgres, signal, onFault }: SoakOptions) {
  const [ledger, chance] = [new Ledger(), new Chance(seed)];
  const plan = planFaults(kills, onPostgres, chance);
  const datasets = [BUSY, QUIET, ...newDatasets(plan)];
  const site = new Site(ledger);
  const [client, follower] = [new Client(site, ledger), new Follower(BUSY, site, ledger)];
  const [writing, reading] = [new AbortController(), new AbortController()];
  signal?.addEventListener("abort", () => (site.isRemoved = true));
  try {
    await site.open(onPostgres, datasets);
    const writers = [BUSY, BUSY, BUSY, QUIET].map((dataset, index) => {
      return { dataset, writer: new Writer(`w${index}`, client, chance.fork()) };
    });
    for (const { dataset, writer } of writers.slice(-2)) await writer.firstRelease(dataset, false);
    const readers = [
      ...(["byPages", "byTime", "byEvents", "byWebhook"] as const).map((way) => new Reader(way, BUSY, client)),
      new Reader("byPages", QUIET, client),
    ];
    for (const reader of readers) void client.attempt(reader.follow(reading.signal));
    await site.until("every reader has begun", () => readers.every(({ last }) => last > 0));

    const work = writers.map(({ dataset, writer }) =>
      client.keepAt(writing.signal, () => writer.writeAnything(dataset)),
    );
    await new Faults(client, follower, chance).run(plan, () => onFault?.(ledger));
    writing.abort();
    await Promise.all(work);

    // Past any pause that a failed delivery was given.
    site.moveClock(86_400_000);
    const auditor = new PatientClient(site, ledger);
    const audits = datasets.map((dataset) => new Audit(dataset, auditor));
    for (const audit of audits) await audit.run();
    if (!isDeepStrictEqual((await follower.finalLines()).sort(), audits[0]!.replica.lines))
      ledger.violate(1, "The replica is not what the patches give.");
    for (const reader of readers) {
      const { head } = await auditor.json(`/datasets/${reader.dataset}`);
      await site.until(`the reader ${reader.way} is at the head`, () => reader.last === head);
    }
    await site.command("check").catch((error: Error) => ledger.violate(1, error.message));
  } catch (error) {
    ledger.violate("survival", signal?.aborted ? "The soak was interrupted." : String(error));
  } finally {
    writing.abort();
    reading.abort();
    await follower.kill();
    await site.remove();
  }
  return ledger;
}
