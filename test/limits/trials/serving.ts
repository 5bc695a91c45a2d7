import { once } from "node:events";
import { setTimeout } from "node:timers/promises";
import { EX, FORM, form, type Input, listOf, longDump, numbered, padded, SKOS, TRIPLE } from "../inputs.js";
import { answerOf, Refused, type Rig } from "../rig.js";
import { requireAll, type Trial } from "../trial.js";

const HOUR = 3_600_000;
const OWN_FORM = { "sec-fetch-site": "same-origin", accept: "text/html", authorization: undefined };
const kept = new WeakMap<Rig, Promise<string>>();

/** A dataset of a few concepts, which trials only read. */
export function sample(rig: Rig) {
  const concept = (index: number) => `<${EX}c${index}> a <${SKOS}Concept>; <${SKOS}prefLabel> "Milk ${index}"@en .\n`;
  if (!kept.has(rig)) kept.set(rig, rig.publish("turtle", numbered(200, concept)));
  return kept.get(rig)!;
}

async function signIn(rig: Rig) {
  const { headers } = (await rig.open("POST", "/publishing", `token=${rig.token}`, OWN_FORM)).resume();
  return { ...OWN_FORM, cookie: headers["set-cookie"]![0].split(";")[0] };
}

async function upload(rig: Rig, dump: Input, name = rig.newName()) {
  const headers = { ...(await signIn(rig)), ...FORM };
  return rig.send("POST", `/publishing/${name}`, form([["file", "dump.nt", dump]]), headers);
}

/** Starts a report whose list is still on its way, which holds a place, or waits for one, until it is ended. */
async function begun(rig: Rig, client = rig.stranger()) {
  const path = `${await sample(rig)}/report`;
  let end!: () => void;
  const ended = new Promise<void>((resolve) => (end = resolve));
  const body = (async function* () {
    yield `${EX}c1\n`;
    await ended;
  })();
  const answer = rig.send("POST", path, body, client);
  answer.catch(() => {});
  return { end, answer };
}

/** So many reports at once, held for a while or until one is refused. */
async function crowd(rig: Rig, size: number, clientOf: (index: number) => ReturnType<Rig["stranger"]>, hold: number) {
  const reports = await Promise.all(listOf(size, (index) => begun(rig, clientOf(index))));
  const answers = Promise.all(reports.map(({ answer }) => answer));
  await Promise.race([answers, setTimeout(hold, null, { ref: false })]);
  for (const { end } of reports) end();
  await answers;
}

function alone(rig: Rig) {
  const client = rig.stranger();
  return () => client;
}

/** Sends a list in so many pieces, a second apart. */
async function dripped(rig: Rig, pieces: string[], headers = {}) {
  const body = (async function* () {
    yield `${EX}c1\n`;
    for (const piece of pieces) yield await setTimeout(1000, piece);
  })();
  await rig.send("POST", `${await sample(rig)}/report`, body, headers).catch((error) => {
    throw ["ECONNRESET", "EPIPE"].includes(error.code) ? new Refused("The connection was closed.") : error;
  });
}

const closed = () => "The connection was closed";
const NO_RATE = { fileJobsPerHour: 100_000 };

export const servingTrials: Trial[] = [
  {
    limit: "formLength",
    attempt: (size, rig) => rig.send("POST", "/publishing", padded(`token=${rig.token}&pad=`, size), OWN_FORM),
  },
  {
    limit: "publisherFormLength",
    quick: 100_000,
    async attempt(size, rig) {
      const [path, browser] = [`/publishing/${rig.newName()}/settings`, await signIn(rig)];
      const [, seen] = /name="seen" value="([^"]*)"/.exec(await rig.send("GET", path, "", browser))!;
      await rig.send("POST", path, padded(`seen=${encodeURIComponent(seen)}&title=Milk&pad=`, size), browser);
    },
  },
  { limit: "uploadBytes", lowered: 50e6, quick: 200_000, attempt: (size, rig) => upload(rig, longDump(size)) },
  {
    limit: "waitingUploads",
    quick: 2,
    async attempt(size, rig) {
      for (const name of Array(size).fill(rig.newName())) await upload(rig, TRIPLE, name);
    },
  },
  {
    limit: "uploadHours",
    async attempt(size, rig) {
      const preview = await upload(rig, TRIPLE);
      await rig.later(size * HOUR * 0.99);
      await rig.send("GET", preview, "", await signIn(rig));
    },
  },
  {
    limit: "signInHours",
    async attempt(size, rig) {
      const browser = await signIn(rig);
      await rig.later(size * HOUR * 0.99);
      const page = await rig.send("GET", "/publishing", "", browser);
      if (page.includes('name="token"')) throw new Refused(page.replace(/<[^>]*>/g, " "));
    },
  },
  {
    limit: "inlinePatchLength",
    async attempt(size, rig) {
      const path = await rig.publish("ntriples", padded(`<${EX}s> <${EX}p> "`, size - 200, '" .'));
      const { instrument } = await rig.json("GET", `${path}/activities/1?verbose=true`);
      if (!instrument.content) throw new Refused(`It stays a link to ${instrument.id}.`);
    },
    says: () => "stays a link",
  },
  {
    limit: "searchLength",
    over: 7,
    attempt: async (size, rig) => rig.send("GET", `${await sample(rig)}/search?q=${"milk+".repeat(size / 5)}`),
  },
  {
    limit: "searchResults",
    attempt: async (size, rig) => rig.send("GET", `${await sample(rig)}/search?q=milk&limit=${size}`),
  },
  { limit: "bucketDepth", attempt: async (size, rig) => rig.send("GET", `${await sample(rig)}/buckets?depth=${size}`) },
  {
    limit: "countedClasses",
    quick: 10,
    async attempt(size, rig) {
      const path = await rig.publish(
        "turtle",
        numbered(size, (index) => `<${EX}${index}> a <${EX}Class${index}> .\n`),
      );
      requireAll(size, (await rig.json("GET", `${path}/difference?summary=true`)).counts.byType.length);
    },
  },
  {
    limit: "listeners",
    quick: 20,
    async attempt(size, rig) {
      // Those of the attempt before have to be seen to leave.
      await setTimeout(size / 20);
      const path = `${await sample(rig)}/events`;
      const listen = async () => {
        const events = await rig.open("GET", path, "", { authorization: undefined });
        await (events.statusCode === 200 ? once(events, "data") : answerOf(events));
      };
      for (let open = 0; open < size; open += 10) await Promise.all(listOf(10, listen));
    },
  },
  {
    limit: "costly",
    others: { queueSeconds: 0.1 },
    attempt: (size, rig, isOver) => crowd(rig, size, () => rig.stranger(), isOver ? 60_000 : 200),
  },
  {
    limit: "costlyEach",
    others: { queueSeconds: 0.1 },
    attempt: (size, rig, isOver) => crowd(rig, size, alone(rig), isOver ? 60_000 : 200),
  },
  {
    limit: "queued",
    quick: 6,
    others: { queueSeconds: 300 },
    attempt: (size, rig, isOver) => crowd(rig, size, () => rig.stranger(), isOver ? 60_000 : 10 * size),
  },
  {
    limit: "queuedEach",
    quick: 4,
    others: { queueSeconds: 300, ...NO_RATE },
    attempt: (size, rig, isOver) => crowd(rig, size, alone(rig), isOver ? 60_000 : 10 * size),
  },
  {
    limit: "queueSeconds",
    quick: false,
    under: 0.8,
    attempt: (size, rig) => crowd(rig, 4, () => rig.stranger(), size * 1000),
    says: () => "Try again soon",
  },
  {
    limit: "cheapActivities",
    quick: 10,
    // With no place to be had, only what needs none is served.
    others: { costly: 0, queueSeconds: 0 },
    async attempt(size, rig) {
      const path = await rig.publish(
        "ntriples",
        numbered(size, (index) => `<${EX}${index}> <${EX}p> "o" .\n`),
      );
      await rig.send("GET", `${path}/patch?after=0`, "", rig.stranger());
    },
    says: () => "downloads are at the limit",
  },
  {
    limit: "stallSeconds",
    lowered: 4,
    quick: false,
    under: 0.8,
    attempt: (size, rig) => dripped(rig, Array(size).fill("\n"), rig.stranger()),
    says: closed,
  },
  {
    limit: "tokenStallSeconds",
    lowered: 4,
    quick: false,
    under: 0.8,
    others: { stallSeconds: 1 },
    attempt: (size, rig) => dripped(rig, Array(size).fill("\n")),
    says: closed,
  },
  {
    limit: "stallBytes",
    quick: false,
    others: { stallSeconds: 3 },
    under: 1.01,
    over: 0.1,
    attempt: (size, rig) => dripped(rig, Array(8).fill(`#${"-".repeat(size / 2)}\n`), rig.stranger()),
    says: closed,
  },
];
