import type { Limit } from "../../../src/base/limits.js";
import {
  EX,
  gzippedDump,
  type Input,
  joined,
  listOf,
  numbered,
  padded,
  repeated,
  row,
  SKOS,
  workbook,
  zip,
} from "../inputs.js";
import { Refused, type Rig } from "../rig.js";
import type { Trial } from "../trial.js";
import { sample } from "./serving.js";

const MILK = `${EX}c1`;
type Client = ReturnType<Rig["stranger"]>;

async function report(rig: Rig, list: Input, query = "", client?: Client) {
  return JSON.parse(await rig.send("POST", `${await sample(rig)}/report${query}`, list, client)).result;
}

async function newList(rig: Rig, contents: object = { entries: [MILK] }, client?: Client): Promise<string> {
  const datasets = [(await sample(rig)).split("/").at(-1)];
  return (await rig.json("POST", "/watchlists", { datasets, ...contents }, client)).manage;
}

/** To a site that takes every delivery. */
async function subscriber(rig: Rig) {
  const [origin, path] = [await rig.site(() => ""), `${await sample(rig)}/subscriptions`];
  return (client?: Client, address = `${origin}/${rig.newName()}`, to = path) =>
    rig.json("POST", to, { channel: address.includes("@") ? "email" : "inbox", address }, client);
}

/** `prepare` gives what is done again and again, a day after all else. */
function rate(limit: Limit, prepare: (rig: Rig) => Promise<(client: Client) => Promise<unknown>>): Trial {
  return {
    limit,
    quick: 2,
    async attempt(size, rig) {
      await rig.later(86_400_000);
      const [act, client] = [await prepare(rig), rig.stranger()];
      for (let done = 0; done < size; done++) await act(client);
    },
  };
}

async function unnoticed(rig: Rig, list: Input, query?: string) {
  const { counts } = await report(rig, list, query);
  if (counts.matched === 0) throw new Refused("It was not looked at.");
}

export const listTrials: Trial[] = [
  rate("newListsPerHour", async (rig) => (client) => newList(rig, undefined, client)),
  rate("listChangesPerHour", async (rig) => {
    const list = await newList(rig);
    return (client) => rig.send("POST", `${list}/entries`, MILK, client);
  }),
  rate("fileJobsPerHour", async (rig) => (client) => report(rig, MILK, "", client)),
  rate("validationsPerHour", async (rig) => (client) => rig.send("POST", "/validate", "{}", client)),
  rate("mailsPerHour", async (rig) => {
    const subscribe = await subscriber(rig);
    return (client) => subscribe(client, `${rig.newName()}@example.org`);
  }),
  rate("mailsToAddressInTenHours", async (rig) => {
    const subscribe = await subscriber(rig);
    return () => subscribe(rig.stranger(), `cataloger+${rig.newName()}@example.org`);
  }),
  rate("callbacksPerHour", subscriber),
  rate("callbacksToHostPerHour", async (rig) => {
    const subscribe = await subscriber(rig);
    return () => subscribe(rig.stranger());
  }),
  rate("retriesPerHour", async (rig) => {
    const { id } = await (await subscriber(rig))();
    return (client) => rig.send("POST", `${id}/retry`, "", client);
  }),
  {
    limit: "catalogBytes",
    lowered: 100e6,
    quick: 300_000,
    attempt: (size, rig) => report(rig, gzippedDump(size, `<x:s> <x:p> <${MILK}> .\n`), "?format=ntriples"),
  },
  {
    limit: "zippedFiles",
    quick: 50,
    over: 2,
    attempt: (size, rig) => report(rig, zip(listOf(size, (index) => [`${index}.txt`, MILK]))),
  },
  {
    limit: "workbookBytes",
    quick: 200_000,
    over: 2,
    attempt: (size, rig) => report(rig, workbook(padded(row(MILK), size, "", `<row>${" ".repeat(989)}</row>`))),
  },
  {
    limit: "workbookIndexBytes",
    quick: 100_000,
    attempt: (size, rig) => report(rig, workbook(row(MILK), { index: padded("", size, "", "<definedName/>") })),
  },
  {
    limit: "workbookStrings",
    quick: 1000,
    over: 2,
    attempt: (size, rig) =>
      report(rig, workbook(row(MILK), { strings: numbered(size, (index) => `<si><t>${index}</t></si>`) })),
  },
  {
    limit: "xmlDepth",
    by: "XLSX",
    over: 1000,
    attempt: (size, rig) =>
      report(rig, workbook(joined(row(MILK), repeated("<a>", size - 2), repeated("</a>", size - 2)))),
  },
  {
    limit: "listEntries",
    quick: 500,
    attempt: (size, rig) =>
      report(
        rig,
        joined(
          `${MILK}\n`,
          numbered(size - 1, (index) => `${EX}other/${index}\n`),
        ),
      ),
  },
  {
    limit: "listMentions",
    quick: 5000,
    attempt: (size, rig) =>
      report(
        rig,
        joined(
          "Identifier,Records\n",
          numbered(
            Math.floor(size / 100),
            (index) => `${EX}other/${index >> 2},${listOf(100, (at) => index + at).join(";")}\n`,
          ),
        ),
      ),
  },
  {
    limit: "links",
    quick: 500,
    attempt: (size, rig) =>
      report(
        rig,
        numbered(size, (index) => `<x:${index}> <${SKOS}related> <${EX}c${index % 200}> .\n`),
        "?format=ntriples",
      ),
  },
  {
    limit: "listRules",
    quick: false,
    attempt: (size, rig) => newList(rig, { rules: listOf(size, (index) => ({ prefix: `${EX}c${index % 200}` })) }),
  },
  {
    limit: "wantedAtOnce",
    attempt: (size, rig) => newList(rig, { wanted: listOf(size, (index) => `Cheese ${index}`) }),
  },
  {
    limit: "rowLength",
    by: "CSV",
    quick: 100_000,
    attempt: (size, rig) => report(rig, joined(`${MILK}\n`, padded("#", size, "\n", "a"))),
  },
  {
    limit: "rowLength",
    by: "XLSX",
    quick: 200_000,
    attempt: (size, rig) =>
      report(rig, workbook(joined(row(MILK), padded('<row><c t="str"><v>', size, "</v></c></row>", "a")))),
  },
  {
    limit: "tableColumns",
    attempt: (size, rig) => unnoticed(rig, workbook(row("Cheese", ...Array(size - 2).fill(""), MILK))),
    says: () => "not looked at",
  },
  {
    limit: "headingParts",
    async attempt(size, rig) {
      const heading = listOf(size - 1, (index) => `Part ${index}`).join("--");
      const path = await rig.publish("ntriples", `<${EX}s> <${SKOS}prefLabel> "${heading}" .`);
      const { result } = await rig.json("POST", "/watchlists", {
        datasets: [path.split("/").at(-1)],
        entries: [`${heading}--More`],
      });
      if (result.counts.matched === 0) throw new Refused("It was not looked at.");
    },
    says: () => "not looked at",
  },
  {
    limit: "subscriptionsPerList",
    quick: 3,
    async attempt(size, rig) {
      const [list, subscribe] = [await newList(rig), await subscriber(rig)];
      for (let made = 0; made < size; made++) await subscribe(undefined, undefined, `${list}/subscriptions`);
    },
  },
  {
    limit: "subscribingLength",
    async attempt(size, rig) {
      const order = JSON.stringify({ channel: "inbox", address: await rig.site(() => "") });
      await rig.send("POST", `${await sample(rig)}/subscriptions`, padded(order, size));
    },
  },
  {
    limit: "callbackLength",
    over: 9,
    attempt: async (size, rig) => (await subscriber(rig))(undefined, `${await rig.site(() => "")}/`.padEnd(size, "a")),
  },
];
