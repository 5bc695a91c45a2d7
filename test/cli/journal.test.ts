import { spawn } from "node:child_process";
import { once } from "node:events";
import { closeSync, existsSync, openSync } from "node:fs";
import { text } from "node:stream/consumers";
import { expect, test } from "vitest";

const JOURNAL = new URL("../../dist/cli/journal.js", import.meta.url);
const FLOOD = `for (let n = 0; n < 3000; n++) journal.info({ n }, "x".repeat(1000));`;

function logging(code: string, stderr: "pipe" | number = "pipe") {
  const start = `const { journal } = (await import("${JOURNAL}")).startJournal("info");`;
  return spawn(process.execPath, ["--input-type=module", "-e", start + code], { stdio: ["pipe", "pipe", stderr] });
}

test("a log that nobody reads holds nothing up, and goes on in whole lines once it is read", async () => {
  const child = logging(`${FLOOD} console.log("flooded"); setInterval(() => journal.info({}, "again"), 5);`);
  await once(child.stdout!, "data");
  let log = "";
  for await (const chunk of child.stderr!) if ((log += chunk).includes('"again"}\n')) break;
  child.kill();
  const lines = log.slice(0, log.lastIndexOf("\n")).split("\n");
  expect(lines.map((line) => JSON.parse(line)).filter(({ n }) => n >= 0).length).toBeLessThan(3000);
});

test.skipIf(!existsSync("/dev/full"))("a log on a full disk stops neither the work nor the exit", async () => {
  const full = openSync("/dev/full", "w");
  expect(await once(logging(FLOOD, full), "exit")).toEqual([0, null]);
  closeSync(full);
});

test("a crash is one line, without what the error carried", async () => {
  const child = logging(`Promise.reject(new Error("params: reader@example.org", { cause: new Error("gone") }));`);
  const [log, [code]] = await Promise.all([text(child.stderr!), once(child, "close")]);
  expect([code, JSON.parse(log)]).toMatchObject([1, { level: "fatal", error: { message: "gone" } }]);
  expect(log).not.toContain("reader");
});
