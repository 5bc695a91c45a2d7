import { rmSync } from "node:fs";
import { parseArgs } from "node:util";
import { onPostgres, scratchFolder } from "../support/database.js";
import {
  blankNodes,
  diff,
  embedded,
  growth,
  marc,
  moves,
  releases,
  type Setting,
  shuffled,
  startUp,
  syntaxes,
} from "./publishing.js";
import { lists, rewriting } from "./lists.js";
import { national } from "./national.js";
import { shapes } from "./shapes.js";
import { pages } from "./pages.js";
import { renderings } from "./renderings.js";
import { harvesting } from "./harvesting.js";
import { following } from "./following.js";
import { delivery } from "./delivery.js";
import { edits } from "./edits.js";
import { keeping } from "./keeping.js";
import { duringPublish, longLogs } from "./growing.js";
import { proxy } from "./proxy.js";
import { rates } from "./rates.js";
import { replicas } from "./replicas.js";
import { serving } from "./serving.js";
import { smallReleases } from "./small-releases.js";
import { streams } from "./streams.js";

const suites: Record<string, (setting: Setting) => Promise<void>> = {
  releases,
  "blank-nodes": blankNodes,
  shuffled,
  diff,
  syntaxes,
  shapes,
  embedded,
  growth,
  national,
  "start-up": startUp,
  moves,
  marc,
  serving,
  rates,
  "long-log": longLogs,
  "during-publish": duringPublish,
  proxy,
  edits,
  "small-releases": smallReleases,
  delivery,
  streams,
  pages,
  renderings,
  replicas,
  lists,
  rewriting,
  following,
  harvesting,
  keeping,
};

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    entities: { type: "string", default: "100000" },
    runs: { type: "string", default: "5" },
    activities: { type: "string", default: "1000000" },
    folder: { type: "string" },
  },
});
const unknown = positionals.find((name) => !(name in suites));
if (unknown) throw new Error(`There is no suite "${unknown}". There are: ${Object.keys(suites).join(", ")}.`);

const setting = {
  entities: Number(values.entities),
  activities: Number(values.activities),
  runs: Number(values.runs),
  folder: values.folder ?? scratchFolder(),
};
const database = onPostgres ? "PostgreSQL" : "the embedded database (set TEST_DATABASE_URL for PostgreSQL)";
console.log(`${setting.entities} entities on ${database}; medians of ${setting.runs} runs\n`);
try {
  for (const name of positionals.length > 0 ? positionals : Object.keys(suites)) await suites[name](setting);
} finally {
  if (!values.folder) rmSync(setting.folder, { recursive: true });
}
