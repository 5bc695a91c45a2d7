import { mkdtemp, readFile, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join, relative } from "node:path";
import { fileURLToPath } from "node:url";
import type { Store } from "../../store/store.js";
import { createToken } from "../../store/tokens.js";
import { keepingMailer, mailAsText } from "../../subscriptions/delivery/mailer.js";
import { type Api, datasetPath, inProcessApi } from "../api.js";
import { reachEmbedded } from "../database.js";
import { inputFile } from "../files.js";
import { localService } from "../local-service.js";
import { print, tell } from "../output/terminal.js";
import { sendDump } from "./publish.js";
import { serveUntilStopped } from "./serve.js";

const SEED = fileURLToPath(new URL("../../../seed", import.meta.url));
const SUBJECTS = "https://authorities.example.org/subjects/";
const DATASET = "authorities";
const SETTINGS = {
  title: "Quillmere Authority File",
  description:
    "An invented file of subjects and names. Its publisher only sent whole dumps, and Tracings worked out each change " +
    "from them. Try the questions under the chart, or search for “cookery”, a heading that is no longer used.",
};

/** Always on a scratch database of its own, whatever DATABASE_URL says. */
export async function demo(options: { port: number; host: string }): Promise<void> {
  const directory = await mkdtemp(join(tmpdir(), "tracings-demo-"));
  tell("Publishing an invented authority file…");
  const store = (await reachEmbedded(directory)) as Store;
  try {
    const mailer = keepingMailer((mail) => print(`\nA mail, shown here and not sent:\n\n${mailAsText(mail)}`));
    const api = await inProcessApi({ ...localService(store), mailer });
    await publishSeed(api);
    const exampleList = await makeExampleList(api);
    const { token } = await createToken(store.db, { label: "demo", datasets: [DATASET], created: new Date() });
    await serveUntilStopped(store, directory, { ...options, mailer, exampleList }, ({ baseUrl }) =>
      print(tour(`${baseUrl}/datasets/${DATASET}`, `${baseUrl}/watchlists/${exampleList}`, directory, token)),
    );
  } finally {
    await store.close();
    await rm(directory, { recursive: true, force: true });
  }
}

async function publishSeed(api: Api): Promise<void> {
  await api.request("PUT", datasetPath(DATASET), { body: JSON.stringify(SETTINGS) });
  const messages = JSON.parse(await readFile(join(SEED, "messages.json"), "utf8")) as Record<string, string>;
  for (const [date, message] of Object.entries(messages)) {
    const { counts } = await sendDump(api, DATASET, [["file", await inputFile(join(SEED, `${date}.ttl`))]], {
      date,
      message,
    });
    print(
      `${date}  ${Object.entries(counts.activities)
        .map(([type, count]) => `${count} ${type}`)
        .join(", ")}`,
    );
  }
}

/** Gives the list's managing key. */
async function makeExampleList(api: Api): Promise<string> {
  const query = { title: "Quillmere Public Library", dataset: DATASET, wanted: "Tide tables" };
  const { bytes } = await inputFile(join(SEED, "catalog.csv"));
  const { manage } = await api.json<{ manage: string }>("POST", "/watchlists", { query, body: bytes });
  const key = manage.split("/").at(-1)!;
  const body = JSON.stringify({ channel: "email", address: "cataloger@example.org", schedule: "immediately" });
  await api.request("POST", `/watchlists/${key}/subscriptions`, { query: { since: "2026-01-01" }, body });
  return key;
}

/** In the quotes that every shell takes, where a folder's name calls for them. */
function quoted(path: string): string {
  return path.includes(" ") ? `"${path}"` : path;
}

function seedFile(date: string): string {
  return quoted(relative(".", join(SEED, `${date}.ttl`)));
}

function tour(url: string, list: string, directory: string, token: string): string {
  return `
The demo is running. Open the first of these in a browser; the others are a tour. A program gets data at the same addresses.

  The dataset              ${url}
  Its complete history     ${url}/history
  Recent changes           ${url}/recent
  Changed headings         ${url}/history?change=heading
  Moves, merges, splits    ${url}/history?type=Move,Merge,Split
  Old beside new           ${url}/releases/2
  Where a split leads      ${url}/entity?iri=${SUBJECTS}s203
  A heading as it was      ${url}/entity?iri=${SUBJECTS}s103&at=2024-06-01
  Yearly baselines         ${url}/baselines
  A cataloger's report     ${list}/report

To try the publisher's pages, sign in at ${new URL("/publishing", url)} with this token, and upload an older
dump such as ${seedFile("2024-02-12")} to see what it would change:

  ${token}

Or try, in another terminal:

  curl ${url}/releases/2/patch
  npx tracings export ${DATASET} --at 2025-01-01 --data ${quoted(directory)}
  npx tracings diff ${seedFile("2024-02-12")} ${seedFile("2024-09-16")}
  npx tracings sync ${url} --labels headings.csv

That cataloger has asked for the changes of 2026 by mail. The demo shows its mail below and at ${new URL("/mail", url)}

Stop it with Ctrl+C. Its data goes with it.`;
}
