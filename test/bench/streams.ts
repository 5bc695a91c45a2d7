import { setTimeout } from "node:timers/promises";
import { Pool } from "undici";
import { MAIN, serve } from "../support/command.js";
import { createDatabase } from "../support/database.js";
import { peakMegabytes, printComparison, printWithin, runNode, timed } from "./measure.js";
import type { Setting } from "./publishing.js";

const RATE = 1000;
const RUN_SECONDS = 3;
const LISTENERS = 1000;
const EX = "https://example.org/";

/** Three triples, one of which many elements share. */
function element(number: number) {
  const lookup = {
    "@id": `${EX}lookups/${number}`,
    heading: { "@id": `${EX}s${number % 50}`, kind: "Subject" },
    hits: number,
  };
  return { "@id": `${EX}graphs/${number}`, "@graph": lookup };
}

/** A server under a steady load of elements, with a query that groups a window of ten seconds each second. */
export async function streams({ runs }: Setting) {
  const database = await createDatabase();
  const token = (await runNode([MAIN, "token", "create", "bench"], database.env)).stdout.trim();
  const server = await serve(database.env);
  const [senders, others] = [new Pool(server.url, { connections: 64 }), new Pool(server.url)];
  const write = async (method: "PUT" | "POST" | "DELETE", path: string, body?: string) => {
    const headers = { authorization: `Bearer ${token}`, "content-type": "application/ld+json" };
    const response = await senders.request({ method, path, body, headers });
    const text = await response.body.text();
    if (response.statusCode >= 300) throw new Error(text);
  };
  const post = (stream: string, first: number, count: number) => {
    const graphs = Array.from({ length: count }, (_, index) => element(first + index));
    return write("POST", `${stream}/input`, JSON.stringify({ "@context": { "@vocab": EX }, "@graph": graphs }));
  };
  const listen = async (stream: string, onElement: (json: string) => void) => {
    const { body } = await others.request({
      method: "GET",
      path: `${stream}/output`,
      headers: { accept: "text/event-stream" },
    });
    let rest = "";
    body
      .on("error", () => {})
      .on("data", (chunk) => {
        const lines = (rest + chunk).split("\n");
        rest = lines.pop()!;
        for (const line of lines) if (line.startsWith("data: ")) onElement(line.slice(6));
      });
  };

  async function windowed(perPost: number) {
    const stream = `/streams/by-${perPost}`;
    await write("PUT", stream);
    const query = `SELECT RSTREAM ?heading (COUNT(*) AS ?n) (SUM(?hits) AS ?sum)
      { STREAM <${stream}> [RANGE 10s STEP 1s] { ?lookup <${EX}heading> ?heading ; <${EX}hits> ?hits } } GROUP BY ?heading`;
    await write("POST", `/queries?name=counts-${perPost}`, query);
    const delays: number[] = [];
    // A window stays open for a second after its end.
    await listen(`/streams/counts-${perPost}`, (json) =>
      delays.push(Date.now() - Date.parse(JSON.parse(json).generatedAtTime) - 1000),
    );
    const values = [];
    for (let run = 0, each = RATE * RUN_SECONDS; run < runs; run++) {
      const [start, posts] = [performance.now(), []];
      for (let sent = 0; sent < each; sent += perPost) {
        const early = start + (sent / RATE) * 1000 - performance.now();
        if (early > 0) await setTimeout(early);
        posts.push(post(stream, run * each + sent, perPost));
      }
      await Promise.all(posts);
      values.push((each * 1000) / (performance.now() - start));
    }
    await setTimeout(2500);
    const [work, megabytes] = [`Windowed query, ${perPost} elements a post`, peakMegabytes(server.pid)];
    const limits = values.map(() => RATE);
    printComparison({ work, unit: "/s", values, limit: "what is offered", limits, atLeast: 0.95, megabytes });
    // A result that takes longer than a step is falling behind.
    printWithin("  a result, after its window closes", delays, 1000, megabytes);
    await write("DELETE", `/queries/counts-${perPost}`);
  }

  async function pushed() {
    const stream = "/datasets/bench/stream";
    await write("PUT", "/datasets/bench", "{}");
    let [heard, onAll] = [0, () => {}];
    for (let count = 0; count < LISTENERS; count++)
      await listen(stream, () => ++heard % (2 * LISTENERS) === 0 && onAll());
    const times: number[] = [];
    for (let run = 0; run < runs; run++) {
      const all = new Promise<void>((resolve) => (onAll = resolve));
      times.push(await timed(() => Promise.all([post(stream, run, 1), all])));
    }
    printWithin(`From a post to ${LISTENERS} listeners`, times, 1000, peakMegabytes(server.pid));
  }

  try {
    await windowed(20);
    await windowed(1);
    await pushed();
  } finally {
    await Promise.all([senders.destroy(), others.destroy()]);
    await server.stop().then(database.drop);
  }
}
