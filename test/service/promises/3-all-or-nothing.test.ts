import { once } from "node:events";
import { request } from "node:http";
import { connect } from "node:net";
import { setTimeout } from "node:timers/promises";
import { gzipSync } from "node:zlib";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { graph, LABEL } from "../../support/graphs.js";
import { EX, OWNER, succeeded, type TestDataset, useService } from "../../support/service.js";
import { exported, history, runs, sendDump, take } from "./histories.js";

const service = useService();

/** Many entities, all of which differ from one version to the next. */
function version(number: number, entities: number) {
  return Array.from({ length: entities }, (_, index) => `<${EX}e${index}> ${LABEL} "${index} in ${number}" .`);
}

async function stateOf(dataset: TestDataset) {
  return [await dataset.json(), await exported(dataset), await dataset.walk("/history", { verbose: true })];
}

test("input that goes bad at any point publishes nothing, and uses up no sequence", async () => {
  const property = fc.property(history, graph, fc.nat(), async (steps, lines, place) => {
    const dataset = service.dataset();
    for (const step of steps) await take(dataset, step, service);
    const before = await stateOf(dataset);
    const broken = lines.toSpliced(place % (lines.length + 1), 0, `<${EX}a> ${LABEL} "unended .`);
    const zipped = gzipSync(lines.join("\n"));
    const create = { op: "create", iri: `${EX}new`, description: `<> ${LABEL} "New" .` };
    const attempts = await Promise.all([
      sendDump(dataset, broken),
      sendDump(dataset, broken, "&partial"),
      sendDump(dataset, [...lines, `<${EX}${"z".repeat(3000)}> ${LABEL} "Too long" .`]),
      dataset.tryPublish(zipped.subarray(0, 2 + (place % (zipped.length - 2))), { format: "ntriples" }),
      dataset.tryEdit([create, { op: "delete", iri: `${EX}unknown` }]),
    ]);
    expect(attempts.map(({ status }) => status)).toEqual([400, 400, 413, 400, 404]);
    expect(await stateOf(dataset)).toEqual(before);
    expect((await dataset.edit(create)).head).toBe(before[0].head + 1);
  });
  await fc.assert(property, runs(3, 3));
});

const FORM_START = '--x\r\ncontent-disposition: form-data; name="file"; filename="part.nt"\r\n\r\n';

test.each([
  { kind: "a raw body", type: "application/n-triples", start: "", end: "" },
  { kind: "a form", type: "multipart/form-data; boundary=x", start: FORM_START, end: "" },
  { kind: "a form between its files", type: "multipart/form-data; boundary=x", start: FORM_START, end: "\r\n--x\r\n" },
])("a connection that is cut in $kind publishes nothing, though what came is good", async ({ type, start, end }) => {
  const dataset = service.dataset();
  await succeeded(sendDump(dataset, version(0, 5)));
  const before = await stateOf(dataset);
  for (const [index, count] of (
    await fc.sample(fc.integer({ min: 1, max: 4000 }), { seed: 33, numRuns: 4 })
  ).entries()) {
    const sent = `${start}${version(1, count).join("\n")}\n${end}`;
    const length = index % 2 ? { "content-length": sent.length + 100 } : {};
    const headers = { authorization: `Bearer ${OWNER}`, "content-type": type, ...length };
    const upload = request(`${dataset.url}/releases?allowShrink`, { method: "POST", headers });
    const cut = once(upload, "error");
    await new Promise((resolve) => upload.write(sent, resolve));
    await setTimeout(30);
    upload.destroy();
    await cut;
  }
  expect(await stateOf(dataset)).toEqual(before);
  expect(JSON.parse(await succeeded(sendDump(dataset, version(2, 5))))).toMatchObject({ release: 2, head: 10 });
});

test("a request whose client has gone before its body is read is not taken for an empty one", async () => {
  const dataset = service.dataset();
  await dataset.configure({ title: "Kept" });
  await succeeded(sendDump(dataset, version(0, 5)));
  const before = await stateOf(dataset);
  const { port, pathname } = new URL(dataset.url);
  const line = `${version(1, 1)}\n`;
  for (const target of ["releases?format=ntriples&allowShrink", `entity?format=ntriples&iri=${EX}e0`]) {
    const method = target.startsWith("entity") ? "PUT" : "POST";
    const headers = `host: x\r\nauthorization: Bearer ${OWNER}\r\ncontent-length: ${line.length + 1}`;
    const socket = connect(Number(port), "127.0.0.1");
    await once(socket.end(`${method} ${pathname}/${target} HTTP/1.1\r\n${headers}\r\n\r\n${line}`).resume(), "close");
    await dataset.json();
  }
  // This takes its turn after any write that those requests have led to.
  await dataset.publish(version(0, 5).join("\n"));
  expect(await stateOf(dataset)).toEqual(before);
});
