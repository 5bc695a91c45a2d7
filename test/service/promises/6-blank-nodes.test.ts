import * as fc from "fast-check";
import { expect, test } from "vitest";
import { canonicalForm, graph, isNode, LABEL, name, pruned, reached, termsOf } from "../../support/graphs.js";
import { succeeded, useService } from "../../support/service.js";
import { chosenBy, droppedBy, exported, history, runs, sendDump, type Step, take } from "./histories.js";

const service = useService();

/** The graph that a step should leave, where that is simple to say. */
function expected(before: string[], step: Step, withheld: string[]) {
  const published = (lines: string[]) => pruned(lines, ([, predicate]) => withheld.includes(predicate!.slice(1, -1)));
  const replacing = (iris: string[], lines: string[]) => {
    const isChosen = (term?: string) => iris.includes(term!.slice(1, -1));
    const own = lines.filter((line) => isChosen(termsOf(line)[0]));
    const nodes = reached(
      own.map((line) => termsOf(line)[2]),
      lines,
    );
    const added = [...own, ...lines.filter((line) => nodes.has(termsOf(line)[0]))];
    return [...pruned(before, ([subject]) => isChosen(subject)), ...published(added)];
  };
  if (step.kind === "dump") return published(step.lines);
  if (step.kind === "partial") return replacing(chosenBy(step), step.lines);
  if (step.kind === "put") return replacing([step.entity.iri], step.entity.lines);
  // A patch rewrites only the entities that it touches, so what is withheld since may stay in the others.
  if (step.kind === "patch" && withheld.length === 0)
    return [...before.filter((line) => !droppedBy(step, before).includes(line)), ...step.entity.lines];
  return undefined;
}

test("every write leaves the graph that it should, under the names that a first release would give", async () => {
  const property = fc.property(history, async (steps) => {
    const [dataset, fresh] = [service.dataset(), service.dataset()];
    const byRelease: string[][] = [[]];
    for (const step of steps) {
      const { release = 0, settings = {} } = byRelease.length > 1 ? await dataset.json() : {};
      const accepted = await take(dataset, step, service);
      const [before, after] = [byRelease[release]!, await exported(dataset)];
      byRelease[(await dataset.json()).release] = after;
      const graph = expected(before, step, settings.withhold ?? []);
      if (graph) expect(canonicalForm(after), step.kind).toBe(canonicalForm(graph));
      if (step.kind === "revert" && step.back === 0 && !settings.withhold?.length)
        expect({ accepted, after }).toEqual({ accepted: true, after: byRelease[release - 1] });
      expect(after.flatMap(termsOf).filter((term) => term.startsWith("_:"))).toEqual([]);
    }
    const last = await exported(dataset);
    if (last.length === 0) return;
    await succeeded(sendDump(fresh, last));
    expect(await exported(fresh)).toEqual(last);
  });
  await fc.assert(property, runs(6, 6));
});

test("an edit elsewhere in an entity renames none of its blank nodes", async () => {
  const property = fc.property(graph, name, async (lines, iri) => {
    const dataset = service.dataset();
    await succeeded(sendDump(dataset, lines));
    const before = await exported(dataset);
    await succeeded(sendDump(dataset, [...lines, `<${iri}> ${LABEL} "New"@fi .`]));
    const withNodes = (some: string[]) => some.filter((line) => termsOf(line).some(isNode));
    expect(withNodes(await exported(dataset))).toEqual(withNodes(before));
  });
  await fc.assert(property, runs(66, 8));
});
