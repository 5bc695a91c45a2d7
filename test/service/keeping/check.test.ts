import { gzipSync } from "node:zlib";
import { sql, TransactionRollbackError } from "drizzle-orm";
import { beforeAll, expect, test } from "vitest";
import { viewOf } from "../../../src/log/datasets.js";
import { tracings } from "../../support/command.js";
import { faultsIn } from "../../support/keeping.js";
import { EX, OWNER, succeeded, useService } from "../../support/service.js";

const service = useService();
const concept = (id: string, label: string) => `:${id} a skos:Concept; skos:prefLabel "${label}"@en .\n`;

/** Activities 1 to 3 create a, b and c; 4 renames a; 5 deletes b. */
async function published(name: string) {
  const dataset = service.dataset(name);
  const kept = `:c a skos:Concept; skos:note [ skos:prefLabel "Ç\\n\\t\\\\" ] .`;
  await dataset.publish(concept("a", "A") + concept("b", "B") + kept);
  await dataset.publish(concept("a", "Alpha") + concept("b", "B") + kept);
  await dataset.publish(concept("a", "Alpha") + kept, { allowShrink: true });
  await succeeded(dataset.write("POST", "/baselines"));
  return dataset;
}

beforeAll(async () => void (await published("sound")));

async function verdictOn(name: string) {
  const headers = { authorization: `Bearer ${OWNER}` };
  const lines = await succeeded(fetch(`${service.url}/check?dataset=${name}`, { headers }));
  return JSON.parse(lines.trim().split("\n").at(-1)!);
}

const otherFile = gzipSync(`<${EX}a> <${EX}p> "x" .\n`);
const [a, b] = [`(${EX}a)`, `(${EX}b)`];

test.each([
  [
    "update activities set added = replace(added, 'Alpha', 'Alpho') where $ and sequence = 4",
    `activity 4 ${a}: \`digest\``,
  ],
  ["update activities set removed = '' where $ and sequence = 4", `entity ${EX}a: Its description is not`],
  [
    "update activities set removed = added where $ and sequence = 4",
    `activity 4 ${a}: It removes a triple that is not`,
  ],
  ["update activities set added = removed, removed = '' where $ and sequence = 5", `activity 5 ${b}: It adds a triple`],
  ["update activities set previous = null where $ and sequence = 4", `activity 4 ${a}: \`previous\` is empty`],
  ["update activities set release = 1 where $ and sequence = 4", `activity 4 ${a}: \`release\` is 1`],
  ["delete from activities where $ and sequence in (2, 3)", "activities 2 to 3: They are missing."],
  ["delete from activities where $ and sequence = 5", "activity 5: It is missing."],
  ["update activities set sequence = 6 where $ and sequence = 5", `activity 6 ${b}: It lies beyond the head.`],
  ["delete from releases where $ and number = 2", "release 2: It is missing."],
  ["delete from releases where $ and number = 3", "release 3: It is missing."],
  ["update releases set entities = 9 where $ and number = 2", "release 2: `entities` is 9, and the log gives 3."],
  ["update releases set published = '2000-01-01' where $ and number = 2", "release 2: It is not later"],
  ["update releases set patch_seed = gen_random_uuid() where $ and number = 1", "release 2: `previous_patch_seed`"],
  ["update datasets set digest = 1 where id = #", "the head: `digest` is 0000000000000001"],
  ["update entities set description = 'x' where $ and sequence = 4", `entity ${EX}a: Its description is not`],
  ["update entities set hash = 'x' where $ and sequence = 3", `entity ${EX}c: \`hash\` is x`],
  ["update entities set sequence = 1 where $ and sequence = 4", `entity ${EX}a: \`sequence\` is 1`],
  ["update entities set sequence = 99 where $ and sequence = 4", `entity ${EX}a: It names activity 99`],
  ["delete from entities where $ and sequence = 3", `entity ${EX}c: It is in the log, and missing from the head.`],
  ["delete from facets where $ and type = 'Delete'", `activity 5 ${b}: Its facet is missing`],
  ["update facets set entities = 7 where $ and type = 'Delete'", "`entities` is 7, and the head has 1."],
  ["delete from baselines where $ and release = 1", "release 1: Its baseline is missing."],
  ["delete from baseline_parts where $ and sequence = 5", "baseline 5: Its file cannot be read"],
  ["update baseline_parts set data = set_byte(data, 3, 255) where $ and sequence = 3", "baseline 3: Its file cannot"],
  ["update baselines set sha256 = 'x' where $ and sequence = 3", "baseline 3: Its file does not have its SHA-256."],
  [
    `with gone as (delete from baseline_parts where $ and sequence = 5),
      file as (update baselines set bytes = ${otherFile.length} where $ and sequence = 5)
    insert into baseline_parts values (#, 5, ${otherFile.length}, '\\x${otherFile.toString("hex")}')`,
    "baseline 5: `triples` is 1, and the log gives 5.",
  ],
])("check finds: %s", async (damage, fault) => {
  const undone = service.store.db.transaction(async (db) => {
    const { id } = (await viewOf(db, "sound")).dataset;
    await db.execute(sql.raw(damage.replaceAll("$", "dataset_id = #").replaceAll("#", String(id))));
    const faults = await faultsIn([await viewOf(db, "sound")]);
    expect(faults.join("\n")).toContain(fault);
    db.rollback();
  });
  await expect(undone).rejects.toThrow(TransactionRollbackError);
});

test("a log of several batches is sound while it is written to, and a heap of faults is cut short", async () => {
  const dataset = service.dataset("large");
  const dump = (label: string) => Array.from({ length: 350 }, (_, id) => concept(`e${id}`, `${label} ${id}`)).join("");
  for (const label of ["One", "Two", "Three"]) await dataset.publish(dump(label));
  let isChecking = true;
  const writing = (async () => {
    for (let id = 0; isChecking; id++) await dataset.publish(concept(`e${id}`, "Again"), { partial: true });
  })();
  const verdict = await verdictOn("large").finally(() => (isChecking = false));
  await writing;
  expect(verdict).toMatchObject({ faults: [], more: false, baselines: 1 });
  expect(verdict.activities).toBeGreaterThanOrEqual(1050);

  await service.store.db.execute(sql`update entities set hash = 'x' where iri like ${`${EX}e%`}`);
  expect(await verdictOn("large")).toMatchObject({ faults: { length: 100 }, more: true });
});

test("the command says what is sound, names each fault, and then fails", async () => {
  const { digest } = await service.dataset("sound").json();
  await published("unsound");
  await service.store.db.execute(sql`update datasets set triples = 0 where name = 'unsound'`);
  const run = await tracings(["check", "sound", "unsound", "--server", service.url], { TRACINGS_TOKEN: OWNER });
  expect(run).toMatchObject({
    code: 1,
    stdout: `sound is sound: 3 releases, 5 activities, 2 baselines, digest ${digest}.
unsound has 1 fault:
  the head: \`triples\` is 0, and the log gives 5.
`,
  });
});
